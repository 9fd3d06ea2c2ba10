import { randomInt } from 'node:crypto';
import type { Artifact } from '#shared/artifacts.ts';
import type { Database } from '../../platform/database/sqlite.ts';
import type { Conversation } from '../analysis/conversation.ts';
import { readArtifactOrNothing } from '../analysis/documents.ts';
import { listArtifacts } from '../formats/artifacts.ts';
import { withLines } from '../formats/conversation-files.ts';
import type { Entry, LineRef } from '../formats/entry.ts';
import { changedAt, type Stores } from '../formats/stores.ts';
import { glanceAtStart } from '../formats/transcript.ts';
import type { CatalogRecord } from '../index/catalog.ts';
import { readAnew } from '../index/first-reading.ts';
import { documentsOf, partsOf, visibleMarkdown, type Document } from './document.ts';
import { fileRecordsOf, lastStepOf, recordsBefore, type FileRecord } from './file-search.ts';
import { HeldWrites } from './held-writes.ts';
import { ARTIFACT_STEP, SERIALS, toSecond, type DocumentRow, type IndexedArtifact } from './shard-schema.ts';
import { toTerms } from './terms.ts';

/** The state that a conversation is to have in the shard. */
interface Revision {
  id: string;
  stamp: string;
  /** Null when it is gone. */
  conversation: Conversation | null;
  /** The index of the first step that `conversation` covers, if it is only a tail. */
  from?: number;
  /** The lines that were written as they were read. The shard has no others of this conversation. */
  written?: ReadonlySet<Entry>;
}

interface Addition {
  key: number | undefined;
  stores: Stores;
  entries: Entry[];
  artifacts: Artifact[];
}

const lineIdentity = ({ store, offset, crc }: LineRef) => `${store} ${offset} ${crc}`;

const artifactIdentity = ({ key, path, revision }: IndexedArtifact) => JSON.stringify({ key, path, revision });

function startOf(stores: Stores): number {
  const transcript = stores.full ?? stores.short;
  return (transcript && glanceAtStart(transcript.path)) ?? changedAt(stores);
}

const KEY = '(SELECT key FROM conversations WHERE id = ?)';

/** Writes a shard's tables. */
export class ShardWriter {
  readonly #db: Database;
  readonly #sql;
  #serial = randomInt(SERIALS);

