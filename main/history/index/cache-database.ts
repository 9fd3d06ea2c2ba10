import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf } from '#shared/errors.ts';
import { openPrivateDatabase, type Database } from '../../platform/database/sqlite.ts';

/** Raise it whenever the tables, or the meaning of anything stored in them, change. The index is then rebuilt. */
const FORMAT = 4;

export const catalogFile = (dataDir: string): string => join(dataDir, 'index.db');

export const searchFile = (dataDir: string, shard: number): string => join(dataDir, `index-search-${shard}.db`);

export const firstPageFile = (dataDir: string): string => join(dataDir, 'index-first-page.json');

/** A part of the index that was made under another identity is not used. */
export const identityOf = (geminiDir: string): string => `${FORMAT} ${geminiDir}`;

export function removeIndex(dataDir: string): void {
  rmSync(firstPageFile(dataDir), { force: true });
  for (const name of readdirSync(dataDir)) {
    if (/^index(?:-search-\d+)?\.db(?:-wal|-shm)?$/.test(name)) rmSync(join(dataDir, name), { force: true });
  }
}

/** Stored JSON that no longer parses is damage too. */
export const isDamage = (error: unknown): boolean =>
  error instanceof SyntaxError || /^SQLITE_(?:CORRUPT|NOTADB)/.test(codeOf(error) ?? '');

function openIfCurrent(file: string, schema: string, identity: string): Database | null {
  const db = openPrivateDatabase(file);
  try {
    db.pragma('page_size = 16384');
    db.pragma('journal_mode = WAL');
    db.pragma('synchronous = NORMAL');
    // Each checkpoint waits for the disk, which would hold up a first reading every 16 MB.
    db.pragma('wal_autocheckpoint = 4000');
    db.pragma(`journal_size_limit = ${4 * 1024 * 1024}`);
    db.pragma('cache_size = -2000');
    if (!db.prepare('SELECT 1 FROM sqlite_master').get()) {
      db.transaction(() => {
        db.exec(`CREATE TABLE identity (value TEXT NOT NULL); ${schema}`);
        db.prepare('INSERT INTO identity VALUES (?)').run(identity);
      })();
    }
    if (db.prepare('SELECT value FROM identity').pluck().get() === identity) return db;
  } catch (error) {
    if (!isDamage(error) && codeOf(error) !== 'SQLITE_ERROR') throw error;
  }
  db.close();
  return null;
}

/** Opens a part of the index, starting it afresh when it is damaged, outdated or made from another folder. */
export function openCache(file: string, schema: string, geminiDir: string): Database {
  const identity = identityOf(geminiDir);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const existing = openIfCurrent(file, schema, identity);
  if (existing) return existing;
  for (const ending of ['', '-wal', '-shm']) rmSync(`${file}${ending}`, { force: true });
  const fresh = openIfCurrent(file, schema, identity);
  if (!fresh) throw new Error(`${file} could not be created.`);
  return fresh;
}
