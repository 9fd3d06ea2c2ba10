import type { HistoryChange } from '#shared/contract/history.ts';
import type { Card, Cockpit, DriftDetail, IndexProgress } from '#shared/history.ts';
import { driftOf, missedCommits, type FolderState } from '../git/drift.ts';
import { DriftTracker } from '../git/drift-tracker.ts';
import { touchedFiles } from './analysis/detail.ts';
import type { ConversationFacts } from './analysis/facts.ts';
import { WAIT_EXPIRY_MS } from './analysis/live-state.ts';
import { ChangePublisher } from './cards/change-publisher.ts';
import { Watcher } from './index/watcher.ts';
import type { HistoryQueries } from './queries.ts';

const CONVERSATIONS_WATCHED = 50;
const EVERY = { tick: 1000, drift: 3000, scan: 25_000 };
/** Checking a large history takes a processor core, which a window that is starting needs more. */
const LARGE = { conversations: 1000, firstScan: 1000 };
/** Thousands of cards at once would stall the host as it passes them on. */
const BATCH = { cards: 250, apart: 20 };

interface CardUpdaterOptions {
  geminiDir: string;
  emit: (change: HistoryChange) => void;
  progress: () => IndexProgress;
  inBackground: (work: () => unknown) => void;
  afterScan: () => Promise<void>;
}

/** Keeps windows' cards current: with the files, with the clock, and with git. */
export class CardUpdater {
  readonly #queries: HistoryQueries;
  readonly #options: CardUpdaterOptions;
  readonly #publisher: ChangePublisher;
  readonly #tracker = new DriftTracker();
  readonly #folders = new Map<string, FolderState>();
  #watcher: Watcher | null = null;
  #timers: NodeJS.Timeout[] = [];
  #lastTick = Date.now();
  #checkingDrift = false;
  #paused = false;
  #changedSinceScan = false;

  constructor(queries: HistoryQueries, options: CardUpdaterOptions) {
    this.#queries = queries;
    this.#options = options;
    this.#publisher = new ChangePublisher(options.emit);
  }

  card(facts: ConversationFacts): Card {
    return this.#queries.index.card(facts, this.#folders, Date.now());
  }

  snapshot(limit?: number): Cockpit {
    const cockpit = this.#queries.cockpit(this.#folders, this.#progress(), limit);
    this.#noteSent(cockpit.cards);
    return cockpit;
  }

  /** For cards that a client was given from the saved first page. Any that differs by now is announced. */
  takeOver(cards: Card[]): void {
    this.#noteSent(cards.filter(({ id }) => !this.#publisher.hasSent(id)));
    this.publish(cards.map(({ id }) => id));
  }

