// The thread in which the app runs the core. `CoreThread` is its other end.
import '#shared/no-eval.ts';
import { workerData } from 'node:worker_threads';
import type { Reply } from '#shared/contract/desktop.ts';
import type { Batch } from '#shared/contract/index.ts';
import { toFailure } from '#shared/errors.ts';
import { collectGarbageWhenIdle } from '../../platform/idle-gc.ts';
import { logFailure } from '../../platform/log.ts';
import { serveWorker } from '../../platform/worker-rpc.ts';
import { linkApp, type AppLink } from './app-link.ts';

export type CoreEvent =
  | { type: 'batch'; batch: Batch }
  | { type: 'reconnected'; isHost: boolean }
  /** Only Electron's own thread can use the trash. It answers with `settleTrash`. */
  | { type: 'trash'; id: number; path: string };

const { dataDir } = workerData as { dataDir: string };

const log = (error: unknown) => logFailure(dataDir, error);

export class AppWorker {
  readonly #emit: (event: CoreEvent) => void;
  readonly #link: Promise<AppLink>;
  readonly #trashing = new Map<number, PromiseWithResolvers<void>>();
  #lastTrashId = 0;

  constructor(emit: (event: CoreEvent) => void) {
    this.#emit = emit;
    this.#link = linkApp({ dataDir, env: process.env, trash: (path) => this.#trash(path) }).then((link) => {
      // Cards come in bulk, and the app gets each of them as part of its conversation. Empty batches count too.
      link.subscribe(({ changes, ...batch }) =>
        emit({ type: 'batch', batch: { ...batch, changes: changes.filter(({ type }) => type !== 'history.cards') } }),
      );
      link.onReconnect(() => emit({ type: 'reconnected', isHost: link.isHost() }));
      return link;
    });
    // Every call reports the failure.
    this.#link.catch(() => {});
  }

  async isHost(): Promise<boolean> {
    return (await this.#link).isHost();
  }

  async request(name: string, input: unknown): Promise<unknown> {
    return (await this.#link).request(name, input);
  }

  async requestJson(name: string, input: unknown): Promise<string> {
    const reply: Reply = await this.request(name, input).then(
      (value) => ({ value }),
      (error: unknown) => ({ failure: toFailure(error) }),
    );
    return JSON.stringify(reply);
  }

  #trash(path: string): Promise<void> {
    const [id, trashed] = [++this.#lastTrashId, Promise.withResolvers<void>()];
    this.#trashing.set(id, trashed);
    this.#emit({ type: 'trash', id, path });
    return trashed.promise.finally(() => this.#trashing.delete(id));
  }

  settleTrash(id: number, problem: string | null): void {
    if (problem === null) this.#trashing.get(id)?.resolve();
    else this.#trashing.get(id)?.reject(new Error(problem));
  }

  /** Ends the thread by its own `exit`, at which execa stops the short-lived programs that are still running. */
  async shutdown(): Promise<never> {
    const link = await this.#link.catch(() => null);
    await link?.shutdown().catch(log);
    process.exit();
  }
}

// A stray failure must not end the turns that are running.
process.on('uncaughtException', log);
collectGarbageWhenIdle();

serveWorker<CoreEvent>((emit) => new AppWorker(emit));
