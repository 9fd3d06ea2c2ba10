import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test, vi } from 'vitest';
import { startHistory } from '../../../testing/history.ts';
import {
  ago,
  appendSteps,
  prompt,
  reply,
  transcriptPath,
  uuid,
  writeTranscript,
} from '../../../testing/history-files.ts';
import { testDatabase } from '../../../testing/database.ts';
import { scratchDir } from '../../../testing/scratch.ts';
import { WorkerClient } from '../../platform/worker-rpc.ts';
import { firstPageFile } from './cache-database.ts';
import { FIRST_PAGE_CARDS } from './first-page.ts';

const OLDEST = uuid(FIRST_PAGE_CARDS + 5);

/** A history of more than a page, indexed and closed. `restart` starts the service again on the same data. */
async function closedHistory(beforeClosing = async () => {}) {
  const places = { geminiDir: scratchDir(), dataDir: scratchDir(), db: testDatabase() };
  for (let number = 1; number <= FIRST_PAGE_CARDS + 5; number++)
    writeTranscript(places.geminiDir, uuid(number), [prompt(0, `Task ${number}`), reply(1, 'Done')]);
  const restart = () => startHistory(places);
  const first = restart();
  await first.list();
  await beforeClosing(first);
  await first.history.close();
  return { ...places, restart, file: firstPageFile(places.dataDir) };
}

async function cockpitAndSource(history, limit) {
  const call = vi.spyOn(WorkerClient.prototype, 'call');
  const cockpit = await history.cockpit(limit);
  const isFromIndex = call.mock.calls.some(([name]) => name === 'cockpit');
  call.mockRestore();
  return { cockpit, isFromIndex };
}

test('a start is given the saved page, which is what the index would give, and later changes follow it', async () => {
  const { restart, geminiDir, file } = await closedHistory(async ({ history }) => {
    await history.rename(uuid(2), 'Renamed');
    await history.select(OLDEST);
  });
  const { history, changes, list } = restart();
  const saved = await cockpitAndSource(history, 10);
  expect(saved.isFromIndex).toBe(false);
  expect(saved.cockpit.cards.map(({ id }) => id)).toEqual([
    ...Array.from({ length: 10 }, (_, at) => uuid(at + 1)),
    OLDEST,
  ]);
  expect(saved.cockpit.cards[1].title).toBe('Renamed');

  await list();
  expect(existsSync(file)).toBe(false);
  expect(await cockpitAndSource(history, 10)).toEqual({ cockpit: saved.cockpit, isFromIndex: true });

  rmSync(dirname(transcriptPath(geminiDir, uuid(3))), { recursive: true });
  await list();
  expect(changes).toContainEqual({ type: 'history.cards', changed: [], removed: [uuid(3)] });
});

test('what changed while Gimbal was closed is announced to a client that has only the saved page', async () => {
  const { restart, geminiDir } = await closedHistory();
  appendSteps(geminiDir, uuid(1), [prompt(2, 'More'), reply(3, 'Done again')]);
  rmSync(dirname(transcriptPath(geminiDir, uuid(2))), { recursive: true });
  const { history, cards, list } = restart();
  for (const card of (await history.cockpit(3)).cards) cards.set(card.id, card);
  await list();
  await expect.poll(() => [cards.get(uuid(1)).lastReply, cards.has(uuid(2))]).toEqual(['Done again', false]);
});

test('the index answers when the page is cut short, too short, or older than a choice of the user', async () => {
  const { restart, file } = await closedHistory();
  const cases = [
    async () => writeFileSync(file, readFileSync(file).subarray(0, 5000)),
    async () => FIRST_PAGE_CARDS + 1,
    (history) => history.pin(uuid(1), true),
  ];
  for (const prepare of cases) {
    expect(existsSync(file)).toBe(true);
    const { history } = restart();
    const { cockpit, isFromIndex } = await cockpitAndSource(history, (await prepare(history)) ?? 10);
    expect([isFromIndex, cockpit.cards[0].id]).toEqual([true, uuid(1)]);
    await history.close();
  }
  expect((await restart().history.cockpit(1)).cards).toMatchObject([{ pinned: true }]);
});

test('no page is saved while a conversation seems to be at work, as that lapses with time', async () => {
  const { file } = await closedHistory(async ({ geminiDir, list }) => {
    appendSteps(geminiDir, uuid(1), ago(1, prompt(2, 'More')));
    await list();
  });
  expect(existsSync(file)).toBe(false);
});
