import type { HistoryChange } from '#shared/contract/history.ts';
import type { Failure } from '#shared/errors.ts';
import type * as History from '#shared/history.ts';
import type { StepPage } from '#shared/steps.ts';
import { breakdownOf } from './analysis/breakdown.ts';
import type { Conversation } from './analysis/conversation.ts';
import { healthOf, waysBack } from './analysis/detail.ts';
import { liveState } from './analysis/live-state.ts';
import { Timeline } from './analysis/timeline.ts';
import type { Dashboard } from './dashboard.ts';
import type { ModelCall } from './formats/database.ts';
import { pathsOf } from './formats/stores.ts';
import { Library, type RecordedCall, type RecordedUsage, type RecordPage } from './library.ts';
import type { Marks } from './marks.ts';
import { Query } from './search/query.ts';
import { SearchIndex } from './search/search-index.ts';
import { failureOf } from './thread.ts';

/** Search is always a few conversations behind while agents work, which is not worth a progress bar. */
const ORDINARY_BACKLOG = 4;

export interface EngineOptions {
  dataDir: string;
  geminiDir: string;
  marks: Marks;
}

/** A failure is one of work that no call was waiting for. */
export type EngineEvent = HistoryChange | { type: 'failure'; failure: Failure };

/** What the index thread answers. Search and the dashboard start only when asked for, so that commands stay quick. */
export class Engine {
  readonly #options: EngineOptions;
  readonly #emit: (event: EngineEvent) => void;
  readonly #library: Library;
  readonly #timelines = new WeakMap<Conversation, Timeline>();
  #searchIndex: SearchIndex | null = null;
  #dashboard: Dashboard | null = null;
  #failure: string | null = null;
  #closed = false;

