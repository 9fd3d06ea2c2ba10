import { spawnSync } from 'node:child_process';
import { isOnPath, run, SetupError, TO_STDERR } from './shell.js';

const LIBRARIES = ['libgtk-3-0', 'libnss3', 'libasound2', 'libgbm1', 'libxss1', 'libxtst6', 'libnotify4'];

/** Without a font for emoji, Chromium searches all fonts again for each one that it draws. */
const FONTS = ['fonts-dejavu-core', 'fonts-noto-color-emoji'];

/** The Debian package behind each program that a screenless test run needs. */
const TEST_PROGRAMS = {
  'xvfb-run': 'xvfb',
  xauth: 'xauth',
  'dbus-launch': 'dbus-x11',
  dunst: 'dunst',
  git: 'git',
  gh: 'gh',
};

/** Debian 13 and Ubuntu 24.04 renamed some libraries. @param {string} name */
function currentName(name) {
  const { stdout } = spawnSync('apt-cache', ['show', `${name}t64`], { encoding: 'utf8' });
  return stdout ? `${name}t64` : name;
}

/** @param {string[]} packages */
function install(packages) {
  if (!isOnPath('apt-get')) {
    throw new SetupError(`Install your system's equivalents of these Debian packages: ${packages.join(' ')}`);
  }
  if (process.getuid?.() !== 0) {
    const command = `sudo apt-get update && sudo apt-get install -y ${packages.map(currentName).join(' ')}`;
    throw new SetupError(`Some system packages are missing. Run this, then try again:\n\n  ${command}\n`);
  }
  console.error(`Installing system packages: ${packages.join(' ')}`);
  const options = { ...TO_STDERR, env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } };
  run('apt-get', ['update', '-qq'], options);
  run('apt-get', ['install', '-y', '-qq', ...packages.map(currentName)], options);
}

/**
 * Makes sure that Electron can start on Linux.
 * @param {string} electron
 * @param {{ forTests: boolean }} options
 */
export function ensureLinuxPackages(electron, { forTests }) {
  if (process.platform !== 'linux') return;
  const { stdout } = spawnSync('ldd', [electron], { encoding: 'utf8' });
  const programs = Object.entries(forTests ? TEST_PROGRAMS : {}).filter(([program]) => !isOnPath(program));
  if (!stdout?.includes('not found') && programs.length === 0) return;
  install([...LIBRARIES, ...FONTS, ...programs.map(([, name]) => name)]);
}
