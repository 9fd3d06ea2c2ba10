import { resolve } from 'node:path';
import type { ArtifactListing } from '#shared/artifacts.ts';
import type { Environment, Handlers } from '#shared/contract/call.ts';
import type { indexCalls, HistoryChange } from '#shared/contract/history.ts';
import { GimbalError } from '#shared/errors.ts';
import type * as Model from '#shared/history.ts';
import type { SearchRequest, SearchResult } from '#shared/search.ts';
import type { StepPage } from '#shared/steps.ts';
import type { Database } from '../platform/database/sqlite.ts';
import type { Projects } from '../projects/projects.ts';
import type { FileEvidence, Observation } from './analysis/activity.ts';
import type { Paging } from './analysis/timeline.ts';
import * as overrides from './cards/user-overrides.ts';
import { trashConversation, type DeleteDependencies } from './delete.ts';
import type { ModelCall } from './formats/database.ts';
import { historyHandlers } from './handlers.ts';
import type { RecordedCall, RecordedTurns, RecordedUsage, RecordPage, TurnRange } from './records.ts';
import { WorkerConnection } from './worker-connection.ts';

interface Dependencies extends DeleteDependencies {
  dataDir: string;
  /** `gimbal.db`, already migrated. */
  db: Database;
  projects: Pick<Projects, 'archivedById' | 'setArchived'>;
  geminiDir: string;
  /** Changes with one key replace each other within a batch. */
  emit: (change: HistoryChange, key?: string) => void;
  hasWindow: () => boolean;
}

/**
 * Antigravity's conversations as its files record them. The work is done in a worker thread.
 * A method that takes `env` reads the folder named by that environment's `GIMBAL_GEMINI_DIR`, if there is one.
 * A method that takes an id fails with `not_found` when no file has that conversation, unless it says otherwise.
 */
export class History {
  readonly handlers: Handlers<typeof indexCalls> = historyHandlers(this);
  readonly #deps: Dependencies;
  readonly #worker: WorkerConnection;
  readonly #listeners = new Set<(change: HistoryChange) => void>();
  readonly #observations = new Map<string, Observation>();
  readonly #viewers = new Set<AbortSignal>();
  #isAppPaused = false;
  #geminiDir: string;

