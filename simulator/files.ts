import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { type JsonObject, parseObject } from '#shared/json.ts';

/** Like agy, the simulator carries on without a settings file that is missing or broken. */
export const readObject = (path: string): JsonObject =>
  (existsSync(path) && parseObject(readFileSync(path, 'utf8'))) || {};

/** In one step, because other simulator processes may be reading or writing the same file. */
export function replaceFile(path: string, text: string, mode = 0o644): void {
  const draft = `${path}.${process.pid}`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, text, { mode });
  renameSync(draft, path);
}
