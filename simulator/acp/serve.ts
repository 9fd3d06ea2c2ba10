import type { CommandLine } from '../command-line.ts';
import { lingerIfAsked, type Runtime } from '../runtime.ts';
import { Peer } from './peer.ts';
import { Server } from './server.ts';

/** `agy acp`. Resolves with the exit code once stdin has closed. */
export async function serveAcp(sim: Runtime, line: CommandLine): Promise<number> {
  const peer = new Peer(sim);
  const { replay } = sim.scenario;
  const server = replay
    ? new (await import('../replay/acp.ts')).AcpReplay(sim, peer, replay)
    : new Server(sim, line, peer);
  await peer.listen((request) => server.handle(request));
  await lingerIfAsked(sim);
  server.cancelAll();
  return 0;
}
