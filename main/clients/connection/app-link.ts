import { realpathSync } from 'node:fs';
import { findCall } from '#shared/contract/call.ts';
import { calls } from '#shared/contract/calls.ts';
import { onlyTopics, type Batch, type Connection } from '#shared/contract/index.ts';
import type { CoreOptions } from '../../host/core.ts';
import { tryToHost, type Host } from '../../host/host.ts';
import { hostIsStuck } from '../../host/wire.ts';
import { addLoginEnvironment } from '../../platform/environment.ts';
import { logFailure } from '../../platform/log.ts';
import { makePrivateDir } from '../../platform/paths.ts';
import { keepTrying, ReconnectingConnection, type ClosableConnection } from './reconnect.ts';
import { tryToConnect } from './socket.ts';

/** A login shell is busy as it starts, so unless a call needs its environment sooner, the first window goes first. */
const ASK_SHELL_AFTER_MS = 500;

export interface AppLink extends Connection {
  /** Whether turns run in this process, so that quitting would end them. */
  isHost(): boolean;
  /** Called once the link leads to another host, or to none, so that all state must be loaded again. */
  onReconnect(listener: () => void): void;
  /** Ends this process's turns and their processes. Another host's go on. */
  shutdown(): Promise<void>;
}

/** The app's connection to the core. The app is the host if it can be, else a client that takes over when the host leaves. */
export async function linkApp(options: CoreOptions): Promise<AppLink> {
  const dataDir = realpathSync.native(makePrivateDir(options.dataDir));
  const env = { ...options.env };
  let addingEnvironment: Promise<void> | undefined;
  const environmentIsReady = () => (addingEnvironment ??= addLoginEnvironment(env));
  const askingShell = setTimeout(() => void environmentIsReady(), ASK_SHELL_AFTER_MS).unref();
  const listeners = new Set<(batch: Batch) => void>();
  const reconnectListeners: (() => void)[] = [];
  const announceReconnect = () => reconnectListeners.forEach((listener) => listener());
  let host: Host | null = null;

  async function hostOrConnect(): Promise<ClosableConnection | null> {
    host = await tryToHost({ ...options, dataDir, env });
    if (host) return { ...host.core.connect({ client: 'window', env }), closed: new Promise(() => {}) };
    await environmentIsReady();
    return tryToConnect(dataDir, { client: 'window', env });
  }

  async function open(): Promise<ClosableConnection> {
    const opened = await keepTrying(hostOrConnect, () => hostIsStuck(dataDir));
    opened.subscribe((batch) => listeners.forEach((listener) => listener(batch)));
    announceReconnect();
    return opened;
  }

  function reconnect(): void {
    connection.connect().catch((error: unknown) => {
      logFailure(dataDir, error);
      // The windows load their state again. That tries once more, and shows them the reason if it fails too.
      announceReconnect();
    });
  }

  async function shutdown(): Promise<void> {
    clearTimeout(askingShell);
    const opened = await connection.stop();
    await host?.close();
    opened?.close();
  }

  const connection = new ReconnectingConnection(open, reconnect);
  await connection.connect();
  return {
    async request(name, input) {
      // The shell can take a second, which only the calls that start a program should wait for.
      if (findCall(calls, name)?.needsEnv) await environmentIsReady();
      return connection.request(name, input);
    },
    subscribe(subscriber, topics) {
      const listener = onlyTopics(subscriber, topics);
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    isHost: () => host !== null,
    onReconnect: (listener) => reconnectListeners.push(listener),
    shutdown,
    close: () => void shutdown(),
  };
}
