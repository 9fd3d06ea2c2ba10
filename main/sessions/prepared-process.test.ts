import { existsSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { playing, startGimbal, write } from '../../testing/gimbal.ts';
import { needsGit, ON_WINDOWS } from '../../testing/platform.ts';
import { isAlive } from '../../testing/processes.ts';
import { makeRepository, readText, writeFiles } from '../../testing/workspace.ts';
import { Snapshots } from '../features/changes/snapshots/snapshots.ts';
import { sendSignal } from '../platform/processes/signals.ts';

const methodsOf = ({ stdin }) => stdin.map(({ method }) => method);

async function startTyping(scenario = {}) {
  const gimbal = await startGimbal(scenario, { attended: true });
  /** Returns the newest agy, once it is number `count` and has been asked to initialize. */
  async function untilAgent(count) {
    await expect
      .poll(() =>
        gimbal
          .agents()
          .slice(count - 1)
          .map(methodsOf),
      )
      .toEqual([['initialize']]);
    return gimbal.agents().at(-1);
  }
  const type = (task = {}) => gimbal.call('sessions.prepareStart', { cwd: gimbal.workspace, ...task });
  return { ...gimbal, untilAgent, type };
}

test('agy starts while a prompt is typed, opens nothing until it is sent, and is then guarded like any other', async () => {
  needsGit();
  const gimbal = await startTyping(playing(write('a.txt', 'new'), { say: 'Done.' }));
  await Promise.all([gimbal.type(), gimbal.type()]);
  await gimbal.type();
  const { pid } = await gimbal.untilAgent(1);
  expect(await gimbal.call('sessions.list', {})).toEqual([]);
  expect((await gimbal.call('processes.list', {})) ?? []).toEqual([]);

  const turn = await gimbal.run('Go', { mode: 'accept_edits' });
  const { sessionId, conversationId } = turn;
  expect(turn).toMatchObject({ status: 'completed', guard: 'full' });
  // On Windows the session knows the cmd that runs the simulator's launcher.
  expect(await gimbal.session(turn)).toMatchObject({ process: { ...(!ON_WINDOWS && { pid }), turns: 1 } });
  expect(readText(gimbal.workspace, 'a.txt')).toBe('new');
  expect((await gimbal.call('receipts.get', { sessionId })).files).toMatchObject([{ path: 'a.txt', by: 'agent' }]);

  await gimbal.call('sessions.prepareSend', { sessionId });
  sendSignal(pid, 'SIGTERM');
  await expect.poll(() => gimbal.session(turn)).toMatchObject({ process: null });
  await gimbal.call('sessions.prepareSend', { sessionId });
  await gimbal.untilAgent(2);
  expect(await gimbal.session(turn)).toMatchObject({ process: null });
  expect(await gimbal.followUp(turn)).toMatchObject({ status: 'completed', guard: 'full', conversationId });
  expect(gimbal.agents().map(methodsOf)).toEqual([
    expect.anything(),
    ['initialize', 'session/resume', 'session/prompt'],
  ]);
});

test('a prepared agy that no longer fits is ended, and leaves nothing behind', async () => {
  const gimbal = await startTyping();
  const { models } = await gimbal.call('agy.models', {});
  const expectEnded = ({ pid }) => expect.poll(() => isAlive(pid)).toBe(false);

  await gimbal.type({ cwd: null });
  const inScratch = await gimbal.untilAgent(1);
  await gimbal.type({ model: models[0].id });
  await expectEnded(inScratch);
  await expect.poll(() => readdirSync(join(gimbal.dataDir, 'scratch'))).toEqual([]);

  const ofOtherModel = await gimbal.untilAgent(2);
  const first = await gimbal.run('Go', { model: models[1].id });
  await expectEnded(ofOtherModel);

  await gimbal.type();
  const outdated = await gimbal.untilAgent(4);
  utimesSync(gimbal.agy.path, 1, 1);
  const second = await gimbal.run();
  await expectEnded(outdated);

  await gimbal.type();
  const unused = await gimbal.untilAgent(6);
  await gimbal.close();
  expect(isAlive(unused.pid)).toBe(false);
  expect([first.status, second.status]).toEqual(['completed', 'completed']);
  expect(gimbal.agents().map(({ prompts }) => prompts.length)).toEqual([0, 0, 1, 0, 1, 0]);
  expect(readdirSync(join(gimbal.dataDir, 'guard')).sort()).toEqual([first.sessionId, second.sessionId].sort());
});

test('nothing starts in a folder that is not trusted, and a sign-in since the start is not missed', async () => {
  const gimbal = await startTyping({ signedIn: false });
  const cwd = join(gimbal.root, 'cloned');
  writeFiles(cwd, { '.agents/mcp_config.json': '{"mcpServers":{"own":{"command":"true"}}}' });
  await gimbal.type({ cwd });
  expect(existsSync(join(gimbal.dataDir, 'guard'))).toBe(false);

  await gimbal.type();
  await gimbal.untilAgent(1);
  gimbal.agy.update({});
  expect(await gimbal.run()).toMatchObject({ status: 'completed' });
});

test('a repository is read while a prompt is typed, and an edit made after that is still the user’s', async () => {
  needsGit();
  const gimbal = await startTyping(playing(write('a.txt', 'agent'), { say: 'Done.' }));
  makeRepository(gimbal.workspace, { 'a.txt': 'old', 'b.txt': 'old' });
  const take = vi.spyOn(Snapshots.prototype, 'take');
  onTestFinished(() => take.mockRestore());
  await gimbal.type();
  await expect.poll(() => take.mock.settledResults).toMatchObject([{ type: 'fulfilled' }]);

  writeFiles(gimbal.workspace, { 'a.txt': 'user', 'b.txt': 'user' });
  const { sessionId } = await gimbal.run('Go', { mode: 'accept_edits' });
  expect((await gimbal.call('receipts.get', { sessionId })).files).toMatchObject([{ path: 'a.txt', by: 'agent' }]);
  await gimbal.call('undo.undo', { sessionId });
  expect(['a.txt', 'b.txt'].map((path) => readText(gimbal.workspace, path))).toEqual(['user', 'user']);
});
