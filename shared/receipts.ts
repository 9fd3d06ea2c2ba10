import { plural } from './format.ts';
import type { Cost } from './prices.ts';
import type { CheckResult, Turn, TurnStatus } from './sessions.ts';
import type { ToolStatus, Usage } from './steps.ts';

/** Why undo cannot put a file back, in words that follow its name. */
export const UNRESTORABLE = {
  'too-large': 'is over 10 MB, so no snapshot holds it',
  unreadable: 'could not be read, so no snapshot holds it',
  'was-ignored': 'was ignored before the turn, so its earlier state is not known',
  'moved-in': 'was moved here from a place that no snapshot holds, so this may be its only copy',
  'changed-later': 'changed after Gimbal lost sight of the turn, perhaps not by the agent',
} as const;

export type Unrestorable = keyof typeof UNRESTORABLE;

/** A rename is a deleted file and an added one that name each other. */
export interface FileChange {
  /** From the session's folder, with forward slashes. */
  path: string;
  change: 'added' | 'modified' | 'deleted';
  /** Lines. Null for a binary file, and for one that no snapshot holds. */
  additions: number | null;
  deletions: number | null;
  renamedFrom?: string;
  renamedTo?: string;
  unrestorable?: Unrestorable;
}

export interface DiffSize {
  files: number;
  additions: number;
  deletions: number;
}

/** The files as a person counts them: a rename once, under its new name. */
export const shownFiles = (files: FileChange[]): FileChange[] => files.filter((file) => file.renamedTo === undefined);

export function diffSize(files: FileChange[]): DiffSize {
  const sum = (key: 'additions' | 'deletions') => files.reduce((total, file) => total + (file[key] ?? 0), 0);
  return { files: shownFiles(files).length, additions: sum('additions'), deletions: sum('deletions') };
}

/** Something that a reviewer should know before trusting the turn. */
export interface Finding {
  kind:
    | 'tests-not-run'
    | 'tests-failed'
    | 'tests-unconfirmed'
    | 'changed-after-tests'
    | 'tests-deleted'
    | 'tests-skipped'
    | 'shared-folder'
    | 'late-snapshot'
    | 'setup-failed';
  message: string;
}

export const REVIEWS = ['pending', 'accepted', 'changes-requested'] as const;

export type Review = (typeof REVIEWS)[number];

/** Enough of a receipt for one line. */
export interface ReceiptSummary {
  turnId: string;
  sessionId: string;
  number: number;
  /** `missing` and `pruned` leave nothing to diff or undo. */
  evidence: 'pending' | 'complete' | 'missing' | 'pruned';
  /** Why the evidence is missing. */
  problem: string | null;
  /** Null when the changes are not known. */
  size: DiffSize | null;
  findings: Finding[];
  review: Review;
  /** How many of its files have been undone. */
  undoneFiles: number;
}

export interface Stage {
  name: 'started' | 'execution' | 'evidence' | 'review';
  state: 'ok' | 'pending' | 'warning' | 'failed';
  detail: string;
}

export interface CommandRun {
  command: string;
  status: ToolStatus;
  exitCode: number | null;
  stepIndex: number;
}

export interface Commit {
  hash: string;
  subject: string;
}

/** What a turn really changed and ran. */
export interface Receipt extends ReceiptSummary {
  prompt: string;
  status: TurnStatus;
  stages: Stage[];
  /** Null when they are not known: the turn still runs, or `problem` says why. */
  files: FileChange[] | null;
  undone: string[];
  /** Null when they are not known. */
  commits: Commit[] | null;
  commands: CommandRun[];
  check: CheckResult | null;
  denials: { tool: string; subject: string; reason: string | null }[];
  model: Turn['model'];
  usage: Usage | null;
  startedAt: number | null;
  durationMs: number | null;
}

export interface FileVersion {
  kind: 'file' | 'executable' | 'symlink';
  bytes: number;
}

export interface FileComparison {
  /** Null where the file does not exist, or no snapshot holds it. */
  before: FileVersion | null;
  after: FileVersion | null;
  content:
    | /** `texts` lets a viewer show the lines between the hunks. It is left out for a large file. */
      { kind: 'text'; hunks: string; texts: { before: string; after: string } | null }
    | { kind: 'same' | 'binary' | 'too-long' | 'not-held' };
}

export interface LineComment {
  id: number;
  path: string;
  /** Whether `line` counts in the file as it was or as it became. */
  side: 'before' | 'after';
  line: number;
  /** The text of that line. */
  quote: string;
  text: string;
  /** The turn whose diff it was made on; null for the whole session's. */
  turnId: string | null;
}

export interface PlannedFile {
  path: string;
  /** `merge` keeps edits that were made since; `conflict` leaves the file alone. */
  action: 'write' | 'delete' | 'merge' | 'conflict';
  /** For a conflict, in words that follow the file's name. */
  reason?: string;
}

export interface UndoResult {
  /** Empty in a preview. */
  restored: string[];
  conflicts: string[];
  plan: PlannedFile[];
  /** What an undo does not cover, such as the turn's commits. */
  notes: string[];
}

export interface WorktreeOptions {
  /** Ignored files to copy into a new worktree: paths or globs, from the project's folder. */
  copy: string[];
  /** Runs in a new worktree before its first turn. */
  setup: string;
}

export interface Worktree {
  sessionId: string;
  title: string;
  project: string;
  path: string;
  branch: string;
  /** The commit that it started from. */
  base: string;
  state: 'open' | 'applied' | 'kept' | 'discarded';
  comparisonId: string | null;
  createdAt: number;
}

export interface ApplyResult {
  /** Empty in a preview, and when there is any conflict. */
  applied: string[];
  conflicts: string[];
  plan: PlannedFile[];
  /** How many commits the branch has. One that has any outlives the worktree. */
  commits: number;
  worktree: Worktree;
}

export interface Contender {
  worktree: Worktree;
  model: string | null;
  status: TurnStatus;
  error: string | null;
  reply: string;
  check: CheckResult | null;
  size: DiffSize | null;
  findings: Finding[];
  /** These three cover all of its turns. */
  durationMs: number | null;
  usage: Usage | null;
  cost: Cost | null;
}

/** One task, given to several models. */
export interface Comparison {
  id: string;
  prompt: string;
  project: string;
  contenders: Contender[];
}

export const changeOf = (file: FileChange): FileChange['change'] | 'renamed' =>
  file.renamedFrom === undefined ? file.change : 'renamed';

export const describeSize = ({ files, additions, deletions }: DiffSize): string =>
  files === 0 ? 'No files changed' : `${plural(files, 'file')}, +${additions} −${deletions}`;

/** How a command or a check ended, such as "exit 1". */
export function describeEnd({ status, exitCode }: Pick<CommandRun | CheckResult, 'status' | 'exitCode'>): string {
  if (exitCode !== null) return `exit ${exitCode}`;
  return status === 'done' ? 'exit code unknown' : status;
}