  #noteSent(cards: Card[]): void {
    this.#publisher.cards(
      cards.map((card) => [card.id, card]),
      { inSnapshot: true },
    );
    if (!this.#watcher) this.#options.inBackground(() => this.#scan());
  }

  watch(): void {
    if (this.#watcher) return;
    const { geminiDir, inBackground } = this.#options;
    const { indexer } = this.#queries;
    this.#watcher = new Watcher(geminiDir, {
      conversations: (ids) => inBackground(() => indexer.refresh(ids)),
      sideFiles: () => inBackground(() => indexer.refreshSideFiles()),
    });
    const every = (interval: number, work: () => unknown) =>
      setInterval(() => this.#paused || inBackground(work), interval);
    this.#timers = [
      every(EVERY.tick, () => this.#tick()),
      every(EVERY.drift, () => this.#checkDrift()),
      every(EVERY.scan, () => this.#scan()),
      setTimeout(inBackground, indexer.indexed.size > LARGE.conversations ? LARGE.firstScan : 0, () => this.#scan()),
    ];
    inBackground(() => this.#checkDrift());
  }

  /** Resuming starts a scan, to catch up with what changed during the pause. */
  pause(paused: boolean): void {
    if (this.#paused && !paused) this.#options.inBackground(() => this.#scan());
    this.#paused = paused;
  }

  async #scan(): Promise<void> {
    await this.#queries.indexer.scan();
    // A change to one conversation can move the ceiling or the project of others.
    if (this.#changedSinceScan) this.#publishAll();
    this.#changedSinceScan = false;
    this.publishProgress();
    await Promise.all([this.#follow(), this.#checkDrift(), this.#options.afterScan()]);
  }

  async #follow(): Promise<void> {
    const { index, overrides, observations } = this.#queries;
    const newest = index.conversations.slice(0, CONVERSATIONS_WATCHED).map(({ id }) => id);
    const selected = index.facts(overrides.selectedId ?? '')?.id ?? [];
    // The IDE writes the transcript of a long-idle conversation after its last hook.
    const heard = [...observations.keys()].slice(-CONVERSATIONS_WATCHED);
    if (this.#watcher?.follow([...new Set(newest.concat(selected, heard))])) await this.#scan();
  }

  /** Inferred states change with time alone. The last tick may be long ago, if the machine slept. */
  async #tick(): Promise<void> {
    const since = this.#lastTick - WAIT_EXPIRY_MS;
    this.#lastTick = Date.now();
    if (this.#queries.indexer.listing) return;
    const { index, observations } = this.#queries;
    const mayLapse = ({ id, endState }: ConversationFacts) => {
      if (endState.ending === 'working' && endState.at >= since) return true;
      const signs = [observations.get(id), index.listedRun(id)];
      return signs.some((sign) => sign && sign.state !== 'ended' && sign.state !== 'idle' && sign.at >= since);
    };
    this.publish(index.conversations.filter(mayLapse).map(({ id }) => id));
    if (this.#watcher?.problem) this.publishProgress();
    await this.#follow();
  }

  async #checkDrift(): Promise<void> {
    if (this.#checkingDrift) return;
    this.#checkingDrift = true;
    try {
      const { index } = this.#queries;
      for (const [folder, conversations] of Map.groupBy(index.conversations, ({ id }) => index.locate(id).workspace)) {
        if (folder) await this.#checkFolder(folder, conversations);
      }
    } finally {
      this.#checkingDrift = false;
    }
  }

  async #checkFolder(folder: string, conversations: ConversationFacts[]): Promise<FolderState> {
    const state = await this.#tracker.check(folder);
    if (state === this.#folders.get(folder)) return state;
    this.#folders.set(folder, state);
    this.#publishInBatches(conversations.map(({ id }) => id).filter((id) => this.#publisher.hasSent(id)));
    return state;
  }

  async drift(id: string): Promise<DriftDetail> {
    const { conversation, facts } = this.#queries.open(id);
    const { index } = this.#queries;
    const { workspace } = index.locate(id);
    if (!workspace) return { drift: null, commits: [], files: [] };
    const folder = await this.#checkFolder(
      workspace,
      index.conversations.filter((each) => index.locate(each.id).workspace === workspace),
    );
    const own = index.ownCommits(facts);
    const drift = driftOf(folder, facts.lastWork, own);
    if (folder.state !== 'known') return { drift, commits: [], files: [] };
    const missed = missedCommits(folder, facts.lastWork, own);
    return { drift, ...(await this.#tracker.overlap(folder, missed, touchedFiles(conversation, workspace))) };
  }

  conversationsChanged(ids: string[]): void {
    this.#changedSinceScan = true;
    this.publish(ids);
    this.publishProgress();
    if (ids.length > 0) this.#options.emit({ type: 'history.steps', ids });
  }

  /** Antigravity rewrites its list at every step, so only the cards that it touched are made again at once. */
  sideFilesChanged(ids: string[] | null): void {
    if (!ids) return this.#publishAll();
    this.#changedSinceScan ||= ids.length > 0;
    this.#publishInBatches(ids);
  }

  /** Publishes parents and subagents too: a parent shows its subagents' state, and hides their cards once it is indexed. */
  publish(ids: string[]): void {
    const { index } = this.#queries;
    const related = new Set(ids.flatMap((id) => [id, ...index.tree.ancestors(id), ...index.tree.descendants(id)]));
    this.#publisher.projects(index.projects());
    this.#publisher.cards(
      Array.from(related, (id) => {
        const facts = index.facts(id);
        return [id, facts && !index.isNested(id) ? this.card(facts) : null];
      }),
    );
  }

  /** Publishes one batch now and the others on a timer. */
  #publishInBatches(ids: string[]): void {
    this.publish(ids.slice(0, BATCH.cards));
    if (ids.length <= BATCH.cards) return;
    const rest = () => this.#publishInBatches(ids.slice(BATCH.cards));
    setTimeout(this.#options.inBackground, BATCH.apart, rest).unref();
  }

  #publishAll(): void {
    this.#publishInBatches(this.#queries.index.conversations.map(({ id }) => id));
  }

  publishProgress(): void {
    this.#publisher.progress(this.#progress());
  }

  #progress(): IndexProgress {
    const progress = this.#options.progress();
    return this.#watcher?.problem ? { ...progress, problems: [...progress.problems, this.#watcher.problem] } : progress;
  }

  close(): void {
    for (const timer of this.#timers) clearInterval(timer);
    this.#watcher?.close();
    this.#watcher = null;
  }
}
