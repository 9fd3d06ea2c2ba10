import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

// These scripts run before anything is installed, so they use Node 20's own modules and nothing else.

export const root = dirname(dirname(fileURLToPath(import.meta.url)));

/** A failure whose message says it all, so no stack is printed. */
export class SetupError extends Error {}

/**
 * Runs a program to its end, sharing the terminal, and says whether it succeeded.
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function attempt(program, args, options) {
  return spawnSync(program, args, { cwd: root, stdio: 'inherit', ...options }).status === 0;
}

/**
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function run(program, args, options) {
  if (!attempt(program, args, options)) throw new SetupError(`Failed: ${[program, ...args].join(' ')}`);
}

/** @param {string} program */
export function isOnPath(program) {
  return (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, program)));
}

/** Progress goes to stderr, which leaves stdout to the program that follows. */
export const TO_STDERR = /** @type {const} */ ({ stdio: /** @type {['ignore', 2, 2]} */ (['ignore', 2, 2]) });
