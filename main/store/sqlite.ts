import { closeSync, openSync } from 'node:fs';
import Sqlite from 'better-sqlite3';

export type Database = Sqlite.Database;

/** Opens one of Gimbal's own databases. SQLite gives its side files the permissions of the first, so only that needs them. */
export function openPrivateDatabase(file: string, options?: Sqlite.Options): Database {
  closeSync(openSync(file, 'a', 0o600));
  return new Sqlite(file, options);
}
