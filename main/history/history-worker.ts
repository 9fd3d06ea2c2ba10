import { availableParallelism } from 'node:os';
import type { ArtifactListing } from '#shared/artifacts.ts';
import type { HistoryChange } from '#shared/contract/history.ts';
import type { Failure } from '#shared/errors.ts';
import type * as History from '#shared/history.ts';
import type { SearchRequest, SearchResult } from '#shared/search.ts';
import type { StepPage } from '#shared/steps.ts';
import type { FileEvidence, Observation } from './analysis/activity.ts';
import { breakdownOf } from './analysis/breakdown.ts';
import type { Conversation } from './analysis/conversation.ts';
import { healthOf, resumeLinks } from './analysis/detail.ts';
import type { ConversationFacts } from './analysis/facts.ts';
import { machineOf } from './analysis/machine.ts';
import { Timeline, type Paging } from './analysis/timeline.ts';
import type { CardUpdater } from './card-updater.ts';
import { listArtifacts } from './formats/artifacts.ts';
import type { ModelCall } from './formats/database.ts';
import { pathsOf } from './formats/stores.ts';
import { FIRST_PAGE_CARDS, removeFirstPage, saveFirstPage } from './index/first-page.ts';
import type { Reader } from './index/first-reading.ts';
import { failureOf } from './index/index-thread.ts';
import { HistoryQueries, type QueryOptions } from './queries.ts';
import type { RecordedCall, RecordedTurns, RecordedUsage, RecordPage, TurnRange } from './records.ts';
import type { UserOverrides } from './cards/user-overrides.ts';
import { SearchIndex } from './search/search-index.ts';
import { findHits } from './search/searcher.ts';
import { shardThreads, type ShardThread } from './search/shard-thread.ts';

/** Search is always a few conversations behind while agents work, which is not worth a progress bar. */
const ORDINARY_BACKLOG = 4;

export type WorkerOptions = QueryOptions;

/** `failure` reports background work that failed while no call was waiting for it. */
export type WorkerEvent = HistoryChange | { type: 'failure'; failure: Failure };

/** The methods that `History` calls in its worker thread. Search and card updates start only when asked for, so that commands stay quick. */
export class HistoryWorker {
  readonly #options: WorkerOptions;
  readonly #emit: (event: WorkerEvent) => void;
  readonly #queries: HistoryQueries;
  readonly #shards: ShardThread[];
  readonly #timelines = new WeakMap<Conversation, Timeline>();
  #searchIndex: SearchIndex | null = null;
  #latestSearch: Promise<unknown> = Promise.resolve();
  #cardUpdater: CardUpdater | null = null;
  #failure: string | null = null;
  #closed = false;

