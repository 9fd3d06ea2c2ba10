// npm runs this after every install in a checkout, where there is nothing to do. It is also the only script that npm
// runs before it packs a clone for "npm install git+…", and there it must build.
import { existsSync, realpathSync } from 'node:fs';
import { join, sep } from 'node:path';
import { attempt, root } from './shell.js';

const startedIn = realpathSync(process.env.INIT_CWD ?? root);
const isForAnotherProject = !`${startedIn}${sep}`.startsWith(`${root}${sep}`);
const runner = join(root, 'scripts', 'run.js');

if (isForAnotherProject && !existsSync(join(root, 'out')) && !attempt(process.execPath, [runner, 'build'])) {
  process.exitCode = 1;
}
