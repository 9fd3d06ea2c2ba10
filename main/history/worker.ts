import { workerData } from 'node:worker_threads';
import type { EngineEvent, EngineOptions } from './engine.ts';
import type { ShardOptions } from './search/shard.ts';
import { serve } from './thread.ts';

// One entry serves both kinds of thread, and each loads only its own code.
const options = workerData as EngineOptions | ShardOptions;

if ('shard' in options) serve(async () => new (await import('./search/shard.ts')).Shard(options));
else serve<EngineEvent>(async (emit) => new (await import('./engine.ts')).Engine(options, emit));
