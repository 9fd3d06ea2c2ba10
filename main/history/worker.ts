import { once } from 'node:events';
import { workerData } from 'node:worker_threads';
import { serveWorker } from '../platform/worker-rpc.ts';
import type { WorkerEvent, WorkerOptions } from './history-worker.ts';
import { failureOf, type IndexThreadData } from './index/index-thread.ts';
import type { ShardOptions } from './search/shard.ts';

// One entry serves both kinds of thread, and each loads only its own code.
const { kind, port } = workerData as IndexThreadData;

async function receiveOptions<Options>(): Promise<Options> {
  const [options] = (await once(port, 'message')) as [Options];
  port.close();
  return options;
}

serveWorker<WorkerEvent>(
  async (emit) =>
    kind === 'shard'
      ? new (await import('./search/shard.ts')).Shard(await receiveOptions<ShardOptions>())
      : new (await import('./history-worker.ts')).HistoryWorker(await receiveOptions<WorkerOptions>(), emit),
  failureOf,
);
