import { dispatch, type Caller, type Environment, type Handlers } from '#shared/contract/call.ts';
import { calls } from '#shared/contract/calls.ts';
import type { Change, Connection } from '#shared/contract/index.ts';
import { GimbalError } from '#shared/errors.ts';
import { DAY_MS } from '#shared/format.ts';
import { Agy } from '../agy/service.ts';
import { Guard } from '../guard/guard.ts';
import { guardHandlers } from '../guard/handlers.ts';
import { createHistory } from '../history/service.ts';
import { createHandoff } from '../handoff/service.ts';
import { createUsage } from '../usage/service.ts';
import { createDoctor } from '../doctor/service.ts';
import { createWorkspace } from '../workspace/service.ts';
import { createDoors } from '../doors/service.ts';
import { sessionHandlers } from '../sessions/handlers.ts';
import { Images } from '../sessions/images.ts';
import type { TurnObserver } from '../sessions/live-session.ts';
import { SessionRecords } from '../sessions/records.ts';
import { Requests } from '../sessions/requests.ts';
import { Sessions } from '../sessions/sessions.ts';
import { SessionStore } from '../sessions/store.ts';
import { createSharing } from '../sharing/service.ts';
import { Backups } from '../store/backup.ts';
import { explainStorageError, openDatabase } from '../store/database.ts';
import { ProcessLedger } from '../store/process-ledger.ts';
import { createSettings } from '../store/settings.ts';
import type { Database } from '../store/sqlite.ts';
import { Values } from '../store/values.ts';
import { Changes } from './changes.ts';
import { logFailure } from '../system/log.ts';
import { geminiDirOf } from '../system/paths.ts';

export interface CoreOptions {
  dataDir: string;
  /** The host's own environment. Sessions run in their callers'. */
  env: Environment;
  /** Moves a file to the system's trash. Only the app can. */
  trash?: (path: string) => Promise<void>;
}

export interface Core {
  db: Database;
  connect(caller: Omit<Caller, 'signal'>): Connection;
  /** Whether a turn is running or a call is being answered. */
  isBusy(): boolean;
  close(): Promise<void>;
}

function refuseTrash(): Promise<void> {
  return Promise.reject(
    new GimbalError('busy', 'Only the app can use the trash. Try again when the running turns have ended.'),
  );
}

/** Builds every service and hands it what it needs. The caller must hold the data folder's lock. */
export async function createCore({ dataDir, env, trash = refuseTrash }: CoreOptions): Promise<Core> {
  const db = openDatabase(dataDir);
  const log = (error: unknown) => logFailure(dataDir, error);
  const changes = new Changes();
  const emit = changes.emit;
  const values = new Values(db);
  const ledger = new ProcessLedger(db);
  // A write that fails here must not keep the host from starting.
  await ledger.open().catch(log);

  const { handlers: settingsHandlers, current: settings } = createSettings(values, (change: Change, key) => {
    emit(change, key);
    sessions.scheduler.advance();
  });
  const agy = new Agy({ values, settings, emit });
  const guard = new Guard({ db, dataDir, ledger, settings, emit });
  const images = new Images(db, dataDir);
  const requests = new Requests(emit);
  const records = new SessionRecords(new SessionStore(db), emit);
  const backups = new Backups(dataDir);
  // The backup is not waited for, and starts once the turn's end is stored.
  const backUpSoon = async () => void setImmediate(() => closing || void backups.makeIfDue().catch(log));
  const observers: TurnObserver[] = [{ afterTurn: backUpSoon }];
  const { handlers: sharingHandlers, furnishing } = createSharing({ services: { agy }, values, emit });
  const services = {
    furnishing,
    db,
    dataDir,
    agy,
    guard,
    images,
    ledger,
    observers,
    records,
    requests,
    settings,
    emit,
    log,
  };
  const sessions = new Sessions(services);
  const windows = new Set<AbortSignal>();
  const history = createHistory({
    db,
    dataDir,
    geminiDir: geminiDirOf(env),
    emit,
    trash,
    isDriven: (conversationId) => sessions.isDriven(conversationId),
    release: (conversationId) => sessions.releaseConversation(conversationId),
    isWatched: () => windows.size > 0,
  });
  const handoff = createHandoff({ services, sessions, history });
  const usage = createUsage({ services, history, values, emit });
  observers.push(usage.observer);
  const doctor = createDoctor({ services, history, values, emit });
  const workspace = createWorkspace({ services, sessions, values, env, prices: () => usage.priceList() });
  observers.push(workspace.observer);
  const doors = createDoors({ services, sessions, startInWorktree: workspace.handlers['worktrees.start'] });

  const handlers: Handlers<typeof calls> = {
    ...settingsHandlers,
    ...agy.handlers,
    ...sharingHandlers,
    ...sessionHandlers(sessions, services, values),
    ...guardHandlers(guard, sessions, history),
    ...history.handlers,
    ...doors.handlers,
    ...workspace.handlers,
    ...doctor.handlers,
    ...usage.handlers,
    ...handoff.handlers,
  };

  await images.prune().catch(log);
  const daily = setInterval(() => void images.prune().catch(log), DAY_MS).unref();
  let answering = 0;
  let closing = false;

  function connect(who: Omit<Caller, 'signal'>): Connection {
    const gone = new AbortController();
    const caller = { ...who, signal: gone.signal };
    if (who.door === 'window') {
      windows.add(gone.signal);
      requests.attend(null, gone.signal);
      history.watch();
    }
    return {
      async request(name, input) {
        if (closing) throw new GimbalError('closing', 'Gimbal is closing. Try again in a moment.');
        answering++;
        try {
          return await dispatch(calls, handlers, { name, input, caller });
        } catch (error) {
          const explained = explainStorageError(error, dataDir);
          if (!(explained instanceof GimbalError)) log(error);
          throw explained;
        } finally {
          answering--;
          // The caller hears of what its call changed before it hears the answer.
          changes.flush();
        }
      },
      subscribe(listener) {
        const unsubscribe = changes.subscribe(listener);
        gone.signal.addEventListener('abort', unsubscribe);
        return unsubscribe;
      },
      close() {
        windows.delete(gone.signal);
        gone.abort();
      },
    };
  }

  return {
    db,
    connect,
    isBusy: () => answering > 0 || sessions.scheduler.isBusy,
    async close() {
      closing = true;
      clearInterval(daily);
      await sessions.close().catch(log);
      await Promise.all([usage.close(), doctor.close(), workspace.close()]);
      await Promise.all([guard.close(), history.close(), backups.settled()]);
      changes.flush();
      await Promise.try(() => ledger.close()).catch(log);
      db.close();
    },
  };
}
