import { existsSync, readFileSync } from 'node:fs';
import { asNumber, asString, isObject, type JsonObject, parseObject } from '#shared/json.ts';

export type Entry =
  /** A line of agy's stdout. `message` is null when it was not a JSON object. */
  | { from: 'agy'; line: string; message: JsonObject | null }
  | { from: 'client'; message: JsonObject }
  | { from: 'stderr'; line: string }
  | { from: 'exit'; code: number };

/** Reads agy's bare output, one JSON value, or `{dir, msg}` lines that hold both sides, with any `.stderr.txt` beside it. */
export function readRecording(path: string): Entry[] {
  const text = readFileSync(path, 'utf8').replace(/^\uFEFF/, '');
  if (path.endsWith('.stderr.txt')) {
    // Only a usage error leaves nothing but stderr.
    return [
      { from: 'stderr', line: text.trimEnd() },
      { from: 'exit', code: 2 },
    ];
  }
  const whole = parseObject(text);
  const lines = whole ? [JSON.stringify(whole)] : text.split(/\r?\n/).filter((line) => line.trim());
  const sibling = path.replace(/\.\w+$/, '.stderr.txt');
  const stderr = sibling !== path && existsSync(sibling) ? readFileSync(sibling, 'utf8').trimEnd() : '';
  return [...(stderr ? [{ from: 'stderr', line: stderr } as const] : []), ...lines.flatMap(toEntries)];
}

function toEntries(text: string): Entry[] {
  const wrapper = parseObject(text);
  if (!wrapper || !('dir' in wrapper && 'msg' in wrapper)) return [{ from: 'agy', line: text, message: wrapper }];
  const { dir, msg } = wrapper;
  const line = asString(msg) ?? JSON.stringify(msg);
  const message = isObject(msg) ? msg : parseObject(line);
  if (dir === 'out' || dir === 'stdout') return [{ from: 'agy', line, message }];
  if (dir === 'in' && message) return [{ from: 'client', message }];
  if (dir === 'stderr') return [{ from: 'stderr', line }];
  return dir === 'exit' ? [{ from: 'exit', code: asNumber(msg) ?? 1 }] : [];
}

export const agyMessages = (entries: Entry[]): JsonObject[] =>
  entries.flatMap((entry) => (entry.from === 'agy' && entry.message ? [entry.message] : []));
