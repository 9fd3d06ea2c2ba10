import { redact } from '#shared/redact.ts';
import type { Turn } from '#shared/sessions.ts';
import { isCall, type Step } from '#shared/steps.ts';
import type { Outcome } from '../agy/driver.ts';
import { isNotice, noticeFailure } from '../agy/failures.ts';

const PREVIEW_CHARACTERS = 300;

export const preview = (text: string): string =>
  redact(text.slice(0, 4 * PREVIEW_CHARACTERS))
    .trim()
    .slice(0, PREVIEW_CHARACTERS)
    .toWellFormed();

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
  const at = steps.findLastIndex((step) => isReply(step) && step.text.trim() !== '');
  const reply = lastReply(steps.slice(0, at + 1));
  const calls = steps
    .slice(at + 1)
    .filter(isCall)
    .filter((step) => !step.bySubagent);
  if (calls.length === 0 && isNotice(reply)) return noticeFailure(reply);
  // The agent hears of a hook's denial and may carry on. Any other refusal ends the turn, even among parallel calls.
  const refused = calls.findLast(
    (step) => step.status === 'denied' && (step === calls.at(-1) || step.ruling?.by !== 'guard'),
  );
  if (outcome.status !== 'completed' || !refused) return outcome;
  const call =
    refused.kind === 'tool' && refused.subject ? `${refused.name} (${preview(refused.subject)})` : refused.name;
  const why = refused.ruling?.by === 'person' ? ' by the user.' : `. ${refused.ruling?.reason ?? ''}`;
  const message = `The turn ended when ${call} was refused${why}`.trim();
  return { status: 'denied', error: { kind: 'refusal', message } };
}
