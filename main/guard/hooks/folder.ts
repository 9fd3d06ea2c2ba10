import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { DriverKind } from '#shared/sessions.ts';
import { hooksFile } from '../../agy/hook-protocol.ts';
import { makePrivateDir } from '../../core/paths.ts';
import { relayFor } from './relay-command.ts';
import type { HookChannel } from './server.ts';

/** agy remembers an added folder with the conversation, so a session's has one path for good. */
export const hookDirOf = (dataDir: string, sessionId: string): string => join(dataDir, 'guard', sessionId);

function empty(dir: string): void {
  for (const name of existsSync(dir) ? readdirSync(dir) : []) rmSync(join(dir, name), { recursive: true, force: true });
}

/** Hooks left by a crash would deny every call of someone who resumes the conversation in a terminal. */
export function emptyHookDirs(dataDir: string): void {
  const parent = hookDirOf(dataDir, '');
  for (const sessionId of existsSync(parent) ? readdirSync(parent) : []) empty(join(parent, sessionId));
}

function hashFiles(dir: string): Map<string, string> {
  const entries = existsSync(dir) ? readdirSync(dir, { recursive: true, withFileTypes: true }) : [];
  const hashes = entries
    .filter((entry) => !entry.isDirectory())
    .map((entry) => {
      const file = join(entry.parentPath, entry.name);
      const hash = entry.isFile() ? createHash('sha256').update(readFileSync(file)).digest('hex') : 'not a file';
      return [relative(dir, file), hash] as const;
    });
  return new Map(hashes);
}

/** The private folder that gives one agy process its hooks. */
export class HookFolder {
  readonly dir: string;
  readonly #channel: HookChannel;
  readonly #hashes: Map<string, string>;

  constructor(dir: string, channel: HookChannel, { driver, curl }: { driver: DriverKind; curl: string | undefined }) {
    this.dir = dir;
    this.#channel = channel;
    empty(dir);
    const agents = makePrivateDir(join(dir, '.agents'));
    const relay = relayFor(channel, { dir: agents, curl, platform: process.platform });
    const hooks = JSON.stringify(
      hooksFile(driver, (event) => relay.commandFor(event)),
      null,
      2,
    );
    for (const [name, text] of Object.entries({ ...relay.files, 'hooks.json': hooks })) {
      writeFileSync(join(agents, name), text, { mode: 0o600 });
    }
    this.#hashes = hashFiles(dir);
  }

  /** What was added, changed or removed since the folder was written. */
  changedFiles(): string[] {
    const now = hashFiles(this.dir);
    return [...new Set([...this.#hashes.keys(), ...now.keys()])].filter(
      (file) => now.get(file) !== this.#hashes.get(file),
    );
  }

  close(): void {
    this.#channel.close();
    empty(this.dir);
  }
}
