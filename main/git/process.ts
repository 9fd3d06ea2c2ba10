import { execFile } from 'node:child_process';
import { waitInLine } from '../platform/processes/start-line.ts';

const MOST_OUTPUT_BYTES = 100_000_000;

interface Options {
  input: string | Uint8Array;
  env: NodeJS.ProcessEnv;
  timeout: number;
  signal: AbortSignal | undefined;
}

interface Outcome {
  stdout: Buffer;
  stderr: Buffer;
  /** Undefined if it did not start or was killed. `code` then names the system's error or the signal. */
  exitCode: number | undefined;
  code: string | undefined;
  /** It ran out of time, or wrote more than can be held. */
  isOverLimit: boolean;
}

/** A turn starts git a dozen times or more, and each start through execa would cost the host's thread three times as much. */
export async function run(program: string, args: string[], { input, ...options }: Options): Promise<Outcome> {
  await waitInLine();
  return new Promise((resolve) => {
    const fixed = { encoding: 'buffer', maxBuffer: MOST_OUTPUT_BYTES, windowsHide: true } as const;
    const child = execFile(program, args, { ...options, ...fixed }, (error, stdout, stderr) => {
      const code = typeof error?.code === 'string' ? error.code : (error?.signal ?? undefined);
      const exitCode = code === undefined ? Number(error?.code ?? 0) : undefined;
      const isOverLimit = child.killed && !options.signal?.aborted;
      const finish = () => resolve({ stdout, stderr, exitCode, code, isOverLimit });
      // A cancellation is reported at once, while git may still be removing its locks.
      if (child.pid !== undefined && child.exitCode === null && child.signalCode === null) child.once('exit', finish);
      else finish();
    });
    // A write fails only when git has gone, and its exit says more about that.
    child.stdin?.on('error', () => {}).end(input);
  });
}

/** What it starts gets no terminal, and ends together with it. */
export async function runDetached(program: string, args: string[], { signal, ...options }: Options): Promise<Outcome> {
  // The index's thread asks git too, and is spared loading this.
  const { execa } = await import('execa');
  const result = await execa(program, args, {
    ...options,
    cancelSignal: signal,
    detached: process.platform !== 'win32',
    killDescendants: true,
    reject: false,
    encoding: 'buffer',
    maxBuffer: MOST_OUTPUT_BYTES,
    stripFinalNewline: false,
    extendEnv: false,
  });
  return {
    stdout: Buffer.from(result.stdout ?? []),
    stderr: Buffer.from(result.stderr ?? []),
    exitCode: result.exitCode,
    code: result.code ?? result.signal,
    isOverLimit: result.timedOut || result.isMaxBuffer,
  };
}
