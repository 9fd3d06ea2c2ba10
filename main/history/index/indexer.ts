import { setImmediate as yieldToQueries } from 'node:timers/promises';
import { messageOf } from '#shared/errors.ts';
import type { Conversation } from '../analysis/conversation.ts';
import type { Split } from '../analysis/split.ts';
import { isSameFile, isTransient, readConversation } from '../formats/conversation-files.ts';
import { changedListings, findSideFiles } from '../formats/side-files.ts';
import { changedAt, findStores, listConversations, rootsOf, type Root, type Stores } from '../formats/stores.ts';
import { catalogFile, openCache } from './cache-database.ts';
import {
  Catalog,
  CATALOG_SCHEMA,
  stampOf,
  toCatalogRecord,
  type CatalogRecord,
  type Indexed,
  type SideRecord,
} from './catalog.ts';
import { batchesOf, bytesOf, readAnew, type Reader } from './first-reading.ts';
import { FollowedConversation } from './followed-conversation.ts';

/** How long the indexer works before it lets queries through, in milliseconds. */
const SLICE = 60;
/** The same while it only checks files, which it does every half minute and so in the middle of people's searches. */
const CHECK_SLICE = 3;
const CONVERSATIONS_CACHED = 6;
/** Less than this is read sooner than another thread could start. */
const BYTES_WORTH_THREADS = 8 * 1024 * 1024;

/** By id, where each conversation's change begins at the earliest. Null if it may be anywhere, or the conversation is gone. */
export type Changes = Map<string, Split | null>;

export interface IndexerListener {
  conversationsChanged(changes: Changes): void;
  /** `ids` are those whose listing changed, or null if projects or the like did. */
  sideFilesChanged(ids: string[] | null): void;
  /** Such a conversation is listed before it has any steps on disk. */
  isAtWork(id: string): boolean;
  /** Awaited between the slices of a scan, so that work which somebody is waiting for gets the processor. */
  giveWay?(): Promise<unknown>;
  /** Shares out a large first reading. `here` reads on the indexer's own thread. */
  readers?(here: Reader): Reader[];
}

/** Keeps `index.db` in step with Antigravity's files. */
export class Indexer {
  readonly roots: Root[];
  readonly indexed: Map<string, Indexed>;
  sideRecords: SideRecord[];
  /** Set until the first scan ends, and during any later one that is long. */
  listing: { done: number; total: number } | null = { done: 0, total: 0 };
  bytesRead = 0;
  readonly #geminiDir: string;
  readonly #catalog: Catalog;
  readonly #listener: IndexerListener;
  /** The most recently used conversations, so that an active conversation is not loaded for every line. */
  readonly #cached = new Map<string, FollowedConversation>();
  #folderProblems: string[] = [];
  #sideProblems: string[] = [];
  #scanning: Promise<unknown> = Promise.resolve();
  #nextScan: Promise<void> | null = null;
  #closed = false;

  constructor(dataDir: string, geminiDir: string, listener: IndexerListener) {
    this.roots = rootsOf(geminiDir);
    this.#geminiDir = geminiDir;
    this.#listener = listener;
    this.#catalog = new Catalog(openCache(catalogFile(dataDir), CATALOG_SCHEMA, geminiDir));
    this.indexed = this.#catalog.all();
    this.sideRecords = this.#catalog.sideRecords();
  }

  get problems(): string[] {
    return [
      ...this.#folderProblems,
      ...this.#sideProblems,
      ...this.sideRecords.flatMap((record) => record.problem ?? []),
    ];
  }

  conversation(id: string): Conversation | null {
    return this.#follow(id)?.whole ?? null;
  }

  #follow(id: string): FollowedConversation | null {
    const cached = this.#cached.get(id);
    const parsed = cached ? null : this.#catalog.parsed(id);
    const followed = cached ?? (parsed && new FollowedConversation(parsed));
    if (!followed) return null;
    this.#cached.delete(id);
    this.#cached.set(id, followed);
    const [oldest] = this.#cached.keys();
    if (oldest && this.#cached.size > CONVERSATIONS_CACHED) this.#cached.delete(oldest);
    return followed;
  }

