import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { typedCalls } from '#shared/contract/index.ts';
import { commandLine, isHosted } from '../../testing/command.ts';
import { testDatabase } from '../../testing/database.ts';
import { command, playing, scratchMachine, write } from '../../testing/gimbal.ts';
import { ON_WINDOWS } from '../../testing/platform.ts';
import { isAlive } from '../../testing/processes.ts';
import { socketPath } from '../platform/paths.ts';
import { ProcessRegistry } from '../platform/processes/registry.ts';
import { endProcessTree } from '../platform/processes/tree.ts';
import { linkApp } from '../clients/connection/app-link.ts';
import { reachHost } from '../clients/connection/reach-host.ts';
import { tryToConnect } from '../clients/connection/socket.ts';
import { tryToHost } from './host.ts';
import { tokenFileOf } from './wire.ts';

async function hostHere(dataDir, env) {
  const host = await tryToHost({ dataDir, env });
  onTestFinished(() => host.close());
  return host;
}

test('commands that start at once share one host, which exits by itself', async () => {
  const { json, dataDir, agy } = commandLine();
  const turns = await Promise.all(['One', 'Two', 'Three'].map((prompt) => json('run', prompt)));
  expect(turns.map(({ value }) => value.status)).toEqual(Array(3).fill('completed'));
  await expect.poll(() => isHosted(dataDir)).toBe(false);
  expect(agy.log().filter(({ pid }) => isAlive(pid))).toEqual([]);
});

test("a session runs in its caller's environment, not the host's", async () => {
  const { spawn, env, agy } = commandLine({ logEnv: ['WHO'] });
  for (const who of ['first', 'second']) await spawn(['run', 'Go'], { env: { ...env, WHO: who } });
  expect(
    agy
      .log()
      .filter(({ argv }) => argv[0] === 'acp')
      .map((agent) => agent.env.WHO),
  ).toEqual(['first', 'second']);
});

test('after a kill the turn is interrupted with all it had, leftovers are ended, and the session goes on', async () => {
  const actions = [{ say: 'Starting.' }, command('sleep 60', { grandchild: true })];
  const { json, spawn, agy, killHost, dataDir, env } = commandLine({
    neverExit: true,
    ignoreCancel: true,
    turns: [{ when: 'Go', actions }],
  });
  const waiting = spawn(['run', 'Go', '--mode', 'bypass', '--json']);
  await expect.poll(() => agy.log().at(-1)?.children).toHaveLength(2);
  const [{ id }] = await typedCalls(await tryToConnect(dataDir, { client: 'command', env }))('sessions.list', {});
  await json('followup', id, 'Queued', '--background');
  const { pid, children } = agy.log().at(-1);
  await killHost();
  expect(JSON.parse((await waiting).stdout).error.kind).toBe('host_lost');
  expect(children.some(isAlive)).toBe(true);
  // On Windows Gimbal cannot trace what has lost its parent.
  if (ON_WINDOWS) await endProcessTree({ pid }, { root: 'running' });

  const turn = { status: 'interrupted', response: 'Starting.', tools: [{ status: 'interrupted' }] };
  expect(await json('sessions', 'wait', id)).toMatchObject({ exitCode: 1, value: turn });
  expect([pid, ...children].filter(isAlive)).toEqual([]);
  expect(readdirSync(join(dataDir, 'guard', id))).toEqual([]);
  await json('sessions', 'release', id);
  expect((await json('sessions', 'wait', id)).value).toMatchObject({ status: 'completed', number: 2 });
  expect(agy.log().flatMap(({ prompts }) => prompts.map(({ text }) => text))).toEqual(['Go', 'Queued']);
});

test('a call whose hook is open when Gimbal is killed does not run, nor does the next', async () => {
  const { json, agy, killHost, env, workspace } = commandLine({
    // On Windows the next host cannot trace an agy whose launcher has ended, and it would outlive the test.
    neverExit: !ON_WINDOWS,
    ...playing(write('first.txt'), write('second.txt')),
  });
  // A question is held in the hook for as long as somebody could answer it.
  const terminal = await reachHost({ client: 'command', env, interactive: true });
  const call = typedCalls(terminal);
  await call('settings.set', { key: 'automation', value: true });
  const { sessionId } = await call('sessions.start', { cwd: workspace, prompt: 'Go', driver: 'stream', mode: 'agent' });
  const waiting = call('sessions.wait', { sessionId }).catch(({ kind }) => kind);
  await expect.poll(() => call('requests.list', {})).toHaveLength(1);
  const answers = () =>
    agy
      .log()
      .at(-1)
      .hooks.filter(({ event }) => event === 'PreToolUse')
      .map(({ answer }) => answer?.decision);
  expect(answers()).toEqual([]);

  await killHost();
  expect(await waiting).toBe('host_lost');
  // agy may die of its broken pipe before it calls again, which is as good.
  const { pid } = agy.log().at(-1);
  await expect.poll(() => !isAlive(pid) || answers().length === 2).toBe(true);
  expect(answers().filter((decision) => decision !== 'deny')).toEqual([]);
  expect(readdirSync(workspace).filter((name) => name.endsWith('.txt'))).toEqual([]);
  await json('sessions', 'list');
});

