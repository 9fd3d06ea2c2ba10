import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { hostedMachine, openEditor, speakMcp } from '../../../testing/integrations.ts';
import { command, playing, write } from '../../../testing/gimbal.ts';

const capabilities = { fs: { readTextFile: true, writeTextFile: true }, terminal: true };
const serversOf = (machine) =>
  machine.agy
    .log()
    .flatMap(({ stdin }) => stdin)
    .findLast(({ method }) => method === 'session/new')?.params.mcpServers;
const viaEditor = (tool, args) => ({ tool: `mcp_gimbal_editor_${tool}`, args });

async function rulings(machine, { mode = 'bypass', ...options }) {
  const editor = await openEditor(machine, options);
  const thread = await editor.open();
  await thread.set('mode', mode);
  await thread.prompt('Go');
  const [{ id: sessionId }] = await machine.call('sessions.list', {});
  const { steps } = await machine.call('sessions.trace', { sessionId });
  return steps.filter(({ kind }) => kind === 'tool').map(({ ruling }) => `${ruling.decision} ${ruling.rule}`);
}

test('the guard turns away the built-in tools that the editor offers, only with the setting on', async () => {
  const outside = { tool: 'read_file', args: { Path: '{{artifacts}}/plan.md' } };
  const machine = await hostedMachine(
    playing(write('a.txt'), { tool: 'read_file', args: { Path: 'a.txt' } }, outside, command('echo hi')),
    { editorTools: true },
  );
  const [away, through] = ['deny editor-tools', 'allow mode:bypass'];
  expect(await rulings(machine, { capabilities })).toEqual([away, away, through, away]);
  expect(existsSync(join(machine.workspace, 'a.txt'))).toBe(false);
  expect(await rulings(machine, { capabilities: { terminal: true } })).toEqual([through, through, through, away]);
  await machine.call('settings.set', { key: 'editorTools', value: false });
  expect(await rulings(machine, { capabilities })).toEqual([through, through, through, through]);
  expect(serversOf(machine)).toEqual([]);
});

test("the editor's tools are judged as the calls that they stand in for", async () => {
  const Path = '{{cwd}}/a.txt';
  const wrapped = {
    ServerName: 'gimbal_editor',
    ToolName: 'write_file',
    Arguments: JSON.stringify({ Path: 'a.txt', Content: 'x' }),
  };
  const calls = [
    viaEditor('read_file', { Path }),
    viaEditor('write_file', { Path, Content: 'x' }),
    { tool: 'call_mcp_tool', args: wrapped },
  ];
  const machine = await hostedMachine(playing(...calls), { editorTools: true });
  expect(await rulings(machine, { capabilities, mode: 'plan' })).toEqual([
    'allow mode:plan',
    'deny mode:plan',
    // agy reads the tool's schema before it calls it.
    'allow mode:plan',
    'deny mode:plan',
  ]);
});

test("agy's MCP server reads, writes and runs through the editor, during its turn only", async () => {
  const machine = await hostedMachine(playing({ say: 'Ready.\n' }, { hang: true }), { editorTools: true });
  const Path = join(machine.workspace, 'a.txt');
  const buffers = new Map([[Path, 'one two two']]);
  const killed = Promise.withResolvers();
  const handlers = {
    'fs/read_text_file': ({ path }) => ({ content: buffers.get(path) }),
    'fs/write_text_file': ({ path, content }) => (buffers.set(path, content), {}),
    'terminal/create': ({ args }) => ({ terminalId: args.at(-1) }),
    'terminal/wait_for_exit': ({ terminalId }) => (terminalId === 'sleep 9' ? killed.promise : { exitCode: 2 }),
    'terminal/output': () => ({ output: 'oops', truncated: false }),
    'terminal/kill': () => (killed.resolve({ signal: 'SIGTERM' }), {}),
    'terminal/release': () => ({}),
  };
  const editor = await openEditor(machine, { capabilities, handlers });
  const thread = await editor.open();
  const answer = thread.prompt('Go');
  await expect.poll(() => editor.text()).toContain('Ready.');
  const [server] = serversOf(machine);
  const { tool } = await speakMcp(
    execa(server.command, server.args, { env: machine.env, buffer: false, reject: false }),
  );

  expect(await tool('read_file', { Path })).toEqual({ text: 'one two two' });
  expect(await tool('read_file', { Path: '~/a.txt' })).toMatchObject({
    isError: true,
    text: expect.stringContaining('absolute'),
  });
  expect(await tool('edit_file', { Path, Target: 'two', Replacement: '2' })).toMatchObject({
    isError: true,
    text: expect.stringContaining('more than once'),
  });
  await tool('edit_file', { Path, Target: 'one', Replacement: '$&' });
  await tool('write_file', { Path: `${Path}.new`, Content: 'new' });
  expect([...buffers.values()]).toEqual(['$& two two', 'new']);
  expect(await tool('run_command', { CommandLine: 'make' })).toEqual({
    text: 'Command exited with code 2.\nCommand output:\noops',
  });

  const sleeping = tool('run_command', { CommandLine: 'sleep 9' });
  await expect
    .poll(() => editor.asked.at(-1))
    .toMatchObject({ method: 'terminal/wait_for_exit', terminalId: 'sleep 9' });
  await thread.cancel();
  await answer;
  expect((await sleeping).text).toContain('SIGTERM');
  expect(editor.asked.filter(({ method }) => method === 'terminal/release')).toHaveLength(2);
  expect(await tool('read_file', { Path })).toMatchObject({ isError: true });
});
