import { redact } from '#shared/redact.ts';
import type { Step, StepOf } from '#shared/steps.ts';
import { stepsOf, type Source } from './source.ts';

type ToolStep = StepOf<'tool'>;

const callKey = ({ name, subject }: ToolStep) => `${name} ${redact(subject)}`;

/** The calls that were refused the last time that they were tried. */
async function readRefusals({ trace }: Source): Promise<Map<string, ToolStep['ruling']>> {
  const refusals = new Map<string, ToolStep['ruling']>();
  for await (const step of trace ? stepsOf(trace) : []) {
    if (step.kind !== 'tool') continue;
    if (step.status === 'denied') refusals.set(callKey(step), step.ruling);
    else if (refusals.size > 0) refusals.delete(callKey(step));
  }
  return refusals;
}

/**
 * Antigravity records a refused call as one that failed, and a reader who believed it would try again what the user
 * turned down. The function returned corrects such a step from the session's trace.
 */
export function refusalMarker(source: Source): (step: Step) => Promise<Step> {
  let reading: ReturnType<typeof readRefusals> | undefined;
  return async (step) => {
    if (step.kind !== 'tool' || step.status !== 'failed' || step.exitCode) return step;
    const [refusals, key] = [await (reading ??= readRefusals(source)), callKey(step)];
    return refusals.has(key) ? { ...step, status: 'denied', ruling: refusals.get(key) } : step;
  };
}
