import { expect, test } from 'vitest';
import { readSteps } from '../../../testing/history.ts';
import {
  call,
  compaction,
  line,
  prompt,
  reply,
  result,
  spawned,
  tokens,
  uuid,
} from '../../../testing/history-files.ts';
import { Timeline } from './timeline.ts';

const timelineOf = (steps) => new Timeline(readSteps(steps).conversation);
const ALL = { limit: 100, tail: false };

const cutText = '"a long text\n<truncated 90 bytes>';
const steps = [
  prompt(0, 'Fix it'),
  line(1, 'SYSTEM', 'EPHEMERAL_MESSAGE'),
  reply(2, 'Looking', {
    thinking: 'Hmm',
    ...tokens(1, 2, 3),
    tool_calls: [
      { name: 'run_command', args: { CommandLine: '"\\"quoted\\" -x"', WaitMsBeforeAsync: '500' } },
      { name: 'write_to_file', args: { TargetFile: '"/a"', CodeContent: cutText } },
    ],
  }),
  result(3, 'boom', { type: 'BRAND_NEW', exit_code: 2 }),
  line(4, 'SYSTEM', 'ERROR_MESSAGE', { error: 'bad path' }),
  compaction(5, 'So far'),
  call(6, 'invoke_subagent', { Role: 'Tester', Prompt: 'Test' }),
  spawned(7, uuid(2)),
  line(8, 'SYSTEM', 'NOVELTY', { content: 'what', extra: 1 }),
  prompt(9, 'Go on'),
  call(10, 'list_dir', { DirectoryPath: '/' }),
];

test('lines become steps, each call with its result', () => {
  expect(timelineOf(steps).page(ALL, false).steps).toMatchObject([
    { index: 0, turn: 1, kind: 'message', role: 'user', text: 'Fix it' },
    { kind: 'thought', usage: { input: 1, cacheRead: 2, output: 3 } },
    { kind: 'message', role: 'agent', text: 'Looking' },
    {
      subject: '"quoted" -x',
      args: { WaitMsBeforeAsync: 500 },
      status: 'failed',
      exitCode: 2,
      output: 'boom',
      sourceIndexes: [2, 3],
    },
    { subject: '/a', args: { CodeContent: cutText }, status: 'failed', output: 'bad path' },
    { kind: 'compaction', summary: 'So far' },
    { kind: 'subagent', agents: [{ conversationId: uuid(2), role: 'Tester', prompt: 'Test' }] },
    { kind: 'unknown', label: 'NOVELTY', raw: 'what', unknownFields: { extra: 1 } },
    { turn: 2 },
    { index: 9, status: 'interrupted' },
  ]);
});

test('an unanswered call is running only while the conversation is', () => {
  expect(timelineOf(steps).page(ALL, true).steps.at(-1).status).toBe('running');
});

test('pages start at the head, at a cursor or at the tail', () => {
  const page = (paging) => {
    const { steps: found, total, nextCursor } = timelineOf(steps).page({ limit: 3, tail: false, ...paging }, false);
    return [found.map((step) => step.index), total, nextCursor];
  };
  expect(page({})).toEqual([[0, 1, 2], 10, 3]);
  expect(page({ cursor: 8 })).toEqual([[8, 9], 10, null]);
  expect(page({ tail: true })).toEqual([[7, 8, 9], 10, null]);
  expect(page({ cursor: 50 })).toEqual([[], 10, null]);
});

test('a page of large steps is cut short, and from the tail keeps its end', () => {
  const large = timelineOf([0, 1, 2].map((index) => prompt(index, 'x'.repeat(1_500_000))));
  expect(large.page(ALL, false).nextCursor).toBe(2);
  expect(large.page({ limit: 100, tail: true }, false).steps.map((step) => step.index)).toEqual([1, 2]);
});

test("Antigravity's step indexes lead to their place, or to the nearest", () => {
  const timeline = timelineOf(steps);
  expect([0, 1, 2, 3, 4, 7, 99].map((index) => timeline.locate(index))).toEqual([0, 0, 2, 3, 4, 6, 9]);
});

test('one plain argument does not stop the others from being decoded, nor the other way round', () => {
  const argsOf = (args) => timelineOf([call(0, 'run_command', args)]).page(ALL, false).steps[0].args;
  expect(argsOf({ CommandLine: '"ls"', Cwd: '"/"', note: 'plain' })).toEqual({
    CommandLine: 'ls',
    Cwd: '/',
    note: 'plain',
  });
  expect(argsOf({ CommandLine: 'true', Cwd: '/' })).toEqual({ CommandLine: 'true', Cwd: '/' });
});
