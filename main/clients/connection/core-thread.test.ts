import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { typedCalls } from '#shared/contract/index.ts';
import { isHosted } from '../../../testing/command.ts';
import { scratchMachine } from '../../../testing/gimbal.ts';
import { prompt, reply, uuid, writeTranscript } from '../../../testing/history-files.ts';
import { CoreThread } from './core-thread.ts';

function startThread({ env, dataDir }, trash = async () => {}) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const onCrash = vi.fn();
  const core = new CoreThread({ dataDir, trash, onCrash });
  onTestFinished(() => core.shutdown().finally(() => vi.unstubAllEnvs()));
  return { core, call: typedCalls(core), onCrash };
}

test('changes come before the answer, failures keep their kind, and shutting down frees the data folder', async () => {
  const machine = scratchMachine();
  const { core, call, onCrash } = startThread(machine);
  const heard = [];
  core.subscribe(({ changes }) => heard.push(...changes));
  await call('settings.set', { key: 'theme', value: 'dark' });
  expect(heard).toContainEqual({ type: 'settings', settings: expect.objectContaining({ theme: 'dark' }) });
  expect(core.isHost).toBe(true);
  await expect(call('sessions.get', { sessionId: 'nothing' })).rejects.toMatchObject({ kind: 'not_found' });
  expect(JSON.parse(await core.requestJson('sessions.list', {}))).toEqual({ value: [] });
  expect(JSON.parse(await core.requestJson('nothing', {}))).toMatchObject({ failure: { kind: 'usage' } });

  await core.shutdown();
  expect(isHosted(machine.dataDir)).toBe(false);
  await expect(call('settings.get', {})).rejects.toMatchObject({ kind: 'closing' });
  expect(onCrash).not.toHaveBeenCalled();
});

test('the trash is used on this thread, and a refusal reaches the caller', async () => {
  const machine = scratchMachine();
  const file = writeTranscript(machine.agy.geminiDir, uuid(1), [prompt(0, 'Hello'), reply(1, 'Hi')]);
  const trash = vi.fn(async (path) => rmSync(path, { recursive: true }));
  trash.mockRejectedValueOnce(new Error('The trash is full'));
  const { call } = startThread(machine, trash);
  await expect(call('history.delete', { id: uuid(1) })).rejects.toThrow('The trash is full');
  expect(existsSync(file)).toBe(true);
  await call('history.delete', { id: uuid(1) });
  expect(existsSync(file)).toBe(false);
});

test('a core that cannot start says why at every call', async () => {
  const machine = scratchMachine();
  writeFileSync(join(machine.dataDir, 'gimbal.db'), 'This is no database. '.repeat(100));
  const { core, call, onCrash } = startThread(machine);
  await expect(call('settings.get', {})).rejects.toMatchObject({ kind: 'damaged_data' });
  expect(JSON.parse(await core.requestJson('sessions.list', {}))).toMatchObject({ failure: { kind: 'damaged_data' } });
  expect(core.isHost).toBe(false);
  expect(onCrash).not.toHaveBeenCalled();
});
