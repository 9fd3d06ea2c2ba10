import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { integrationMachine, hostedMachine, openEditor, PIXEL, valuesOf } from '../../../testing/integrations.ts';
import { command, playing } from '../../../testing/gimbal.ts';
import { needsGit } from '../../../testing/platform.ts';

const hanging = { when: 'hang', actions: [{ say: 'Half way.\n' }, { hang: true }] };
const statusOf = async (machine) => (await machine.call('sessions.list', {}))[0].status;

test('after a kill in mid-turn, with no app, a load replays everything and the conversation goes on', async () => {
  needsGit();
  const machine = integrationMachine({ turns: [hanging, { actions: [command('echo hi'), { say: 'Done.' }] }] });
  const before = await openEditor(machine);
  const thread = await before.open();
  await thread.set('mode', 'bypass');
  const chosen = await thread.set('context', '200k');
  await thread.prompt([
    { type: 'text', text: 'First' },
    { type: 'image', mimeType: 'image/png', data: PIXEL },
  ]);
  thread.prompt('Now hang').catch(() => {});
  await expect.poll(() => before.text()).toContain('Half way.');
  before.child.kill('SIGKILL');

  const after = await openEditor(machine);
  const { sessionId } = thread;
  expect((await after.request('session/list', { cwd: machine.workspace })).sessions).toMatchObject([{ sessionId }]);
  const loaded = await after.open('session/load', { sessionId });
  expect(valuesOf(loaded)).toEqual(chosen);
  expect(after.updates.filter(({ content }) => content)).toMatchObject([
    { sessionUpdate: 'user_message_chunk', content: { text: 'First' } },
    { sessionUpdate: 'user_message_chunk', content: { type: 'image', data: PIXEL } },
    { sessionUpdate: 'tool_call', title: 'echo hi', status: 'completed' },
    { sessionUpdate: 'agent_message_chunk', content: { text: 'Done.' } },
    { sessionUpdate: 'user_message_chunk', content: { text: 'Now hang' } },
    { sessionUpdate: 'agent_message_chunk', content: { text: 'Half way.\n' } },
  ]);
  expect(await loaded.say('More')).toBe('Done.');
  expect(new Set(machine.prompts().map(({ conversationId }) => conversationId)).size).toBe(1);
});

test('the client outlasts its host', async () => {
  needsGit();
  const machine = integrationMachine({ turns: [hanging, { actions: [{ say: 'Here.' }] }] });
  const editor = await openEditor(machine);
  const thread = await editor.open();
  const lost = thread.prompt('hang').catch((error) => error);
  await expect.poll(() => editor.text()).toContain('Half way.');
  await machine.killHost();
  expect(await lost).toMatchObject({ data: { kind: 'interrupted' } });
  await machine.killHost('SIGTERM');
  expect(await thread.say('Again')).toBe('Here.');
});

test('a turn outlives a killed editor only while a window is open, and never a closed session', async () => {
  const machine = await hostedMachine({ turns: [hanging] });
  machine.openWindow();
  const leaveBy = async (leave) => {
    const editor = await openEditor(machine);
    const thread = await editor.open();
    thread.prompt('hang').catch(() => {});
    await expect.poll(() => editor.text()).toContain('Half way.');
    await leave(editor, thread);
    return statusOf(machine);
  };
  expect(await leaveBy((editor, { sessionId }) => editor.request('session/close', { sessionId }))).toBe('cancelled');
  expect(await leaveBy(({ hangUp, child }) => (hangUp(), child))).toBe('cancelled');
  expect(await leaveBy(({ child }) => (child.kill('SIGKILL'), child))).toBe('running');
});

test('a session begun elsewhere is listed, and resumes without a replay', async () => {
  needsGit();
  const machine = await hostedMachine(playing({ say: 'About {{prompt}}' }));
  const { sessionId } = await machine.call('sessions.start', { cwd: machine.workspace, prompt: 'cats', mode: 'plan' });
  await machine.call('sessions.wait', { sessionId });
  const editor = await openEditor(machine);
  await editor.open();
  expect((await editor.request('session/list', {})).sessions).toMatchObject([{ sessionId, cwd: machine.workspace }]);
  expect((await editor.request('session/list', { cwd: machine.home })).sessions).toEqual([]);

  const thread = await editor.open('session/resume', { sessionId });
  expect(valuesOf(thread)).toMatchObject({ mode: 'plan', model: 'default' });
  await thread.prompt('dogs');
  expect(editor.text() + editor.text('user_message_chunk')).toBe('About dogs');
  await expect(editor.open('session/load', { sessionId, cwd: machine.home })).rejects.toThrow(/works in/);
  await expect(editor.open('session/load', { sessionId: 'nope' })).rejects.toMatchObject({ code: -32002 });
  await expect(editor.open('session/new', { cwd: 'relative' })).rejects.toMatchObject({ code: -32602 });
});

