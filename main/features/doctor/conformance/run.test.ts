import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { commandLine } from '../../../../testing/command.ts';
import { scratchMachine, startGimbal } from '../../../../testing/gimbal.ts';
import { ON_WINDOWS, ON_WINE } from '../../../../testing/platform.ts';
import { isAlive } from '../../../../testing/processes.ts';
import { probeAgy } from '../../../agy/probe.ts';
import { HookServer } from '../../../supervision/hooks/server.ts';
import { runConformance } from './run.ts';

const statuses = ({ checks }) => Object.fromEntries(checks.map(({ id, status }) => [id, status]));

async function run(scenario, options = {}) {
  const { agy, dataDir, env } = scratchMachine(scenario);
  const hookServer = new HookServer(dataDir);
  onTestFinished(() => hookServer.close());
  const needs = {
    dataDir,
    hookServer,
    agy: { install: () => probeAgy(agy.path, env) },
    processes: { add() {}, remove() {} },
  };
  const defaults = { env, slow: true, only: [], holdMs: 50, signal: new AbortController().signal, onProgress() {} };
  return { agy, report: await runConformance(needs, { ...defaults, ...options }) };
}

test(
  'the simulator passes every scenario through the mock model, and nothing is left',
  { timeout: 180_000 },
  async () => {
    const { agy, report } = await run({ subagentApprovalMs: 3000 });
    // Wine cannot make links.
    const possible = report.checks.filter(({ id }) => !ON_WINE || id !== 'link-paths');
    expect(possible.filter(({ status }) => status !== 'pass')).toEqual([]);
    expect(report.checks.length).toBeGreaterThan(24);
    const agents = agy.log().filter(({ argv }) => argv[0] === 'acp');
    // Windows soon gives an ended process's id to another. There, a folder cannot be removed while a process runs in it.
    expect(agents.filter(({ pid, cwd }) => existsSync(cwd) || (!ON_WINDOWS && isAlive(pid)))).toEqual([]);
    expect(existsSync(agy.geminiDir)).toBe(false);
  },
);

test('an agy that behaves otherwise fails, and the report keeps what it sent', async () => {
  const only = ['hooks', 'hook-deny', 'auto-approve', 'hook-folders', 'subagent', 'plugin-deny'];
  const { report } = await run({ hooks: 'ignore', version: '1.5.15' }, { only });
  expect(statuses(report)).toEqual({
    mock: 'pass',
    hooks: 'fail',
    'hook-folders': 'warn',
    'auto-approve': 'fail',
    'hook-deny': 'fail',
    subagent: 'skip',
    'plugin-deny': 'fail',
  });
  const { recordings } = JSON.parse(readFileSync(report.savedTo, 'utf8'));
  expect(JSON.stringify(recordings['auto-approve'])).toContain('session/request_permission');
  expect(statuses((await run({ ignoresForceAsk: true }, { only: ['hand-over', 'refusal'] })).report)).toMatchObject({
    'hand-over': 'fail',
    refusal: 'fail',
  });
});

test('the command sends nothing when a real account shows, and saves its report', async () => {
  const { json, agy, workspace } = commandLine({ keyringWins: true });
  const { exitCode, value } = await json('doctor', '--conformance', '--save', 'report.json');
  expect([exitCode, statuses(value)]).toEqual([1, { mock: 'fail' }]);
  expect(agy.log().flatMap(({ stdin }) => stdin.map(({ method }) => method))).toEqual(['initialize', 'authenticate']);
  const saved = JSON.parse(readFileSync(join(workspace, 'report.json'), 'utf8'));
  expect(saved).toMatchObject({
    agyVersion: '1.5.19',
    recordings: {},
    checks: [{ detail: expect.stringContaining('No prompt was sent') }],
  });
});

test('it can be stopped, and an unknown scenario is refused', async () => {
  const { call, agy, agents } = await startGimbal();
  await expect(call('doctor.conformance', { only: ['nope'] })).rejects.toThrow('There is no scenario "nope"');
  const running = call('doctor.conformance', { only: ['long-approval'] }).catch((error) => error);
  await expect.poll(() => agy.log().flatMap(({ prompts }) => prompts), { timeout: 30_000 }).toHaveLength(2);
  await call('doctor.stopLive', {});
  expect(await running).toMatchObject({ kind: 'cancelled' });
  expect(agents().filter(({ pid }) => isAlive(pid))).toEqual([]);
});
