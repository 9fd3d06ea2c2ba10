// Typed calls into a worker thread, and events back from it.
import { parentPort, Worker, type WorkerOptions } from 'node:worker_threads';
import { createBirpc, type BirpcReturn } from 'birpc';
import { GimbalError, messageOf, toFailure, type Failure } from '#shared/errors.ts';
import { entryPath } from './entries.ts';

export type MethodName<Api> = string &
  keyof Api &
  keyof { [Name in keyof Api as Api[Name] extends (...args: never[]) => unknown ? Name : never]: true };
export type ArgsOf<Method> = Method extends (...args: infer Args) => unknown ? Args : never;
export type ResultOf<Method> = Method extends (...args: never[]) => infer Result ? Awaited<Result> : never;

/** An error loses its class and its kind when it is copied between threads, so it travels as a `Failure`. */
type Outcome = { result: unknown } | { failure: Failure };

interface WorkerSide {
  invoke(name: string, args: unknown[]): Promise<Outcome>;
}

interface ParentSide<Event> {
  receive(event: Event): void;
}

const NO_TIMEOUT = -1;

/** Run this in a worker. It answers calls with the methods of what `create` returns; if that throws, every call fails. */
export function serveWorker<Event = never>(
  create: (emit: (event: Event) => void) => object | Promise<object>,
  describeError: (error: unknown) => Failure = toFailure,
): void {
  async function invoke(name: string, args: unknown[]): Promise<Outcome> {
    try {
      const methods = (await api) as Record<string, (...args: unknown[]) => unknown>;
      return { result: await methods[name]?.(...args) };
    } catch (error) {
      return { failure: describeError(error) };
    }
  }
  const parent = createBirpc<ParentSide<Event>, WorkerSide>(
    { invoke },
    { post: (data) => parentPort?.postMessage(data), on: (listener) => void parentPort?.on('message', listener) },
  );
  const api = Promise.try(create, (event: Event) => void parent.$callEvent('receive', event));
  api.catch(() => null);
}

export interface WorkerClientOptions<Event> extends Pick<WorkerOptions, 'env' | 'resourceLimits' | 'transferList'> {
  workerData?: unknown;
  onEvent?: (event: Event) => void;
  /** Called when the thread has ended, however that came about. */
  onExit?: (error: GimbalError) => void;
  /** The error that calls get once the thread has ended. `cause` is null unless it crashed. */
  stoppedError?: (cause: string | null) => GimbalError;
}

const defaultStoppedError = (cause: string | null) =>
  new GimbalError('internal', `A worker thread ended${cause ? `: ${cause}` : ''}.`);

/** Starts a worker that runs `serveWorker`, and calls its methods. It keeps the process alive only during a call. */
export class WorkerClient<Api, Event = never> {
  readonly #worker: Worker;
  readonly #rpc: BirpcReturn<WorkerSide, ParentSide<Event>>;
  #pendingCalls = 0;
  #stopped: GimbalError | null = null;

  constructor(entry: Parameters<typeof entryPath>[0], options: WorkerClientOptions<Event> = {}) {
    const { onEvent, onExit, stoppedError = defaultStoppedError, ...workerOptions } = options;
    const worker = new Worker(entryPath(entry), workerOptions);
    this.#worker = worker;
    this.#rpc = createBirpc<WorkerSide, ParentSide<Event>>(
      { receive: (event) => onEvent?.(event) },
      {
        post: (data) => worker.postMessage(data),
        on: (listener) => void worker.on('message', listener),
        timeout: NO_TIMEOUT,
      },
    );
    worker.on('error', (error) => this.#failCalls(stoppedError(messageOf(error))));
    worker.on('exit', () => {
      const error = this.#failCalls(stoppedError(null));
      onExit?.(error);
    });
    worker.unref();
  }

  /** True once the thread has crashed, exited or been terminated. Every call then fails. */
  get isStopped(): boolean {
    return this.#stopped !== null;
  }

  /** Returns the first reason why the thread stopped. */
  #failCalls(error: GimbalError): GimbalError {
    this.#stopped ??= error;
    this.#rpc.$close(this.#stopped);
    return this.#stopped;
  }

  async call<Name extends MethodName<Api>>(name: Name, ...args: ArgsOf<Api[Name]>): Promise<ResultOf<Api[Name]>> {
    if (this.#stopped) throw this.#stopped;
    if (this.#pendingCalls++ === 0) this.#worker.ref();
    try {
      const outcome = await this.#rpc.invoke(name, args);
      if ('failure' in outcome) throw new GimbalError(outcome.failure.kind, outcome.failure.message);
      return outcome.result as ResultOf<Api[Name]>;
    } finally {
      if (--this.#pendingCalls === 0 && !this.#stopped) this.#worker.unref();
    }
  }

  /** Ends the thread even in the middle of a call. Pending and later calls fail with `error`. */
  async terminate(error = new GimbalError('closed', 'Gimbal is shutting down.')): Promise<void> {
    this.#failCalls(error);
    this.#worker.ref();
    await this.#worker.terminate();
  }
}
