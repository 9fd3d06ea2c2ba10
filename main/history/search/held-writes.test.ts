import { expect, test } from 'vitest';
import { HeldWrites } from './held-writes.ts';

const MB = 1024 * 1024;

test('writes are made in order, once a few megabytes are held and at the end', () => {
  const [held, made] = [new HeldWrites(), []];
  held.add(MB, () => made.push(1));
  expect(made).toEqual([]);
  held.add(4 * MB, () => made.push(2));
  held.add(1, () => made.push(3));
  expect(made).toEqual([1, 2]);
  held.finish();
  expect(made).toEqual([1, 2, 3]);
});

test('a failure is thrown only at the end, and nothing is written after it', () => {
  const [held, made] = [new HeldWrites(), []];
  held.add(5 * MB, () => {
    throw new Error('The disk is full');
  });
  held.add(5 * MB, () => made.push(1));
  expect(() => held.finish()).toThrow('The disk is full');
  expect(made).toEqual([]);
});
