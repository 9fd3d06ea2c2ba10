import { z } from 'zod';
import {
  REVIEWS,
  type Finding,
  type LineComment,
  type Receipt,
  type ReceiptSummary,
  type UndoResult,
} from '../receipts.ts';
import type { ApplyResult, Comparison, Worktree, WorktreeContents, WorktreeOptions } from '../worktrees.ts';
import { GIT_SCOPES, type LineOrigin, type RevertedHunk, type ReviewComparison, type ReviewDiff } from '../review.ts';
import type { Turn } from '../sessions.ts';
import { id, path, returns, STORED_READ, WITH_AGENTS, WITH_PANE } from './call.ts';
import { sessionCalls } from './sessions.ts';

const start = sessionCalls['sessions.start'].input;
const ofTurn = { sessionId: id, turnId: id.optional() };
const ofScope = { ...ofTurn, scope: z.enum(GIT_SCOPES).optional() };
const ofLine = { path, side: z.enum(['before', 'after']), line: z.int().min(1) };
const flag = z.boolean().default(false);
const paths = z.array(path).max(200_000, 'there are over 200,000');
const restore = { ...ofTurn, paths: paths.min(1).optional(), preview: flag };
/** `carry` names the ignored files to copy to the project. The others are copied to the data folder. */
const closing = { sessionId: id, carry: paths.default([]) };

export const changesCalls = {
  /**
   * In the calls on receipts, reviews and undo, `sessionId` may be the id of a conversation that has no session.
   * Without `turnId`, here and in the undo calls, the last turn that started. `turn` names one by its number. A turn
   * that only a transcript records gets what that allows.
   */
  'receipts.get': returns<Receipt>({ clients: WITH_AGENTS, retry: true }).given({
    ...ofTurn,
    turn: z.int().min(0).optional(),
  }),
  /** What a transcript alone shows of the turn whose prompt has Antigravity's index `promptStep`. */
  'receipts.findings': returns<Finding[]>({ retry: true }).given({ conversationId: id, promptStep: z.int().min(0) }),
  'receipts.list': returns<ReceiptSummary[]>({ ...STORED_READ, clients: WITH_PANE }).given({ sessionId: id }),
  'receipts.mark': returns<Receipt>({ retry: true }).given({ ...ofTurn, review: z.enum(REVIEWS) }),

  /** Without `turnId` or `scope` it covers the whole session, or all that its open worktree holds. */
  'review.diff': returns<ReviewDiff>({ retry: true }).given(ofScope),
  /** With the `version` that `review.diff` gave, here and for a line's origin, the scope is not listed again. */
  'review.file': returns<ReviewComparison>({ retry: true }).given({ ...ofScope, path, version: id.optional() }),
  /** Null if no turn of the session wrote or removed the line. */
  'review.origin': returns<LineOrigin | null>({ retry: true }).given({ ...ofScope, ...ofLine, version: id.optional() }),
  'review.markViewed': returns<null>({ retry: true, needsEnv: false }).given({
    sessionId: id,
    path,
    version: id,
    isViewed: z.boolean(),
  }),
  /** `hunk` counts from 0. It fails, with the kind `conflict`, if the file is no longer as `review.diff` gave it. */
  'review.revertHunk': returns<RevertedHunk>().given({
    ...ofScope,
    path,
    version: id,
    diskStamp: id,
    hunk: z.int().min(0),
  }),
  'review.restoreHunk': returns<null>().given({ sessionId: id, revertId: id }),
  /** The comments that have not been sent yet. */
  'review.comments': returns<LineComment[]>(STORED_READ).given({ sessionId: id }),
  /** With `commentId` it replaces that comment. */
  'review.saveComment': returns<LineComment[]>().given({
    ...ofScope,
    ...ofLine,
    commentId: z.int().optional(),
    quote: z.string().max(1000),
    text: z.string().trim().min(1).max(20_000),
  }),
  'review.removeComment': returns<LineComment[]>().given({ sessionId: id, commentId: z.int() }),
  /** Sends all of them as one follow-up. */
  'review.send': returns<Turn>().given({ sessionId: id }),

  /** Without `paths` it takes the agent's files, or with `all` every file. `force` also takes a possible last copy. */
  'undo.undo': returns<UndoResult>().given({ ...restore, all: flag, force: flag }),
  'undo.redo': returns<UndoResult>().given(restore),
  /** Words that tell the agent what was undone since its last turn began; null if nothing was. */
  'undo.note': returns<string | null>(STORED_READ).given({ sessionId: id }),
  'undo.dismissNote': returns<null>({ retry: true }).given({ sessionId: id }),

  /** Newest first, closed ones included. */
  'worktrees.list': returns<Worktree[]>({ ...STORED_READ, clients: WITH_AGENTS }).given({}),
  'worktrees.options': returns<WorktreeOptions>(STORED_READ).given({ folder: path }),
  'worktrees.setOptions': returns<WorktreeOptions>({ retry: true }).given({
    folder: path,
    copy: z.array(path).max(100).optional(),
    setup: z.string().max(4096).optional(),
  }),
  'worktrees.contents': returns<WorktreeContents>({ retry: true }).given({ sessionId: id }),
  /** Brings its changes into the project as uncommitted edits, all or none, and moves the session there. */
  'worktrees.apply': returns<ApplyResult>().given({ ...closing, preview: flag }),
  /** Commits what is uncommitted, and removes the worktree but not its branch. */
  'worktrees.keep': returns<Worktree>().given(closing),
  /** Without `force` it fails, with the kind `unmerged`, if it has work that is nowhere else. */
  'worktrees.discard': returns<Worktree>().given({ ...closing, force: flag }),
  /** Brings a discarded one back. */
  'worktrees.restore': returns<Worktree>().given({ sessionId: id }),

  'compare.start': returns<Comparison>().given({
    ...start.omit({ model: true, conversationId: true }).shape,
    models: z.array(id).min(2, 'name two to four').max(4, 'name two to four'),
  }),
  'compare.get': returns<Comparison>({ retry: true }).given({ comparisonId: id }),
};

export type ChangesEvent =
  | { type: 'receipt'; summary: ReceiptSummary }
  /** The session's files may have changed with no new receipt: after a call of a running turn, or a revert. */
  | { type: 'diff'; sessionId: string }
  | { type: 'viewed'; sessionId: string; path: string; version: string; isViewed: boolean }
  | { type: 'comments'; sessionId: string; comments: LineComment[] }
  | { type: 'worktree'; worktree: Worktree };
