import { expect, test } from 'vitest';
import { code, prose } from './markdown.ts';
import { pathShortener } from './handoff-scrub.ts';
import { readHandoffReply } from './handoff.ts';

test.each([
  ['Sure.\n<HANDOFF_PROMPT>\nBrief\n</HANDOFF_PROMPT>\nBye', 'Brief', true],
  ['I will use <HANDOFF_PROMPT> tags.\n<HANDOFF_PROMPT>Brief</HANDOFF_PROMPT>', 'Brief', true],
  ['```xml\n<handoff_prompt>Brief</handoff_prompt>\n```', 'Brief', true],
  ['Brief</HANDOFF_PROMPT>', 'Brief', true],
  ['<HANDOFF_PROMPT>Brief</HANDOFF_', 'Brief', false],
  ['<HANDOFF_PR', '', false],
  ['Keep a < b', 'Keep a < b', false],
])('the handoff in %j', (reply, text, closed) => {
  expect(readHandoffReply(reply)).toMatchObject({ text, closed });
});

test.each([
  ['/home/al/shop/a.js and /home/al/shop.', './a.js and ..'],
  ['/home/al/shop-old/a /home/al/shop.bak /home/alice', '~/shop-old/a ~/shop.bak /home/alice'],
  ['cc -I/home/al/shop/lib', 'cc -I./lib'],
  ['/mnt/home/al/shop', '/mnt/home/al/shop'],
  ['[a](file:///home/al/shop/a.js) PATH=/bin:/home/al/bin', '[a](./a.js) PATH=/bin:~/bin'],
  [String.raw`"x\n/home/al/shop/a"`, String.raw`"x\n./a"`],
])('paths in %j', (text, expected) => {
  expect(pathShortener({ workspace: '/home/al/shop/', home: '/home/al' })(text)).toBe(expected);
});

test('Windows paths are found in any spelling, and another machine’s home by its workspace', () => {
  const shorten = pathShortener({ workspace: String.raw`C:\Users\al\My Shop (2)`, home: '/home/me' });
  const text = String.raw`c:/users/al/my shop (2)/a C:\\Users\\al\\My Shop (2)\\b file:///c%3A/Users/al/My%20Shop%20(2)/c C:\Users\al\d`;
  expect(shorten(text)).toBe(String.raw`./a .\\b ./c ~\d`);
});

test('a root is never shortened, and a home inside the workspace stays home', () => {
  expect(pathShortener({ workspace: '/', home: '/' })('/etc/hosts')).toBe('/etc/hosts');
  expect(pathShortener({ workspace: '/srv', home: '/srv/al' })('/srv/al/a /srv/b')).toBe('~/a ./b');
});

test.each([
  ['<img src=x> ![a](b) `<b>` a < b', '> \\<img src=x> \\![a](b) `<b>` a < b'],
  ['- item\n  ```html\n  <b>\n```\n<i>', '> - item\n> ```html\n> <b>\n> ```\n> \\<i>'],
  ['```\nnever closed', '> ```\n> never closed\n> ```'],
  ['`open\n`<b>`', '> \\`open\n> `<b>`'],
  ['a\r<b>', '> a\n> \\<b>'],
])('%j is quoted with its HTML as text', (text, expected) => {
  expect(prose(text)).toBe(expected);
});

test('a code span holds backticks', () => {
  expect(code('echo `id`\n')).toBe('`` echo `id` ``');
});
