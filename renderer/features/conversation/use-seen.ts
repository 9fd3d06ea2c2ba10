import { useEffect } from 'react';
import type { Conversation } from '#shared/conversations.ts';
import { call } from '../../state/connection.ts';
import { useFocused } from '../../ui/hooks.ts';
import { attempt } from '../../ui/toast.tsx';

/** Makes the open conversation the cockpit's active one, and marks it read while its window has the focus. */
export function useSeen({ id, conversationId, nested, unread, lastActivity }: Conversation): void {
  const focused = useFocused();
  useEffect(() => {
    if (conversationId !== null && !nested) attempt(call('history.select', { id: conversationId }));
  }, [conversationId, nested]);
  useEffect(() => {
    if (unread && focused) attempt(call('conversations.markRead', { id }));
    // When two replies follow each other quickly, `unread` may never be drawn as false between them.
  }, [id, unread, focused, lastActivity]);
}
