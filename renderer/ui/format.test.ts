import { expect, test } from 'vitest';
import { plainOutput, relativeTo, revealHidden, withTilde } from './format.ts';

test('a path is shortened only by a folder that holds it', () => {
  expect(relativeTo('/a/app', '/a/app/src/x.ts')).toBe('src/x.ts');
  expect(relativeTo('C:\\app', 'C:\\app\\x.ts')).toBe('x.ts');
  expect(relativeTo('/a/app', '/a/apple/x.ts')).toBe('/a/apple/x.ts');
  expect([withTilde('/home/a', '/home/a/x'), withTilde('/home/a', '/home/ab')]).toEqual(['~/x', '/home/ab']);
});

test('characters that reorder or hide text are spelled out', () => {
  expect(revealHidden('echo é\n\tls \u202Etxt.exe\r\u200B')).toBe('echo é\n\tls ‹U+202E›txt.exe‹U+000D›‹U+200B›');
});

test('output loses its colours and terminal links, and keeps its words', () => {
  expect(plainOutput('\x1b[2K\x1b[1;31mFAIL\x1b[0m [a] \x1b]8;;file:///a\x07a.ts\x1b]8;;\x1b\\\n')).toBe(
    'FAIL [a] a.ts',
  );
});
