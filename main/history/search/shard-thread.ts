import { GimbalError } from '#shared/errors.ts';
import { Thread, type ArgsOf, type MethodName, type ResultOf } from '../thread.ts';
import type { Shard, ShardOptions } from './shard.ts';

/** Each thread holds some tens of megabytes, so one that has had nothing to do for this long ends. */
const REST_AFTER_MS = 20_000;

/** A shard's thread, started whenever there is work for it. */
export class ShardThread {
  readonly #options: ShardOptions;
  #thread: Thread<Shard> | null = null;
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
      return await (this.#thread ??= new Thread<Shard>(this.#options)).call(name, ...args);
    } finally {
      if (--this.#calls === 0) this.#timer = setTimeout(() => this.#rest(), REST_AFTER_MS).unref();
    }
  }

  #rest(): void {
    if (this.#thread) this.#stopped = this.#thread.stop();
    this.#thread = null;
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#rest();
    await this.#stopped;
  }
}
