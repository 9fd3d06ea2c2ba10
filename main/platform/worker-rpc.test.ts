import { expect, test } from 'vitest';
import { GimbalError } from '#shared/errors.ts';
import { scratchDir } from '../../testing/scratch.ts';
import { startHistoryThread } from '../history/index/index-thread.ts';

test('an error keeps its kind across the thread, and ending the thread fails pending and later calls', async () => {
  const overrides = {
    conversations: new Map(),
    commits: new Map(),
    projects: new Map(),
    firstRunAt: 0,
    selectedId: null,
  };
  const options = { dataDir: scratchDir(), geminiDir: scratchDir(), overrides, observations: new Map() };
  const worker = startHistoryThread(options, () => {});
  expect(await worker.call('projects')).toEqual([]);
  await expect(worker.call('breakdown', 'none')).rejects.toMatchObject({ name: 'GimbalError', kind: 'not_found' });

  const pending = worker.call('projects').catch((error) => error.kind);
  await worker.terminate(new GimbalError('timeout', 'Too slow.'));
  expect([await pending, worker.isStopped]).toEqual(['timeout', true]);
  await expect(worker.call('projects')).rejects.toMatchObject({ kind: 'timeout' });
});
