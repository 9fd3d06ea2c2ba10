// The host that a command starts when the app is not running. It lives only as long as it is needed.
import { toFailure } from '#shared/errors.ts';
import { logFailure } from '../platform/log.ts';
import { dataDirOf } from '../platform/paths.ts';
import { tryToHost, type Host } from './host.ts';
import type { HostReport } from './wire.ts';

/** Long enough for a script's next command to find it, and a warm agy with it. */
const LINGER_MS = 3000;

const dataDir = dataDirOf(process.env);

function report(message: HostReport): Promise<unknown> {
  return new Promise((resolve) => (process.connected ? process.send?.(message, resolve) : resolve(null)));
}

function stayWhileNeeded(host: Host): void {
  const exit = () => void host.close().finally(() => process.exit());
  let neededAt = performance.now();
  let idleSince = neededAt;
  setInterval(() => {
    const clients = host.clients();
    const isBusy = host.core.isBusy();
    if (isBusy || clients.some((client) => client !== 'window')) neededAt = performance.now();
    if (isBusy) idleSince = performance.now();
    // A waiting app or a newer version takes over. A command between two of its calls is given a moment; an editor's client reconnects.
    const mayStepDown =
      clients.includes('window') &&
      !isBusy &&
      (!clients.includes('command') || performance.now() - idleSince > LINGER_MS);
    if (mayStepDown || performance.now() - neededAt > LINGER_MS) exit();
  }, 50);
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, exit);
  process.on('uncaughtException', (error) => {
    logFailure(dataDir, error);
    exit();
  });
}

try {
  const host = await tryToHost({ dataDir, env: process.env });
  if (host) stayWhileNeeded(host);
  await report(host ? 'listening' : 'taken');
} catch (error) {
  await report(toFailure(error));
  process.exit(1);
}
