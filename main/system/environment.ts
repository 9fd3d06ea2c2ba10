import { homedir } from 'node:os';
import type { Environment } from '#shared/contract/call.ts';
import { within } from './timing.ts';

export const homeOf = (env: Environment): string => env.HOME ?? env.USERPROFILE ?? homedir();

let loginEnvironment: Promise<Environment> | undefined;

/** What the user's login shell sets up. Empty when the shell fails or is slow, as it only adds to what we have. */
export function readLoginEnvironment(): Promise<Environment> {
  loginEnvironment ??= import('shell-env')
    .then(({ shellEnv }) => within(5000, shellEnv()))
    .then((env) => env ?? {})
    .catch(() => ({}));
  return loginEnvironment;
}

/** Leaves out what would turn an Electron program that the agent starts into plain Node. */
export function forChild(env: Environment): Environment {
  const { ELECTRON_RUN_AS_NODE: _asNode, ...rest } = env;
  return rest;
}
