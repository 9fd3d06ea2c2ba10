import { dirname } from 'node:path';
import { fallbackVersionOf } from './electron-runtime.js';
import { SetupError } from './shell.js';

/** @param {string | undefined} feed */
function feedArgs(feed) {
  if (!feed) return [];
  // On Linux an update is not signed, so the connection is all that vouches for it.
  if (!feed.startsWith('https://')) throw new SetupError(`GIMBAL_UPDATE_URL must start with https://, and is ${feed}.`);
  return ['-c.publish.provider=generic', `-c.publish.url=${feed}`];
}

/**
 * The arguments for electron-builder.
 * @param {string} electron The executable that is at hand.
 * @param {string[]} given
 */
export function builderArgs(electron, given) {
  const args = ['--publish', 'never', ...feedArgs(process.env.GIMBAL_UPDATE_URL), ...given];
  const fallbackVersion = fallbackVersionOf(electron);
  if (!fallbackVersion) return args;
  // The installers need tools from the same place as the official Electron, which could not be reached.
  console.error(`Building only the unpacked folder, on Electron ${fallbackVersion} from conda-forge.`);
  return ['--dir', `-c.electronDist=${dirname(electron)}`, `-c.electronVersion=${fallbackVersion}`, ...args];
}
