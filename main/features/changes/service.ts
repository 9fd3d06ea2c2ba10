import type { Caller, Environment, Handlers } from '#shared/contract/call.ts';
import type { changesCalls } from '#shared/contract/changes.ts';
import type { OutsideRuling } from '#shared/receipts.ts';
import type { Turn } from '#shared/sessions.ts';
import { within } from '../../platform/timing.ts';
import type { TurnObserver } from '../../sessions/turn-observer.ts';
import type { OutsideTurnListener } from '../outside/turns.ts';
import type { PluginListener } from '../plugin/events.ts';
import { logUnexpected, type Context, type Dependencies } from './context.ts';
import { findOwner, ownerIfAny } from './owner.ts';
import { pruneIfDue } from './retention.ts';
import { ReceiptCollector } from './receipts/collector.ts';
import { DrivenTurns } from './receipts/driven-turns.ts';
import { readAhead } from './receipts/first-snapshot.ts';
import { lookUpReceipt } from './receipts/lookup.ts';
import { OutsideTurnReceipts } from './receipts/outside-turns.ts';
import { findingsOf, readTurns, refuseIfStillAtWork } from './receipts/transcript.ts';
import { findTurn, receiptOf } from './receipts/receipt.ts';
import { ReceiptStore } from './receipts/store.ts';
import { dismissNote, redo, undo, undoNote, type UndoRequest } from './receipts/undo.ts';
import { Comments } from './review/comments.ts';
import { Diffs } from './review/diffs.ts';
import { restoreHunk, revertHunk } from './review/revert.ts';
import { ScopeReader } from './review/scopes.ts';
import { Snapshots, type SnapshotTarget } from './snapshots/snapshots.ts';
import { isCheckedOut } from './worktrees/branches.ts';
import { readComparison, startComparison } from './worktrees/compare.ts';
import { readOptions, saveOptions } from './worktrees/options.ts';
import { toWorktree } from './worktrees/store.ts';
import { readWorkIfKnown } from './worktrees/work.ts';
import { Worktrees, type StartInput } from './worktrees/worktrees.ts';

/** Soon enough for a host that lives for one command, late enough to stay out of the way of its start. */
const FIRST_PRUNE_MS = 3000;
const PRUNE_EVERY_MS = 3_600_000;
const CLOSE_MS = 1000;

export interface ChangesService {
  handlers: Handlers<typeof changesCalls>;
  observer: TurnObserver;
  /** The same for turns that run outside Gimbal. */
  outsideListener: OutsideTurnListener & PluginListener;
  /** What the guard denied or asked about in a conversation's outside turns. */
  rulingsOf: (conversationId: string) => OutsideRuling[];
  /** As `Sessions.start`, in a new worktree and branch of the folder's repository. */
  startInWorktree: (input: StartInput, caller: Caller) => Promise<Turn>;
  /** For the features that build on receipts and worktrees. */
  context: Context;
  worktrees: Worktrees;
  /** Resolves once the session's last receipt has been gathered. */
  settled: (sessionId: string) => Promise<unknown>;
  close(): Promise<void>;
}

function createHandlers(
  context: Context,
  collector: ReceiptCollector,
  worktrees: Worktrees,
): ChangesService['handlers'] {
  const { receipts, values } = context;
  const scopes = new ScopeReader(context, {
    changesSoFar: (turnId) => collector.changesSoFar(turnId),
    openWorktree(sessionId) {
      const record = worktrees.store.find(sessionId);
      if (record?.state !== 'open' || !isCheckedOut(record)) return null;
      const changes = async (env: Environment) => (await readWorkIfKnown(context, record, env))?.changes ?? null;
      return { path: record.path, base: record.base, changes };
    },
  });
  const diffs = new Diffs(context, scopes);
  const comments = new Comments(context);
  const idOf = ({ sessionId }: { sessionId: string }) => findOwner(context, { sessionId }).id;

  /** The receipt of a stopped or recovered turn may still be on its way. */
  async function settled<Input extends { sessionId: string }>(input: Input): Promise<Input> {
    const sessionId = idOf(input);
    await collector.settled(sessionId);
    return { ...input, sessionId };
  }

  async function changeFiles(change: typeof undo, input: UndoRequest, { env }: Caller) {
    worktrees.refuseIfRemoved(idOf(input));
    const request = await settled(input);
    if (!input.preview) await refuseIfStillAtWork(context, request.sessionId, env);
    return change(context, request, env);
  }

  /** A diff is announced as changed after a refusal too, since the usual cause is that it was out of date. */
  function changeHunk<Value>(input: { sessionId: string }, work: () => Promise<Value>): Promise<Value> {
    const sessionId = idOf(input);
    worktrees.refuseIfRemoved(sessionId);
    return work().finally(() => context.emit({ type: 'diff', sessionId }, `diff ${sessionId}`));
  }

  return {
    'receipts.get': (input, { env }) => lookUpReceipt(context, input, { env, settled: (id) => collector.settled(id) }),
    'receipts.findings': async ({ conversationId, promptStep }, { env }) => {
      const recorded = await readTurns(context, conversationId, { from: promptStep, to: promptStep }, env);
      return recorded ? findingsOf(context, recorded, env) : [];
    },
    'receipts.list': ({ sessionId }) => receipts.summaries(ownerIfAny(context, sessionId)?.id ?? sessionId),
    'receipts.mark': async (input) => {
      receipts.save({ ...findTurn(context, await settled(input)).stored, review: input.review });
      return receiptOf(context, findTurn(context, input));
    },

    'review.diff': async (input, { env }) => diffs.list(await settled(input), env),
    'review.file': async (input, { env }) => diffs.file(await settled(input), env),
    'review.origin': async (input, { env }) => diffs.origin(await settled(input), env),
    'review.markViewed': (input) => {
      diffs.markViewed({ ...input, sessionId: idOf(input) });
      return null;
    },
    'review.revertHunk': (input, { env }) =>
      changeHunk(input, async () => {
        const request = await settled(input);
        return revertHunk(context, request, await scopes.read(request, env), env);
      }),
    'review.restoreHunk': (input, { env }) =>
      changeHunk(input, () => restoreHunk(context, idOf(input), input.revertId, env).then(() => null)),
    'review.comments': (input) => comments.list(idOf(input)),
    'review.saveComment': ({ sessionId, commentId, turnId, ...comment }) => {
      const { session } = findTurn(context, { sessionId, turnId });
      return comments.save(session.id, { ...comment, turnId: turnId ?? null }, commentId);
    },
    'review.removeComment': (input) => comments.remove(idOf(input), [input.commentId]),
    'review.send': (input, caller) => comments.send(idOf(input), caller),

    'undo.undo': (input, caller) => changeFiles(undo, input, caller),
    'undo.redo': (input, caller) => changeFiles(redo, input, caller),
    'undo.note': (input) => undoNote(context, idOf(input)),
    'undo.dismissNote': (input) => {
      dismissNote(context, idOf(input));
      return null;
    },

    'worktrees.list': () => worktrees.store.all().map(toWorktree),
    'worktrees.options': ({ folder }) => readOptions(values, folder),
    'worktrees.setOptions': (input, { env }) => saveOptions(values, input, env),
    'worktrees.contents': ({ sessionId }, caller) => worktrees.contents(sessionId, caller),
    'worktrees.apply': (input, caller) => worktrees.apply(input, caller),
    'worktrees.keep': (input, caller) => worktrees.keep(input, caller),
    'worktrees.discard': (input, caller) => worktrees.discard(input, caller),
    'worktrees.restore': ({ sessionId }, caller) => worktrees.restore(sessionId, caller),

    'compare.start': async (input, caller) =>
      readComparison(context, worktrees, await startComparison(context, worktrees, input, caller)),
    'compare.get': ({ comparisonId }) =>
      collector.settled().then(() => readComparison(context, worktrees, comparisonId)),
  };
}

