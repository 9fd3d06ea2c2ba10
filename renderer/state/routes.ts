// Every window parses a route before its first frame, and this part of zod loads several times faster than the whole.
import { z } from 'zod/mini';

const step = z.optional(z.pipe(z.coerce.number(), z.int().check(z.gte(0))));
const id = z.string().check(z.minLength(1));
const text = z.optional(z.string());

/** Every screen that a window can show. To add one, add it here and in `app/views.tsx`. */
const route = z.discriminatedUnion('view', [
  z.object({ view: z.literal('home'), project: text }),
  z.object({ view: z.literal('new'), folder: text }),
  // `session` and `conversation` open the same screen. Here `step` is a position in the session's trace.
  z.object({ view: z.literal('session'), id, step }),
  z.object({ view: z.literal('inbox') }),
  z.object({ view: z.literal('plan'), id }),
  z.object({
    view: z.literal('conversation'),
    id,
    /** Antigravity's index of the step to show. */
    step,
    /** The text to mark in that step, one term on each line. */
    terms: text,
    /** The name of an artifact to open, and the text to mark in it. */
    artifact: text,
    find: text,
  }),
  z.object({ view: z.literal('search'), query: text }),
  z.object({ view: z.literal('handoff'), id }),
  z.object({ view: z.literal('usage') }),
  z.object({ view: z.literal('doctor') }),
  z.object({ view: z.literal('prices') }),
  z.object({ view: z.literal('plugin') }),
  z.object({ view: z.literal('skills') }),
  z.object({ view: z.literal('integrations') }),
  z.object({ view: z.literal('welcome') }),
  z.object({
    view: z.literal('review'),
    id,
    turn: text,
    scope: z.optional(z.enum(['uncommitted', 'branch'])),
    file: text,
  }),
  z.object({ view: z.literal('compare'), id }),
  z.object({ view: z.literal('rules') }),
  z.object({ view: z.literal('settings') }),
]);

export type Route = z.output<typeof route>;

/** As in `#/session?id=…&step=12`. */
export function hashOf({ view, ...fields }: Route): string {
  const given = Object.entries<string | number | undefined>(fields).filter(([, value]) => value !== undefined);
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return `#/${view}${query && `?${query}`}`;
}

/** A hash that names no screen leads home. */
export function routeOf(hash: string): Route {
  const [, name, query] = /^#\/([^?]*)\??(.*)$/.exec(hash) ?? [];
  // Version 0.1.0 stored windows under the Inbox's former name.
  const view = name === 'needs-you' ? 'inbox' : name;
  return route.safeParse({ ...Object.fromEntries(new URLSearchParams(query)), view }).data ?? { view: 'home' };
}
