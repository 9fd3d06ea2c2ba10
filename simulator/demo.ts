import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, realpath, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { GimbalError, messageOf } from '#shared/errors.ts';
import { isolatedEnvironment } from './agent/commands.ts';
import { writeDemoHistory } from './demo-history.ts';
import { DEMO_COMMITS } from './demo-project.ts';
import { DEMO_SCENARIO } from './demo-scenario.ts';
import { installSimulator } from './install.ts';
import { SCRATCH_MARKER } from './layout.ts';

export interface Demo {
  env: { GIMBAL_DATA_DIR: string; GIMBAL_GEMINI_DIR: string; GIMBAL_AGY: string; GIMBAL_DEMO: '1' };
  /** The sample repository. */
  workspace: string;
}

/** Sets the demo up in a folder of its own, keeping whatever was done there before. */
export async function prepareDemo(folder: string): Promise<Demo> {
  await mkdir(folder, { recursive: true });
  const root = await realpath(folder);
  const workspace = join(root, 'tabsplit');
  const geminiDir = join(root, 'gemini');
  // Marking the root covers worktrees too, which live in the data folder.
  await writeFile(join(root, SCRATCH_MARKER), 'The simulated agy may edit files and run tests below this folder.\n');
  if (!existsSync(workspace)) await buildAside(workspace, createRepository);
  await writeDemoHistory(geminiDir, { main: workspace });

  // Written every time, because the app may have moved or been updated.
  const { path } = installSimulator(join(root, 'simulator'), { ...DEMO_SCENARIO, geminiDir });
  return {
    env: { GIMBAL_DATA_DIR: join(root, 'data'), GIMBAL_GEMINI_DIR: geminiDir, GIMBAL_AGY: path, GIMBAL_DEMO: '1' },
    workspace,
  };
}

/** A folder left half made would be taken for a finished one at the next start. */
async function buildAside(target: string, build: (dir: string) => Promise<void>): Promise<void> {
  const draft = `${target}.draft`;
  await rm(draft, { recursive: true, force: true });
  await mkdir(draft);
  await build(draft);
  await rename(draft, target);
}

async function createRepository(dir: string): Promise<void> {
  await git(dir, ['init', '--initial-branch=main']);
  await git(dir, ['config', 'user.name', 'Gimbal demo']);
  await git(dir, ['config', 'user.email', 'demo@example.invalid']);
  // The script's edits look for LF line ends, in worktrees too.
  await git(dir, ['config', 'core.autocrlf', 'false']);
  for (const [position, { message, files }] of DEMO_COMMITS.entries()) {
    for (const [name, text] of Object.entries(files)) {
      await mkdir(dirname(join(dir, name)), { recursive: true });
      await writeFile(join(dir, name), text);
    }
    const date = new Date(Date.now() - (DEMO_COMMITS.length - position) * 86_400_000).toISOString();
    await git(dir, ['add', '--all']);
    await git(dir, ['commit', '--message', message], { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date });
  }
}

async function git(cwd: string, args: string[], env: NodeJS.ProcessEnv = {}): Promise<void> {
  try {
    await promisify(execFile)('git', args, { cwd, env: { ...isolatedEnvironment(cwd), ...env }, windowsHide: true });
  } catch (error) {
    const message = `The demo needs git 2.28 or later on the PATH to make its sample repository: ${messageOf(error)}`;
    throw new GimbalError('git', message, { cause: error });
  }
}