/** Snapshots, receipts, undo and worktrees. `sessions` must already have ended the turns that the last host left open. */
export function createChanges(dependencies: Dependencies): ChangesService {
  const { db, dataDir, emit, settings, log } = dependencies;
  const snapshots = new Snapshots(dataDir, () => settings().snapshotFiles);
  snapshots.tempFiles.removeLeftovers(log);
  const receipts = new ReceiptStore(db, emit);
  const context = { ...dependencies, snapshots, receipts };
  const collector = new ReceiptCollector(context);
  const worktrees = new Worktrees(context);
  const driven = new DrivenTurns(context, collector);
  const outside = new OutsideTurnReceipts(context, collector);
  for (const receipt of receipts.inState('pending')) {
    if (receipt.outside) outside.recover(receipt, receipt.outside);
    else driven.recover(receipt.turnId);
  }
  dependencies.onChange((change) => {
    driven.onChange(change);
    if (change.type === 'session' && change.session.conversationId !== null)
      receipts.handOver(change.session.conversationId, change.session.id);
  });

  let isClosed = false;
  let pruning = worktrees.recover();
  function prune(): void {
    pruning = pruning
      .then(() => pruneIfDue(context, worktrees))
      .catch((error: unknown) => (isClosed ? undefined : log(error)));
  }
  const timers = [setTimeout(prune, FIRST_PRUNE_MS).unref(), setInterval(prune, PRUNE_EVERY_MS).unref()];

  let readingAhead: Promise<void> | null = null;
  function whileTyping(target: SnapshotTarget, env: Environment): void {
    readingAhead ??= collector
      .settled()
      .then(() => readAhead(context, target, env))
      // The turn meets the same problem, and reports it.
      .catch((error: unknown) => logUnexpected(context, error))
      .finally(() => (readingAhead = null));
  }

  return {
    handlers: createHandlers(context, collector, worktrees),
    observer: {
      whileTyping,
      admit: ({ id }) => worktrees.refuseIfRemoved(id),
      beforeTurn: async (live, run) => driven.addFindings(live, await worktrees.beforeTurn(live, run)),
      beforeTools: (live, run) => driven.beforeTools(live, run),
      beforeCall: (live, call) => driven.beforeCall(live, call),
      afterCall: (live, call, how) => driven.afterCall(live, call, how),
      afterTurn: (live, turn) => driven.afterTurn(live, turn),
    },
    outsideListener: outside,
    rulingsOf: (id) =>
      receipts
        .summaries(dependencies.records.store.sessionOfConversation(id)?.id ?? id)
        .flatMap((summary) => summary.outside?.rulings ?? [])
        .filter(({ conversationId }) => conversationId === id),
    startInWorktree: (input, caller) => worktrees.start(input, caller),
    context,
    worktrees,
    settled: (sessionId) => collector.settled(sessionId),
    async close() {
      isClosed = true;
      timers.forEach(clearTimeout);
      outside.close();
      await within(CLOSE_MS, collector.settled());
      snapshots.close();
      await within(CLOSE_MS, Promise.all([collector.settled(), pruning, readingAhead]));
    },
  };
}
