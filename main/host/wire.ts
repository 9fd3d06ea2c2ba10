import type { Socket } from 'node:net';
import { join } from 'node:path';
import type { Caller } from '#shared/contract/call.ts';
import type { Batch, Topic } from '#shared/contract/index.ts';
import { GimbalError, type Failure } from '#shared/errors.ts';
import { parseObject, type JsonObject } from '#shared/json.ts';
import { LineSplitter } from '../platform/lines.ts';

// The local socket carries one JSON object a line. A client opens with `hello`, and the host answers it first.

const LARGEST_MESSAGE = 256 * 1024 * 1024;

/** A named pipe has no folder to keep other users out, so a client also proves that it can read this file. */
/** Tells a windowless host that the command which starts it is about to read the history. */
export const READS_HISTORY_FLAG = '--reads-history';

export const tokenFileOf = (dataDir: string): string => join(dataDir, 'host.token');

/** Only for a person who has to end a stuck host. The lock says whether there is one. */
export const pidFileOf = (dataDir: string): string => join(dataDir, 'host.pid');

/** Where the host listens. For a long data path that is under the host's own `TMPDIR`, which a client cannot know. */
export const addressFileOf = (dataDir: string): string => join(dataDir, 'host.address');

/** What a starting host tells the client that started it. */
export type HostReport = 'listening' | 'taken' | Failure;

export const hostIsStuck = (dataDir: string): GimbalError =>
  new GimbalError(
    'host_lost',
    `Another Gimbal holds ${dataDir} but does not answer. End the process named in ${pidFileOf(dataDir)}, then try again.`,
  );

export type ClientMessage =
  // A 0.1.0 host hangs up without a word on a hello that has no `door`.
  | { type: 'hello'; version: string; token: string; caller: Omit<Caller, 'signal'> & { door: 'window' | 'command' } }
  | { type: 'subscribe'; id: number; topics?: readonly Topic[] }
  | { type: 'call'; id: number; name: string; input: unknown };

export type HostMessage =
  | { type: 'welcome' }
  // A 0.1.0 host does not send its version.
  | { type: 'refused'; failure: Failure; version?: string }
  | { type: 'batch'; id: number; batch: Batch }
  | { type: 'answer'; id: number; value: unknown }
  | { type: 'failure'; id: number; failure: Failure };

export function send(socket: Socket, message: ClientMessage | HostMessage): void {
  if (socket.writable) socket.write(`${JSON.stringify(message)}\n`);
}

/** Anything unreadable ends the connection, and its `close` event is the only report of an end. */
export function receive(socket: Socket, onMessage: (message: JsonObject) => void): void {
  const lines = new LineSplitter(LARGEST_MESSAGE, {
    onLine(line) {
      const message = parseObject(line);
      if (message) onMessage(message);
      else socket.destroy();
    },
    onTooLong: () => socket.destroy(),
  });
  socket.on('data', (chunk: Buffer) => lines.push(chunk));
  socket.on('error', () => socket.destroy());
}
