import { expect, onTestFinished, test, vi } from 'vitest';
import { collectGarbageWhenIdle } from './idle-gc.ts';

test('a heap that has grown is collected once the thread is quiet, and not before', async () => {
  const post = vi.spyOn(process.getBuiltinModule('node:inspector').Session.prototype, 'post');
  const usage = vi.spyOn(process, 'threadCpuUsage').mockReturnValue({ user: 5_000_000, system: 0 });
  vi.useFakeTimers({ toFake: ['setInterval'] });
  onTestFinished(() => void (vi.useRealTimers(), vi.restoreAllMocks()));
  collectGarbageWhenIdle();
  const held = [Array.from({ length: 3_000_000 }, (_, at) => ({ at }))];
  const garbage = new WeakRef(held[0]);

  vi.advanceTimersByTime(10_000);
  expect(post).not.toHaveBeenCalled();
  held.pop();
  usage.mockReturnValue({ user: 1000, system: 0 });
  vi.advanceTimersByTime(10_000);
  expect(post).toHaveBeenCalledOnce();
  await new Promise((resolve) => setTimeout(resolve, 100));
  await expect.poll(() => garbage.deref() === undefined).toBe(true);
});