  constructor(options: EngineOptions, emit: (event: EngineEvent) => void) {
    this.#options = options;
    this.#emit = emit;
    this.#library = new Library(options, {
      conversationsChanged: (ids) => {
        this.#searchIndex?.enqueue(ids);
        this.#inBackground(() => this.#searchIndex?.drain());
        this.#dashboard?.conversationsChanged(ids);
      },
      sideFilesChanged: () => this.#dashboard?.publishAll(),
    });
  }

  #inBackground(work: () => unknown): void {
    Promise.try(work).catch((error: unknown) => {
      if (this.#closed) return;
      const failure = failureOf(error);
      this.#failure = `Indexing failed: ${failure.message}`;
      this.#emit({ type: 'failure', failure });
      this.#dashboard?.publishProgress();
    });
  }

  #search(): SearchIndex {
    if (this.#searchIndex) return this.#searchIndex;
    const { dataDir, geminiDir } = this.#options;
    const index = new SearchIndex({ dataDir, geminiDir }, this.#library.indexer.indexed, () =>
      this.#dashboard?.publishProgress(),
    );
    this.#inBackground(() => index.drain());
    return (this.#searchIndex = index);
  }

  #progress(): History.IndexProgress {
    const { listing, indexed, problems } = this.#library.indexer;
    const backlog = this.#searchIndex?.backlog ?? indexed.size;
    if (this.#failure) problems.push(this.#failure);
    if (listing) return { phase: 'listing', ...listing, problems };
    const total = indexed.size;
    if (backlog > ORDINARY_BACKLOG) return { phase: 'search', done: Math.max(total - backlog, 0), total, problems };
    return { phase: 'ready', done: total, total, problems };
  }

  async #openDashboard(): Promise<Dashboard> {
    const { Dashboard } = await import('./dashboard.ts');
    return (this.#dashboard ??= new Dashboard(this.#library, {
      geminiDir: this.#options.geminiDir,
      emit: this.#emit,
      progress: () => this.#progress(),
      inBackground: (work) => this.#inBackground(work),
      afterSweep: () => {
        this.#failure = null;
        return this.#search().drain();
      },
    }));
  }

  async watch(): Promise<void> {
    (await this.#openDashboard()).watch();
  }

  async pause(paused: boolean): Promise<null> {
    (await this.#openDashboard()).pause(paused);
    return null;
  }

  async cockpit(limit?: number): Promise<History.Cockpit> {
    return (await this.#openDashboard()).snapshot(limit);
  }

  setMarks(marks: Marks, changedId: string | null): void {
    this.#library.marks = marks;
    this.#dashboard?.publish(changedId === null ? [] : [changedId]);
  }

  async index(): Promise<History.IndexCounts> {
    const { indexer } = this.#library;
    const readBefore = indexer.bytesRead;
    const search = this.#search();
    await indexer.sweep();
    await search.drain();
    const digests = Array.from(indexer.indexed.values(), ({ digest }) => digest);
    const sum = (count: (digest: (typeof digests)[number]) => number | undefined) =>
      digests.reduce((total, digest) => total + (count(digest) ?? 0), 0);
    return {
      conversations: digests.length,
      steps: sum((digest) => digest.counts?.steps),
      prompts: sum((digest) => digest.counts?.prompts),
      badLines: sum((digest) => digest.badLines),
      bytesRead: indexer.bytesRead - readBefore,
      problems: indexer.problems,
    };
  }

  async list(all: boolean): Promise<{ summaries: History.Summary[]; problems: string[] }> {
    await this.#library.indexer.sweep();
    return { summaries: this.#library.list(all), problems: this.#library.indexer.problems };
  }

  show(target: string): Promise<History.Summary & { breakdown: History.Breakdown }> {
    return this.#library.show(target);
  }

  async search(input: string, limit: number, wait: boolean): Promise<History.SearchResult> {
    if (wait) await this.index();
    const answer = this.#search().search(input, limit + 1);
    const hits = this.#library.titleHits(new Query(input), limit + 1);
    for (const { conversationId, stepIndex, snippet, highlights, kind, time } of await answer) {
      const { board } = this.#library;
      const digest = board.digest(conversationId);
      if (digest) hits.push({ conversationId, stepIndex, snippet, highlights, kind, title: board.title(digest), time });
    }
    const complete = !this.#library.indexer.listing && this.#search().backlog === 0;
    return { hits: hits.slice(0, limit), more: hits.length > limit, complete };
  }

  async detail(id: string): Promise<History.ConversationDetail> {
    const dashboard = await this.#openDashboard();
    const { conversation, digest } = this.#library.open(id);
    const subagents = this.#library.board.subagents(id, Date.now());
    return { card: dashboard.card(digest), ...healthOf(conversation), subagents, ...waysBack(digest) };
  }

  breakdown(id: string): History.Breakdown {
    return breakdownOf(this.#library.open(id).conversation);
  }

  async drift(id: string): Promise<History.DriftDetail> {
    return (await this.#openDashboard()).drift(id);
  }

  #timeline(conversation: Conversation): Timeline {
    const timeline = this.#timelines.get(conversation) ?? new Timeline(conversation);
    this.#timelines.set(conversation, timeline);
    return timeline;
  }

  steps(id: string, paging: { cursor?: number; limit: number; tail: boolean }): StepPage {
    const { conversation, digest } = this.#library.open(id);
    return this.#timeline(conversation).page(paging, liveState(digest.tail, Date.now()) !== 'idle');
  }

  locate(id: string, stepIndex: number): number {
    return this.#timeline(this.#library.open(id).conversation).locate(stepIndex);
  }

  /** What deleting a conversation would take: it and its subagents, each with its state and its files. */
  async belongings(id: string): Promise<{ id: string; live: History.LiveState; paths: string[] }[]> {
    const { indexer } = this.#library;
    await indexer.sweep();
    this.#library.open(id);
    return [id, ...this.#library.board.family.descendants(id)].flatMap((each) => {
      const tail = indexer.indexed.get(each)?.digest.tail;
      return tail ? { id: each, live: liveState(tail, Date.now()), paths: pathsOf(indexer.roots, each) } : [];
    });
  }

  refresh(ids: string[]): void {
    this.#library.indexer.refresh(ids);
  }

  async toolCalls(after: string | null): Promise<RecordPage<RecordedCall>> {
    if (after === null) await this.#library.indexer.sweep();
    return this.#library.toolCalls(after);
  }

  async usage(after: string | null): Promise<RecordPage<RecordedUsage>> {
    if (after === null) await this.#library.indexer.sweep();
    return this.#library.usage(after);
  }

  async projects(): Promise<History.Project[]> {
    await this.#library.indexer.sweep();
    return this.#library.board.projects();
  }

  spending(id: string): ModelCall[] {
    return this.#library.open(id).conversation.spending();
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([this.#dashboard?.close(), this.#searchIndex?.close()]);
    this.#library.indexer.close();
  }
}
