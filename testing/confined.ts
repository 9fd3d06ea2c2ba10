import { once } from 'node:events';
import { join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';

const PRIVATE = ['--user', '--map-root-user', '--mount'];

export const canConfine = (await execa('unshare', [...PRIVATE, 'true'], { reject: false })).exitCode === 0;

if (!canConfine) console.warn('Skipping the tests on real disks and watches: they need Linux user namespaces.');

/** A namespace for one test, whose mounts and limits the rest of the machine never sees. */
export async function confine() {
  const holder = execa('unshare', [...PRIVATE, 'sh', '-c', 'echo ready; exec cat'], { reject: false });
  onTestFinished(() => void holder.kill());
  await once(holder.stdout, 'data');
  const entry = ['--target', String(holder.pid), '--user', '--mount', '--preserve-credentials'];
  return {
    run: (program, args, options = {}) =>
      execa('nsenter', [...entry, `--wd=${options.cwd ?? '/'}`, program, ...args], options),
    /** How to reach one of its files from outside. */
    outside: (path) => join('/proc', String(holder.pid), 'root', path),
  };
}
