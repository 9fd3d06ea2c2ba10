import { GimbalError } from '#shared/errors.ts';
import type { ArgsOf, MethodName, ResultOf, WorkerClient } from '../../platform/worker-rpc.ts';
import { startShardThread, stopIndexThread } from '../index/index-thread.ts';
import type { Shard, ShardOptions } from './shard.ts';

/** Tokenizing is most of the cost of indexing, and SQLite has one writer a file. Two files let two cores share it. */
const SHARDS = 2;

/** Each thread holds some tens of megabytes, so one that has had nothing to do for this long ends. */
const IDLE_MS = 20_000;

/** A shard's thread, started whenever there is work for it. */
export class ShardThread {
  /** Whether a window is open, which a long indexing must not slow down. It applies to threads that start from now on. */
  isBackground = false;
  readonly #options: ShardOptions;
  #thread: WorkerClient<Shard> | null = null;
  #stopped: Promise<unknown> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;
  #calls = 0;
  #closed = false;

  constructor(options: ShardOptions) {
    this.#options = options;
  }

  async call<Name extends MethodName<Shard>>(name: Name, ...args: ArgsOf<Shard[Name]>): Promise<ResultOf<Shard[Name]>> {
    clearTimeout(this.#timer);
    this.#calls++;
    try {
      await this.#stopped;
      if (this.#closed) throw new GimbalError('closed', 'Gimbal is shutting down.');
      this.#thread ??= startShardThread<Shard>({ ...this.#options, isBackground: this.isBackground });
      return await this.#thread.call(name, ...args);
    } finally {
      if (--this.#calls === 0) this.#timer = setTimeout(() => this.#stop(), IDLE_MS).unref();
    }
  }

  #stop(): void {
    if (this.#thread) this.#stopped = stopIndexThread(this.#thread);
    this.#thread = null;
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#stop();
    await this.#stopped;
  }
}

export const shardThreads = ({ dataDir, geminiDir }: Omit<ShardOptions, 'shard'>): ShardThread[] =>
  Array.from({ length: SHARDS }, (_, shard) => new ShardThread({ dataDir, geminiDir, shard }));
