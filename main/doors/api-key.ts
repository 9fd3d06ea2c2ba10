import type { AgyInstall } from '#shared/agy.ts';
import type { Environment } from '#shared/contract/call.ts';
import { GimbalError, messageOf } from '#shared/errors.ts';
import { redact } from '#shared/redact.ts';
import { VERSION } from '#shared/version.ts';
import { RpcPeer } from '../agy/acp/peer.ts';
import { AgyChild } from '../agy/child.ts';
import { within } from '../system/timing.ts';

const PATIENCE_MS = 30_000;

/** Has agy sign in with the key in its environment. Gimbal checks only that there is one. */
export async function switchToApiKey(install: AgyInstall, env: Environment, cwd: string): Promise<void> {
  if (!env.GEMINI_API_KEY) {
    const message =
      'GEMINI_API_KEY is not set. Add it to this agent’s environment in the editor, and restart the agent.';
    throw new GimbalError('signed_out', message);
  }
  if (!install.abilities.acp) throw new GimbalError('agy_too_old', 'This needs agy 1.5 or later. Run "agy update".');

  const peer = new RpcPeer((message) => child.send(message), {
    onRequest: () => Promise.resolve(undefined),
    onNotification: () => {},
    onUnreadable: () => {},
  });
  const launch = { install, cwd, env, model: null, conversationId: null, addDirs: [], mcpServers: [], guarded: false };
  const child = new AgyChild(launch, ['acp'], (line) => peer.receive(line));
  const clientInfo = { name: 'gimbal', version: VERSION };
  const answered = peer
    .request('initialize', { protocolVersion: 1, clientCapabilities: {}, clientInfo })
    .then(() => peer.request('authenticate', { methodId: 'gemini-api-key' }))
    .then(() => null, messageOf);
  const problem = await within(PATIENCE_MS, Promise.race([answered, child.exited.then(() => 'it exited')]));
  await child.close();
  if (problem === null) return;
  const why = redact(problem ?? 'it did not answer').replaceAll(env.GEMINI_API_KEY, '[redacted]');
  throw new GimbalError('signed_out', `agy did not take the key (${why}). Check it, or run "agy" in a terminal.`);
}
