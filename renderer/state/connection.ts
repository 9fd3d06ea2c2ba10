import { flushSync } from 'react-dom';
import type { Bridge, DesktopCallFunction, Reply, WindowEvent } from '#shared/contract/desktop.ts';
import { typedCalls } from '#shared/contract/index.ts';
import { GimbalError } from '#shared/errors.ts';
import { EventQueue } from './event-queue.ts';
import { createFeed } from './feed.ts';

declare global {
  interface Window {
    gimbal: Bridge;
  }
}

export const feed = createFeed();

const events = new EventQueue<WindowEvent>((arrived) => flushSync(() => arrived.forEach(feed.receive)));

export async function request(name: string, input: unknown): Promise<unknown> {
  const reply = JSON.parse(await window.gimbal.request(name, input)) as Reply;
  // The changes that came before an answer must not be applied on top of it.
  events.flush();
  if ('failure' in reply) throw new GimbalError(reply.failure.kind, reply.failure.message);
  return reply.value;
}

export const call = typedCalls({ request });

export const callDesktop = request as DesktopCallFunction;

window.gimbal.listen((json) => events.push(JSON.parse(json) as WindowEvent));
