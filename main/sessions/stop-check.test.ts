import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startGimbal, write } from '../../testing/gimbal.ts';
import { ON_WINDOWS } from '../../testing/platform.ts';
import { isAlive } from '../../testing/processes.ts';

const check = ON_WINDOWS ? 'echo looking for it&& type fixed.txt' : 'echo looking for it; test -f fixed.txt';
const fix = [write('fixed.txt'), { say: 'Fixed.' }];
const claim = [{ say: 'All done.' }];

describe.each(['acp', 'stream'])('the stop check over %s', (driver) => {
  const settings = { automation: true, driver };

  test('sends agy back with the output until it passes', async () => {
    const gimbal = await startGimbal({ turns: [{ actions: claim, rework: [claim, fix] }] }, { settings });
    const turn = await gimbal.run('Go', { mode: 'bypass', check });
    expect(turn).toMatchObject({ status: 'completed', check: { status: 'passed', runs: 3 } });
    const stops = gimbal.agents()[0].hooks.filter(({ event }) => event === 'Stop');
    expect(stops.map(({ answer }) => answer.decision)).toEqual(['continue', 'continue', undefined]);
    expect(stops[0].answer.reason).toMatch(/Its output:.*looking for it/s);
  });

  test('gives up after the set number of reworks', async () => {
    const gimbal = await startGimbal(
      { turns: [{ actions: claim, rework: claim }] },
      { settings: { ...settings, maxReworks: 1 } },
    );
    await gimbal.call('guard.setProject', { folder: gimbal.workspace, check });
    expect(await gimbal.run()).toMatchObject({
      status: 'failed',
      error: { kind: 'check_failed' },
      check: { exitCode: 1, runs: 2 },
    });
  });
});

test('without Automation a person sends agy back', async () => {
  const gimbal = await startGimbal({ turns: [{ when: 'looking for it', actions: fix }, { actions: claim }] });
  const turn = await gimbal.run('Go', { mode: 'bypass', check });
  expect(turn).toMatchObject({
    status: 'failed',
    error: { message: expect.stringContaining('automation true') },
    check: { runs: 1 },
  });
  expect(await gimbal.wait(await gimbal.call('guard.rework', { sessionId: turn.sessionId }))).toMatchObject({
    status: 'completed',
  });
});

test('without hooks the check and the rework still happen', async () => {
  const scenario = { hooks: 'ignore', turns: [{ when: 'looking for it', actions: fix }, { actions: claim }] };
  const gimbal = await startGimbal(scenario, { settings: { automation: true } });
  expect(await gimbal.run('Go', { mode: 'bypass', check })).toMatchObject({ status: 'completed', check: { runs: 2 } });
});

test('Stop ends a running check with its processes', async () => {
  const gimbal = await startGimbal();
  const pidFile = join(gimbal.workspace, 'pid');
  const sleep = "fs.writeFileSync('new', '' + process.pid); fs.renameSync('new', 'pid'); setTimeout(Date, 6e4)";
  const slowCheck = ON_WINDOWS
    ? `"${process.execPath}" -e "${sleep}"`
    : 'sleep 60 & echo $! > pid.new; mv pid.new pid; wait';
  const { sessionId } = await gimbal.start('Go', { check: slowCheck });
  await expect.poll(() => existsSync(pidFile)).toBe(true);
  expect(await gimbal.call('sessions.cancel', { sessionId })).toMatchObject({
    status: 'cancelled',
    check: { status: 'interrupted' },
  });
  expect(isAlive(Number(readFileSync(pidFile, 'utf8')))).toBe(false);
});
