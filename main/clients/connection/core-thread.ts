import { SHARE_ENV } from 'node:worker_threads';
import type { Batch } from '#shared/contract/index.ts';
import { GimbalError, messageOf } from '#shared/errors.ts';
import { WorkerClient } from '../../platform/worker-rpc.ts';
import type { AppWorker, CoreEvent } from './app-worker.ts';

interface Options {
  dataDir: string;
  trash: (path: string) => Promise<void>;
  /** Called if the thread ends without being asked to, as when it runs out of memory. */
  onCrash: (error: GimbalError) => void;
}

/**
 * The app's line to the core, which runs in a thread of its own. Electron's thread passes every key to the windows and
 * stands still while it opens one, so on that thread the core would hold up typing, and a window would hold up agy's hooks.
 */
export class CoreThread {
  readonly #trash: Options['trash'];
  readonly #worker: WorkerClient<AppWorker, CoreEvent>;
  readonly #listeners: ((batch: Batch) => void)[] = [];
  readonly #reconnectListeners: (() => void)[] = [];
  #isHost = false;
  #isShuttingDown = false;

  constructor({ dataDir, trash, onCrash }: Options) {
    this.#trash = trash;
    this.#worker = new WorkerClient('app-worker', {
      workerData: { dataDir },
      // A thread's own copy of the environment would tell `Path` from `PATH` on Windows.
      env: SHARE_ENV,
      onEvent: (event) => this.#take(event),
      onExit: (error) => this.#isShuttingDown || onCrash(error),
      stoppedError: (cause) =>
        this.#isShuttingDown
          ? new GimbalError('closing', 'Gimbal is closing. Try again in a moment.')
          : new GimbalError(
              'internal',
              `Gimbal’s core stopped${cause ? ` (${cause})` : ''}. What it had done is saved. Start Gimbal again.`,
            ),
    });
    // If the core cannot start, every other call says why.
    this.#worker.call('isHost').then(
      (isHost) => (this.#isHost = isHost),
      () => {},
    );
  }

  /** Whether turns run in this process, so that quitting would end them. */
  get isHost(): boolean {
    return this.#isHost;
  }

  request(name: string, input: unknown): Promise<unknown> {
    return this.#worker.call('request', name, input);
  }

  /** Gives a `Reply` as JSON, which passes through this thread far faster than the objects in it would. */
  requestJson(name: string, input: unknown): Promise<string> {
    return this.#worker.call('requestJson', name, input);
  }

  subscribe(listener: (batch: Batch) => void): void {
    this.#listeners.push(listener);
  }

  /** Called once the line leads to another host, or to none, so that all state must be loaded again. */
  onReconnect(listener: () => void): void {
    this.#reconnectListeners.push(listener);
  }

  /** Ends this process's turns and their processes. Another host's go on. */
  async shutdown(): Promise<void> {
    this.#isShuttingDown = true;
    // The thread's end is the answer, and it fails the call.
    await this.#worker.call('shutdown').catch(() => {});
  }

  #take(event: CoreEvent): void {
    if (event.type === 'batch') return this.#listeners.forEach((listener) => listener(event.batch));
    if (event.type === 'trash') return void this.#moveToTrash(event.id, event.path);
    this.#isHost = event.isHost;
    for (const listener of this.#reconnectListeners) listener();
  }

  async #moveToTrash(id: number, path: string): Promise<void> {
    const problem = await this.#trash(path).then(() => null, messageOf);
    // This fails only if the thread has ended, and then nobody is waiting.
    await this.#worker.call('settleTrash', id, problem).catch(() => {});
  }
}
