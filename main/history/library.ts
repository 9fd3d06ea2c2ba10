import { isAbsolute } from 'node:path';
import { GimbalError } from '#shared/errors.ts';
import type { Breakdown, SearchHit, Summary } from '#shared/history.ts';
import type { JsonObject } from '#shared/json.ts';
import { breakdownOf } from './analysis/breakdown.ts';
import { callArgs, Conversation } from './analysis/conversation.ts';
import { digestOf, type Digest } from './analysis/digest.ts';
import { Board } from './board/board.ts';
import { Hints } from './board/hints.ts';
import type { ModelCall } from './formats/database.ts';
import { readLooseFile } from './formats/loose-file.ts';
import { withLines } from './formats/reading.ts';
import { Indexer, type IndexerListener } from './index/indexer.ts';
import type { Marks } from './marks.ts';
import type { Query } from './search/query.ts';

export interface RecordedCall {
  conversationId: string;
  stepIndex: number;
  workspace: string | null;
  name: string;
  args: JsonObject;
}

export type RecordedUsage = Omit<ModelCall, 'index'> & { conversationId: string; projectId: string | null };

/** Whole conversations, in order of id. `next` is what to pass as `after` for the following page. */
export interface RecordPage<Item> {
  items: Item[];
  next: string | null;
}

const RECORDS_PER_PAGE = 2000;

/** The indexed conversations, and the questions that the index alone can answer. */
export class Library {
  readonly indexer: Indexer;
  #marks: Marks;
  #hints: Hints | null = null;
  #board: Board | null = null;

  constructor(
    { dataDir, geminiDir, marks }: { dataDir: string; geminiDir: string; marks: Marks },
    listener: IndexerListener,
  ) {
    this.#marks = marks;
    this.indexer = new Indexer(dataDir, geminiDir, {
      conversationsChanged: (ids) => {
        this.#board = null;
        listener.conversationsChanged(ids);
      },
      sideFilesChanged: () => {
        this.#board = this.#hints = null;
        listener.sideFilesChanged();
      },
    });
  }

  get marks(): Marks {
    return this.#marks;
  }

  set marks(marks: Marks) {
    this.#marks = marks;
    this.#board = null;
  }

  get board(): Board {
    this.#hints ??= new Hints(this.indexer.sideRecords.map((record) => record.facts));
    return (this.#board ??= new Board(
      Array.from(this.indexer.indexed.values(), ({ digest }) => digest),
      this.#hints,
      this.#marks,
    ));
  }

  /** The conversation as its files are now. */
  open(id: string): { conversation: Conversation; digest: Digest } {
    // An id becomes part of a path, where some systems would accept it in any case.
    if (this.indexer.indexed.has(id) || /^[\da-z-]+$/.test(id)) this.indexer.refresh([id]);
    const [conversation, digest] = [this.indexer.conversation(id), this.indexer.indexed.get(id)?.digest];
    if (conversation && digest) return { conversation, digest };
    throw new GimbalError('not_found', `There is no conversation ${id}. \`gimbal history list --all\` shows the ids.`);
  }

  #completeId(start: string): string {
    if (this.indexer.indexed.has(start)) return start;
    const ids = [...this.indexer.indexed.keys()].filter((id) => id.startsWith(start.toLowerCase()));
    if (ids.length > 1)
      throw new GimbalError('ambiguous', `${ids.length} conversations start with ${start}. Give more of the id.`);
    return ids[0] ?? start;
  }

  async show(target: string): Promise<Summary & { breakdown: Breakdown }> {
    if (isAbsolute(target)) {
      const conversation = new Conversation(readLooseFile(target));
      const digest = digestOf(conversation);
      return {
        ...new Board([digest], new Hints([]), this.#marks).summary(digest),
        breakdown: breakdownOf(conversation),
      };
    }
    await this.indexer.sweep();
    const { conversation, digest } = this.open(this.#completeId(target));
    return { ...this.board.summary(digest), breakdown: breakdownOf(conversation) };
  }

  list(all: boolean): Summary[] {
    const { board } = this;
    const archived = new Set(board.projects().flatMap((project) => (project.archived ? project.id : [])));
    const isShown = (digest: Digest) =>
      !board.isNested(digest.id) && !board.isArchived(digest) && !archived.has(board.locate(digest.id).projectId ?? '');
    return board.digests.filter((digest) => all || isShown(digest)).map((digest) => board.summary(digest));
  }

  /** A title that is only the start of the first prompt is found as that prompt. */
  titleHits(query: Query, limit: number): SearchHit[] {
    const { board } = this;
    const hits: SearchHit[] = [];
    for (const digest of board.digests) {
      const title = query.expression === null ? board.title(digest) : board.givenTitle(digest);
      if (!title || !query.matches(title) || !query.isExact(title)) continue;
      const { snippet, highlights } = query.excerpt(title);
      hits.push({
        conversationId: digest.id,
        stepIndex: null,
        snippet,
        highlights,
        kind: 'title',
        title,
        time: digest.lastActivity,
      });
      if (hits.length === limit) break;
    }
    return hits;
  }

  toolCalls(after: string | null): RecordPage<RecordedCall> {
    return this.#page(after, ({ calls, reading: { stores } }) => {
      const { workspace } = this.board.locate(stores.id);
      return withLines(stores, (read) =>
        calls.map((call) => ({
          conversationId: stores.id,
          stepIndex: call.entry.index,
          workspace,
          name: call.name,
          args: callArgs(call, read(call.entry)),
        })),
      );
    });
  }

  usage(after: string | null): RecordPage<RecordedUsage> {
    return this.#page(after, (conversation) => {
      const conversationId = conversation.reading.stores.id;
      const { projectId } = this.board.locate(conversationId);
      return conversation
        .spending()
        .map(({ time, model, usage }) => ({ conversationId, projectId, time, model, usage }));
    });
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
