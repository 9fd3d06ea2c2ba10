import { isAbsolute } from 'node:path';
import { GimbalError } from '#shared/errors.ts';
import type { Breakdown, Cockpit, IndexProgress, Summary } from '#shared/history.ts';
import type { FolderState } from '../git/drift.ts';
import { isAtWork, type Observation } from './analysis/activity.ts';
import { breakdownOf } from './analysis/breakdown.ts';
import { Conversation } from './analysis/conversation.ts';
import { factsOf, type ConversationFacts } from './analysis/facts.ts';
import { ConversationIndex } from './cards/conversation-index.ts';
import { SideFileIndex } from './cards/side-file-index.ts';
import { readLooseFile } from './formats/loose-file.ts';
import { Indexer, type IndexerListener } from './index/indexer.ts';
import type { UserOverrides } from './cards/user-overrides.ts';
import { recordedCalls, type RecordedCall, type RecordedUsage, type RecordPage } from './records.ts';

const RECORDS_PER_PAGE = 2000;

export interface QueryOptions {
  dataDir: string;
  geminiDir: string;
  overrides: UserOverrides;
  observations: Map<string, Observation>;
}

/** The indexed conversations, and the questions that the index alone can answer. */
export class HistoryQueries {
  readonly indexer: Indexer;
  readonly observations: Map<string, Observation>;
  readonly #geminiDir: string;
  #overrides: UserOverrides;
  #sideFiles: SideFileIndex | null = null;
  #index: ConversationIndex | null = null;

  constructor(
    { dataDir, geminiDir, overrides, observations }: QueryOptions,
    listener: Omit<IndexerListener, 'isAtWork'>,
  ) {
    this.#geminiDir = geminiDir;
    this.#overrides = overrides;
    this.observations = observations;
    this.indexer = new Indexer(dataDir, geminiDir, {
      ...listener,
      conversationsChanged: (changes) => {
        this.#index = null;
        listener.conversationsChanged(changes);
      },
      sideFilesChanged: (ids) => {
        this.#index = this.#sideFiles = null;
        listener.sideFilesChanged(ids);
      },
      isAtWork: (id) => isAtWork(observations.get(id), Date.now()),
    });
  }

  get overrides(): UserOverrides {
    return this.#overrides;
  }

  set overrides(overrides: UserOverrides) {
    this.#overrides = overrides;
    this.#index?.setOverrides(overrides);
  }

  get index(): ConversationIndex {
    this.#sideFiles ??= new SideFileIndex(this.indexer.sideRecords.map((record) => record.facts));
    return (this.#index ??= new ConversationIndex(
      Array.from(this.indexer.indexed.values(), ({ facts }) => facts),
      this.#sideFiles,
      this.#overrides,
      this.observations,
    ));
  }

  /** Checks the conversation's files first. Null when it has none. */
  find(id: string): ConversationFacts | null {
    // An id becomes part of a path, where some systems would accept it in any case.
    if (this.indexer.indexed.has(id) || /^[\da-z-]+$/.test(id)) this.indexer.refresh([id]);
    return this.index.facts(id) ?? null;
  }

  /** The conversation as its files are now. */
  open(id: string): { conversation: Conversation; facts: ConversationFacts } {
    const [facts, conversation] = [this.find(id), this.indexer.conversation(id)];
    if (conversation && facts) return { conversation, facts };
    throw new GimbalError('not_found', `There is no conversation ${id}. \`gimbal history list --all\` shows the ids.`);
  }

  completeId(prefix: string): string | null {
    if (this.indexer.indexed.has(prefix)) return prefix;
    const ids = [...this.indexer.indexed.keys()].filter((id) => id.startsWith(prefix.toLowerCase()));
    if (ids.length > 1)
      throw new GimbalError('ambiguous', `${ids.length} conversations start with ${prefix}. Give more of the id.`);
    return ids[0] ?? null;
  }

  async show(target: string): Promise<Summary & { breakdown: Breakdown }> {
    if (isAbsolute(target)) {
      const conversation = new Conversation(readLooseFile(target));
      const facts = factsOf(conversation);
      return {
        ...new ConversationIndex([facts], new SideFileIndex([]), this.#overrides).summary(facts),
        breakdown: breakdownOf(conversation),
      };
    }
    await this.indexer.scan();
    const { conversation, facts } = this.open(this.completeId(target) ?? target);
    return { ...this.index.summary(facts), breakdown: breakdownOf(conversation) };
  }

  list(all: boolean): Summary[] {
    const { index } = this;
    const archived = new Set(index.projects().flatMap((project) => (project.archived ? project.id : [])));
    const isShown = (facts: ConversationFacts) =>
      !index.isNested(facts.id) && !index.isArchived(facts) && !archived.has(index.locate(facts.id).projectId ?? '');
    return index.conversations.filter((facts) => all || isShown(facts)).map((facts) => index.summary(facts));
  }

  /** When `limit` leaves cards out, the progress says that listing is under way. */
  cockpit(folders: ReadonlyMap<string, FolderState>, progress: IndexProgress, limit = Infinity): Cockpit {
    const { index, observations } = this;
    const [{ selectedId }, now] = [this.#overrides, Date.now()];
    const listed = index.conversations.filter(({ id }) => !index.isNested(id));
    const cards = listed
      .filter(({ id }, at) => at < limit || id === selectedId || isAtWork(observations.get(id), now))
      .map((facts) => index.card(facts, folders, now));
    const partial = cards.length < listed.length && {
      phase: 'listing' as const,
      done: cards.length,
      total: listed.length,
    };
    const projects = index.projects();
    return { cards, projects, progress: { ...progress, ...partial }, selectedId, geminiDir: this.#geminiDir };
  }

  toolCalls(after: string | null): RecordPage<RecordedCall> {
    return this.#page(after, (conversation) => this.callsOf(conversation));
  }

  callsOf(conversation: Conversation, wanted?: (stepIndex: number) => boolean): RecordedCall[] {
    const { id } = conversation.parsed.stores;
    const { workspace, guessed } = this.index.locate(id);
    const product = this.index.facts(id)?.product ?? null;
    const parentId = this.index.tree.parent(id);
    return recordedCalls(conversation, { product, parentId, workspace, workspaceGuessed: guessed }, wanted);
  }

  usage(after: string | null): RecordPage<RecordedUsage> {
    return this.#page(after, ({ modelCalls, parsed }) =>
      modelCalls.calls.map((call) => ({
        conversationId: parsed.stores.id,
        time: call.time,
        model: this.index.modelName(call),
        usage: call.usage,
      })),
    );
  }

  #page<Item>(after: string | null, itemsOf: (conversation: Conversation) => Item[]): RecordPage<Item> {
    let items: Item[] = [];
    for (const id of [...this.indexer.indexed.keys()].filter((each) => each > (after ?? '')).sort()) {
      const conversation = this.indexer.conversation(id);
      if (conversation) items = items.concat(itemsOf(conversation));
      if (items.length >= RECORDS_PER_PAGE) return { items, next: id };
    }
    return { items, next: null };
  }
}
