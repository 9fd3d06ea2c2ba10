import { existsSync, writeFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { integrationMachine, hostedMachine, openCaller, PIXEL } from '../../../testing/integrations.ts';
import { command, playing, write } from '../../../testing/gimbal.ts';
import { needsGit, ON_WINDOWS } from '../../../testing/platform.ts';
import { deadlineIn } from './waiting.ts';

const refusal = (pattern) => ({ isError: true, text: expect.stringMatching(pattern) });
const hanging = { when: 'hang', actions: [{ say: 'Half way.' }, { hang: true }] };

async function start(scenario = {}, settings = {}) {
  const machine = await hostedMachine(scenario, { automation: true, ...settings });
  return { machine, ...(await openCaller(machine)) };
}

test('a delegated task gives a result, a trace and a receipt, with paths, secrets and file bodies left out', async () => {
  needsGit();
  const reply = { say: `Wrote {{cwd}}/a.txt with ghp_${'a'.repeat(30)} and {{images}} image on {{model}}` };
  const read = { tool: 'read_file', args: { Path: 'a.txt' } };
  const { machine, tool } = await start(playing(write('a.txt', 'the whole body'), read, reply));
  writeFileSync(join(machine.home, 'dot.png'), PIXEL, 'base64');
  const [{ model, efforts }] = (await tool('list_models')).models;
  const prompt = `See ${machine.home}/notes`;
  const turn = await tool('delegate', {
    prompt,
    mode: 'accept_edits',
    model,
    effort: efforts[0],
    images: ['~/dot.png'],
  });
  expect(turn).toMatchObject({ status: 'completed', done: true, next: null, toolCalls: 2 });
  expect(turn.response).toBe(`Wrote ./a.txt with [redacted] and 1 image on ${model}-${efforts[0]}`);

  const { sessionId } = turn;
  const first = await tool('read_trace', { sessionId, limit: 2 });
  expect(first.steps).toMatchObject([
    { text: 'See ~/notes' },
    { subject: `.${sep}a.txt`, args: expect.stringContaining('[14 characters]') },
  ]);
  const rest = await tool('read_trace', { sessionId, cursor: first.nextCursor });
  expect(rest).toMatchObject({ steps: [{ index: 2 }, { index: 3 }], total: 4, nextCursor: null });
  const receipt = await tool('read_receipt', { sessionId });
  expect(receipt.files).toMatchObject([{ path: 'a.txt', change: 'added' }]);
  const handoff = await tool('build_handoff', { id: sessionId });
  expect(handoff.text).toContain('See ~/notes');
  expect(JSON.stringify([first, rest, receipt])).not.toMatch(new RegExp(`whole body|ghp_|${machine.root}`));
  expect(await tool('follow_up', { sessionId, prompt: 'Again' })).toMatchObject({
    sessionId,
    status: 'completed',
    mode: 'accept_edits',
  });
});

test('with no app, a turn outlives its caller, and a later one finds it, waits for it and stops it', async () => {
  const machine = integrationMachine({ turns: [hanging] });
  await machine.gimbal('config', 'set', 'automation', 'true');
  const before = await openCaller(machine);
  const { sessionId, turnId, done } = await before.tool('delegate', { prompt: 'hang', background: true });
  expect(done).toBe(false);
  before.child.stdin.end();
  expect((await before.child).exitCode).toBe(0);

  const { tool, progress } = await openCaller(machine);
  expect((await tool('list_sessions')).sessions).toMatchObject([{ sessionId, status: 'running', cwd: '.' }]);
  const wait = () => tool('wait', { sessionId, turnId, waitSeconds: 0.2 });
  await expect
    .poll(wait)
    .toMatchObject({ done: false, response: 'Half way.', next: expect.stringContaining('"wait"') });
  await wait();
  expect(progress.at(-1)).toMatchObject({ progressToken: 'p', message: 'Half way.' });
  expect(await tool('cancel', { sessionId })).toMatchObject({ turnId, status: 'cancelled' });
  await machine.killHost();
  expect(await wait()).toMatchObject({ status: 'cancelled', response: 'Half way.', isError: true });
});

test('no wait is longer than a client can bear', () => {
  expect(deadlineIn(3600) - Date.now()).toBeLessThanOrEqual(45_000);
});

test('a long response comes in pieces that lose nothing, and a trace in bounded pages', async () => {
  const long = `a${'😀'.repeat(15_000)}`;
  const noisy = Array.from({ length: 30 }, () => ({
    tool: 'run_command',
    args: { CommandLine: 'du -a' },
    output: 'x'.repeat(9000),
  }));
  const { tool } = await start(playing(...noisy, { say: long }));
  let first = await tool('delegate', { prompt: 'Go' });
  // Where processes start slowly, so many hooks outlast one wait.
  while (first.status === 'running') first = await tool('wait', { sessionId: first.sessionId });
  const { sessionId, response, nextOffset } = first;
  const rest = await tool('wait', { sessionId, offset: nextOffset });
  expect(response + rest.response).toBe(long);
  expect(rest.nextOffset).toBeNull();
  const page = await tool('read_trace', { sessionId, limit: 200 });
  expect(JSON.stringify(page).length).toBeLessThan(41_000);
  expect(page.nextCursor).toBe(page.steps.length);
});

test('an approval goes to the window, and is refused when there is none', async () => {
  const { machine, tool } = await start(playing(write('a.txt')));
  const { sessionId, ...refused } = await tool('delegate', { prompt: 'Go' });
  expect(refused).toMatchObject({ status: 'denied', isError: true });
  const window = machine.openWindow();
  await tool('follow_up', { sessionId, prompt: 'Again', background: true });
  const { id: requestId } = await machine.nextRequest();
  expect((await tool('wait', { sessionId, waitSeconds: 0 })).next).toContain(`approve write_file .${sep}a.txt`);
  await window('requests.answer', { requestId, answer: { choice: 'allow' } });
  expect((await tool('wait', { sessionId })).status).toBe('completed');
});

test('a task can work in a worktree', async () => {
  needsGit();
  const { machine, tool } = await start(playing(write('a.txt'), { say: 'In {{cwd}}' }));
  const git = (...args) =>
    execa('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args], {
      cwd: machine.workspace,
      env: machine.env,
    });
  await git('init');
  await git('commit', '--allow-empty', '-m', 'Start');
  const { response, worktree } = await tool('delegate', { prompt: 'Go', mode: 'accept_edits', worktree: true });
  expect(response).toBe('In .');
  expect([worktree.path, machine.workspace].map((folder) => existsSync(join(folder, 'a.txt')))).toEqual([true, false]);
});

