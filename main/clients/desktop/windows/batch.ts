import type { Batch } from '#shared/contract/index.ts';

/** Leaves out the steps of sessions that a window does not show. An empty batch is still sent, since the window counts them. */
export function batchForWindow(batch: Batch, watchedSessions: ReadonlySet<string>): Batch {
  const changes = batch.changes.filter((change) => change.type !== 'step' || watchedSessions.has(change.sessionId));
  return { ...batch, changes };
}
