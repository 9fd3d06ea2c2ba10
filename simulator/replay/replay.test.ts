import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hasMaterial, material } from '../../testing/material.ts';
import {
  choose,
  readJsonLines,
  setUp,
  STREAM_IN_OUT,
  until,
  user,
  writeFiles,
} from '../../testing/simulator-client.ts';

const capture = (name) => material('captures/cli', name);

const agyMessages = (name) =>
  readJsonLines(capture(name)).flatMap((line) => {
    if (!line.dir) return [line];
    if (line.dir === 'stdout') return [JSON.parse(line.msg)];
    return line.dir === 'out' ? [line.msg] : [];
  });

test('plays a stream recording one turn for each prompt', async () => {
  const sim = setUp();
  const result = (response) => JSON.stringify({ event: 'result', result: { status: 'SUCCESS', response } });
  writeFiles(sim.root, { 'two.ndjson': ['{"event":"init"}', result('one'), result('two')].join('\n') });
  sim.update({ replay: join(sim.root, 'two.ndjson') });
  const agy = sim.start(...STREAM_IN_OUT);
  agy.send(user('first'));
  expect((await agy.finish()).results).toMatchObject([{ response: 'one' }]);
  expect(await sim.run('acp')).toMatchObject({ code: 1, stderr: expect.stringContaining('not a recording of ACP') });
});

describe.skipIf(!hasMaterial)('real recordings', () => {
  test.for([
    ['cli-funnel/api-key-error.ndjson', 1, ''],
    ['cli-funnel/file-hook-denied.ndjson', 0, ''],
    ['cli-funnel/files.ndjson', 0, ''],
    ['cli-funnel/mcp-call.ndjson', 0, ''],
    ['cli-funnel/rm-denied.ndjson', 0, ''],
    ['cli-funnel/subagent.ndjson', 0, ''],
    ['cli-funnel/usage.ndjson', 0, ''],
    ['faber/agy-approval-default.jsonl', 0, 'jetski'],
    ['faber/agy-print-timeout.jsonl', 0, '[agy]'],
    ['faber/agy-resume-missing.jsonl', 0, 'warning'],
    ['faber/agy-stream-input-bad.jsonl', 1, 'error'],
    ['paseo-agy-acp/model-by-label.ndjson', 0, ''],
    ['paseo-agy-acp/plain.ndjson', 0, 'warning'],
    ['paseo-agy-acp/quota-exhausted.ndjson', 1, ''],
    ['paseo-agy-acp/unknown-model.ndjson', 1, ''],
  ])('%s plays through -p and through stdin', async ([name, code, stderr]) => {
    const sim = setUp({ replay: capture(name), chunkBytes: 97 });
    const agy = sim.start(...STREAM_IN_OUT);
    agy.send(user('go'));
    for (const played of [await agy.finish(), await sim.print('go')]) {
      expect(played.messages).toEqual(agyMessages(name));
      expect([played.code, played.stderr.split(/[: ]/)[0]]).toEqual([code, stderr]);
    }
  });

  test.for([
    ['faber/acp-tools.jsonl', choose('allow')],
    ['faber/acp-question-elicitation.jsonl', () => ({ action: 'decline' })],
    ['faber/acp-cancel-pending.jsonl', null],
    ['cli-funnel/acp-permission.ndjson', choose('deny')],
    ['cli-funnel/acp-text-turn.ndjson', choose('deny')],
  ])('%s answers a client that uses other ids and other requests', async ([name, answer]) => {
    const client = await setUp({ replay: capture(name) }).acp({ answer: answer ?? (() => null) });
    expect((await client.call('session/set_mode', { modeId: 'default' })).result).toEqual({});
    const turn = client.prompt('go');
    if (!answer) await until(() => client.requests().length).then(client.cancel);
    const recorded = agyMessages(name);
    expect((await turn).result).toEqual(recorded.at(-1).result);
    expect(client.agy.messages.filter(({ method }) => method)).toEqual(recorded.filter(({ method }) => method));
    expect(client.sessionId).toBe(recorded.find(({ params }) => params).params.sessionId);
  });

  test('an ACP replay waits for the answer to a request', async () => {
    const client = await setUp({ replay: capture('faber/acp-tools.jsonl') }).acp({ answer: () => null });
    const turn = client.prompt('go');
    await until(() => client.requests().length);
    await client.call('session/list');
    expect(client.statuses().at(-1)).toBe('pending');
    client.cancel();
    expect((await turn).result.stopReason).toBe('cancelled');
  });

  test('the recording of a lost conversation fails its prompt and its resume', async () => {
    const client = await setUp({ replay: capture('faber/acp-resume-unknown.jsonl') }).acp();
    expect((await client.prompt('go')).error.code).toBe(-32602);
    expect((await client.open('session/resume')).error.code).toBe(-32603);
  });

  test.for(['cli-funnel/acp-initialize.json', 'cli-funnel/acp-session-new.json'])('%s is a reply', async (name) => {
    const client = await setUp({ replay: capture(name) }).acp();
    expect(client.agy.messages.map(({ result }) => result)).toContainEqual(JSON.parse(readFileSync(capture(name))));
  });

  test('the model list and the usage error play as text', async () => {
    const [models, help] = ['bullswarm/models.txt', 'paseo-agy-acp/help-after-usage-error.stderr.txt'].map(capture);
    expect((await setUp({ replay: models }).run('models')).stdout.trim()).toBe(readFileSync(models, 'utf8').trim());
    const { code, stderr } = await setUp({ replay: help }).print('go');
    expect([code, stderr.trim()]).toEqual([2, readFileSync(help, 'utf8').trim()]);
  });
});
