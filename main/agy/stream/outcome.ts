import { asArray, asObject, asString, type JsonObject } from '#shared/json.ts';
import { COMPLETED, type Outcome } from '../driver.ts';
import { complaintIn, exitFailure, failure, type Exit } from '../failures.ts';

/** The permissions that a turn lacked. Before 1.1.27 only stderr names them. */
export function deniedActions(result: JsonObject, stderr: string): string[] {
  const listed = asArray(result.denied_actions).map((denied) => asString(asObject(denied).action) ?? 'a tool');
  return listed.length > 0
    ? listed
    : Array.from(stderr.matchAll(/required the "([^"]+)" permission/g), ([, action = '']) => action);
}

/** `SUCCESS` can also mean denied, timed out or failed. `exit` is null while the process lives on. */
export function outcomeOf(result: JsonObject, stderr: string, exit: Exit | null): Outcome {
  const { status, finished_reason: reason } = result;
  const error = asString(result.error);
  const tail = stderr ? { stderr } : {};

  if (reason === 'print_timeout' || stderr.includes('print timeout after')) {
    const message = 'agy ran out of its own time limit, and the reply is partial. Send a follow-up to carry on.';
    return { status: 'timeout', error: { kind: 'timeout', message, ...tail } };
  }
  if (reason === 'interrupted' || error === 'interrupted' || status === 'CANCELED' || status === 'INTERRUPTED') {
    return { status: 'cancelled', error: { kind: 'cancelled', message: 'agy was interrupted.', ...tail } };
  }
  if (status !== 'SUCCESS' || error || reason === 'error' || /^AGY_ERROR:/m.test(stderr)) {
    const message = error || (complaintIn(stderr) ?? `agy ended the turn with the status ${JSON.stringify(status)}.`);
    return failure({ kind: 'agy', message }, stderr);
  }
  if (exit?.code) return exitFailure(exit, stderr);

  const denied = deniedActions(result, stderr);
  if (denied.length === 0 || asString(result.response)?.trim()) return COMPLETED;
  const message = `agy had no permission for: ${denied.join(', ')}. Print mode cannot ask; run with the guard, or allow it in agy's settings.`;
  return { status: 'denied', error: { kind: 'refusal', message, ...tail } };
}
