import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { codeOf, messageOf } from '#shared/errors.ts';
import { asObject, asString } from '#shared/json.ts';
import { parseAnnotation, type Annotation } from './annotation.ts';
import { DatabaseLines, readDatabase, type DatabaseFacts } from './database.ts';
import { isStep, type Entry, type Flaw, type Place } from './entry.ts';
import type { Line, Source, TranscriptSource } from './line.ts';
import { readJsonFile } from './side-files.ts';
import type { FileRef, Stores } from './stores.ts';
import { readTranscript, TranscriptLines } from './transcript.ts';

export interface Part {
  file: FileRef;
  items: (Entry | Flaw)[];
}

export interface SubagentLink {
  id: string;
  role: string | null;
}

/** Everything taken from one conversation's files. */
export interface Reading {
  stores: Stores;
  parts: Partial<Record<Source, Part>>;
  database: DatabaseFacts | null;
  annotation: Annotation | null;
  links: SubagentLink[];
  problems: string[];
  /** A file was locked or forbidden, which can pass without the file changing. */
  retry: boolean;
}

export interface Update {
  reading: Reading;
  /** How many of each part's first items are the same as before. */
  kept: Partial<Record<Source, number>>;
  bytesRead: number;
}

export function isSameFile(a: FileRef | undefined, b: FileRef | undefined): boolean {
  return a?.path === b?.path && a?.size === b?.size && a?.mtime === b?.mtime && a?.inode === b?.inode;
}

export const mayPass = (error: unknown): boolean =>
  /^(?:SQLITE_(?:BUSY|CANTOPEN|IOERR)|E(?:ACCES|PERM|BUSY|MFILE|IO))/.test(codeOf(error) ?? '');

function attempt(reading: Reading, path: string, work: () => void): void {
  try {
    work();
  } catch (error) {
    reading.problems.push(`${basename(path)} could not be read: ${messageOf(error)}.`);
    reading.retry ||= mayPass(error);
  }
}

function updateTranscript(update: Update, source: TranscriptSource, previous: Part | undefined): void {
  const { reading } = update;
  const file = reading.stores[source];
  if (!file) return;
  attempt(reading, file.path, () => {
    const { kept, bytesRead, ...part } =
      previous && isSameFile(previous.file, file)
        ? { ...previous, kept: previous.items.length, bytesRead: 0 }
        : readTranscript(file.path, source, previous);
    reading.parts[source] = part;
    update.kept[source] = kept;
    update.bytesRead += bytesRead;
  });
}

function updateDatabase(update: Update, withSteps: boolean, previous: Reading | null): void {
  const { reading } = update;
  const file = reading.stores.database;
  if (!file?.size) return;
  if (previous?.database && isSameFile(previous.stores.database, file) && withSteps === 'database' in previous.parts) {
    reading.database = previous.database;
    if (withSteps) reading.parts.database = previous.parts.database;
    update.kept.database = previous.parts.database?.items.length;
    return;
  }
  attempt(reading, file.path, () => {
    const { facts, items } = readDatabase(file.path, withSteps);
    reading.database = facts;
    if (withSteps) reading.parts.database = { file, items };
    update.bytesRead += file.size;
  });
}

function readLinks(reading: Reading, folder: string): void {
  for (const name of readdirSync(folder).filter((each) => each.endsWith('.json'))) {
    attempt(reading, name, () => {
      const json = readJsonFile(join(folder, name));
      const { role, typeName } = asObject(json.subagentDescriptor);
      reading.links.push({
        id: asString(json.conversationId) ?? basename(name, '.json'),
        role: asString(role ?? typeName),
      });
    });
  }
}

function updateSmallFiles(reading: Reading, previous: Reading | null): void {
  const { annotation, subagents } = reading.stores;
  const sound = previous?.problems.length === 0 ? previous : null;
  if (sound && isSameFile(sound.stores.annotation, annotation)) reading.annotation = sound.annotation;
  else if (annotation)
    attempt(
      reading,
      annotation.path,
      () => (reading.annotation = parseAnnotation(readFileSync(annotation.path, 'utf8'))),
    );
  if (sound && isSameFile(sound.stores.subagents, subagents)) reading.links = sound.links;
  else if (subagents) attempt(reading, subagents.path, () => readLinks(reading, subagents.path));
}

/** Reads only what changed since `previous`. A file that fails is named in `problems`, and the others are still read. */
export function readConversation(stores: Stores, previous: Reading | null = null): Update {
  const reading: Reading = {
    stores,
    parts: {},
    database: null,
    annotation: null,
    links: [],
    problems: [],
    retry: false,
  };
  const update: Update = { reading, kept: {}, bytesRead: 0 };
  for (const source of ['full', 'short', 'overview'] as const)
    updateTranscript(update, source, previous?.parts[source]);
  updateDatabase(update, !Object.values(reading.parts).some((part) => part.items.some(isStep)), previous);
  updateSmallFiles(reading, previous);
  return update;
}

/** Null when the step is no longer where the index has it. */
export type ReadLine = (place: Place) => Line | null;

/** Lends `work` a way to fetch the text of steps, and closes the files afterwards. */
export function withLines<Result>(stores: Stores, work: (read: ReadLine) => Result): Result {
  const open: Partial<Record<Source, TranscriptLines | DatabaseLines>> = {};
  const read: ReadLine = (place) => {
    const path = stores[place.source]?.path;
    if (!path) return null;
    try {
      const lines = (open[place.source] ??=
        place.source === 'database' ? new DatabaseLines(path) : new TranscriptLines(path));
      return lines.read(place);
    } catch {
      // It was readable when it was indexed. The next sweep finds what happened to it, and the card says so.
      return null;
    }
  };
  try {
    return work(read);
  } finally {
    for (const lines of Object.values(open)) lines.close();
  }
}
