import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { appendToLog, describeError } from '../../platform/log.ts';

let file: string | null = null;

/** From now on failures go to `logs/app.log`, uncaught ones too, which would otherwise each open a dialog. */
export function startLog(dataDir: string): void {
  try {
    mkdirSync(join(dataDir, 'logs'), { recursive: true, mode: 0o700 });
    file = join(dataDir, 'logs', 'app.log');
  } catch (error) {
    // The core meets the same full or read-only disk, and the window says what to do about it.
    log('The log cannot be written', error);
  }
  process.on('uncaughtException', logAs('An uncaught error'));
  process.on('unhandledRejection', logAs('An unhandled rejection'));
}

export function log(what: string, cause?: unknown): void {
  const text = cause === undefined ? what : `${what}: ${describeError(cause)}`;
  if (file === null) console.error(text);
  else appendToLog(file, text);
}

export const logAs = (what: string) => (error: unknown) => log(what, error);
