import { MessageChannel, type MessagePort } from 'node:worker_threads';
import { GimbalError, toFailure, type Failure } from '#shared/errors.ts';
import { WorkerClient } from '../../platform/worker-rpc.ts';
import { isDamage } from './cache-database.ts';

/** The kinds of failure that another attempt, with a new thread, may cure. */
export const DAMAGED = 'index_damaged';
export const STOPPED = 'index_stopped';

export const failureOf = (error: unknown): Failure => ({
  ...toFailure(error),
  ...(isDamage(error) && { kind: DAMAGED }),
});

// Indexing makes garbage fast, and V8 lets a heap grow in proportion to its limits before it collects.
const HEAP = { maxYoungGenerationSizeMb: 6, maxOldGenerationSizeMb: 1000 };

const stoppedError = (cause: string | null) =>
  new GimbalError(STOPPED, `The history index stopped${cause ? `: ${cause}` : ''}. Run \`gimbal index --rebuild\`.`);

export interface IndexThreadData {
  kind: 'history' | 'shard';
  /** Brings the options, so that the thread can load its code before they are known. */
  port: MessagePort;
}

/** Returns the function that gives the thread its options. */
function loadThread<Api, Event>(kind: IndexThreadData['kind']) {
  const { port1, port2: port } = new MessageChannel();
  let listener: ((event: Event) => void) | undefined;
  const thread = new WorkerClient<Api, Event>('index-worker', {
    workerData: { kind, port } satisfies IndexThreadData,
    transferList: [port],
    onEvent: (event) => listener?.(event),
    stoppedError,
    resourceLimits: HEAP,
  });
  return (options: unknown, onEvent?: (event: Event) => void) => {
    listener = onEvent;
    port1.postMessage(options);
    return thread;
  };
}

let loadedAhead: ReturnType<typeof loadThread> | undefined;

/** The next history thread that is asked for will be this one. */
export function startHistoryThreadAhead(): void {
  loadedAhead = loadThread('history');
}

export function startHistoryThread<Api, Event>(
  options: unknown,
  onEvent: (event: Event) => void,
): WorkerClient<Api, Event> {
  const start = (loadedAhead ?? loadThread('history')) as ReturnType<typeof loadThread<Api, Event>>;
  loadedAhead = undefined;
  return start(options, onEvent);
}

export const startShardThread = <Api>(options: unknown): WorkerClient<Api> => loadThread<Api, never>('shard')(options);

/** Lets the thread close its databases first. One that has already failed has nothing to close. */
export async function stopIndexThread<Event>(thread: WorkerClient<{ close(): unknown }, Event>): Promise<void> {
  await thread.call('close').catch(() => null);
  await thread.terminate(stoppedError(null));
}
