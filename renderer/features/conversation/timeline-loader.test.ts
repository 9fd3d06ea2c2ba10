import { expect, test } from 'vitest';
import { TimelineLoader } from './timeline-loader.ts';

const settle = () => new Promise((resolve) => setTimeout(resolve));

const stepsAt = (times) => times.map((startedAt, index) => ({ kind: 'message', index, turn: 1, startedAt }));

const segment = (record, start, count, from = 0) => ({ record, start, from, count, turnShift: 0 });

const TRANSCRIPT_GREW = { type: 'history.steps', ids: ['c'] };

/** A core whose last page has two steps, and whose other pages are cut short after four. */
async function open(times, segments) {
  const core = { steps: stepsAt(times), segments, asked: [], shown: [], onFetch() {} };
  async function fetchPage({ tail, cursor, limit = 2 }) {
    core.asked.push(tail ? `tail ${limit}` : `from ${cursor}`);
    const steps = tail ? core.steps.slice(-limit) : core.steps.slice(cursor, cursor + Math.min(limit, 4));
    const page = { steps, segments: core.segments ?? [segment('transcript', 0, core.steps.length)], problem: null };
    await Promise.resolve();
    core.onFetch();
    return page;
  }
  const show = (timeline) => core.shown.push(timeline);
  core.loader = new TimelineLoader(
    { conversationId: 'c', sessionId: 's' },
    { fetchPage, whenIdle: async () => {}, giveWay: async () => {}, show },
  );
  core.after = async (...changes) => {
    core.asked = [];
    core.loader.take(changes);
    await settle();
    return core.shown.at(-1).steps;
  };
  core.loader.reload();
  return core;
}

test.each([
  ['one more step', [1, 2, 3, 4, 5, 6], 1],
  ['a step taken back', [1, 2, 3, 4], 1],
  ['more than a page of steps', [1, 2, 3, 4, 5, 6, 7, 8, 9], 3],
  ['a rewind past the last page', [1, 20, 30, 40, 50], 2],
])('after %s it shows what is on disk', async (_, times, pagesNeeded) => {
  const core = await open([1, 2, 3, 4, 5]);
  expect(await core.after()).toEqual(core.steps);
  core.steps = stepsAt(times);
  expect(await core.after(TRANSCRIPT_GREW)).toEqual(core.steps);
  expect(core.asked).toHaveLength(pagesNeeded);
});

test('earlier steps are shown nearest first, in stretches that double', async () => {
  const core = await open([...Array(8002).keys()]);
  expect(await core.after()).toEqual(core.steps);
  expect(core.shown.map(({ steps }) => steps[0].index)).toEqual([8000, 7000, 5000, 1000, 0]);
});

test('steps of the trace need no fetch, except the first after a turn from elsewhere', async () => {
  const core = await open([1, 2, 3], [segment('transcript', 0, 3)]);
  await core.after();
  const traced = (index, startedAt) => ({
    type: 'step',
    sessionId: 's',
    step: { kind: 'message', index, turn: 1, startedAt },
  });
  Object.assign(core, {
    steps: stepsAt([1, 2, 3, 4]),
    segments: [segment('transcript', 0, 3), segment('trace', 3, 1)],
  });
  core.onFetch = () => core.loader.take([traced(1, 5)]);
  expect(await core.after(traced(0, 4))).toEqual(stepsAt([1, 2, 3, 4, 5]));
  core.onFetch = () => {};

  core.steps = stepsAt([1, 2, 3, 4, 5, 6]);
  expect(await core.after(traced(2, 6), { ...traced(3, 7), sessionId: 'another' })).toEqual(core.steps);
  expect(core.asked).toEqual([]);
  const turn = (status) => ({ type: 'turn', turn: { sessionId: 's', number: 1, status } });
  await core.after(turn('running'), TRANSCRIPT_GREW);
  expect(core.asked).toEqual([]);
  await core.after(turn('completed'));
  expect(core.asked).toEqual(['tail 1']);

  core.steps = stepsAt([1, 2, 3, 4, 5, 6, 7]);
  core.segments = [segment('transcript', 0, 3), segment('trace', 3, 3), segment('transcript', 6, 1, 6)];
  expect(await core.after(TRANSCRIPT_GREW)).toEqual(core.steps);
});

test('a wanted step comes before the other earlier ones, and a conversation that never rests still loads whole', async () => {
  const core = await open([...Array(70).keys()]);
  core.loader.include(3);
  core.onFetch = () => core.shown.at(-1)?.steps.length === 70 || core.loader.take([TRANSCRIPT_GREW]);
  expect(await core.after()).toEqual(core.steps);
  expect(core.shown.find(({ steps }) => steps.length > 2).steps.map(({ index }) => index)).toEqual([
    0, 1, 2, 3, 68, 69,
  ]);
});

test('a step that changed while earlier pages loaded keeps its newer form', async () => {
  const core = await open([1, 2, 3, 4, 5, 6, 7, 8], [segment('trace', 0, 8)]);
  const changed = { ...core.steps[1], text: 'Newer' };
  core.onFetch = () => core.loader.take([{ type: 'step', sessionId: 's', step: changed }]);
  expect(await core.after()).toEqual(core.steps.with(1, changed));
});

test('a failure keeps what is shown, and says so', async () => {
  const core = await open([1, 2, 3]);
  await core.after();
  core.onFetch = () => {
    throw new Error('The disk is gone.');
  };
  expect(await core.after(TRANSCRIPT_GREW)).toEqual(core.steps);
  expect(core.shown.at(-1).failure.message).toBe('The disk is gone.');
});