test("an unrelated process that was given a leftover's pid is left alone", async () => {
  const stranger = execa(process.execPath, ['-e', 'setTimeout(() => {}, 60_000)'], { detached: true, reject: false });
  onTestFinished(() => void stranger.kill());
  const registry = new ProcessRegistry(testDatabase(scratchMachine().dataDir));
  registry.add({ marker: 'gone', pid: stranger.pid, startedAt: 0 });
  await registry.endLeftovers();
  expect(isAlive(stranger.pid)).toBe(true);
});

test("a host on a copy of the data leaves the original's turns alone", async () => {
  const { json, spawn, env, agy, dataDir } = commandLine(playing({ hang: true }));
  await json('run', 'Go', '--background');
  await expect.poll(() => agy.log().at(-1).prompts).toHaveLength(1);
  const copy = commandLine();
  const original = new Sqlite(join(dataDir, 'gimbal.db'), { readonly: true });
  await original.backup(join(copy.dataDir, 'gimbal.db'));
  original.close();
  const { stdout } = await spawn(['sessions', 'list', '--json'], { env: { ...env, GIMBAL_DATA_DIR: copy.dataDir } });
  expect(JSON.parse(stdout)).toMatchObject([{ status: 'interrupted' }]);
  expect(isAlive(agy.log().at(-1).pid)).toBe(true);
});

test("an app shows a windowless host's work, answers for it, and takes over when it is done", async () => {
  const { json, dataDir, env, agy, workspace } = commandLine(playing({ untilFile: 'go' }, command('make')));
  const { sessionId } = (await json('run', 'Go', '--background')).value;
  const link = await linkApp({ dataDir, env });
  onTestFinished(() => link.shutdown());
  const call = typedCalls(link);
  expect(link.isHost()).toBe(false);

  writeFileSync(join(workspace, 'go'), '');
  await expect.poll(() => call('requests.list', {})).toHaveLength(1);
  const [request] = await call('requests.list', {});
  await call('requests.answer', { requestId: request.id, answer: { choice: 'allow' } });
  await expect.poll(() => link.isHost()).toBe(true);
  expect((await json('sessions', 'wait', sessionId)).value.status).toBe('completed');
  expect(agy.log().flatMap(({ tools }) => tools)).toHaveLength(1);
});

test('the socket is private, and wants the token and the same version', async () => {
  const { dataDir, env } = scratchMachine();
  await hostHere(dataDir, env);
  const address = socketPath(dataDir, 'host');
  const files = [address, tokenFileOf(dataDir), join(dataDir, 'gimbal.db'), join(dataDir, 'run')];
  // Windows has no modes. There the token alone keeps others out.
  if (!ON_WINDOWS) expect(files.map((file) => statSync(file).mode & 0o077)).toEqual([0, 0, 0, 0]);

  async function reply(hello) {
    const socket = connect(address);
    let heard = '';
    socket
      .on('data', (chunk) => (heard += chunk))
      .write(`${JSON.stringify({ type: 'hello', caller: { client: 'command', env }, ...hello })}\n`);
    await once(socket, 'close');
    return heard;
  }
  expect(await reply({ version: '0.0.1', token: 'wrong' })).toBe('');
  const token = readFileSync(tokenFileOf(dataDir), 'utf8');
  expect(await reply({ version: '0.0.1', token })).toContain('version_mismatch');
  expect(await reply({ version: '0.1.0', token, caller: { door: 'command', env } })).toContain('version_mismatch');
});

test('a data folder too deep for a socket path works, and every call is validated', async () => {
  const { root, env } = scratchMachine();
  const dataDir = join(root, 'deep'.repeat(40));
  mkdirSync(dataDir);
  await hostHere(dataDir, env);
  const client = await tryToConnect(dataDir, { client: 'command', env });
  expect(await client.request('sessions.list', {})).toEqual([]);
  await expect(client.request('constructor', {})).rejects.toThrow('no call named');
  await expect(client.request('sessions.get', { sessionId: 7 })).rejects.toThrow('sessionId');
});

test('data from a newer Gimbal is refused and left untouched', async () => {
  const { json, dataDir } = commandLine();
  const file = join(dataDir, 'gimbal.db');
  new Sqlite(file).exec('PRAGMA user_version = 999').close();
  const before = readFileSync(file);
  expect(await json('sessions', 'list')).toMatchObject({ exitCode: 1, value: { error: { kind: 'newer_data' } } });
  expect(readFileSync(file)).toEqual(before);
});
