import type { Change } from '#shared/contract/index.ts';
import { placeStep, segmentOfStep, type Segment, type TimelinePage } from '#shared/conversations.ts';
import { toFailure, type Failure } from '#shared/errors.ts';
import type { Step } from '#shared/steps.ts';
import { mergeSteps } from '../../components/timeline/steps.ts';

export interface LoadedTimeline {
  /** In order. Null until the last page has loaded; the earlier steps follow. */
  steps: Step[] | null;
  segments: Segment[];
  /** Why the steps are missing or incomplete. */
  failure: Failure | null;
}

export interface TimelineIds {
  conversationId: string | null;
  sessionId: string | null;
}

export type FetchPage = (paging: { cursor?: number; limit?: number; tail?: boolean }) => Promise<TimelinePage>;

interface Dependencies {
  fetchPage: FetchPage;
  /** Resolves when the window has drawn what it has. */
  whenIdle(): Promise<unknown>;
  /** Awaited before each earlier page but the nearest, so that loading does not jolt a reader who is scrolling. */
  giveWay(): Promise<unknown>;
  /** `isStreaming` is set when only steps of a running turn have changed, so that the drawing may be put off. */
  show(timeline: LoadedTimeline, isStreaming: boolean): void;
}

/** A larger page would hold up the host and the window while it passes through them. */
const PAGE_STEPS = 1000;
const STEPS_BEFORE_TARGET = 50;

const identityOf = ({ kind, startedAt, sourceIndexes }: Step) => `${kind} ${startedAt} ${sourceIndexes?.[0]}`;

/** Whether the steps known under the old segments keep their positions under the new. */
const keepsPositions = (before: Segment[], after: Segment[]): boolean =>
  before.every(({ record, start, from, turnShift }, at) => {
    const now = after[at];
    return now?.record === record && now.start === start && now.from === from && now.turnShift === turnShift;
  });

/**
 * Loads a conversation's timeline and keeps it current. The last page comes first, so that a long conversation opens as
 * fast as a short one. Steps of Gimbal's own turns arrive as changes; any others are fetched when the transcript grows.
 */
export class TimelineLoader {
  readonly #deps: Dependencies;
  #ids: TimelineIds;
  #shown: LoadedTimeline = { steps: null, segments: [], failure: null };
  /** The steps from this position to the end are all shown. */
  #completeFrom = 0;
  /** The stretch before those, as far as it has loaded. It is shown once it reaches `#completeFrom`. */
  #earlier: Step[] = [];
  /** Nearest first, and each twice as long as the last, since every stretch that is shown has all rows laid out again. */
  #stretchLength = PAGE_STEPS;
  /** Steps of the trace that arrived while the last page was being fetched. That page may be older than they are. */
  #arrived: Step[] | null = null;
  #due: { tail?: boolean; segments?: boolean; around?: number } = {};
  #isTurnRunning = false;
  #isWorking = false;
  #isStopped = false;

  constructor(ids: TimelineIds, deps: Dependencies) {
    this.#ids = ids;
    this.#deps = deps;
  }

  readonly reload = (): void => this.#want({ tail: true });

  /** A conversation gains a session when it is continued in Gimbal, and a session gains a conversation from agy. */
  setIds(ids: TimelineIds): void {
    const isSame = ids.conversationId === this.#ids.conversationId && ids.sessionId === this.#ids.sessionId;
    this.#ids = ids;
    if (!isSame) this.reload();
  }

  /** Loads the steps around a position ahead of the other earlier ones. */
  include(index: number): void {
    this.#want({ around: index });
  }

