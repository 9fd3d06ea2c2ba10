import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { root, run, SetupError, TO_STDERR } from './shell.js';

const modules = join(root, 'node_modules');
export const projectNode = join(modules, 'node', 'bin', process.platform === 'win32' ? 'node.exe' : 'node');

/** @param {string[]} args */
export function npm(args, cwd = root) {
  // Under "npm install --global" or "npm pack --dry-run" those options would be inherited.
  const inherited = /^npm_config_(?:global|location|prefix|dry_run)$/i;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name)));
  const options = { ...TO_STDERR, cwd, env };
  const script = process.env.npm_execpath;
  if (script?.endsWith('npm-cli.js')) run(process.execPath, [script, ...args], options);
  else run('npm', args, { ...options, shell: process.platform === 'win32' });
}

function isInstalled() {
  const lockfile = join(root, 'package-lock.json');
  const npmRecord = join(modules, '.package-lock.json');
  if (!existsSync(npmRecord) || !existsSync(join(modules, 'electron-vite'))) return false;
  return statSync(npmRecord).mtimeMs + 2000 >= statSync(lockfile).mtimeMs;
}

/** Installs the dependencies when they are missing or older than the lockfile. Returns a Node 24 for the tools. */
export function ensureDependencies() {
  if (!isInstalled()) {
    console.error('Installing dependencies…');
    // `install` rather than `ci` over an existing tree: it is quicker, and this script may be running on that tree's Node.
    npm([existsSync(modules) ? 'install' : 'ci', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error']);
  }
  if (existsSync(projectNode)) return projectNode;
  if (Number.parseInt(process.versions.node) >= 24) return process.execPath;
  // The `node` package fetches its binary in an install script, which `--ignore-scripts` skips.
  npm(['rebuild', 'node', '--ignore-scripts=false']);
  if (existsSync(projectNode)) return projectNode;
  throw new SetupError('Could not fetch Node 24 for the tools. Install Node 24 or later, then try again.');
}
