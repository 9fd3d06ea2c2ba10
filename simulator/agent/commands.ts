import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname } from 'node:path';
import { messageOf } from '#shared/errors.ts';
import type { CommandPlan } from './command-plan.ts';
import { scratchRoot } from './scratch.ts';
import type { Session } from './session.ts';
import type { ToolResult } from './view.ts';

interface Options {
  cwd: string;
  signal: AbortSignal;
  grandchild: boolean;
}

const SLEEP = 'setTimeout(() => {}, process.argv[1] * 1000);';
const LEAVE_GRANDCHILD = `
  const options = { detached: true, stdio: 'ignore', windowsHide: true };
  const child = require('node:child_process').spawn(process.execPath, ['-e', ${JSON.stringify(SLEEP)}, '60'], options);
  child.unref();
  console.log(String(child.pid));`;

export async function runCommand(session: Session, plan: CommandPlan, options: Options): Promise<ToolResult> {
  if (plan.kind === 'program') return runProgram(session, plan.program, plan.args, { ...options, grandchild: false });
  if (plan.kind === 'sleep') {
    const script = options.grandchild ? SLEEP + LEAVE_GRANDCHILD : SLEEP;
    return runProgram(session, process.execPath, ['-e', script, String(plan.seconds)], options);
  }
  try {
    return { kind: 'command', exitCode: plan.exitCode, output: plan.print() };
  } catch (error) {
    return { kind: 'command', exitCode: 1, output: `${messageOf(error)}\n` };
  }
}

async function runProgram(session: Session, program: string, args: string[], options: Options): Promise<ToolResult> {
  const child = spawn(program, args, {
    cwd: options.cwd,
    env: isolatedEnvironment(session.cwd),
    signal: options.signal,
    stdio: ['ignore', 'pipe', 'pipe'],
    // agy gives each command a terminal of its own, so a signal to agy's process group misses it.
    detached: process.platform !== 'win32',
    windowsHide: true,
  });
  if (child.pid) session.sim.log('children', child.pid);
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => (output += text));
  }
  if (options.grandchild) child.stdout.once('data', (pid: string) => session.sim.log('children', Number(pid)));
  await once(child, 'close');
  return { kind: 'command', exitCode: child.exitCode ?? 1, output };
}

/** Nothing inherited may point git or Node at anything outside the scratch folder. */
export function isolatedEnvironment(folder: string): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(GIT_|NODE_|FORCE_COLOR$)/.test(name));
  return {
    ...Object.fromEntries(inherited),
    ELECTRON_RUN_AS_NODE: '1',
    GIT_CEILING_DIRECTORIES: dirname(scratchRoot(folder) ?? folder),
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_EDITOR: 'false',
  };
}