  readonly take = (changes: Change[]): void => {
    const { conversationId, sessionId } = this.#ids;
    const traced = changes.flatMap((one) => (one.type === 'step' && one.sessionId === sessionId ? one.step : []));
    this.#arrived?.push(...traced);
    const { steps, segments } = this.#shown;
    const turns = changes.flatMap((one) => (one.type === 'turn' && one.turn.sessionId === sessionId ? one.turn : []));
    // A turn's end or a request is drawn at once, and the steps before it must be there by then.
    const isUrgent = turns.length > 0 || changes.some(({ type }) => type === 'request');
    if (steps && (traced.length > 0 || isUrgent))
      this.#show({ steps: mergeSteps(steps, this.#place(traced, segments)) }, !isUrgent);
    const started = turns.findLast(({ number }) => number !== null);
    const hasTurnEnded = this.#isTurnRunning && started !== undefined && started.status !== 'running';
    if (started) this.#isTurnRunning = started.status === 'running';
    const hasGrown = changes.some((one) => one.type === 'history.steps' && one.ids.includes(conversationId ?? ''));
    if (!hasGrown && !hasTurnEnded) return;
    // During Gimbal's own turn the transcript only repeats the trace. After it, the segments tell whether it has more.
    if (segments.at(-1)?.record !== 'trace') this.#want({ tail: true });
    else if (!this.#isTurnRunning) this.#want({ segments: true });
  };

  stop(): void {
    this.#isStopped = true;
  }

  /** A step that fits no segment is the first of Gimbal's after a turn from elsewhere. */
  #place(traced: Step[], segments: Segment[]): Step[] {
    return traced.flatMap((step) => {
      const segment = segmentOfStep(segments, 'trace', step.index);
      if (!segment && !this.#arrived) this.reload();
      return segment ? placeStep(segment, step) : [];
    });
  }

  #show(part: Partial<LoadedTimeline>, isStreaming = false): void {
    this.#shown = { ...this.#shown, ...part };
    if (!this.#isStopped) this.#deps.show(this.#shown, isStreaming);
  }

  #want(work: { tail?: boolean; segments?: boolean; around?: number }): void {
    Object.assign(this.#due, work);
    if (this.#isWorking) return;
    this.#isWorking = true;
    this.#work().catch((error: unknown) => this.#show({ failure: toFailure(error) }));
  }

  /** One request at a time, with an earlier page in every round, so that a busy conversation still loads whole. */
  async #work(): Promise<void> {
    try {
      while (!this.#isStopped && (Object.keys(this.#due).length > 0 || this.#completeFrom > 0)) {
        const { tail, segments, around } = this.#due;
        this.#due = {};
        if (tail || !this.#shown.steps) await this.#loadTail();
        else if (segments) await this.#checkSegments();
        if (around !== undefined) await this.#loadAround(around);
        else if (this.#completeFrom > 0 && this.#due.around === undefined) await this.#loadEarlier();
      }
    } finally {
      this.#isWorking = false;
    }
  }

  async #loadTail(): Promise<void> {
    const arrived: Step[] = (this.#arrived = []);
    const page = await this.#deps.fetchPage({ tail: true }).finally(() => (this.#arrived = null));
    const [first] = page.steps;
    const known = this.#shown.steps ?? [];
    const at =
      first && keepsPositions(this.#shown.segments, page.segments)
        ? known.findLastIndex(({ index }) => index === first.index)
        : -1;
    const counterpart = known[at];
    // After a deep rewind or a long absence the page does not begin on a known step, and all is loaded anew.
    const joins =
      first && counterpart && first.index >= this.#completeFrom && identityOf(first) === identityOf(counterpart);
    if (!joins) [this.#completeFrom, this.#earlier, this.#stretchLength] = [first?.index ?? 0, [], PAGE_STEPS];
    const steps = joins ? known.slice(0, at).concat(page.steps) : page.steps;
    this.#show({
      steps: mergeSteps(steps, this.#place(arrived, page.segments)),
      segments: page.segments,
      failure: page.problem === null ? null : { kind: 'store', message: page.problem },
    });
  }

  async #checkSegments(): Promise<void> {
    const { segments } = await this.#deps.fetchPage({ tail: true, limit: 1 });
    const known = this.#shown.segments;
    if (segments.length !== known.length || !keepsPositions(known, segments)) await this.#loadTail();
  }

  /** Null when the timeline has shifted, which loading its last page again puts right. */
  async #fetchEarlier(cursor: number, limit: number): Promise<Step[] | null> {
    const { steps, segments } = await this.#deps.fetchPage({ cursor, limit });
    if (steps.length > 0 && keepsPositions(this.#shown.segments, segments)) return steps;
    this.#due.tail = true;
    return null;
  }

  async #loadAround(index: number): Promise<void> {
    if (index >= this.#completeFrom) return this.#checkSegments();
    const cursor = Math.max(index - STEPS_BEFORE_TARGET, 0);
    const around = await this.#fetchEarlier(cursor, Math.min(4 * STEPS_BEFORE_TARGET, this.#completeFrom - cursor));
    if (around) this.#show({ steps: mergeSteps(around, this.#shown.steps ?? []) });
  }

  async #loadEarlier(): Promise<void> {
    const from = Math.max(this.#completeFrom - this.#stretchLength, 0);
    const cursor = from + this.#earlier.length;
    // The last steps are drawn before the earlier ones compete with them.
    await (this.#stretchLength === PAGE_STEPS && cursor === from ? this.#deps.whenIdle() : this.#deps.giveWay());
    if (this.#due.around !== undefined) return;
    const page = await this.#fetchEarlier(cursor, Math.min(PAGE_STEPS, this.#completeFrom - cursor));
    this.#earlier.push(...(page ?? []));
    if (from + this.#earlier.length < this.#completeFrom) return;
    const steps = mergeSteps(this.#earlier, this.#shown.steps ?? []);
    [this.#completeFrom, this.#earlier, this.#stretchLength] = [from, [], 2 * this.#stretchLength];
    this.#show({ steps });
  }
}
