import { Ellipsis, SearchX, SquarePen, Trash2 } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { Session } from '#shared/sessions.ts';
import { ChangesPanel } from '../changes/changes-panel.tsx';
import { HandoffMenuItems } from '../handoff/actions.tsx';
import { HandoffBanner } from '../handoff/banner.tsx';
import { HandoffPanel } from '../handoff/panel.tsx';
import { View } from '../shell/view.tsx';
import { call } from '../state/connection.ts';
import type { Route } from '../state/places.ts';
import { navigate } from '../state/route.ts';
import { useApp } from '../state/store.ts';
import { useSource } from '../state/use-source.ts';
import { TimePanel } from '../timeline/time-panel.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { Confirm } from '../ui/dialog.tsx';
import { useWindowEvent } from '../ui/hooks.ts';
import { Menu, MenuItem } from '../ui/menu.tsx';
import { Empty, Pending } from '../ui/states.tsx';
import { attempt } from '../ui/toast.tsx';
import { DetailsPanel } from './details-panel.tsx';
import { projectName, projectOf } from './projects.ts';
import { SessionComposer } from './session-composer.tsx';
import { SessionMark } from './session-mark.tsx';
import { SessionTimeline } from './session-timeline.tsx';
import { traceSource, turnsSource } from './sources.ts';

type SessionRoute = Extract<Route, { view: 'session' }>;

export function SessionView({ route }: { route: SessionRoute }) {
  const session = useApp((app) => app.sessions.find(({ id }) => id === route.id));
  if (session) return <OpenSession session={session} route={route} />;
  return <AbsentSession id={route.id} />;
}

/** The answer that starts a session can arrive before the change that lists it, so the core is asked first. */
function AbsentSession({ id }: { id: string }) {
  const turns = useSource(turnsSource, id);
  const home = <Button onClick={() => navigate({ view: 'home' })}>Show all sessions</Button>;
  return (
    <View title="Session">
      {turns.failure ? (
        <Empty icon={SearchX} title="This session is not here" action={home}>
          {turns.failure.message}
        </Empty>
      ) : (
        <Pending what="the session" state={turns} />
      )}
    </View>
  );
}

function OpenSession({ session, route }: { session: Session; route: SessionRoute }) {
  const turns = useSource(turnsSource, session.id);
  const trace = useSource(traceSource, session.id);
  useMarkRead(session);

  const reveal = (step: number) => navigate({ ...route, step });
  const tabs = [
    { id: 'changes', label: 'Changes', content: <ChangesPanel session={session} /> },
    { id: 'details', label: 'Details', content: <DetailsPanel session={session} turns={turns.value ?? []} /> },
    {
      id: 'time',
      label: 'Time',
      content: <TimePanel steps={trace.value ?? []} turns={turns.value ?? []} folder={session.cwd} onReveal={reveal} />,
    },
    { id: 'handoff', label: 'Handoff', content: <HandoffPanel conversationId={session.conversationId} /> },
  ];

  return (
    <View
      title={session.title}
      beside={
        <span className="hidden max-w-40 shrink-0 truncate text-faint sm:block">{projectName(projectOf(session))}</span>
      }
      actions={
        <>
          <output aria-label="Status" className="mr-1 flex">
            <SessionMark session={session} />
          </output>
          <SessionMenu session={session} />
        </>
      }
      tabs={tabs}
    >
      {session.conversationId && <HandoffBanner conversationId={session.conversationId} />}
      {turns.value && trace.value ? (
        <>
          <SessionTimeline session={session} turns={turns.value} steps={trace.value} reveal={route} />
          <SessionComposer session={session} turns={turns.value} failure={trace.failure ?? turns.failure} />
        </>
      ) : (
        <Pending what="the session" state={turns.value ? trace : turns} />
      )}
    </View>
  );
}

function useMarkRead({ id, unread }: Session): void {
  const [focused, setFocused] = useState(() => document.hasFocus());
  useWindowEvent('focus', () => setFocused(true));
  useWindowEvent('blur', () => setFocused(false));
  useEffect(() => {
    if (unread && focused) attempt(call('sessions.markRead', { sessionId: id }));
  }, [id, unread, focused]);
}

function SessionMenu({ session }: { session: Session }) {
  const [deleting, setDeleting] = useState(false);
  async function remove(): Promise<void> {
    await call('sessions.delete', { sessionId: session.id });
    navigate({ view: 'home' });
  }
  return (
    <>
      <Menu align="end" trigger={<IconButton icon={Ellipsis} label="Session actions" />}>
        <MenuItem
          icon={SquarePen}
          label="New task in this folder"
          onClick={() => navigate({ view: 'new', folder: session.project })}
        />
        {session.conversationId && <HandoffMenuItems conversationId={session.conversationId} />}
        <MenuItem icon={Trash2} label="Delete session…" onClick={() => setDeleting(true)} />
      </Menu>
      {deleting && (
        <Confirm
          destructive
          title="Delete this session?"
          action="Delete"
          onConfirm={remove}
          onClose={() => setDeleting(false)}
        >
          Gimbal forgets its trace and its queued prompts. Your files and Antigravity’s own conversation stay.
        </Confirm>
      )}
    </>
  );
}
