import { Layers, SquarePen } from 'lucide-react';
import { useState } from 'react';
import type { Session } from '#shared/sessions.ts';
import { AgyNotice } from '../composer/agy-notice.tsx';
import { projectName, projectOf } from '../session/projects.ts';
import { newestFirst, SessionMark, UnreadDot } from '../session/session-mark.tsx';
import { Page, View } from '../shell/view.tsx';
import { hashOf } from '../state/places.ts';
import { navigate } from '../state/route.ts';
import { useApp } from '../state/store.ts';
import { Button } from '../ui/button.tsx';
import { Empty } from '../ui/states.tsx';
import { Age } from '../ui/time.tsx';

const PAGE = 100;

export function HomeView() {
  const sessions = useApp((app) => app.sessions);
  const [limit, setLimit] = useState(PAGE);
  const newTask = (
    <Button variant="primary" icon={SquarePen} onClick={() => navigate({ view: 'new' })}>
      New task
    </Button>
  );
  return (
    <View title="Sessions" actions={sessions.length > 0 && newTask}>
      <Page>
        <AgyNotice />
        {sessions.length === 0 ? (
          <Empty icon={Layers} title="No sessions yet" action={newTask}>
            Hand a task to agy and watch each step as it happens. The guard asks you before edits and commands.
          </Empty>
        ) : (
          <ul className="card divide-y overflow-clip">
            {newestFirst(sessions)
              .slice(0, limit)
              .map((session) => (
                <SessionRow key={session.id} session={session} />
              ))}
          </ul>
        )}
        {sessions.length > limit && <Button onClick={() => setLimit(limit + PAGE)}>Show more</Button>}
      </Page>
    </View>
  );
}

function SessionRow({ session }: { session: Session }) {
  return (
    <li>
      <a
        href={hashOf({ view: 'session', id: session.id })}
        className="grid grid-cols-[minmax(0,1fr)_auto] items-center gap-x-4 px-3.5 py-2.5 -outline-offset-2 hover:bg-hover"
      >
        <span className="flex items-center gap-2">
          <span className="truncate font-medium">{session.title}</span>
          <span className="max-w-1/3 shrink-0 truncate text-faint">{projectName(projectOf(session))}</span>
          {session.unread && <UnreadDot />}
        </span>
        <SessionMark session={session} />
        <span className="truncate text-faint">{session.lastReply || session.lastPrompt}</span>
        <span className="text-right">
          <Age time={session.lastActivity} />
        </span>
      </a>
    </li>
  );
}
