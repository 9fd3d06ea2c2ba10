import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import type { HistoryChange } from '#shared/contract/history.ts';
import { GimbalError } from '#shared/errors.ts';
import type { Cockpit } from '#shared/history.ts';
import { within } from '../platform/timing.ts';
import type { ArgsOf, MethodName, ResultOf, WorkerClient } from '../platform/worker-rpc.ts';
import type { HistoryWorker, WorkerEvent, WorkerOptions } from './history-worker.ts';
import { firstPageFile, removeIndex } from './index/cache-database.ts';
import { readFirstPage } from './index/first-page.ts';
import { DAMAGED, startHistoryThread, stopIndexThread, STOPPED } from './index/index-thread.ts';

type HistoryThread = WorkerClient<HistoryWorker, WorkerEvent>;

/** A failure that returns after a rebuild must not bring an endless series of them. */
const RECOVER_AT_MOST_EVERY = 60_000;

/** With so few cores, loading the index would slow a window that is starting. It gets this long to draw the first page. */
const HEAD_START = { cores: 2, ms: 1000 };

/** Starts the index thread at the first call, and replaces it when it dies or its index is damaged. */
export class WorkerConnection {
  readonly #options: () => WorkerOptions;
  readonly #onChange: (change: HistoryChange) => void;
  readonly #needed = Promise.withResolvers<void>();
  #headStart: Promise<unknown> | null = null;
  #thread: HistoryThread | null = null;
  #restarting: Promise<void> = Promise.resolve();
  #recoveredAt = 0;
  #closed = false;
  /** Whether a new thread should start watching. */
  watching = false;

  constructor(options: () => WorkerOptions, onChange: (change: HistoryChange) => void) {
    this.#options = options;
    this.#onChange = onChange;
  }

  get running(): boolean {
    return this.#thread !== null;
  }

  async #current(): Promise<HistoryThread> {
    for (let awaited; awaited !== this.#restarting;) await (awaited = this.#restarting);
    if (this.#closed) throw new GimbalError('closed', 'Gimbal is shutting down.');
    if (this.#thread) return this.#thread;
    const thread: HistoryThread = startHistoryThread<HistoryWorker, WorkerEvent>(this.#options(), (event) => {
      if (event.type === 'failure') this.#recover(thread, event.failure.kind);
      else this.#onChange(event);
    });
    this.#thread = thread;
    if (this.watching) this.watch();
    return thread;
  }

  watch(): void {
    this.watching = true;
    this.callUnhurried('watch').catch((error: GimbalError) => {
      if (this.#closed) return;
      this.#onChange({
        type: 'history.progress',
        progress: { phase: 'ready', done: 0, total: 0, problems: [error.message] },
      });
    });
  }

  /** Does not wait for the index to load, if the saved first page has the answer. */
  async cockpit(limit = Infinity): Promise<Cockpit> {
    const page = readFirstPage(this.#options(), limit);
    if (!page) return this.call('cockpit', limit);
    // If the thread fails, so does the call for the rest of the list.
    this.callUnhurried('takeOver', page.cards).catch(() => null);
    return page;
  }

  /** For a call that nobody is waiting for. */
  async callUnhurried<Name extends MethodName<HistoryWorker>>(
    name: Name,
    ...args: ArgsOf<HistoryWorker[Name]>
  ): Promise<ResultOf<HistoryWorker[Name]>> {
    const isWorthWaiting = () =>
      availableParallelism() <= HEAD_START.cores && existsSync(firstPageFile(this.#options().dataDir));
    await (this.#headStart ??= within(HEAD_START.ms, isWorthWaiting() ? this.#needed.promise : Promise.resolve()));
    return this.call(name, ...args);
  }

  async call<Name extends MethodName<HistoryWorker>>(
    name: Name,
    ...args: ArgsOf<HistoryWorker[Name]>
  ): Promise<ResultOf<HistoryWorker[Name]>> {
    // The calls that were put off go first.
    this.#needed.resolve();
    await this.#headStart;
    const thread = await this.#current();
    try {
      const result = await thread.call(name, ...args);
      // A thread that is being replaced cuts its work short.
      if (thread === this.#thread) return result;
    } catch (error) {
      if (!this.#recover(thread, error instanceof GimbalError ? error.kind : '')) throw error;
    }
    return this.call(name, ...args);
  }

  /** Says whether there is, or will be, another thread to try. */
  #recover(thread: HistoryThread, kind: string): boolean {
    if (thread !== this.#thread) return true;
    if ((kind !== DAMAGED && kind !== STOPPED) || Date.now() - this.#recoveredAt < RECOVER_AT_MOST_EVERY) return false;
    this.#recoveredAt = Date.now();
    // If the index cannot be removed, the new thread meets the damage again and reports it.
    this.restart({ wipe: kind === DAMAGED }).catch(() => null);
    return true;
  }

  restart({ wipe }: { wipe: boolean }): Promise<void> {
    const thread = this.#thread;
    this.#thread = null;
    const restarted = this.#restarting.then(async () => {
      if (thread) await stopIndexThread(thread);
      if (wipe) removeIndex(this.#options().dataDir);
    });
    this.#restarting = restarted.catch(() => undefined);
    if (this.watching && !this.#closed) this.watch();
    return restarted;
  }

  close(): Promise<void> {
    this.#closed = true;
    this.#needed.resolve();
    return this.restart({ wipe: false });
  }
}
