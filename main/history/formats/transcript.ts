import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { LIMITS } from '#shared/limits.ts';
import { toEntry, type Entry, type BadLine, type LineRef } from './entry.ts';
import { parseLine, type Line, type TranscriptStore } from './line.ts';
import { fileRef, type FileRef } from './stores.ts';

const NEWLINE = 0x0a;
const READ_AHEAD = 64 * 1024;
const sharedBlock = Buffer.allocUnsafeSlow(1024 * 1024);

function decode(bytes: Buffer): string {
  const text = bytes.toString();
  return text.startsWith('\ufeff') ? text.slice(1) : text;
}

interface RawLine {
  offset: number;
  length: number;
  /** Null when the line is over the limit. Valid only until the next line is asked for. */
  bytes: Buffer | null;
  ended: boolean;
}

/** The offset of the next line end, or else of the end of the file. */
function findLineEnd(fd: number, from: number, size: number): number {
  for (let at = from; at < size; at += sharedBlock.length) {
    const read = readSync(fd, sharedBlock, 0, Math.min(sharedBlock.length, size - at), at);
    const found = sharedBlock.subarray(0, read).indexOf(NEWLINE);
    if (found >= 0) return at + found;
  }
  return size;
}

function readAt(fd: number, offset: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readSync(fd, bytes, 0, length, offset));
}

function* rawLines(fd: number, from: number, size: number): Generator<RawLine> {
  let offset = from;
  while (offset < size) {
    const block = sharedBlock.subarray(
      0,
      readSync(fd, sharedBlock, 0, Math.min(sharedBlock.length, size - offset), offset),
    );
    let start = 0;
    for (let end; (end = block.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
      yield { offset: offset + start, length: end - start, bytes: block.subarray(start, end), ended: true };
    }
    offset += start;
    if (start > 0) continue;
    const length = findLineEnd(fd, offset, size) - offset;
    const bytes = length > LIMITS.lineBytes ? null : readAt(fd, offset, length);
    yield { offset, length, bytes, ended: offset + length < size };
    offset += length + 1;
  }
}

/** Hears of each step as it is read, for work that would otherwise parse its line a second time. */
export type StepListener = (entry: Entry, line: Line) => void;

function toItem(
  { offset, length, bytes, ended }: RawLine,
  store: TranscriptStore,
  onStep?: StepListener,
): Entry | BadLine | null {
  if (!bytes) return { store, offset, length, crc: 0, kind: 'oversized' };
  const ref = { store, offset, length, crc: crc32(bytes) };
  const text = decode(bytes);
  const line = parseLine(text);
  if (line) {
    const entry = toEntry(line, ref);
    onStep?.(entry, line);
    return entry;
  }
  if (text.trim() === '') return null;
  return { ...ref, kind: ended || !text.startsWith('{') ? 'broken' : 'unfinished' };
}

export interface Transcript {
  file: FileRef;
  items: (Entry | BadLine)[];
}

function isIntact(fd: number, item: Entry | BadLine | undefined): boolean {
  if (!item || item.kind === 'oversized') return true;
  const bytes = readAt(fd, item.offset, item.length + 1);
  return bytes[item.length] === NEWLINE && crc32(bytes.subarray(0, item.length)) === item.crc;
}

/** How many items need no second reading. The last is never one: it may have been finished or rewritten since. */
function countSettled(fd: number, file: FileRef, previous: Transcript | undefined): number {
  if (previous?.file.path !== file.path || previous.file.inode !== file.inode || previous.file.size >= file.size)
    return 0;
  const { items } = previous;
  return items.length > 1 && isIntact(fd, items[0]) && isIntact(fd, items.at(-2)) ? items.length - 1 : 0;
}

/** Reads what was added since `previous`, or everything when the file changed in another way. */
export function readTranscript(
  path: string,
  store: TranscriptStore,
  previous?: Transcript,
  onStep?: StepListener,
): Transcript & { kept: number; bytesRead: number } {
  const fd = openSync(path, 'r');
  try {
    const file = fileRef(path, fstatSync(fd));
    const kept = countSettled(fd, file, previous);
    const last = previous?.items[kept - 1];
    const added: Transcript['items'] = [];
    const from = last ? last.offset + last.length + 1 : 0;
    for (const raw of rawLines(fd, from, file.size)) {
      const item = toItem(raw, store, onStep);
      if (item) added.push(item);
    }
    // One copy of a long list, where cutting it and then adding to it would make two.
    const items = previous && kept > 0 ? previous.items.concat(added.slice(1)) : added;
    if (kept > 0) items.splice(kept, 1, ...added.slice(0, 1));
    return { file, items, kept, bytesRead: file.size - from };
  } finally {
    closeSync(fd);
  }
}

/** When a transcript seems to begin, by a glance at its first line. Null if that does not tell, or cannot be read. */
export function glanceAtStart(path: string): number | null {
  try {
    const fd = openSync(path, 'r');
    try {
      return Date.parse(/"created_at": ?"([^"]+)"/.exec(readAt(fd, 0, 512).toString())?.[1] ?? '') || null;
    } finally {
      closeSync(fd);
    }
  } catch {
    // Reading it in earnest reports the reason.
    return null;
  }
}

/** Fetches single lines by their offset, reading ahead when they are asked for in order. */
export class TranscriptLines {
  readonly #fd: number;
  #block: Buffer = Buffer.alloc(0);
  #blockOffset = -Infinity;
  #ahead: Buffer | null = null;

  constructor(path: string) {
    this.#fd = openSync(path, 'r');
  }

  /** Null when the file no longer has it there. */
  read({ offset, length, crc }: LineRef): Line | null {
    const blockEnd = this.#blockOffset + this.#block.length;
    if (offset < this.#blockOffset || offset + length > blockEnd) {
      const inOrder = offset >= this.#blockOffset && offset - blockEnd < 8192;
      const ahead = inOrder && length < READ_AHEAD ? (this.#ahead ??= Buffer.allocUnsafe(READ_AHEAD)) : null;
      this.#block =
        ahead?.subarray(0, readSync(this.#fd, ahead, 0, READ_AHEAD, offset)) ?? readAt(this.#fd, offset, length);
      this.#blockOffset = offset;
    }
    const bytes = this.#block.subarray(offset - this.#blockOffset, offset - this.#blockOffset + length);
    return crc32(bytes) === crc ? parseLine(decode(bytes)) : null;
  }

  close(): void {
    closeSync(this.#fd);
  }
}
