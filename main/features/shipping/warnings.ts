import { join, posix } from 'node:path';
import { LIMITS } from '#shared/limits.ts';
import { statOf } from '../changes/files.ts';
import { isBinary } from '../changes/snapshots/file-diff.ts';
import type { Stores } from './entries.ts';
import type { PendingFile } from './pending.ts';

const MB = 1024 * 1024;
const HUGE_BYTES = 5 * MB;
/** The scan runs on the host's thread, so it takes a file in pieces of about this size. */
const SCAN_CHARACTERS = 32_000;
/** The pieces overlap by more than the longest secret, a private key. */
const OVERLAP_CHARACTERS = 8000;
const FILES_AT_ONCE = Math.floor((128 * MB) / LIMITS.snapshotFileBytes);

const SECRET_FILE =
  /^(?:\.env(?!.*\.(?:example|sample|template|dist)$)(?:\..+)?|id_(?:rsa|ecdsa|ed25519)|.+\.p(?:12|fx))$/;
/** secretlint's preset leaves out Google's keys and AWS's key ids. */
const FURTHER_KEYS = /\b(?:AIza[\w-]{35}|A[KS]IA(?!\w*EXAMPLE)[A-Z0-9]{16})(?![\w-])/g;

/** Where the first secret starts that `before` did not already have. */
async function findNewSecret(text: string, before: string): Promise<number | null> {
  const [{ lintSource }, { creator }] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
  ]);
  const options = { config: { rules: [{ id: creator.meta.id, rule: creator }] }, noPhysicFilePath: true };
  for (let start = 0; start < text.length; start += SCAN_CHARACTERS) {
    const content = text.slice(start, start + SCAN_CHARACTERS + OVERLAP_CHARACTERS);
    const { messages } = await lintSource({ source: { content, filePath: 'file', contentType: 'text' }, options });
    const found = [
      ...messages.map(({ range }) => ({ at: range[0], secret: content.slice(...range) })),
      ...Array.from(content.matchAll(FURTHER_KEYS), (match) => ({ at: match.index, secret: match[0] })),
    ].find(({ secret }) => !before.includes(secret));
    if (found) return start + found.at;
    await new Promise(setImmediate);
  }
  return null;
}

async function warningsFor(file: PendingFile, contents: Map<string, Buffer>, folder: string): Promise<string[]> {
  const { path, entry, versions } = file;
  const [before, after] = [versions?.before, versions?.after].map((blob) => blob && contents.get(blob.id));
  const bytes = versions ? after?.length : (await statOf(join(folder, path)))?.size;
  if (bytes === undefined) return [];
  if (bytes > HUGE_BYTES) return [`is ${(bytes / MB).toFixed(1)} MB, and would stay in the history for good`];
  const text = after && !isBinary(after) ? after.toString() : '';
  const at = text === '' ? null : await findNewSecret(text, before?.toString() ?? '');
  if (at !== null) return [`seems to have a secret in line ${text.slice(0, at).split('\n').length}`];
  return !entry && SECRET_FILE.test(posix.basename(path)) ? ['has the name of a file that holds secrets'] : [];
}

/** What a person should see before these files enter the history, by path. */
export async function findWarnings({ store, repository }: Stores, files: PendingFile[]) {
  const warnings = new Map<string, string[]>();
  for (let at = 0; at < files.length; at += FILES_AT_ONCE) {
    const batch = files.slice(at, at + FILES_AT_ONCE);
    const blobs = batch.flatMap(({ versions }) =>
      versions?.after ? [versions.before ?? [], versions.after].flat() : [],
    );
    const contents = await store.read(blobs.map(({ id }) => id));
    for (const file of batch) warnings.set(file.path, await warningsFor(file, contents, repository.folder));
  }
  return warnings;
}
