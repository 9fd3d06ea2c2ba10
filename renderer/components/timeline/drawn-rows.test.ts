import { expect, test } from 'vitest';
import { rowsToDraw } from './drawn-rows.ts';

const from = (first, last) => Array.from({ length: last - first + 1 }, (_, at) => first + at);

test('after a jump only the view is drawn, and the rows around it follow, nearest first', () => {
  const range = { startIndex: 100, endIndex: 109, overscan: 8, count: 1000 };
  const passes = [];
  for (let pass = { now: [], hasMore: true }; pass.hasMore; passes.push(pass.now))
    pass = rowsToDraw(range, (index) => pass.now.includes(index));
  expect(passes).toEqual([from(100, 109), from(98, 111), from(96, 113), from(94, 115), from(92, 117)]);
});

test('a scroll of a few rows keeps all the rows around the view drawn', () => {
  const range = { startIndex: 96, endIndex: 105, overscan: 8, count: 1000 };
  expect(rowsToDraw(range, (index) => index >= 92)).toEqual({ now: from(88, 113), added: 4, hasMore: false });
});

test('a later pass of the same frame adds only what is in view', () => {
  const range = { startIndex: 98, endIndex: 107, overscan: 8, count: 1000 };
  const isDrawn = (index) => index >= 100;
  expect(rowsToDraw(range, isDrawn, 10)).toEqual({ now: from(98, 115), added: 2, hasMore: true });
});
