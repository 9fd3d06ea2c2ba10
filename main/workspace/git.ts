import { execa } from 'execa';
import { GimbalError } from '#shared/errors.ts';

export interface GitOptions {
  /** Written to git's standard input. */
  input?: string;
  /** Added to the environment. */
  env?: Record<string, string | undefined>;
  /** Exit codes that are an answer rather than a failure. Only 0 by default. */
  expect?: number[];
  /** In milliseconds; a minute by default. */
  timeout?: number;
}

// Set when Gimbal is started from a git hook; they would point git at that repository instead of `cwd`.
const INHERITED = {
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
  GIT_COMMON_DIR: undefined,
};

/** Runs git. It never prompts, takes no optional lock, and answers in English. */
export async function git(
  cwd: string,
  args: string[],
  options: GitOptions = {},
): Promise<{ stdout: string; exitCode: number }> {
  const { input = '', env, expect = [0], timeout = 60_000 } = options;
  const result = await execa('git', ['-C', cwd, '-c', 'core.fsmonitor=false', '-c', 'core.quotePath=false', ...args], {
    input,
    timeout,
    reject: false,
    stripFinalNewline: false,
    env: { ...INHERITED, GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0', LC_ALL: 'C', ...env },
  });
  const { stdout, exitCode } = result;
  if (exitCode !== undefined && expect.includes(exitCode)) return { stdout, exitCode };
  if (result.code === 'ENOENT')
    throw new GimbalError('git_missing', 'git was not found. Install it and put it on PATH.');
  throw new GimbalError(
    'git_failed',
    `git ${args[0]} failed in ${cwd}: ${result.stderr.trim() || result.shortMessage}`,
  );
}