  constructor(db: Database) {
    this.#db = db;
    this.#sql = {
      saveConversation: db
        .prepare<[string, string, string], number>(
          `INSERT INTO conversations (id, stamp, stores) VALUES (?, ?, ?)
           ON CONFLICT (id) DO UPDATE SET stamp = excluded.stamp, stores = excluded.stores
           RETURNING key`,
        )
        .pluck(),
      removeConversation: db.prepare('DELETE FROM conversations WHERE id = ?'),
      takeFiles: db
        .prepare<[string, number], string>(
          `DELETE FROM files WHERE conversation = ${KEY} AND last_step >= ? RETURNING records`,
        )
        .pluck(),
      addFiles: db.prepare('INSERT INTO files VALUES (?, ?, ?)'),
      documents: db.prepare<[string, number], DocumentRow>(
        `SELECT * FROM documents WHERE conversation = ${KEY} AND step >= ?`,
      ),
      addDocument: db.prepare('INSERT OR IGNORE INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)'),
      removeDocument: db.prepare('DELETE FROM documents WHERE rank = ?'),
      addTerms: db.prepare('INSERT INTO terms (rowid, text) VALUES (?, ?)'),
      removeTerms: db.prepare('DELETE FROM terms WHERE rowid = ?'),
    };
  }

  write(revisions: Revision[]): void {
    this.#db.transaction(() => {
      // Additions go last, together and oldest first. FTS5 writes out a segment for most statements that come between
      // them, and whenever a row id is lower than the one before.
      const additions = revisions.flatMap((revision) => this.#reconcile(revision));
      additions.sort((a, b) => (a.entries[0]?.time ?? 0) - (b.entries[0]?.time ?? 0));
      for (const addition of additions) this.#add(addition);
    })();
  }

  /** Reads conversations that the shard lacks, and writes their lines without parsing them a second time. */
  readAndWrite(batch: Stores[]): CatalogRecord[] {
    return this.#db.transaction(() => {
      // In this order and with all keys made beforehand, for the reasons that `write` gives.
      const oldestFirst = batch
        .map((stores) => ({ stores, start: startOf(stores), key: this.#sql.saveConversation.get(stores.id, '', '') }))
        .sort((a, b) => a.start - b.start);
      const held = new HeldWrites();
      const read = oldestFirst.map(({ stores, key }) => {
        const { addLine } = this.#adderFor(key);
        const [preferred, written] = [stores.full ? 'full' : 'short', new Set<Entry>()];
        const { record, conversation } = readAnew(stores, (entry, line) => {
          if (entry.store !== preferred) return;
          const documents = documentsOf(entry, line);
          held.add(entry.length, () => addLine(entry, documents));
          written.add(entry);
        });
        return { record, revision: { id: stores.id, stamp: record.indexed.stamp, conversation, written } };
      });
      held.finish();
      this.write(read.map(({ revision }) => revision));
      return read.map(({ record }) => record);
    })();
  }

  /** Removes the documents that are gone, and returns the lines and artifacts that are new. */
  #reconcile({ id, stamp, conversation, from = -Infinity, written }: Revision): Addition[] {
    const live = conversation?.live ?? [];
    const unwritten = written ? live.filter((entry) => !written.has(entry)) : live;
    // Unless some of the written lines were rewound, there is no need to read back what the shard has.
    const rows = live.length - unwritten.length === written?.size ? [] : this.#sql.documents.all(id, from);
    const outdated = Map.groupBy(rows, (row) => row.artifact ?? lineIdentity(row));
    const entries = outdated.size === 0 ? unwritten : live.filter((entry) => !outdated.delete(lineIdentity(entry)));
    const listed = listArtifacts(conversation?.parsed.stores.artifacts ?? [], id, { documentsOnly: true }).artifacts;
    const artifacts = listed.filter((artifact) => !outdated.delete(artifactIdentity(artifact)));
    for (const { rank } of [...outdated.values()].flat().sort((a, b) => a.rank - b.rank)) {
      this.#sql.removeDocument.run(rank);
      this.#sql.removeTerms.run(rank);
    }
    const files = this.#sql.takeFiles.all(id, from).flatMap((row) => JSON.parse(row) as FileRecord[]);
    if (!conversation) {
      this.#sql.removeConversation.run(id);
      return [];
    }
    const { stores } = conversation.parsed;
    const key = this.#sql.saveConversation.get(id, stamp, JSON.stringify(stores));
    for (const records of [recordsBefore(files, from), fileRecordsOf(conversation.calls)])
      if (records.length > 0) this.#sql.addFiles.run(key, lastStepOf(records), JSON.stringify(records));
    return [{ key, stores, entries, artifacts }];
  }

  #add({ key, stores, entries, artifacts }: Addition): void {
    const { addLine, addArtifact } = this.#adderFor(key);
    withLines(stores, (read) => {
      for (const entry of entries) {
        const line = partsOf(entry).length > 0 && read(entry);
        if (line) addLine(entry, documentsOf(entry, line));
      }
    });
    for (const artifact of artifacts) addArtifact(artifact);
  }

  /** Adds documents to one conversation, each ranked no earlier than the one before. */
  #adderFor(key: number | undefined) {
    let second = 0;
    const insert = (text: string, step: number, kind: string, time: number | null, ...position: unknown[]) => {
      second = Math.max(second, toSecond(time));
      let rank;
      do rank = second * SERIALS + (this.#serial++ % SERIALS);
      while (this.#sql.addDocument.run(rank, key, step, kind, time, ...position).changes === 0);
      this.#sql.addTerms.run(rank, toTerms(text));
    };
    return {
      addLine: ({ index, store, offset, length, crc, time }: Entry, documents: Document[]): void => {
        for (const { text, kind, part } of documents)
          insert(text, index, kind, time, store, offset, length, crc, part, null);
      },
      addArtifact: (artifact: Artifact): void => {
        const text = visibleMarkdown(readArtifactOrNothing(artifact.path));
        const position = [null, null, null, null, null, artifactIdentity(artifact)];
        insert(text, ARTIFACT_STEP, 'artifact', Date.parse(artifact.updatedAt), ...position);
      },
    };
  }
}
