import type { Handlers } from '#shared/contract/call.ts';
import type { doorCalls } from '#shared/contract/doors.ts';
import { switchToApiKey } from './api-key.ts';
import { delegationHandlers, type DelegationDependencies } from './delegations.ts';
import { findLauncher } from './launcher.ts';
import { threadHandlers } from './threads.ts';

/** What `gimbal acp` and `gimbal mcp` need inside the host, where it outlives their processes. */
export function createDoors(deps: DelegationDependencies): { handlers: Handlers<typeof doorCalls> } {
  const { services, sessions } = deps;
  return {
    handlers: {
      'doors.launcher': (_input, { env }) => findLauncher(env),
      'doors.useApiKey': async (_input, { env }) => {
        await switchToApiKey(await services.agy.install(env), env, services.dataDir);
        return null;
      },
      ...threadHandlers(sessions, services),
      ...delegationHandlers(deps),
    },
  };
}
