// Builds Antigravity's files for tests.
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import Sqlite from 'better-sqlite3';

export const uuid = (number) => `${String(number).padStart(8, '0')}-0000-4000-8000-000000000000`;

export const START = Date.UTC(2026, 5, 1);

export const iso = (time) => `${new Date(time).toISOString().slice(0, 19)}Z`;

export const line = (index, source, type, fields = {}) => ({
  step_index: index,
  source,
  type,
  status: 'DONE',
  created_at: iso(START + index * 1000),
  ...fields,
});

export const tokens = (input, cacheRead, output) => ({
  input_tokens: input,
  cache_read_tokens: cacheRead,
  output_tokens: output,
});

export const prompt = (index, text, fields = {}) =>
  line(index, 'USER_EXPLICIT', 'USER_INPUT', {
    content: `<USER_REQUEST>\n${text}\n</USER_REQUEST>\n<ADDITIONAL_METADATA>\nlocal time\n</ADDITIONAL_METADATA>`,
    ...fields,
  });

export const reply = (index, content, fields = {}) => line(index, 'MODEL', 'PLANNER_RESPONSE', { content, ...fields });

export const call = (index, name, args, fields = {}) =>
  line(index, 'MODEL', 'PLANNER_RESPONSE', { tool_calls: [{ name, args }], ...fields });

export const result = (index, content, fields = {}) => line(index, 'MODEL', 'GENERIC', { content, ...fields });

export const compaction = (index, summary = 'Carry on.', fields = {}) =>
  line(index, 'SYSTEM', 'CHECKPOINT', {
    content: `# Resuming from a compaction\n<summary>\n${summary}\n</summary>`,
    ...fields,
  });

export const notice = (index, sender, text, fields = {}) =>
  line(index, 'SYSTEM', 'SYSTEM_MESSAGE', {
    content: `A <SYSTEM_MESSAGE> follows.\n\n<SYSTEM_MESSAGE>\n[Message] timestamp=${iso(START)} sender=${sender} priority=MESSAGE_PRIORITY_HIGH content=${text}\n</SYSTEM_MESSAGE>`,
    ...fields,
  });

export const spawned = (index, ...ids) =>
  result(
    index,
    `Created the following subagents:\n${ids.map((conversationId) => JSON.stringify({ conversationId }, null, 2)).join('\n')}`,
  );

/** Stamps steps with the present time, or so many seconds before it. */
export const ago = (seconds, ...steps) =>
  steps.map((step) => ({ ...step, created_at: iso(Date.now() - seconds * 1000) }));

/** Strings pass as they are, for lines that are not steps. */
export const jsonl = (steps) =>
  steps.map((step) => `${typeof step === 'string' ? step : JSON.stringify(step)}\n`).join('');

export function put(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

export const transcriptPath = (geminiDir, id, { root = 'antigravity-cli', name = 'transcript.jsonl' } = {}) =>
  join(geminiDir, root, 'brain', id, '.system_generated', 'logs', name);

export const writeTranscript = (geminiDir, id, steps, where = {}) =>
  put(transcriptPath(geminiDir, id, where), jsonl(steps));

export const appendSteps = (geminiDir, id, steps) => appendFileSync(transcriptPath(geminiDir, id), jsonl(steps));

/** Encodes `{ 1: 5, 2: 'text', 3: { 1: … }, 4: [repeated] }`. */
export function proto(fields) {
  const writer = new BinaryWriter();
  for (const [field, values] of Object.entries(fields)) {
    for (const value of [values].flat()) {
      if (typeof value === 'number') writer.tag(Number(field), WireType.Varint).int64(value);
      else
        writer
          .tag(Number(field), WireType.LengthDelimited)
          .bytes(typeof value === 'string' ? Buffer.from(value) : proto(value));
    }
  }
  return Buffer.from(writer.finish());
}

/** Returns the database still open, as Antigravity holds it while it runs. */
export function openConversationDatabase(
  geminiDir,
  id,
  { steps = [], calls = [], metadata = {}, root = 'antigravity-cli' },
) {
  const db = new Sqlite(put(join(geminiDir, root, 'conversations', `${id}.db`), ''));
  db.pragma('journal_mode = WAL');
  db.exec(`
    CREATE TABLE steps (idx INTEGER PRIMARY KEY, step_type, status, metadata, step_payload);
    CREATE TABLE gen_metadata (idx INTEGER PRIMARY KEY, data);
    CREATE TABLE trajectory_metadata_blob (id, data);
  `);
  for (const [index, { type, status = 3, meta = {}, payload = {} }] of steps.entries()) {
    const stepMetadata = proto({ 1: { 1: START / 1000 + index }, ...meta });
    db.prepare('INSERT INTO steps VALUES (?, ?, ?, ?, ?)').run(index, type, status, stepMetadata, proto(payload));
  }
  for (const each of calls) db.prepare('INSERT INTO gen_metadata (data) VALUES (?)').run(proto({ 1: each }));
  db.prepare("INSERT INTO trajectory_metadata_blob VALUES ('main', ?)").run(proto(metadata));
  return db;
}
