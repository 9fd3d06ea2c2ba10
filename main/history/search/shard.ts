import { constants, getPriority, setPriority } from 'node:os';
import Sqlite from 'better-sqlite3';
import type { SearchHit, SearchKind, SearchRequest } from '#shared/search.ts';
import { withoutMarkdown } from '#shared/wrappers.ts';
import type { Database } from '../../platform/database/sqlite.ts';
import { Conversation } from '../analysis/conversation.ts';
import { readArtifactOrNothing } from '../analysis/documents.ts';
import type { Split } from '../analysis/split.ts';
import { withLines, type ReadLine } from '../formats/conversation-files.ts';
import type { Stores } from '../formats/stores.ts';
import { catalogFile, openCache, searchFile } from '../index/cache-database.ts';
import { Catalog, type CatalogRecord } from '../index/catalog.ts';
import { readAnew } from '../index/first-reading.ts';
import { byRank, isMarkdown, textOf, visibleMarkdown, type Ranked } from './document.ts';
import { joinRecords, type FileRecord } from './file-search.ts';
import { Query } from './query.ts';
import { SERIALS, SHARD_SCHEMA, toSecond, type DocumentRow, type IndexedArtifact } from './shard-schema.ts';
import { ShardWriter } from './shard-writer.ts';

/** How many steps are read in search of the exact punctuation that was typed. */
const EXACT_SCAN = 300;

/** More than agents change at one time, so an index is being built. */
const MANY_CONVERSATIONS = 8;
const BACKGROUND_PRIORITY = constants.priority.PRIORITY_BELOW_NORMAL;

export interface ShardChange {
  id: string;
  stamp: string;
  /** The shard already has everything before it. */
  split: Split | null;
}

export interface ShardOptions {
  shard: number;
  dataDir: string;
  geminiDir: string;
  isBackground?: boolean;
}

export type RankedHit = Ranked & { hit: Omit<SearchHit, 'title'> };

export type ShardFilters = Pick<SearchRequest, 'kinds' | 'from' | 'before' | 'conversationIds'>;

const CALL_KINDS: SearchKind[] = ['call', 'command', 'edit', 'read'];

const FILTERS = `
  (@kinds IS NULL OR kind IN (SELECT value FROM json_each(@kinds)))
  AND (@from IS NULL OR time >= @from) AND (@before IS NULL OR time < @before)
  AND (@ids IS NULL OR conversation IN (SELECT key FROM conversations WHERE id IN (SELECT value FROM json_each(@ids))))`;

const MATCHING = `SELECT documents.* FROM terms CROSS JOIN documents ON documents.rank = terms.rowid
  WHERE terms MATCH @expression AND terms.rowid >= @lowestRank AND ${FILTERS} ORDER BY terms.rowid DESC LIMIT @limit`;

const NEWEST = `SELECT * FROM documents WHERE rank >= @lowestRank AND ${FILTERS} ORDER BY rank DESC LIMIT @limit`;

/** Null when the step is no longer where the index has it. */
function readDocument(
  row: DocumentRow,
  read: ReadLine,
): ({ text: string } & Pick<SearchHit, 'stepIndex' | 'artifact'>) | null {
  if (row.artifact !== null) {
    const { key, path } = JSON.parse(row.artifact) as IndexedArtifact;
    return { text: visibleMarkdown(readArtifactOrNothing(path)), stepIndex: null, artifact: key };
  }
  const line = read(row);
  return line && { text: textOf(line, row.store, row), stepIndex: line.index };
}

interface FoundDocument extends Ranked {
  row: DocumentRow;
  id: string;
  document: NonNullable<ReturnType<typeof readDocument>>;
}

function kindFields(kind: SearchKind): Pick<SearchHit, 'kind' | 'access'> {
  if (kind === 'edit' || kind === 'read') return { kind: 'call', access: kind };
  return { kind: kind === 'command' ? 'call' : kind };
}

/** The search index of some of the conversations, in a thread and a file of its own. */
export class Shard {
  readonly #db: Database;
  readonly #catalog: Catalog;
  readonly #writer: ShardWriter;
  readonly #sql;
  readonly #isBackground: boolean;

