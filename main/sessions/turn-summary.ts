import { redact } from '#shared/redact.ts';
import type { Turn } from '#shared/sessions.ts';
import type { Step } from '#shared/steps.ts';
import type { Outcome } from '../agy/driver.ts';
import { isNotice, noticeFailure } from '../agy/failures.ts';

const PREVIEW_CHARACTERS = 300;

export const preview = (text: string): string =>
  redact(text.slice(0, 4 * PREVIEW_CHARACTERS))
    .trim()
    .slice(0, PREVIEW_CHARACTERS)
    .toWellFormed();

const isCall = (step: Step) => step.kind === 'tool' || step.kind === 'subagent';

const isReply = (step: Step): step is Step & { kind: 'message' } => step.kind === 'message' && step.role === 'agent';

export function summarize(steps: Step[]): Pick<Turn, 'response' | 'tools'> {
  const texts = steps.filter(isReply).map(({ text }) => text);
  return {
    response: texts.map((text, at) => (at === texts.length - 1 || text.endsWith('\n') ? text : `${text}\n\n`)).join(''),
    tools: steps.filter(isCall).map(({ name, status }) => ({ name, status })),
  };
}

export const lastReply = (steps: Step[]): string => steps.findLast(isReply)?.text ?? '';

/** What a turn that agy calls finished really came to: a refusal ends it in silence, and trouble can pose as a reply. */
export function reconsider(outcome: Outcome, steps: Step[]): Outcome {
  if (outcome.status !== 'completed' && outcome.error.kind !== 'refusal') return outcome;
  const last = steps.findLast((step) => isCall(step) || (isReply(step) && step.text.trim() !== ''));
  if (last && isReply(last) && isNotice(last.text)) return noticeFailure(last.text);
  if (outcome.status !== 'completed' || !last || !isCall(last) || last.status !== 'denied') return outcome;
  const call = last.kind === 'tool' && last.subject ? `${last.name} (${preview(last.subject)})` : last.name;
  const message = `The turn ended when ${call} was refused. ${last.ruling?.reason ?? ''}`.trim();
  return { status: 'denied', error: { kind: 'refusal', message } };
}
