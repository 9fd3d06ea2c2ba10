import { spawn } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Caller } from '#shared/contract/call.ts';
import { GimbalError } from '#shared/errors.ts';
import { dataDirOf, fullProgramPath, hostLogOf, makePrivateDir } from '../../platform/paths.ts';
import { entryPath } from '../../platform/entries.ts';
import { tryToConnect, type Client } from './socket.ts';
import { hostIsStuck, READS_HISTORY_FLAG, type HostReport } from '../../host/wire.ts';
import { keepTrying } from './reconnect.ts';

/** The holder of the lock may be about to listen or about to exit, so another host is not started at once. */
const START_EVERY_MS = 400;

function startHost(dataDir: string, env: Caller['env'], readsHistory: boolean): Promise<HostReport> {
  const child = spawn(process.execPath, [entryPath('host'), ...(readsHistory ? [READS_HISTORY_FLAG] : [])], {
    env: { ...env, GIMBAL_DATA_DIR: dataDir, ELECTRON_RUN_AS_NODE: '1' },
    // It must hold neither the caller's folder nor its pipes, since it outlives the caller.
    cwd: dataDir,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    detached: true,
    windowsHide: true,
  });
  return new Promise<HostReport>((settle, reject) => {
    child.once('message', (report: HostReport) => settle(report));
    child.once('error', reject);
    child.once('close', (code, signal) =>
      settle({
        kind: 'host_lost',
        message: `Gimbal's host ended as it started (${signal ?? code}). See ${hostLogOf(dataDir)}.`,
      }),
    );
  }).finally(() => {
    if (child.connected) child.disconnect();
    child.unref();
  });
}

/** The host runs in another folder, where a relative path would mean something else. */
function withFullPaths(env: Caller['env']): Caller['env'] {
  const { GIMBAL_AGY: agy, GIMBAL_GEMINI_DIR: geminiDir } = env;
  return {
    ...env,
    ...(agy && { GIMBAL_AGY: fullProgramPath(agy) }),
    ...(geminiDir && { GIMBAL_GEMINI_DIR: resolve(geminiDir) }),
  };
}

/** Connects to the host, starting a windowless one if the app is not running. */
export async function reachHost(who: Omit<Caller, 'signal'>, { readsHistory = false } = {}): Promise<Client> {
  const caller = { ...who, env: withFullPaths(who.env) };
  const dataDir = realpathSync.native(makePrivateDir(dataDirOf(caller.env)));
  let startedAt = -Infinity;
  async function connectOrStart(): Promise<Client | null> {
    const client = await tryToConnect(dataDir, caller);
    if (client || performance.now() - startedAt < START_EVERY_MS) return client;
    const report = await startHost(dataDir, caller.env, readsHistory);
    if (typeof report === 'object') throw new GimbalError(report.kind, report.message);
    startedAt = performance.now();
    return tryToConnect(dataDir, caller);
  }
  return keepTrying(connectOrStart, () => hostIsStuck(dataDir));
}
