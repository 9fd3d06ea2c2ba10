import { tmpdir } from 'node:os';
import { setImmediate as nextTick } from 'node:timers/promises';
import { execa } from 'execa';
import type { Environment } from '#shared/contract/call.ts';
import { GimbalError } from '#shared/errors.ts';
import { forChild } from '../platform/environment.ts';
import { waitInLine } from '../platform/processes/start-line.ts';
import { newMarker } from '../platform/processes/tree.ts';
import { within } from '../platform/timing.ts';
import { OWN_AGY_VARIABLE } from './hook-protocol.ts';

const TIMEOUT_MS = 30_000;
/** How long output may follow the exit. agy's detached updater inherits the pipes and can hold them for a minute. */
const DRAIN_MS = 200;

export interface AgyReply {
  stdout: string;
  stderr: string;
  exitCode: number;
}

interface CommandOptions {
  env: Environment;
  timeoutMs?: number;
  /** By default a folder outside any project, so that no project's hooks run. */
  cwd?: string;
  signal?: AbortSignal;
  /** Called with all that agy has printed so far, whenever it prints more. */
  onOutput?: (output: string) => void;
}

export interface RunningCommand {
  stdin: NodeJS.WritableStream;
  /** Any exit code is a reply. Rejects if agy could not start or was killed. */
  reply: Promise<AgyReply>;
}

/** Starts an agy command that ends by itself. Its stdin is a pipe, which the caller must close. */
export function startAgyCommand(path: string, args: string[], options: CommandOptions): RunningCommand {
  const { env, timeoutMs = TIMEOUT_MS, cwd = tmpdir(), signal, onOutput } = options;
  const subprocess = execa(path, args, {
    env: { ...forChild(env), [OWN_AGY_VARIABLE]: '1', ...newMarker().env },
    extendEnv: false,
    cwd,
    reject: false,
    timeout: timeoutMs,
    ...(signal && { cancelSignal: signal }),
    killSignal: 'SIGKILL',
    killDescendants: true,
  });
  let printed = '';
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    subprocess[name].setEncoding('utf8').on('data', (text: string) => {
      output[name] += text;
      onOutput?.((printed += text));
    });
  }
  // A write fails only when agy has gone, and its exit says more about that.
  subprocess.stdin.on('error', () => {});

  async function reply(): Promise<AgyReply> {
    const result = Promise.resolve(subprocess);
    const exit = new Promise<number | null>((resolve) => subprocess.nodeChildProcess.once('exit', resolve));
    const exitCode = await Promise.race([exit, result.then((ended) => ended.exitCode ?? null)]);
    await within(DRAIN_MS, result);
    // On a busy thread the timer can fire before the pipes have been read.
    await nextTick();
    subprocess.stdout.destroy();
    subprocess.stderr.destroy();
    if (exitCode !== null) return { stdout: output.stdout.trimEnd(), stderr: output.stderr.trimEnd(), exitCode };
    const { timedOut, code, signal: killedBy } = await result;
    const cause = timedOut ? `gave no answer in ${timeoutMs / 1000} s` : `failed (${code ?? killedBy})`;
    throw new GimbalError(
      'agy_broken',
      `"${path} ${args.join(' ')}" ${cause}. Try it in a terminal, or reinstall agy.`,
    );
  }
  return { stdin: subprocess.stdin, reply: reply() };
}

/** Runs an agy command that answers and exits. */
export async function askAgy(path: string, args: string[], env: Environment): Promise<AgyReply> {
  await waitInLine();
  const { stdin, reply } = startAgyCommand(path, args, { env });
  // Old agy hangs while stdin is open, and on the null device a signed-out agy opens a browser and waits.
  stdin.end();
  return reply;
}
