import { getHeapStatistics } from 'node:v8';

const CHECK_EVERY_MS = 10_000;
const WORTH_COLLECTING_BYTES = 12 * 1024 * 1024;
/** Of the time between two checks. */
const IDLE_SHARE = 0.02;

const heapBytes = () => getHeapStatistics().total_physical_size;

/**
 * V8 gives memory back only after a full collection, and a thread whose objects all die young may never need one. A busy
 * spell would leave it holding some 60 MB of garbage for good. This collects once the calling thread has gone quiet.
 */
export function collectGarbageWhenIdle(): void {
  let [kept, usage] = [heapBytes(), process.threadCpuUsage()];
  setInterval(() => {
    const { user, system } = process.threadCpuUsage(usage);
    usage = process.threadCpuUsage();
    const isIdle = (user + system) / 1000 < IDLE_SHARE * CHECK_EVERY_MS;
    if (!isIdle || heapBytes() < kept + WORTH_COLLECTING_BYTES) return;
    const session = new (process.getBuiltinModule('node:inspector').Session)();
    session.connect();
    session.post('HeapProfiler.collectGarbage', () => {
      kept = heapBytes();
      setImmediate(() => session.disconnect());
    });
  }, CHECK_EVERY_MS).unref();
}
