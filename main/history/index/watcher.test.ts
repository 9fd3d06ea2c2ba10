import { mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { appendSteps, prompt, put, reply, uuid, writeTranscript } from '../../../testing/history-files.ts';
import { scratchDir } from '../../../testing/scratch.ts';
import { Watcher } from './watcher.ts';

const [followed, other] = [uuid(1), uuid(2)];

function startWatcher() {
  const geminiDir = scratchDir();
  const file = writeTranscript(geminiDir, followed, [prompt(0, 'Go')]);
  const heard = new Set();
  const watcher = new Watcher(geminiDir, {
    conversations: (ids) => ids.forEach((id) => heard.add(id)),
    sideFiles: () => heard.add('side files'),
  });
  onTestFinished(() => watcher.close());
  /** The second round reports what the first began to watch, which is not what the tests are after. */
  function follow() {
    for (let round = 0; round < 2; round++) watcher.follow([followed]);
    heard.clear();
  }
  follow();
  const hears = (what) => expect.poll(() => [...heard]).toContain(what);
  return { geminiDir, root: join(geminiDir, 'antigravity-cli'), file, follow, hears };
}

test('an added line, a new conversation and a side file are each reported', async () => {
  const { geminiDir, root, hears } = startWatcher();
  appendSteps(geminiDir, followed, [reply(1, 'Done')]);
  await hears(followed);
  mkdirSync(join(root, 'brain', other));
  await hears(other);
  put(join(root, 'history.jsonl'), '{}\n');
  await hears('side files');
});

test('a folder that is replaced between two rounds is still followed', async () => {
  const { geminiDir, file, follow, hears } = startWatcher();
  rmSync(dirname(file), { recursive: true });
  await hears(followed);
  writeTranscript(geminiDir, followed, [prompt(0, 'Again')]);
  follow();
  appendSteps(geminiDir, followed, [reply(1, 'Done')]);
  await hears(followed);
});
