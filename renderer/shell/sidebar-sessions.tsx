import { Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { hasEnded, type Session } from '#shared/sessions.ts';
import { projectName, projectOf } from '../session/projects.ts';
import { newestFirst, SessionMark, UnreadDot } from '../session/session-mark.tsx';
import { navigate } from '../state/route.ts';
import { useApp } from '../state/store.ts';
import { IconButton } from '../ui/button.tsx';
import { Age } from '../ui/time.tsx';
import { NavLink } from './nav-link.tsx';

const SHOWN_AT_FIRST = 6;

export function SidebarSessions() {
  const sessions = useApp((app) => app.sessions);
  // By start, not by activity: rows must not trade places under the pointer.
  const running = sessions.filter(({ status }) => !hasEnded(status)).toSorted((a, b) => a.createdAt - b.createdAt);
  const projects = Map.groupBy(newestFirst(sessions.filter(({ status }) => hasEnded(status))), projectOf);
  return (
    <>
      {running.length > 0 && <Group title="Running" sessions={running} />}
      {[...projects].map(([folder, members]) => (
        <Group key={folder} title={projectName(folder)} sessions={members}>
          {folder !== null && (
            <IconButton
              icon={Plus}
              label={`New task in ${projectName(folder)}`}
              className="opacity-0 group-hover/heading:opacity-100 focus-visible:opacity-100"
              onClick={() => navigate({ view: 'new', folder })}
            />
          )}
        </Group>
      ))}
    </>
  );
}

function Group({ title, sessions, children }: { title: string; sessions: Session[]; children?: ReactNode }) {
  const [limit, setLimit] = useState(SHOWN_AT_FIRST);
  return (
    <fieldset aria-label={title} className="mt-2 min-w-0 space-y-px">
      <div className="group/heading flex h-7 items-center gap-1.5 pl-2 text-sm text-faint">
        <span className="truncate font-medium">{title}</span>
        <span className="flex-1 tabular-nums">{sessions.length}</span>
        {children}
      </div>
      {sessions.slice(0, limit).map((session) => (
        <NavLink
          key={session.id}
          to={{ view: 'session', id: session.id }}
          icon={<SessionMark session={session} quiet />}
          label={session.title}
        >
          {session.unread ? <UnreadDot /> : <Age time={session.lastActivity} />}
        </NavLink>
      ))}
      {sessions.length > limit && (
        <button
          type="button"
          className="h-7 w-full rounded-md pl-7.5 text-left text-sm text-faint hover:bg-hover"
          onClick={() => setLimit(limit + 20)}
        >
          Show more
        </button>
      )}
    </fieldset>
  );
}