  constructor(options: WorkerOptions, emit: (event: WorkerEvent) => void) {
    this.#options = options;
    this.#emit = emit;
    this.#shards = shardThreads(options);
    this.#queries = new HistoryQueries(options, {
      conversationsChanged: (changes) => {
        this.#searchIndex?.enqueue(changes);
        this.#inBackground(() => this.#searchIndex?.drain());
        this.#cardUpdater?.conversationsChanged([...changes.keys()]);
      },
      sideFilesChanged: (ids) => this.#cardUpdater?.sideFilesChanged(ids),
      giveWay: () => this.#latestSearch,
      readers: (here) => this.#readers(here),
    });
    removeFirstPage(options.dataDir);
  }

  /** Once search is wanted, its threads read alone, and index each line's text as they parse it. Until then they only help. */
  #readers(here: Reader): Reader[] {
    if (this.#searchIndex) return this.#searchIndex.readers();
    const helpers = this.#shards.slice(0, availableParallelism() - 1);
    // Each has a second batch waiting, as this thread hands out none while it reads.
    return [...helpers, ...helpers]
      .map(
        (shard): Reader =>
          (batch) =>
            shard.call('read', batch, []),
      )
      .concat(here);
  }

  #inBackground(work: () => unknown): void {
    Promise.try(work).catch((error: unknown) => {
      if (this.#closed) return;
      const failure = failureOf(error);
      this.#failure = `Indexing failed: ${failure.message}`;
      this.#emit({ type: 'failure', failure });
      this.#cardUpdater?.publishProgress();
    });
  }

  #search(): SearchIndex {
    if (this.#searchIndex) return this.#searchIndex;
    const index = new SearchIndex(this.#shards, this.#queries.indexer.indexed, () =>
      this.#cardUpdater?.publishProgress(),
    );
    this.#inBackground(() => index.drain());
    return (this.#searchIndex = index);
  }

  #progress(): History.IndexProgress {
    const { listing, indexed, problems } = this.#queries.indexer;
    const backlog = this.#searchIndex?.backlog ?? indexed.size;
    if (this.#failure) problems.push(this.#failure);
    if (listing) return { phase: 'listing', ...listing, problems };
    const total = indexed.size;
    if (backlog > ORDINARY_BACKLOG) return { phase: 'search', done: Math.max(total - backlog, 0), total, problems };
    return { phase: 'ready', done: total, total, problems };
  }

  async #openCardUpdater(): Promise<CardUpdater> {
    const { CardUpdater } = await import('./card-updater.ts');
    return (this.#cardUpdater ??= new CardUpdater(this.#queries, {
      geminiDir: this.#options.geminiDir,
      emit: this.#emit,
      progress: () => this.#progress(),
      inBackground: (work) => this.#inBackground(work),
      afterScan: () => {
        this.#failure = null;
        return this.#search().drain();
      },
    }));
  }

  async watch(): Promise<void> {
    for (const shard of this.#shards) shard.isBackground = true;
    (await this.#openCardUpdater()).watch();
  }

  async pause(paused: boolean): Promise<null> {
    (await this.#openCardUpdater()).pause(paused);
    return null;
  }

  async cockpit(limit?: number): Promise<History.Cockpit> {
    return (await this.#openCardUpdater()).snapshot(limit);
  }

  async takeOver(cards: History.Card[]): Promise<void> {
    (await this.#openCardUpdater()).takeOver(cards);
  }

  setOverrides(overrides: UserOverrides, changedId: string | null): void {
    this.#queries.overrides = overrides;
    this.#cardUpdater?.publish(changedId === null ? [] : [changedId]);
  }

  observe(id: string, observation: Observation | null): void {
    const { observations } = this.#queries;
    observations.delete(id);
    if (observation) observations.set(id, observation);
    this.#queries.find(id);
    this.#cardUpdater?.publish([id]);
  }

  fileEvidence(id: string): FileEvidence {
    this.#queries.indexer.refreshSideFiles();
    const { at = 0, error = null } = this.#queries.find(id)?.endState ?? {};
    return { at, error, run: this.#queries.index.listedRun(id) };
  }

  #liveOf(facts: ConversationFacts): History.LiveState {
    return this.#queries.index.activity(facts, Date.now()).live;
  }

  async index(): Promise<History.IndexCounts> {
    const { indexer } = this.#queries;
    const readBefore = indexer.bytesRead;
    const search = this.#search();
    await indexer.scan();
    await search.drain();
    const conversations = Array.from(indexer.indexed.values(), ({ facts }) => facts);
    const sum = (count: (facts: (typeof conversations)[number]) => number | undefined) =>
      conversations.reduce((total, facts) => total + (count(facts) ?? 0), 0);
    return {
      conversations: conversations.length,
      steps: sum((facts) => facts.counts?.steps),
      prompts: sum((facts) => facts.counts?.prompts),
      badLines: sum((facts) => facts.badLines),
      bytesRead: indexer.bytesRead - readBefore,
      problems: indexer.problems,
    };
  }

  async list(all: boolean): Promise<{ summaries: History.Summary[]; problems: string[] }> {
    await this.#queries.indexer.scan();
    return { summaries: this.#queries.list(all), problems: this.#queries.indexer.problems };
  }

  async count(): Promise<{ conversations: number; problems: string[] }> {
    const { indexer } = this.#queries;
    await indexer.scan();
    return { conversations: indexer.indexed.size, problems: indexer.problems };
  }

  async allCards(): Promise<{ cards: History.Card[]; projects: History.Project[]; problems: string[] }> {
    await this.#queries.indexer.scan();
    this.refresh([...this.#queries.observations.keys()]);
    const { index, indexer } = this.#queries;
    const cards = index.conversations.map((facts) => this.#cardOf(facts));
    return { cards, projects: index.projects(), problems: indexer.problems };
  }

  card(id: string): History.Card | null {
    const facts = this.#queries.find(id);
    return facts && this.#cardOf(facts);
  }

  #cardOf(facts: ConversationFacts): History.Card {
    return this.#cardUpdater?.card(facts) ?? this.#queries.index.card(facts, new Map(), Date.now());
  }

  async completeId(prefix: string): Promise<string | null> {
    await this.#queries.indexer.scan();
    return this.#queries.completeId(prefix);
  }

  show(target: string): Promise<History.Summary & { breakdown: History.Breakdown }> {
    return this.#queries.show(target);
  }

  async search({ wait, limit, ...request }: SearchRequest): Promise<SearchResult> {
    if (wait) await this.index();
    const finding = findHits(this.#search(), this.#queries.index, { ...request, limit: limit + 1 });
    this.#latestSearch = finding.catch(() => null);
    const hits = await finding;
    const complete = !this.#queries.indexer.listing && this.#search().backlog === 0;
    return { hits: hits.slice(0, limit), more: hits.length > limit, complete };
  }

  async detail(id: string): Promise<History.ConversationDetail> {
    const cardUpdater = await this.#openCardUpdater();
    const { conversation, facts } = this.#queries.open(id);
    const subagents = this.#queries.index.subagents(id, Date.now());
    const card = cardUpdater.card(facts);
    const { home } = machineOf(conversation.calls, card.workspace, id);
    return { card, home, ...healthOf(conversation), subagents, ...resumeLinks(facts) };
  }

  artifacts(id: string): ArtifactListing {
    return listArtifacts(this.#queries.indexer.roots, id);
  }

  breakdown(id: string): History.Breakdown {
    return breakdownOf(this.#queries.open(id).conversation);
  }

  async drift(id: string): Promise<History.DriftDetail> {
    return (await this.#openCardUpdater()).drift(id);
  }

  #timeline(conversation: Conversation): Timeline {
    const timeline = this.#timelines.get(conversation) ?? new Timeline(conversation);
    this.#timelines.set(conversation, timeline);
    return timeline;
  }

  steps(id: string, paging: Paging): StepPage {
    const { conversation, facts } = this.#queries.open(id);
    return this.#timeline(conversation).page(paging, this.#liveOf(facts) !== 'idle');
  }

  turns(id: string, range: TurnRange): RecordedTurns {
    const { conversation, facts } = this.#queries.open(id);
    const timeline = this.#timeline(conversation);
    const isActive = this.#liveOf(facts) !== 'idle';
    const steps = timeline.stepsOfTurns(range, isActive);
    const lines = new Set(steps.map(({ sourceIndexes }) => sourceIndexes?.[0]));
    return {
      steps,
      calls: this.#queries.callsOf(conversation, (index) => lines.has(index)),
      turns: timeline.turns,
      product: facts.product,
      workspace: this.#queries.index.locate(id).workspace,
      isActive: isActive && steps.at(-1)?.turn === timeline.turns,
    };
  }

  outline(id: string, since: number): History.Outline {
    return this.#timeline(this.#queries.open(id).conversation).outline(since);
  }

  locate(id: string, stepIndex: number): number {
    return this.#timeline(this.#queries.open(id).conversation).locate(stepIndex);
  }

  /** The conversation and its subagents, each with its state and its files. */
  async filesToDelete(id: string): Promise<{ id: string; live: History.LiveState; paths: string[] }[]> {
    const { indexer } = this.#queries;
    await indexer.scan();
    this.#queries.open(id);
    return [id, ...this.#queries.index.tree.descendants(id)].flatMap((each) => {
      const facts = indexer.indexed.get(each)?.facts;
      return facts ? { id: each, live: this.#liveOf(facts), paths: pathsOf(indexer.roots, each) } : [];
    });
  }

  refresh(ids: string[]): void {
    this.#queries.indexer.refresh(ids);
  }

  async toolCalls(after: string | null): Promise<RecordPage<RecordedCall>> {
    if (after === null) await this.#queries.indexer.scan();
    return this.#queries.toolCalls(after);
  }

  async usage(after: string | null): Promise<RecordPage<RecordedUsage>> {
    if (after === null) await this.#queries.indexer.scan();
    return this.#queries.usage(after);
  }

  async projects(): Promise<History.Project[]> {
    await this.#queries.indexer.scan();
    return this.#queries.index.projects();
  }

  modelCalls(id: string): ModelCall[] {
    return this.#queries.open(id).conversation.modelCalls.calls;
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#searchIndex?.close();
    this.#cardUpdater?.close();
    await Promise.all(this.#shards.map((shard) => shard.close()));
    this.#queries.indexer.close();
    this.#saveFirstPage();
  }

  /** As the next thread will first see it: before git has been asked or the plugin has spoken. */
  #saveFirstPage(): void {
    const { indexer, observations, overrides } = this.#queries;
    if (indexer.indexed.size <= FIRST_PAGE_CARDS) return;
    observations.clear();
    const progress = { phase: 'listing' as const, done: 0, total: 0, problems: [] };
    saveFirstPage({ ...this.#options, overrides }, this.#queries.cockpit(new Map(), progress, FIRST_PAGE_CARDS));
  }
}