test("starting a turn needs Automation, and stays within the user's mode", async () => {
  const { machine, tool } = await start({}, { automation: false });
  const { call, workspace } = machine;
  const own = async (input) => (await call('sessions.start', { cwd: workspace, prompt: 'Mine', ...input })).sessionId;
  const sessionId = await own({ mode: 'bypass' });
  expect(await tool('delegate', { prompt: 'Go' })).toEqual(refusal(/^automation: .*config set automation true/));
  expect(await tool('follow_up', { sessionId, prompt: 'Go', mode: 'plan' })).toEqual(refusal(/^automation/));

  await call('settings.set', { key: 'automation', value: true });
  await call('guard.setProject', { folder: workspace, mode: 'bypass' });
  expect(await tool('delegate', { prompt: 'Go', mode: 'bypass' })).toEqual(refusal(/^mode_not_allowed/));
  expect(await tool('follow_up', { sessionId, prompt: 'Go' })).toEqual(refusal(/^mode_not_allowed/));
  expect(await tool('follow_up', { sessionId: await own({ guarded: false, mode: 'plan' }), prompt: 'Go' })).toEqual(
    refusal(/without the guard/),
  );
  expect((await tool('delegate', { prompt: 'Go' })).mode).toBe('accept_edits');
  await call('settings.set', { key: 'mcpMaxMode', value: 'dont_ask' });
  expect(await tool('delegate', { prompt: 'Go', mode: 'plan' })).toEqual(refusal(/^mode_not_allowed/));
  expect(await tool('delegate', { prompt: 'Go', cwd: 'missing' })).toEqual(refusal(/does not exist/));
});

