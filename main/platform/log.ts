import { appendFileSync, renameSync, statSync } from 'node:fs';
import { hostLogOf } from './paths.ts';
import { redact } from './redact.ts';

const LARGEST_LOG = 1024 * 1024;

export const describeError = (error: unknown): string =>
  error instanceof Error ? (error.stack ?? error.message) : String(error);

/** Records a failure of the core that nobody is waiting to hear of. */
export const logFailure = (dataDir: string, error: unknown): void =>
  appendToLog(hostLogOf(dataDir), describeError(error));

/** Secrets are masked. A file that has grown large is moved aside first. */
export function appendToLog(file: string, text: string): void {
  const line = `${new Date().toISOString()} ${redact(text)}\n`;
  try {
    if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > LARGEST_LOG) renameSync(file, `${file}.old`);
    appendFileSync(file, line, { mode: 0o600 });
  } catch {
    // The failure may well be that the disk is full.
    console.error(line);
  }
}
