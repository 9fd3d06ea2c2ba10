import { asString, parseObject } from '#shared/json.ts';
import type { TurnError } from '#shared/sessions.ts';
import type { Outcome } from './driver.ts';

const SIGN_IN = 'Run "agy" in a terminal and sign in, then try again.';

/** The troubles that agy's own words give away, with what to do about each. */
const KNOWN: { kind: string; pattern: RegExp; advice: string }[] = [
  {
    kind: 'quota',
    pattern: /quota (?:reached|exceeded|exhausted)|RESOURCE_EXHAUSTED|usage limit reached|credits balance is too low/i,
    advice: 'Wait for the quota to reset, or choose a model from another group.',
  },
  {
    kind: 'signed_out',
    pattern: /API key not valid|API_KEY_INVALID/,
    advice: 'Check GEMINI_API_KEY, or run "agy" in a terminal and sign in.',
  },
  {
    kind: 'signed_out',
    pattern:
      /authentication (?:required|failed|expired)|please (?:sign|log back) in|UNAUTHENTICATED|verification required/i,
    advice: SIGN_IN,
  },
  { kind: 'timeout', pattern: /print[ _]timeout|DEADLINE_EXCEEDED/, advice: 'Send a follow-up to carry on.' },
  { kind: 'invalid_model', pattern: /invalid model selection/, advice: 'Run "gimbal models" for the current list.' },
];

const UNIT_MS: Record<string, number> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000 };

/** Reads "Resets in 100h25m46s" and "will reset in 4 days, 10 hours". */
function resetTime(text: string, now: number): number | undefined {
  const span = /(?:resets?|refresh) (?:in|after) ((?:\d+(?:\.\d+)? ?[dhms][a-z]*[, ]*(?:and )?){1,4})/i.exec(text)?.[1];
  if (span === undefined) return undefined;
  const parts = [...span.toLowerCase().matchAll(/([\d.]+) ?([dhms])/g)];
  return now + parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0);
}

const sentence = (text: string) => (/[.!?]$/.test(text) ? text : `${text}.`);

/** The line of stderr that says what went wrong, if one does. */
export function complaintIn(stderr: string): string | null {
  const lines = stderr.split(/\r?\n/);
  const report = lines.findLast((line) => line.startsWith('AGY_ERROR:'));
  const summary = asString(parseObject(report?.slice('AGY_ERROR:'.length) ?? '')?.short_error);
  return summary ?? lines.findLast((line) => /^(?:error:|\[agy\])/i.test(line))?.replace(/^error: */i, '') ?? null;
}

/** Names a trouble by what agy said of it. `fallback` stands when nothing is recognised. */
export function explain(fallback: TurnError, stderr: string, now = Date.now()): TurnError {
  const tail = stderr === '' ? {} : { stderr };
  for (const text of [fallback.message, stderr]) {
    const known = KNOWN.find(({ pattern }) => pattern.test(text));
    if (!known) continue;
    const said = (text === stderr ? complaintIn(stderr) : null) ?? fallback.message;
    const resetsAt = known.kind === 'quota' ? resetTime(`${fallback.message}\n${stderr}`, now) : undefined;
    return {
      kind: known.kind,
      message: `${sentence(said.trim())} ${known.advice}`,
      ...tail,
      ...(resetsAt && { resetsAt }),
    };
  }
  return { ...fallback, ...tail };
}

export function failure(fallback: TurnError, stderr: string): Outcome {
  const error = explain(fallback, stderr);
  return { status: error.kind === 'timeout' ? 'timeout' : 'failed', error };
}

export interface Exit {
  code: number | null;
  signal: string | null;
  /** Why it could not start, or why Gimbal had to end it. */
  problem: TurnError | null;
}

/** The outcome of a turn whose process ended before it reported one. */
export function exitFailure({ code, signal, problem }: Exit, stderr: string): Outcome {
  if (problem) return { status: 'failed', error: problem };
  if (code === 0) {
    return failure(
      { kind: 'no_result', message: 'agy exited without a result. Send a follow-up to carry on.' },
      stderr,
    );
  }
  const how = signal ? `was killed by ${signal}` : `exited with code ${code}`;
  const complaint = complaintIn(stderr);
  const message = sentence(`agy ${how} before the turn ended${complaint ? `: ${complaint}` : ''}`);
  return failure({ kind: 'crash', message: `${message} Send a follow-up to carry on.` }, stderr);
}

export const QUOTA_NOTICE = 'Usage Limit Reached';

/** Quota and verification trouble can come dressed as the agent's reply. */
const NOTICES = [QUOTA_NOTICE, 'Verification Required', 'Individual quota reached'];

const withoutMarkup = (reply: string) => reply.replace(/^\P{L}{0,12}/u, '');

/** For a reply that is still arriving. */
export function mayBeNotice(start: string): boolean {
  const words = withoutMarkup(start);
  return NOTICES.some((notice) => words.startsWith(notice) || notice.startsWith(words));
}

/** An agent may head a real answer with the same words, so the rest has to fit too. */
export function isNotice(reply: string): boolean {
  const words = withoutMarkup(reply).trim();
  const fits = NOTICES.includes(words) || /quota|reset|account|subscription|google/i.test(words);
  return words.length < 1000 && fits && NOTICES.some((notice) => words.startsWith(notice));
}

/** The notice itself is already in the trace, so the message repeats only its heading. */
export function noticeFailure(notice: string): Outcome {
  const error = explain({ kind: 'agy', message: notice }, '');
  const heading =
    notice
      .trim()
      .split('\n')[0]
      ?.replaceAll(/^\P{L}+|[*_]+$/gu, '') ?? '';
  return { status: 'failed', error: { ...error, message: explain({ kind: 'agy', message: heading }, '').message } };
}

export function lostConversation(id: string): TurnError {
  return {
    kind: 'conversation_lost',
    message: `agy could not find the conversation ${id}, so it was not carried on. Its trace is kept. Start a new session.`,
  };
}