test('a check is no way round the mode or the rules', async () => {
  const { machine, tool } = await start();
  const delegate = (check) => tool('delegate', { prompt: 'Go', check });
  expect(await delegate('mkdir checked')).toEqual(refusal(/^check_not_allowed.*allow rule/));
  expect(existsSync(join(machine.workspace, 'checked'))).toBe(false);
  await machine.call('guard.addRule', { decision: 'allow', match: 'prefix', pattern: 'mkdir checked', project: null });
  expect((await delegate('mkdir checked')).check).toMatchObject({ status: 'passed', exitCode: 0 });
  await machine.call('settings.set', { key: 'mcpMaxMode', value: 'bypass' });
  await machine.call('guard.addRule', { decision: 'deny', match: 'prefix', pattern: 'mkdir', project: null });
  expect(await delegate('mkdir out')).toEqual(refusal(/^check_not_allowed: The guard's rule user/));
});

test('a caller reads only what it started or holds the id of, and history only when allowed', async () => {
  const { machine, tool } = await start();
  const { sessionId: theirs } = await machine.call('sessions.start', {
    cwd: machine.workspace,
    prompt: 'About quinces',
  });
  const { conversationId, id: theirTurn } = await machine.call('sessions.wait', { sessionId: theirs });
  const { sessionId: mine } = await tool('delegate', { prompt: 'Go' });
  expect((await tool('list_sessions')).sessions).toMatchObject([{ sessionId: mine }]);
  expect((await (await openCaller(machine, { name: 'another' })).tool('list_sessions')).sessions).toEqual([]);
  expect((await tool('read_trace', { sessionId: theirs })).steps[0].text).toBe('About quinces');

  for (const guess of [theirs.slice(0, 8), conversationId]) {
    for (const name of ['read_trace', 'read_receipt', 'wait', 'cancel'])
      expect(await tool(name, { sessionId: guess })).toEqual(refusal(/^not_found/));
    expect(await tool('build_handoff', { id: guess })).toEqual(refusal(/^history_off/));
  }
  for (const name of ['read_receipt', 'wait', 'cancel'])
    expect(await tool(name, { sessionId: mine, turnId: theirTurn })).toEqual(refusal(/^not_found/));
  expect(await tool('search_history', { query: 'quinces' })).toEqual(refusal(/mcpHistory/));

  await machine.call('settings.set', { key: 'mcpHistory', value: true });
  expect((await tool('search_history', { query: 'quinces' })).hits[0]).toMatchObject({ conversationId });
  expect((await tool('build_handoff', { id: conversationId })).text).toContain('About quinces');
});

test('delegation stops two levels down', async () => {
  const machine = await hostedMachine(
    { turns: [{ actions: [command('sleep 60')] }], logEnv: ['GIMBAL_MCP_DEPTH'] },
    { automation: true, mcpMaxMode: 'bypass' },
  );
  const task = { prompt: 'Go', mode: 'bypass' };
  const agents = () => machine.agy.log().filter(({ children }) => children.length > 0);
  let env = {};
  for (const level of [1, 2]) {
    await (await openCaller(machine, { env })).tool('delegate', { ...task, background: true });
    await expect.poll(agents).toHaveLength(level);
    ({ env } = agents().at(-1));
  }
  expect(await (await openCaller(machine, { env })).tool('delegate', task)).toEqual(refusal(/^too_deep/));

  // A process under the second agy, whose environment does not say so. Windows does not show whose it is.
  if (ON_WINDOWS) return;
  const [pid] = agents()[1].children;
  const bare = machine.call('delegations.start', { ...task, pid, client: 'test', cwd: machine.workspace });
  await expect(bare).rejects.toMatchObject({ kind: 'too_deep' });
});

test('a follow-up cannot inherit a mode past the limit from a queued prompt, and shows its own', async () => {
  const { machine, tool } = await start({ turns: [hanging] });
  const { sessionId } = await tool('delegate', { prompt: 'hang', background: true });
  await machine.call('sessions.send', { sessionId, prompt: 'The user’s own', mode: 'bypass' });
  const followUp = (choice) => tool('follow_up', { sessionId, prompt: 'Go', background: true, ...choice });
  expect(await followUp({})).toEqual(refusal(/^mode_not_allowed: The mode bypass/));
  expect(await followUp({ mode: 'plan' })).toMatchObject({ status: 'queued', mode: 'plan' });
});

test('the bodies of an edit in several places are left out, as a list or as JSON text', async () => {
  const chunks = [{ TargetContent: 'old body', ReplacementContent: 'new body' }];
  const edits = [chunks, JSON.stringify(chunks)].map((ReplacementChunks) => ({
    tool: 'multi_replace_file_content',
    args: { TargetFile: 'a.txt', ReplacementChunks },
  }));
  const { tool } = await start(playing(write('a.txt', 'old body'), ...edits));
  const { sessionId } = await tool('delegate', { prompt: 'Go', mode: 'accept_edits' });
  const { steps } = await tool('read_trace', { sessionId });
  expect(steps.filter(({ kind }) => kind === 'tool')).toHaveLength(3);
  expect(JSON.stringify(steps)).not.toContain(' body');
});