  /** Checks all files. A scan that is under way may have missed a change already, so this waits for a new one. */
  scan(): Promise<void> {
    this.#nextScan ??= this.#scanning.then(() => {
      this.#nextScan = null;
      return this.#scan();
    });
    this.#scanning = this.#nextScan.catch(() => null);
    return this.#nextScan;
  }

  async #scan(): Promise<void> {
    if (this.#closed) return;
    this.refreshSideFiles();
    const problems: string[] = [];
    const listed = listConversations(this.roots, problems);
    this.#folderProblems = problems;
    const stale: Stores[] = [];
    const unseen = new Set(this.indexed.keys());
    await this.#inSlices([...listed], CHECK_SLICE, ([id, roots]) => {
      const stores = findStores(roots, id);
      if (stores) unseen.delete(id);
      if (!stores || !this.#isStale(stores)) return;
      // The watcher may have met a file that is newer than the listing.
      stale.push((this.indexed.has(id) && findStores(this.roots, id)) || stores);
    });
    this.refresh([...unseen]);
    stale.sort((a, b) => changedAt(b) - changedAt(a));
    const unread = stale.filter(({ id }) => !this.indexed.has(id));
    const isLarge = unread.reduce((sum, stores) => sum + bytesOf(stores), 0) > BYTES_WORTH_THREADS;
    let changes: Changes = new Map();
    let done = 0;
    const announce = () => {
      if (this.listing || done < stale.length) this.listing = { done, total: stale.length };
      this.#listener.conversationsChanged(changes);
      changes = new Map();
    };
    await this.#inSlices(
      isLarge ? stale.filter(({ id }) => this.indexed.has(id)) : stale,
      SLICE,
      (stores) => {
        if (this.#isStale(stores)) changes.set(stores.id, this.#read(stores));
        done++;
      },
      announce,
    );
    if (isLarge) {
      await this.#readOnThreads(unread, (records) => {
        this.#catalog.transaction(() => {
          // A query may have had one read meanwhile, in a later state.
          for (const record of records.filter(({ indexed }) => !this.indexed.has(indexed.facts.id))) {
            this.#save(record);
            changes.set(record.indexed.facts.id, null);
          }
        });
        done += records.length;
        announce();
      });
    }
    this.listing = null;
  }

  async #readOnThreads(conversations: Stores[], save: (records: CatalogRecord[]) => void): Promise<void> {
    const batches = batchesOf(conversations);
    const records: CatalogRecord[] = [];
    let savedAt = -Infinity;
    const here: Reader = (batch) => yieldToQueries().then(() => batch.map((stores) => readAnew(stores).record));
    const keepReading = async (read: Reader) => {
      // A failure ends the generator, and with it the other readers' loops.
      for (const batch of batches) {
        records.push(...(await read(batch.filter(({ id }) => !this.indexed.has(id)))));
        if (this.#closed) return;
        // Each announcement has all conversations joined again, so there are fewer as the index grows.
        if (performance.now() - savedAt < SLICE + this.indexed.size / 10) continue;
        save(records.splice(0));
        savedAt = performance.now();
      }
    };
    await Promise.all((this.#listener.readers?.(here) ?? [here]).map(keepReading));
    if (!this.#closed) save(records);
  }

  async #inSlices<Item>(
    items: Item[],
    sliceMs: number,
    work: (item: Item) => void,
    afterSlice?: () => void,
  ): Promise<void> {
    for (let next = 0; next < items.length && !this.#closed; await yieldToQueries()) {
      const until = performance.now() + sliceMs;
      this.#catalog.transaction(() => {
        for (let item; performance.now() < until && (item = items[next]); next++) work(item);
      });
      afterSlice?.();
      await this.#listener.giveWay?.();
    }
  }

  /** Checks these conversations now. */
  refresh(ids: string[]): void {
    if (this.#closed) return;
    const changes: Changes = new Map();
    this.#catalog.transaction(() => {
      for (const id of new Set(ids)) {
        const stores = findStores(this.roots, id, { evenIfEmpty: this.#listener.isAtWork(id) });
        if (stores && this.#isStale(stores)) changes.set(id, this.#read(stores));
        if (stores) continue;
        this.#catalog.remove(id);
        this.#cached.delete(id);
        if (this.indexed.delete(id)) changes.set(id, null);
      }
    });
    if (changes.size > 0) this.#listener.conversationsChanged(changes);
  }

  #isStale(stores: Stores): boolean {
    return this.indexed.get(stores.id)?.stamp !== stampOf(stores);
  }

  #read(stores: Stores): Split | null {
    const followed = this.indexed.has(stores.id) ? this.#follow(stores.id) : null;
    if (!followed) {
      this.#save(readAnew(stores).record);
      return null;
    }
    const update = readConversation(stores, followed.parsed);
    const { facts, split } = followed.apply(update);
    try {
      this.#save(toCatalogRecord(update, facts));
    } catch (error) {
      // The next reading must start from what the catalog has.
      this.#cached.delete(stores.id);
      throw error;
    }
    return split;
  }

  #save(record: CatalogRecord): void {
    this.#catalog.save(record);
    this.indexed.set(record.indexed.facts.id, record.indexed);
    this.bytesRead += record.bytesRead;
  }

  refreshSideFiles(): void {
    const before = new Map(this.sideRecords.map((record) => [record.file.path, record]));
    this.#sideProblems = [];
    const records = findSideFiles(this.#geminiDir, this.#sideProblems).map(({ file, read }): SideRecord => {
      const known = before.get(file.path);
      if (known && isSameFile(known.file, file)) return known;
      this.bytesRead += file.size;
      try {
        return { file, facts: read(file.path), problem: null };
      } catch (error) {
        const problem = `${file.path} could not be read: ${messageOf(error)}.`;
        // No file has this time, so the next scan reads it again.
        return { file: isTransient(error) ? { ...file, mtime: -1 } : file, facts: known?.facts ?? {}, problem };
      }
    });
    if (records.length === before.size && records.every((record) => before.get(record.file.path) === record)) return;
    const ids = changedListings(
      this.sideRecords.map(({ facts }) => facts),
      records.map(({ facts }) => facts),
    );
    this.sideRecords = records;
    this.#catalog.saveSideRecords(records);
    this.#listener.sideFilesChanged(ids);
  }

  close(): void {
    this.#closed = true;
    this.#catalog.close();
  }
}
