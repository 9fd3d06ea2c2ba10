import { create } from 'zustand';
import type { InboxItem } from '#shared/inbox.ts';
import { call, feed } from './connection.ts';
import type { Loadable } from './feed.ts';
import type { Route } from './routes.ts';

export const useInboxLoad = create<Loadable<InboxItem[]>>(() => ({ value: null, failure: null }));

export const reloadInbox = feed.follow<InboxItem[]>(
  {
    load: () => call('inbox.list', {}),
    apply: (items, changes) => changes.findLast((change) => change.type === 'inbox')?.items ?? items,
  },
  useInboxLoad.setState,
).reload;

const NONE: InboxItem[] = [];

/** Longest wait first. Its length is the one count that the sidebar, the tray and the badge show. */
export const useInbox = (): InboxItem[] => useInboxLoad(({ value }) => value ?? NONE);

export const useInboxCount = (): number => useInboxLoad(({ value }) => value?.length ?? 0);

/** Where the item is dealt with: its plan, or else its conversation. */
export function routeOfItem({ id, sessionId, plan, isOutside }: InboxItem): Route {
  if (plan) return isOutside ? { view: 'conversation', id, artifact: plan.key } : { view: 'plan', id };
  return { view: sessionId === null ? 'conversation' : 'session', id };
}
