import { crc32 } from 'node:zlib';
import type { Indexed } from '../index/catalog.ts';
import { Thread } from '../thread.ts';
import { byRank } from './document.ts';
import type { RankedHit, Shard, ShardOptions } from './shard.ts';

/** Tokenizing is most of the cost of indexing, and SQLite has one writer a file. Two files let two cores share it. */
const SHARDS = 2;

/** Steps to a batch. A shard answers queries between batches. */
const BATCH_STEPS = 2000;

const shardOf = (id: string) => crc32(id) % SHARDS;

interface Lane {
  thread: Thread<Shard>;
  /** Settles once `pending` takes account of what the shard already has. */
  opened: Promise<void> | null;
  pending: Set<string>;
  draining: Promise<void> | null;
}

/** Feeds the search threads from the catalog, newest conversation first, and merges their answers. */
export class SearchIndex {
  readonly #indexed: ReadonlyMap<string, Indexed>;
  readonly #lanes: Lane[];
  readonly #onProgress: () => void;
  #inFlight = 0;

  constructor(options: Omit<ShardOptions, 'shard'>, indexed: ReadonlyMap<string, Indexed>, onProgress: () => void) {
    this.#indexed = indexed;
    this.#onProgress = onProgress;
    this.#lanes = Array.from({ length: SHARDS }, (_, shard) => ({
      thread: new Thread<Shard>({ ...options, shard } satisfies ShardOptions),
      opened: null,
      pending: new Set(),
      draining: null,
    }));
    this.enqueue(indexed.keys());
  }

  /** How many conversations are not searchable yet. */
  get backlog(): number {
    return this.#lanes.reduce((sum, lane) => sum + lane.pending.size, this.#inFlight);
  }

  enqueue(ids: Iterable<string>): void {
    for (const id of ids) this.#lanes[shardOf(id)]?.pending.add(id);
  }

  /** Works until nothing is pending. */
  async drain(): Promise<void> {
    await Promise.all(this.#lanes.map((lane) => (lane.draining ??= this.#drain(lane))));
  }

  async #drain(lane: Lane): Promise<void> {
    try {
      await (lane.opened ??= this.#open(lane));
      while (lane.pending.size > 0) {
        const batch = this.#nextBatch(lane.pending);
        this.#inFlight += batch.length;
        try {
          await lane.thread.call('update', batch);
        } catch (error) {
          this.enqueue(batch.map(({ id }) => id));
          throw error;
        } finally {
          this.#inFlight -= batch.length;
        }
        this.#onProgress();
      }
    } finally {
      lane.draining = null;
    }
  }

  async #open(lane: Lane): Promise<void> {
    for (const [id, stamp] of await lane.thread.call('stamps')) {
      if (this.#indexed.get(id)?.stamp === stamp) lane.pending.delete(id);
      else lane.pending.add(id);
    }
    this.#onProgress();
  }

  #nextBatch(pending: Set<string>): { id: string; stamp: string }[] {
    const activity = (id: string) => this.#indexed.get(id)?.digest.lastActivity ?? Number.MAX_SAFE_INTEGER;
    const batch = [];
    let steps = 0;
    for (const id of [...pending].sort((a, b) => activity(b) - activity(a))) {
      if (steps >= BATCH_STEPS) break;
      const indexed = this.#indexed.get(id);
      steps += (indexed?.digest.counts?.steps ?? 0) + 1;
      pending.delete(id);
      batch.push({ id, stamp: indexed?.stamp ?? '' });
    }
    // Oldest first within a batch, so that row ids rise.
    return batch.reverse();
  }

  async search(query: string, limit: number): Promise<RankedHit[]> {
    const answers = await Promise.all(this.#lanes.map(({ thread }) => thread.call('search', query, limit)));
    return answers.flat().sort(byRank).slice(0, limit);
  }

  async close(): Promise<void> {
    for (const lane of this.#lanes) lane.pending.clear();
    await Promise.all(this.#lanes.map(({ thread }) => thread.stop()));
  }
}