  constructor({ shard, dataDir, geminiDir, isBackground = false }: ShardOptions) {
    this.#isBackground = isBackground;
    const db = openCache(searchFile(dataDir, shard), SHARD_SCHEMA, geminiDir);
    this.#db = db;
    this.#catalog = new Catalog(new Sqlite(catalogFile(dataDir), { readonly: true }).exec('PRAGMA cache_size = -1000'));
    this.#writer = new ShardWriter(db);
    this.#sql = {
      stores: db.prepare<[number], string>('SELECT stores FROM conversations WHERE key = ?').pluck(),
      files: db.prepare<[], { id: string; records: string }>(
        'SELECT id, records FROM files JOIN conversations ON key = conversation ORDER BY conversation, last_step',
      ),
      matching: db.prepare<[object], DocumentRow>(MATCHING),
      newest: db.prepare<[object], DocumentRow>(NEWEST),
    };
  }

  /** The stamp that each conversation had when it was indexed here. */
  stamps(): [id: string, stamp: string][] {
    return this.#db.prepare<[], [string, string]>('SELECT id, stamp FROM conversations').raw().all();
  }

  /** Only Linux has a priority for each thread. It lasts until the thread ends, as it cannot be raised again. */
  #giveWay(): void {
    if (this.#isBackground && process.platform === 'linux') setPriority(Math.max(getPriority(), BACKGROUND_PRIORITY));
  }

  /** Brings these conversations in line with the catalog. */
  update(changes: ShardChange[]): void {
    if (changes.length >= MANY_CONVERSATIONS) this.#giveWay();
    this.#writer.write(
      changes.map(({ id, stamp, split }) => {
        const parsed = this.#catalog.parsed(id, split);
        return { id, stamp, conversation: parsed && new Conversation(parsed), from: parsed ? split?.index : undefined };
      }),
    );
  }

  /** Reads conversations that the catalog lacks, and indexes those of `ownIds` here without parsing their lines again. */
  read(batch: Stores[], ownIds: string[]): CatalogRecord[] {
    this.#giveWay();
    const { own = [], others = [] } = Object.groupBy(batch, ({ id }) => (ownIds.includes(id) ? 'own' : 'others'));
    return [...others.map((stores) => readAnew(stores).record), ...this.#writer.readAndWrite(own)];
  }

  /** The files that conversations read or edited, of those whose paths contain `name`, which is in lower case. */
  files(name: string): { conversationId: string; records: FileRecord[] }[] {
    const inJson = JSON.stringify(name).slice(1, -1);
    const rows = this.#sql.files.all().filter(({ records }) => records.toLowerCase().includes(inJson));
    return Array.from(
      Map.groupBy(rows, ({ id }) => id),
      ([conversationId, own]) => {
        const records = own.flatMap((row) => JSON.parse(row.records) as FileRecord[]);
        return {
          conversationId,
          records: joinRecords(records.filter(({ path }) => path.toLowerCase().includes(name))),
        };
      },
    );
  }

  #rows(query: Query | null, limit: number, { kinds, from, before, conversationIds }: ShardFilters): DocumentRow[] {
    const values = {
      kinds: kinds ? JSON.stringify(kinds.flatMap((kind) => (kind === 'call' ? CALL_KINDS : kind))) : null,
      ids: conversationIds ? JSON.stringify(conversationIds) : null,
      from: from ?? null,
      before: before ?? null,
      lowestRank: BigInt(toSecond(from ?? 0) * SERIALS),
      limit: BigInt(query?.hasPunctuation ? Math.max(limit, EXACT_SCAN) : limit),
    };
    if (!query) return this.#sql.newest.all(values);
    return query.expression === null ? [] : this.#sql.matching.all({ ...values, expression: query.expression });
  }

  #readRows(rows: DocumentRow[], query: Query): FoundDocument[] {
    return [...Map.groupBy(rows, (row) => row.conversation)].flatMap(([key, group]) => {
      const stores = JSON.parse(this.#sql.stores.get(key) ?? '') as Stores;
      return withLines(stores, (read) =>
        group.flatMap((row) => {
          const document = readDocument(row, read);
          return document ? { row, id: stores.id, document, rank: row.rank, exact: query.isExact(document.text) } : [];
        }),
      );
    });
  }

  /** The best `limit` hits. Without words they are the newest documents that pass the filters. */
  search(input: string, limit: number, filters: ShardFilters = {}): RankedHit[] {
    const query = new Query(input);
    const rows = this.#rows(input.trim() ? query : null, limit, filters);
    const found: FoundDocument[] = [];
    // The rows come newest first, so once enough of them are exact, no later one can rank higher.
    for (let at = 0; at < rows.length && found.filter(({ exact }) => exact).length < limit; at += limit)
      found.push(...this.#readRows(rows.slice(at, at + limit), query));
    return found
      .sort(byRank)
      .slice(0, limit)
      .map(({ row: { kind, time }, id, document: { text, ...target }, rank, exact }) => {
        const excerpt = query.excerpt((isMarkdown(kind) ? withoutMarkdown(text) : text).normalize());
        return { rank, exact, hit: { conversationId: id, ...target, ...excerpt, ...kindFields(kind), time } };
      });
  }

  close(): void {
    this.#catalog.close();
    this.#db.close();
  }
}
