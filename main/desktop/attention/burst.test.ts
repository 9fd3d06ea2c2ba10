import { expect, onTestFinished, test, vi } from 'vitest';
import { gatherBursts } from './burst.ts';

test('items that come close together are handed on as one, and a steady stream is not held for ever', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const bursts = [];
  const gather = gatherBursts((burst) => bursts.push(burst));
  for (let second = 0; second < 7; second++) {
    gather(second);
    vi.advanceTimersByTime(1000);
  }
  vi.advanceTimersByTime(1000);
  expect(bursts).toEqual([
    [0, 1, 2, 3, 4],
    [5, 6],
  ]);
  expect(vi.getTimerCount()).toBe(0);
});
