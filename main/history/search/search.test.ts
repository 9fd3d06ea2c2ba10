import { rmSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { startHistory } from '../../../testing/history.ts';
import {
  ago,
  appendSteps,
  call,
  compaction,
  line,
  openConversationDatabase,
  prompt,
  reply,
  result,
  uuid,
  writeTranscript,
} from '../../../testing/history-files.ts';

function start(...conversations) {
  const app = startHistory();
  const paths = conversations.map((steps, at) => writeTranscript(app.geminiDir, uuid(at + 1), steps));
  const search = (query, limit = 50) => app.ask('search', { query, limit, wait: true });
  const find = async (query) =>
    (await search(query)).hits.map(({ stepIndex, snippet, highlights }) => [
      stepIndex,
      ...highlights.map((range) => snippet.slice(...range)),
    ]);
  return { ...app, paths, search, find };
}

test('finds words in any script, and marks them', async () => {
  const { find } = start([
    prompt(0, 'Почини СОЕДИНЕНИЕ, ещё раз'),
    reply(1, 'Le Café est fermé, nai\u0308ve'),
    prompt(2, '请修复数据库连接'),
    reply(3, 'スクラッチディレクトリにrun.txtを作成'),
    result(4, 'tar -x then foo.bar(1) 🧪passed'),
    result(5, 'foo bar, x, NEAR AND'),
  ]);
  const cases = {
    соединение: [[0, 'СОЕДИНЕНИЕ']],
    'еще соедин': [[0, 'СОЕДИН', 'ещё']],
    'cafe FERME': [[1, 'Café', 'fermé']],
    naïve: [[1, 'naïve']],
    数据库: [[2, '数据库']],
    连接: [[2, '连接']],
    接: [[2, '接']],
    库数: [],
    ディレクトリ: [[3, 'ディレクトリ']],
    'にrun.txt': [[3, 'にrun.txt']],
    'foo.bar(': [
      [4, 'foo.bar('],
      [5, 'foo bar'],
    ],
    '-x': [
      [4, '-x'],
      [5, 'x'],
    ],
    '"bar foo"': [],
    'NEAR AND': [[5, 'NEAR', 'AND']],
    passed: [[4, 'passed']],
    'pass ': [],
    '"': [],
    '': [],
  };
  for (const [query, hits] of Object.entries(cases)) expect(await find(query), query).toEqual(hits);
});

test('no input makes it fail', async () => {
  const { search } = start([prompt(0, 'a "b" (c*)')]);
  const piece = fc.oneof(
    fc.constantFrom('"', '*', '(', ')', '^', ':', '-', '\\', ' ', 'OR', '\0', '日', 'İ', '\u0301', '[', 'a'),
    fc.string({ unit: 'binary', maxLength: 2 }),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(piece), async (pieces) => {
      expect((await search(pieces.join(''))).complete).toBe(true);
    }),
  );
});

test('covers titles, prompts, replies, summaries, commands, paths and output, newest first', async () => {
  const { ask, geminiDir, search } = start(
    [
      prompt(0, 'kiwi prompt'),
      reply(1, 'kiwi reply'),
      compaction(2, 'kiwi summary'),
      call(3, 'run_command', { CommandLine: '"echo\\nkiwi"' }),
      result(4, 'kiwi output'),
      call(5, 'grep_search', { Query: 'fruit', SearchPath: '/src/kiwi' }),
      line(6, 'SYSTEM', 'EPHEMERAL_MESSAGE', { content: 'kiwi boilerplate' }),
    ],
    ago(0, prompt(0, 'kiwi today')),
  );
  openConversationDatabase(geminiDir, uuid(3), { steps: [{ type: 14, payload: { 19: { 2: 'mango' } } }] }).close();
  await ask('rename', { id: uuid(1), title: 'Kiwi plans' });
  expect((await search('kiwi')).hits.map(({ kind }) => kind)).toEqual([
    'title',
    'prompt',
    'call',
    'output',
    'call',
    'summary',
    'reply',
    'prompt',
  ]);
  expect(await search('kiwi', 2)).toMatchObject({
    more: true,
    hits: [{ stepIndex: null }, { conversationId: uuid(2), snippet: 'kiwi today' }],
  });
  expect((await search('mango')).hits).toMatchObject([{ conversationId: uuid(3), stepIndex: 0 }]);
});

test('follows appends, rewinds, a full file that arrives later, and deletion', async () => {
  const { geminiDir, paths, find } = start([prompt(0, 'keep'), prompt(1, 'regret')]);
  expect(await find('regret')).toHaveLength(1);
  appendSteps(geminiDir, uuid(1), [prompt(1, 'better')]);
  expect([await find('regret'), await find('better')]).toEqual([[], [[1, 'better']]]);
  const full = writeTranscript(geminiDir, uuid(1), [prompt(0, 'keep uncut')], { name: 'transcript_full.jsonl' });
  expect([await find('keep'), await find('uncut')]).toEqual([[[0, 'keep']], [[0, 'uncut']]]);
  for (const path of [...paths, full]) rmSync(path);
  expect(await find('keep')).toEqual([]);
});