  constructor(deps: Dependencies) {
    this.#deps = deps;
    this.#geminiDir = resolve(deps.geminiDir);
    this.#worker = new WorkerConnection(
      () => ({
        dataDir: deps.dataDir,
        geminiDir: this.#geminiDir,
        overrides: overrides.loadOverrides(deps.db, deps.projects),
        observations: this.#observations,
      }),
      (change) => this.#announce(change),
    );
  }

  #announce(change: HistoryChange): void {
    const accumulates = change.type === 'history.cards' || change.type === 'history.steps';
    this.#deps.emit(change, accumulates ? undefined : change.type);
    for (const listener of this.#listeners) listener(change);
  }

  /** Hears every change that clients hear. Cards are announced once `watch` or `cockpit` has been called. */
  onChange(listener: (change: HistoryChange) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  async #workerFor(env: Environment | undefined): Promise<WorkerConnection> {
    const wanted = env?.GIMBAL_GEMINI_DIR ? resolve(env.GIMBAL_GEMINI_DIR) : this.#geminiDir;
    if (wanted === this.#geminiDir) return this.#worker;
    if (this.#deps.hasWindow()) {
      throw new GimbalError(
        'other_gemini_dir',
        `The open Gimbal app reads ${this.#geminiDir}, but GIMBAL_GEMINI_DIR names ${wanted}. Quit the app, or set GIMBAL_DATA_DIR too.`,
      );
    }
    this.#geminiDir = wanted;
    this.#worker.watching = false;
    await this.#worker.restart({ wipe: false });
    return this.#worker;
  }

  /** Starts following Antigravity's files. Until then nothing runs between calls. */
  watch(): void {
    this.#worker.watch();
  }

  /** Follows the files for a viewer outside the app, and keeps the app from pausing until `closed`. */
  async watchUntil(closed: AbortSignal): Promise<void> {
    this.watch();
    if (closed.aborted) return;
    this.#viewers.add(closed);
    closed.addEventListener('abort', () => {
      this.#viewers.delete(closed);
      // This fails only if the worker has stopped, and then there is nothing to pause.
      if (this.#isAppPaused) this.pause(true).catch(() => {});
    });
    await this.pause(this.#isAppPaused);
  }

  /** Stops or resumes the checks that run on a timer. */
  pause(paused: boolean): Promise<null> {
    this.#isAppPaused = paused;
    return this.#worker.callUnhurried('pause', paused && this.#viewers.size === 0);
  }

  /** Tells what the plugin has heard of a conversation. Null leaves its state to the files again. */
  async observe(id: string, observation: Observation | null): Promise<void> {
    if (observation) this.#observations.set(id, observation);
    else this.#observations.delete(id);
    if (this.#worker.running || this.#worker.watching) await this.#worker.call('observe', id, observation);
  }

  /** Checks this conversation's files and Antigravity's list. It takes any id. */
  fileEvidence(id: string): Promise<FileEvidence> {
    return this.#worker.call('fileEvidence', id);
  }

  /** Answers at once with what is indexed so far. */
  async cockpit(limit?: number, env?: Environment): Promise<Model.Cockpit> {
    return (await this.#workerFor(env)).cockpit(limit);
  }

  /** Brings the index and the search index up to date. */
  async index(rebuild: boolean, env?: Environment): Promise<Model.IndexCounts> {
    const worker = await this.#workerFor(env);
    if (rebuild) await worker.restart({ wipe: true });
    return worker.call('index');
  }

  /** Checks all files first. `all` includes subagents and what is archived. */
  async list(all: boolean, env?: Environment): Promise<{ summaries: Model.Summary[]; problems: string[] }> {
    return (await this.#workerFor(env)).call('list', all);
  }

  /** Checks all files first. Unlike `list`, it copies nothing large to this thread. */
  async count(env?: Environment): Promise<{ conversations: number; problems: string[] }> {
    return (await this.#workerFor(env)).call('count');
  }

  /** Checks all files first, and gives every conversation's card, subagents' and archived ones included. */
  async allCards(env?: Environment): Promise<{ cards: Model.Card[]; projects: Model.Project[]; problems: string[] }> {
    return (await this.#workerFor(env)).call('allCards');
  }

  /** Checks only this conversation's files. Null when it has none yet. */
  async card(id: string, env?: Environment): Promise<Model.Card | null> {
    return (await this.#workerFor(env)).call('card', id);
  }

  /** The id that starts with `prefix`, or null. Fails with `ambiguous` when several do. */
  async completeId(prefix: string, env?: Environment): Promise<string | null> {
    return (await this.#workerFor(env)).call('completeId', prefix);
  }

  /** `target` is an id, the start of one, or the absolute path of a transcript or conversation database. */
  async show(target: string, env?: Environment): Promise<Model.Summary & { breakdown: Model.Breakdown }> {
    return (await this.#workerFor(env)).call('show', target);
  }

  async detail(id: string, env?: Environment): Promise<Model.ConversationDetail> {
    return (await this.#workerFor(env)).call('detail', id);
  }

  async breakdown(id: string, env?: Environment): Promise<Model.Breakdown> {
    return (await this.#workerFor(env)).call('breakdown', id);
  }

  async drift(id: string, env?: Environment): Promise<Model.DriftDetail> {
    return (await this.#workerFor(env)).call('drift', id);
  }

  async steps(id: string, paging: Paging, env?: Environment): Promise<StepPage> {
    return (await this.#workerFor(env)).call('steps', id, paging);
  }

  async turns(id: string, range: TurnRange, env?: Environment): Promise<RecordedTurns> {
    return (await this.#workerFor(env)).call('turns', id, range);
  }

  /** The prompts written at or after `since`, or at an unknown time. Each text is cut at 1,200 characters. */
  async outline(id: string, since: number, env?: Environment): Promise<Model.Outline> {
    return (await this.#workerFor(env)).call('outline', id, since);
  }

  /** The position in the timeline of the step that shows Antigravity's `stepIndex`, or else of the nearest one. */
  async locate(id: string, stepIndex: number, env?: Environment): Promise<number> {
    return (await this.#workerFor(env)).call('locate', id, stepIndex);
  }

  /** Empty for an id that has no folder yet. */
  async artifacts(id: string, env?: Environment): Promise<ArtifactListing> {
    return (await this.#workerFor(env)).call('artifacts', id);
  }

  /** With `wait` it brings the index up to date first. */
  async search(request: SearchRequest, env?: Environment): Promise<SearchResult> {
    return (await this.#workerFor(env)).call('search', request);
  }

  /** Every tool call that was not rewound. Start with null, then pass each page's `next`. */
  async toolCalls(after: string | null, env?: Environment): Promise<RecordPage<RecordedCall>> {
    return (await this.#workerFor(env)).call('toolCalls', after);
  }

  /** Every model call that was paid for, in pages like `toolCalls`. */
  async usage(after: string | null, env?: Environment): Promise<RecordPage<RecordedUsage>> {
    return (await this.#workerFor(env)).call('usage', after);
  }

  /** The model calls that one conversation paid for. */
  modelCalls(id: string): Promise<ModelCall[]> {
    return this.#worker.call('modelCalls', id);
  }

  async projects(env?: Environment): Promise<Model.Project[]> {
    return (await this.#workerFor(env)).call('projects');
  }

  /** What the user set in Gimbal. This and the setters below take any id, whether or not it has files yet. */
  overridesOf(id: string): overrides.ConversationOverrides {
    return overrides.loadConversationOverrides(this.#deps.db, id);
  }

  async #saveOverrides(id: string | null, write: (db: Database) => void): Promise<null> {
    const { db } = this.#deps;
    db.transaction(write)(db);
    if (this.#worker.running)
      await this.#worker.call('setOverrides', overrides.loadOverrides(this.#deps.db, this.#deps.projects), id);
    return null;
  }

  pin(id: string, pinned: boolean): Promise<null> {
    return this.#saveOverrides(id, (db) => overrides.overrideConversation(db, id, 'pinned', Number(pinned)));
  }

  /** A null title goes back to Antigravity's. */
  rename(id: string, title: string | null): Promise<null> {
    return this.#saveOverrides(id, (db) => overrides.overrideConversation(db, id, 'title', title));
  }

  archive(id: string, archived: boolean): Promise<null> {
    return this.#saveOverrides(id, (db) => overrides.overrideConversation(db, id, 'archived', Number(archived)));
  }

  markRead(id: string): Promise<null> {
    return this.#saveOverrides(id, (db) => overrides.overrideConversation(db, id, 'read_at', Date.now()));
  }

  /** A commit of the conversation's own work does not count as drift. */
  addOwnCommit(id: string, hash: string): Promise<null> {
    return this.#saveOverrides(id, (db) => overrides.saveCommit(db, id, hash));
  }

  archiveProject(projectId: string, archived: boolean): Promise<null> {
    return this.#saveOverrides(null, () => this.#deps.projects.setArchived(projectId, archived));
  }

  /** Makes it the active conversation and marks it read. */
  async select(id: string | null): Promise<null> {
    await this.#saveOverrides(id, (db) => {
      overrides.saveSelection(db, id);
      if (id !== null) overrides.overrideConversation(db, id, 'read_at', Date.now());
    });
    this.#announce({ type: 'history.selected', id });
    return null;
  }

  /** Its title, pin and archive flag are kept, in case it is restored from the trash. */
  async delete(id: string, env?: Environment): Promise<{ trashed: string[] }> {
    const trashed = await trashConversation(await this.#workerFor(env), this.#deps, id);
    if (overrides.loadOverrides(this.#deps.db, this.#deps.projects).selectedId === id) await this.select(null);
    return { trashed };
  }

  close(): Promise<void> {
    return this.#worker.close();
  }
}

export const createHistory = (deps: Dependencies): History => new History(deps);
