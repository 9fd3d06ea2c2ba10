import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { alternativesTo, formatLeft, groupOfModel, leadingGroup, quotaLines } from '#shared/quota.ts';
import { hasMaterial, material } from '../../testing/material.ts';
import { readCommandData } from './free-commands.ts';
import { parseModelList } from './model-list.ts';
import { readQuotaGroups } from './quota.ts';

const read = (stdout, stderr = '') => readQuotaGroups(readCommandData('usage', { stdout, stderr, exitCode: 0 }));
const answer = (data) => JSON.stringify({ status: 'SUCCESS', command: { name: 'usage', data } });

describe.skipIf(!hasMaterial)('the recorded /usage', () => {
  const recorded = () => readFileSync(material('captures/cli/cli-funnel/usage.ndjson'), 'utf8');
  const result = () => JSON.parse(recorded().trim().split('\n').at(-1)).result;
  const now = Date.UTC(2026, 10, 9, 23);
  const quota = () => ({ groups: read(recorded()), fetchedAt: now });

  test('agrees with the table that agy printed beside it, in either output format', () => {
    const ours = quota().groups.flatMap(({ name, buckets }) =>
      buckets.map((bucket) => [name, formatLeft(bucket.remainingFraction), bucket.resetTime]),
    );
    const printed = result().response.trim().split('\n');
    expect(ours).toEqual(printed.map((line) => line.split('\t').toSpliced(1, 1)));
    expect(read(JSON.stringify(result(), null, 2))).toEqual(quota().groups);
  });

  test('puts each recorded model in a group', () => {
    const reading = quota();
    const { groups } = reading;
    const placeOf = (model) => groups.indexOf(groupOfModel(reading, model));
    const models = parseModelList(readFileSync(material('captures/cli/bullswarm/models.txt'), 'utf8'));
    for (const { id } of models) {
      expect(placeOf(id), id).toBe(id.startsWith('gemini-4-argon') ? 2 : id.startsWith('gemini') ? 0 : 1);
    }
    expect(placeOf('Gemini 4 Argon (High)')).toBe(2);
    expect(leadingGroup(quota(), 'mystery', now)).toEqual(groups[0]);
    expect(alternativesTo('gemini-3.8-flash-low', quota(), models, now).map(({ model }) => model.id)).toEqual([
      'claude-sonnet-4-6',
      'gemini-4-argon-medium',
    ]);
  });
});

test('what agy leaves out or garbles is unknown, never 0', () => {
  const buckets = [
    { window: 'daily' },
    { window: '5h', remaining_fraction: 64, reset_time: 'soon' },
    { window: 'weekly', remaining_fraction: 0, reset_time: '0001-01-01T00:00:00Z' },
  ];
  expect(read(`Checking for updates\r\n${answer({ groups: [{ name: 'A', buckets }, null] })}\r\n`)[0].buckets).toEqual([
    { window: 'daily', remainingFraction: null, resetTime: null },
    { window: '5h', remainingFraction: null, resetTime: null },
    { window: 'weekly', remainingFraction: 0, resetTime: null },
  ]);
});

test('an answer without quota is an error that says what agy said', () => {
  expect(() => read(answer({}))).toThrow(/no quota groups/);
  expect(() => read('', 'flag provided but not defined')).toThrow(/no answer to \/usage: flag provided/);
});

test('a reading says nothing of a window that has reset since', () => {
  const buckets = [
    { window: '5h', remainingFraction: 0, resetTime: '2026-12-01T10:00:00Z' },
    { window: 'weekly', remainingFraction: 0.004, resetTime: '2026-12-03T13:30:00Z' },
  ];
  const quota = { groups: [{ name: 'Gemini', description: '', buckets }], fetchedAt: Date.UTC(2026, 11, 1, 9) };
  expect(quotaLines(quota, Date.UTC(2026, 11, 1, 10, 5))).toEqual([
    'Gemini · 5 hours: unknown, has reset since',
    'Gemini · Week: <1% left, resets in 2d 3h',
    'Read 1h 05m ago',
  ]);
});
