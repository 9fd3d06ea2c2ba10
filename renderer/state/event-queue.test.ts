import { expect, onTestFinished, test, vi } from 'vitest';
import { EventQueue } from './event-queue.ts';

function queueThatTakes(ms) {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const deliveries = [];
  const queue = new EventQueue((events) => {
    deliveries.push(events);
    vi.advanceTimersByTime(ms);
  });
  return { queue, deliveries };
}

test('events that are quick to draw are never held back', () => {
  const { queue, deliveries } = queueThatTakes(2);
  for (const event of [1, 2, 3]) queue.push(event);
  expect(deliveries).toEqual([[1], [2], [3]]);
});

test('after a slow drawing, what follows is drawn together once as long has passed', () => {
  const { queue, deliveries } = queueThatTakes(30);
  for (const event of [1, 2, 3]) queue.push(event);
  vi.advanceTimersByTime(29);
  expect(deliveries).toEqual([[1]]);
  vi.advanceTimersByTime(1);
  expect(deliveries).toEqual([[1], [2, 3]]);
});

test('a flush does not wait for the rest, and nothing is delivered twice', () => {
  const { queue, deliveries } = queueThatTakes(30);
  queue.push(1);
  queue.push(2);
  queue.flush();
  expect(deliveries).toEqual([[1], [2]]);
  vi.runAllTimers();
  expect(deliveries).toEqual([[1], [2]]);
});
