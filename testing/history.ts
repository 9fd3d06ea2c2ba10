import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { onTestFinished } from 'vitest';
import { dispatch } from '#shared/contract/call.ts';
import { historyCalls } from '#shared/contract/history.ts';
import { Conversation } from '../main/history/analysis/conversation.ts';
import { factsOf } from '../main/history/analysis/facts.ts';
import { readConversation } from '../main/history/formats/conversation-files.ts';
import { findStores, rootsOf } from '../main/history/formats/stores.ts';
import { createHistory } from '../main/history/service.ts';
import { history as migration } from '../main/platform/database/migrations/002-history.ts';
import { conversationCommits } from '../main/platform/database/migrations/017-conversation-commits.ts';
import { Projects } from '../main/projects/projects.ts';
import { uuid, writeTranscript } from './history-files.ts';
import { scratchDir } from './scratch.ts';

/** Reads one conversation without an index or a thread. */
export function readStored(geminiDir, id = uuid(1)) {
  const conversation = new Conversation(readConversation(findStores(rootsOf(geminiDir), id)).parsed);
  return { conversation, facts: factsOf(conversation) };
}

export function readSteps(steps) {
  const geminiDir = scratchDir();
  writeTranscript(geminiDir, uuid(1), steps);
  return readStored(geminiDir);
}

/** The real service, with its threads, on scratch folders. `cards` is what a window would show. */
export function startHistory({
  geminiDir = scratchDir(),
  dataDir = scratchDir(),
  db = new Sqlite(':memory:').exec(migration + conversationCommits),
  ...overrides
} = {}) {
  const trashDir = join(dataDir, 'trash');
  const cards = new Map();
  const changes = [];
  let watched = false;
  let trashed = 0;
  const history = createHistory({
    dataDir,
    db,
    projects: new Projects({ db, emit: () => {} }),
    geminiDir,
    emit(change) {
      changes.push(change);
      if (change.type !== 'history.cards') return;
      for (const card of change.changed) cards.set(card.id, card);
      for (const id of change.removed) cards.delete(id);
    },
    isDriven: () => null,
    hasWindow: () => watched,
    async trash(path) {
      mkdirSync(trashDir, { recursive: true });
      renameSync(path, join(trashDir, String(trashed++)));
    },
    ...overrides,
  });
  onTestFinished(() => history.close());
  const handlers = { ...history.handlers, 'history.search': (request, { env }) => history.search(request, env) };
  const ask = (name, input = {}, env = {}) =>
    dispatch(historyCalls, handlers, { name: `history.${name}`, input, caller: { client: 'command', env } });
  const list = async (all = false) => (await ask('list', { all })).summaries;
  async function attach() {
    watched = true;
    history.watch();
    for (const card of (await history.cockpit()).cards) cards.set(card.id, card);
    await ask('index');
  }
  return { history, geminiDir, dataDir, cards, changes, ask, list, attach };
}
