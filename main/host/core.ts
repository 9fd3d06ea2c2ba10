import { dispatch, type Caller, type Environment } from '#shared/contract/call.ts';
import { calls } from '#shared/contract/calls.ts';
import { onlyTopics, type Connection } from '#shared/contract/index.ts';
import { GimbalError } from '#shared/errors.ts';
import type { Policy } from '../guard/policy.ts';
import { explainStorageError, openDatabase } from '../platform/database/database.ts';
import type { Database } from '../platform/database/sqlite.ts';
import { logFailure } from '../platform/log.ts';
import { EventBus } from './event-bus.ts';
import { createServices } from './services.ts';

export interface CoreOptions {
  dataDir: string;
  /** The host's own environment. Sessions run in their callers'. */
  env: Environment;
  /** Moves a file to the system's trash. Only the app can. */
  trash?: (path: string) => Promise<void>;
  /** Judges tool calls. By default the core starts threads of its own for that. */
  policy?: Policy;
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

/** Opens the data folder and lets clients call its services. The caller must hold the folder's lock. */
export async function createCore({ dataDir, env, trash = refuseTrash, policy }: CoreOptions): Promise<Core> {
  const db = openDatabase(dataDir);
  const log = (error: unknown) => logFailure(dataDir, error);
  const changes = new EventBus();
  const windows = new Set<AbortSignal>();
  const hasWindow = () => windows.size > 0;
  const services = await createServices({ db, dataDir, env, emit: changes.emit, log, trash, hasWindow, policy });
  let answering = 0;
  let closing = false;

  function connect(who: Omit<Caller, 'signal'>): Connection {
    const gone = new AbortController();
    const caller = { ...who, signal: gone.signal };
    if (who.client === 'window') {
      windows.add(gone.signal);
      services.onWindow(gone.signal);
    }
    return {
      async request(name, input) {
        if (closing) throw new GimbalError('closing', 'Gimbal is closing. Try again in a moment.');
        answering++;
        try {
          return await dispatch(calls, services.handlers, { name, input, caller });
        } catch (error) {
          if (!db.open && !(error instanceof GimbalError))
            throw new GimbalError('closed', 'Gimbal closed before it had answered.');
          const explained = explainStorageError(error, dataDir);
          if (!(explained instanceof GimbalError)) log(error);
          throw explained;
        } finally {
          answering--;
          // The caller hears of what its call changed before it hears the answer.
          changes.flush();
        }
      },
      subscribe(listener, topics) {
        services.onSubscriber(gone.signal);
        const unsubscribe = changes.subscribe(onlyTopics(listener, topics));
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
    isBusy: () => answering > 0 || services.isBusy(),
    async close() {
      closing = true;
      await services.close();
      changes.flush();
      db.close();
    },
  };
}
