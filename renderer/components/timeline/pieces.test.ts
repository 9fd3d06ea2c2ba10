import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { piecesOf } from './pieces.ts';

const long = (line) => `${line}\n`.repeat(600);

test.each([
  ['code', `\`\`\`ts\n${long('let a;\n')}\`\`\`\n`],
  ['code that quotes a fence', `\`\`\`\`md\n\`\`\`\n${long('text\n')}\`\`\`\`\n`],
  ['a table', `a | b\n- | -\n${long('1 | 2')}`],
  ['a list item', `- item\n${long('  more\n')}`],
])('%s stays in one piece, and what follows starts another', (_, block) => {
  expect(piecesOf(`${block}\nAfter`)).toEqual([`${block}\n`, 'After']);
});

test('an endless paragraph is cut too', () => {
  expect(Math.max(...piecesOf(long('A line of text')).map(({ length }) => length))).toBeLessThan(2100);
});

test('nothing is lost, and cuts stay as the text grows', async () => {
  const parts = fc.array(fc.constantFrom('\n', '\n\n', '```', '|', ' ', '- ', 'word '.repeat(150)), { size: 'large' });
  const property = fc.property(parts, parts, (start, more) => {
    const [before, text] = [piecesOf(start.join('')).slice(0, -1), [...start, ...more].join('')];
    expect(piecesOf(text).join('')).toBe(text);
    expect(piecesOf(text).slice(0, before.length)).toEqual(before);
  });
  await fc.assert(property, { seed: 1 });
});

test('finished code does not share a piece with code that is still growing', () => {
  const [diagram, rest] = ['Look:\n```mermaid\ngraph TD\n```\n\n', 'Then:\n```ts\nlet a'];
  expect(piecesOf(diagram + rest)).toEqual([diagram, rest]);
});
