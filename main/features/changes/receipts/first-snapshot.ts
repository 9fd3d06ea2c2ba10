import type { Environment } from '#shared/contract/call.ts';
import { GimbalError } from '#shared/errors.ts';
import type { Head, UncoveredPath } from '#shared/receipts.ts';
import { Repository } from '../../../git/repository.ts';
import { refuseIfRunningIn, type Context } from '../context.ts';
import { pathFrom } from '../files.ts';
import { locateInRepository, snapshotRoot } from '../snapshots/ignore-rules.ts';
import type { SnapshotTarget } from '../snapshots/snapshots.ts';
import type { JournalEntry, TurnStart } from './journal.ts';
import type { TurnRecord } from './replay.ts';
import type { StoredReceipt } from './store.ts';
import { TurnRecorder } from './turn-recorder.ts';
import { stampIgnored } from './uncovered.ts';

export interface FirstSnapshotOptions extends Pick<TurnStart, 'hasBackgroundWork'> {
  env: Environment;
  /** A lower limit than the setting's, for a folder that is in no repository. */
  mostLooseFiles?: number;
}

const isTooLarge = (error: unknown) => error instanceof GimbalError && error.kind === 'limit';

export async function headOf(repository: Repository): Promise<Head> {
  const [commit, branch] = await Promise.all([repository.head(), repository.branch()]);
  return { commit, branch };
}

export function recorderFor(
  { snapshots, receipts }: Context,
  receipt: StoredReceipt & Pick<TurnRecord, 'start' | 'before'>,
  env: Environment,
): TurnRecorder {
  const { turnId } = receipt;
  function save(entry: JournalEntry): void {
    receipts.addToJournal(turnId, entry);
    if (entry.kind === 'edit-end' || entry.kind === 'checkpoint') receipts.announceDiff(turnId);
  }
  return new TurnRecorder({ ...receipt, snapshots, env, journal: receipts.journal(turnId), save });
}

/**
 * Reads a repository ahead of a turn, whose own first snapshot then reads only what has changed since. It is refused while
 * a turn runs there, as that turn goes by the difference from one snapshot to the next.
 */
export async function readAhead(context: Context, { project, cwd }: SnapshotTarget, env: Environment): Promise<void> {
  const { snapshots } = context;
  const location = await locateInRepository(new Repository(cwd, env, snapshots.signal));
  const root = await snapshotRoot(cwd, env, location);
  if (location?.top !== root) return;
  refuseIfRunningIn(context, [root]);
  await snapshots.take({ project, cwd: root }, env);
}

/** Notes how a turn finds its folder, and gives the recorder that follows it from there. */
export async function takeFirstSnapshot(context: Context, receipt: StoredReceipt, options: FirstSnapshotOptions) {
  const { snapshots, settings } = context;
  const { project, cwd } = receipt;
  const { env, hasBackgroundWork, mostLooseFiles } = options;
  const repository = new Repository(cwd, env, snapshots.signal);
  const location = await locateInRepository(repository);
  const widest = await snapshotRoot(cwd, env, location);
  const mostFiles = location?.top === widest ? undefined : mostLooseFiles;
  const take = async (root: string) => ({
    root,
    before: await snapshots.take({ project, cwd: root }, env, { mostFiles }),
  });
  const [{ root, before }, head] = await Promise.all([
    take(widest).catch((error: unknown) => {
      if (widest === cwd || !isTooLarge(error) || settings().snapshotFiles === 0) throw error;
      return take(cwd);
    }),
    location && headOf(repository),
  ]);
  const start: TurnStart = {
    root,
    repository: pathFrom(root, location?.top ?? root),
    head,
    ignored: await stampIgnored(root, before.ignored),
    hasBackgroundWork,
    sharedFolders: [],
    readyAt: Date.now(),
  };
  const recorder = recorderFor(context, { ...receipt, start, before }, env);
  await recorder.begin();
  const uncovered: UncoveredPath[] = root === widest ? [] : [{ path: `${widest}/`, reason: 'too-large' }];
  return { recorder, start, before, uncovered };
}
