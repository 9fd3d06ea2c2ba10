import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { entryPath } from '../main/entries.ts';
import { takeLock } from '../main/serve/lock.ts';
import { isAlive, scratchMachine } from './gimbal.ts';

export function isHosted(dataDir) {
  const unlock = takeLock(dataDir);
  unlock?.();
  return unlock === null;
}

/** The real command, run from its sources against a windowless host. */
export function commandLine(scenario = {}) {
  const machine = scratchMachine(scenario);
  const hostPid = () => Number(readFileSync(join(machine.dataDir, 'host.pid'), 'utf8'));
  const spawn = (args, options = {}) =>
    execa(process.execPath, [entryPath('cli'), ...args], {
      cwd: machine.workspace,
      env: machine.env,
      extendEnv: false,
      reject: false,
      ...options,
    });

  async function killHost(signal = 'SIGKILL') {
    const pid = hostPid();
    process.kill(pid, signal);
    await expect.poll(() => isAlive(pid)).toBe(false);
  }
  onTestFinished(async () => {
    if (!isHosted(machine.dataDir)) return;
    const pid = hostPid();
    process.kill(pid);
    while (isAlive(pid)) await new Promise((resolve) => setTimeout(resolve, 20));
  });

  return {
    ...machine,
    spawn,
    hostPid,
    killHost,
    gimbal: (...args) => spawn(args, { stdin: 'ignore' }),
    async json(...args) {
      const { stdout, exitCode } = await spawn(['--json', ...args], { stdin: 'ignore' });
      return { exitCode, value: JSON.parse(stdout) };
    },
  };
}