test('a fork is a labelled new conversation, primed once, and needs Automation', async () => {
  const machine = await hostedMachine({ turns: [{ title: 'Parser', actions: [{ say: 'Noted.' }] }] });
  const editor = await openEditor(machine);
  const source = await editor.open();
  await source.set('mode', 'plan');
  await source.prompt('The magic word is quince');
  const fork = () => editor.open('session/fork', { sessionId: source.sessionId });
  await expect(fork()).rejects.toThrow(/gimbal config set automation true/);

  await machine.call('settings.set', { key: 'automation', value: true });
  const forked = await fork();
  expect(valuesOf(forked).mode).toBe('plan');
  await source.prompt('Later: the word is now medlar');
  await machine.call('settings.set', { key: 'automation', value: false });
  await expect(forked.prompt('What is it?')).rejects.toThrow(/needs Automation.*\/clear/);
  await machine.call('settings.set', { key: 'automation', value: true });
  expect(await forked.say('What is it?')).toContain('This fork is a new conversation');
  await forked.prompt('Thanks');
  const [original, , primed, next] = machine.prompts();
  expect(primed.conversationId).not.toBe(original.conversationId);
  expect(primed.text).toMatch(/^What is it\?[^]*fork of "Parser"[^]*quince/);
  expect(primed.text).not.toContain('medlar');
  expect(next.text).toBe('Thanks');
  expect((await editor.request('session/list', {})).sessions.map(({ title }) => title)).toEqual([
    'Fork of Parser',
    'Parser',
  ]);
});

test('signed out, it asks for a sign-in, and switches agy to a key only when asked to', async () => {
  const key = 'a-made-up-key-for-this-test';
  const machine = await hostedMachine({ signedIn: false });
  const switches = () =>
    machine.agy
      .log()
      .flatMap(({ stdin }) => stdin)
      .filter(({ method }) => method === 'authenticate');
  const plain = await openEditor(machine, { capabilities: { auth: { terminal: true } } });
  const [login, byKey] = plain.hello.authMethods;
  expect(login).toMatchObject({ type: 'terminal', args: ['--login'] });
  await expect(plain.open()).rejects.toMatchObject({ code: -32000 });
  await expect(plain.request('authenticate', { methodId: login.id })).rejects.toMatchObject({ code: -32000 });
  await expect(plain.request('authenticate', { methodId: byKey.id })).rejects.toThrow(/GEMINI_API_KEY is not set/);

  const keyed = await openEditor(machine, { env: { GEMINI_API_KEY: key } });
  await expect((await keyed.open()).prompt('Go')).rejects.toMatchObject({ code: -32000 });
  expect(switches()).toEqual([]);
  await keyed.request('authenticate', { methodId: byKey.id });
  expect(switches().map(({ params }) => params)).toEqual([{ methodId: 'gemini-api-key' }]);
  const filesWith = (text) =>
    readdirSync(machine.dataDir, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && !entry.name.includes('lock'))
      .filter(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes(text));
  // Git tidies the snapshots meanwhile, so a listed file can be gone. Only then are they read again.
  expect(await vi.waitFor(() => filesWith(key), 30_000)).toEqual([]);
});

test('a missing agy is reported inside the first prompt', async () => {
  const machine = await hostedMachine();
  const editor = await openEditor(machine, { name: 'JetBrains.IDEA', env: { GIMBAL_AGY: join(machine.root, 'none') } });
  await expect((await editor.open()).prompt('Go')).rejects.toMatchObject({ data: { kind: 'agy_missing' } });
  expect(editor.text()).toContain('agy was not found');
});

test('the terminal sign-in opens agy, and succeeds only if agy is signed in afterwards', async () => {
  const machine = await hostedMachine({ signedIn: false });
  expect((await machine.gimbal('acp', '--login')).exitCode).toBe(1);
  expect(machine.agy.log().map(({ argv }) => argv)).toContainEqual([]);
  machine.agy.update({});
  expect((await machine.gimbal('acp', '--login')).exitCode).toBe(0);
});

test('deleting a session in the app forgets its thread', async () => {
  const machine = await hostedMachine();
  const editor = await openEditor(machine);
  const thread = await editor.open();
  await thread.prompt('Go');
  await machine.call('sessions.delete', { sessionId: (await machine.call('sessions.list', {}))[0].id });
  await expect(thread.prompt('More')).rejects.toMatchObject({ code: -32002 });
  expect((await editor.request('session/list', {})).sessions).toEqual([]);
});

test('a mode chosen in the editor outlasts the one that a queued prompt came with', async () => {
  const machine = await hostedMachine({ turns: [{ when: 'hang', actions: [{ hang: true }] }] });
  const { sessionId, id: turnId } = await machine.call('sessions.start', { cwd: machine.workspace, prompt: 'hang' });
  const queued = await machine.call('sessions.send', { sessionId, prompt: 'Next', mode: 'bypass' });
  const thread = await (await openEditor(machine)).open('session/resume', { sessionId });
  await thread.set('mode', 'plan');
  await machine.call('sessions.cancel', { sessionId, turnId });
  await machine.call('sessions.wait', { sessionId, turnId: queued.id });
  expect(await machine.call('sessions.list', {})).toMatchObject([{ mode: 'plan' }]);
});
