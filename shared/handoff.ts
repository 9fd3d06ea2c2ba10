import type { Failure } from './errors.ts';
import type { Mode } from './guard.ts';

export const BUDGET = { least: 200, usual: 8000, most: 400_000 } as const;

export const FOCUS_LENGTH = 4000;

/** Opens every request for a handoff, which is how a transcript tells it from the user's own prompts. */
const REQUEST_MARK = '[Gimbal handoff request]';

/** The second is agy-cockpit's, which leaves its requests in the same transcripts. */
const REQUEST_MARKS = [REQUEST_MARK, '[AGY Cockpit Smart Handoff]'];

export const isHandoffRequest = (prompt: string): boolean =>
  REQUEST_MARKS.some((mark) => prompt.trimStart().startsWith(mark));

export const RECORD_HEADING = '# Handoff: ';

export const isRecordHandoff = (prompt: string): boolean => prompt.startsWith(RECORD_HEADING);

/** What the guard tells an agent that calls a tool while it writes a handoff. */
export const NO_TOOLS_REASON = 'No tool may be used for a handoff. Write it from what you already know.';

const [OPEN, CLOSE] = ['<HANDOFF_PROMPT>', '</HANDOFF_PROMPT>'];

export function handoffRequest(focus: string): string {
  return [
    `${REQUEST_MARK} This work is moving to a fresh conversation, whose agent will see nothing of this one. Write the prompt that it starts from.`,
    'Use no tools and change nothing. Write from what you know, in the language that the user writes in, and cover:',
    [
      '- the goal, and what counts as finished;',
      "- the user's standing instructions and corrections, word for word;",
      '- what is done, with file paths, and what of it was really checked;',
      '- decisions and their reasons, and what was tried and failed;',
      '- what is broken or uncertain now, and the next steps in order.',
    ].join('\n'),
    ...(focus.trim() ? [`The next conversation will focus on: ${focus.trim()}`] : []),
    `It must stand alone and hold no secrets. Put all of it between ${OPEN} and ${CLOSE}.`,
  ].join('\n\n');
}

/** The handoff in a reply, which may lack either tag or still be arriving. */
export function readHandoffReply(reply: string): { text: string; opened: boolean; closed: boolean } {
  // A reply may name the tags before it uses them, so one that starts a line comes first.
  const open = /^[ \t]*<HANDOFF_PROMPT>/im.exec(reply) ?? /<HANDOFF_PROMPT>/i.exec(reply);
  const rest = open ? reply.slice(open.index + open[0].length) : reply;
  const close = [...rest.matchAll(/<\/HANDOFF_PROMPT>/gi)].at(-1);
  if (close) return { text: rest.slice(0, close.index).trim(), opened: open !== null, closed: true };
  const tail = rest.slice(rest.lastIndexOf('<'));
  const halfATag = tail.length > 1 && [OPEN, CLOSE].some((tag) => tag.startsWith(tail));
  return { text: (halfATag ? rest.slice(0, -tail.length) : rest).trim(), opened: open !== null, closed: false };
}

/** A quarter of the UTF-8 bytes, as everywhere in Gimbal. */
export const estimateTokens = (text: string): number => Math.ceil(new TextEncoder().encode(text).length / 4);

export interface RecordHandoff {
  text: string;
  /** An estimate, never above the budget. */
  tokens: number;
  /** What did not fit or could not be read, a phrase each. The text says so too. */
  leftOut: string[];
}

/** The other end of a handoff. Either id is null when that side has none, or no longer has one. */
export interface HandoffLink {
  conversationId: string | null;
  sessionId: string | null;
  title: string;
}

export type HandoffRequest =
  /** `partial` is what the agent has written so far. */
  | { route: 'resume'; sessionId: string; queued: boolean; partial: string }
  /** `text` is for the user to paste; `seen` says that it has reached the transcript. */
  | { route: 'paste'; text: string; seen: boolean };

/** The editor's state for one conversation. */
export interface Handoff {
  conversationId: string;
  sessionId: string | null;
  title: string;
  workspace: string | null;
  /** As agy or the transcript names it: an id or a label. */
  model: string | null;
  /** The session's, or else the project's. */
  mode: Mode;
  focus: string;
  /** Empty at step 1. */
  text: string;
  /** How its agent can be asked. Null for a subagent, which takes no prompts. */
  route: HandoffRequest['route'] | null;
  request: HandoffRequest | null;
  /** Why the last request brought no handoff, or only part of one. */
  problem: Failure | null;
  /** Why a fresh conversation would do better. */
  advice: { reason: 'worn' | 'drift'; text: string } | null;
  canCompact: boolean;
  from: HandoffLink | null;
  to: HandoffLink[];
}

export interface PinnablePrompt {
  /** Made from the text, so a pin outlasts rewinds and holds for the trace and the transcript alike. */
  key: string;
  preview: string;
  pinned: boolean;
  compacted: boolean;
}

export const CONTINUED = ' (continued)';
