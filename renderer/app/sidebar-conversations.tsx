import { clsx } from 'clsx';
import { Archive, ChevronRight, Folder, Layers, MessagesSquare, Plus } from 'lucide-react';
import { memo, useMemo, useState, type ReactNode } from 'react';
import { shallow } from 'zustand/shallow';
import { keyOf, type Conversation } from '#shared/conversations.ts';
import { formatCount } from '#shared/format.ts';
import type { Project } from '#shared/history.ts';
import { ContextMenu } from '../components/context-menu.tsx';
import { ChecklistProgress, ConversationStatus } from '../components/status/conversation-status.tsx';
import { LiveStatus, UnreadDot } from '../components/status/live-status.tsx';
import { newTaskIn, ProjectMenuItems } from '../features/cockpit/project-actions.tsx';
import { ARCHIVED, GENERAL, overviewOf, shortlist, type ProjectSummary } from '../features/cockpit/scopes.ts';
import { ConversationMenuItems } from '../features/conversation/menu.tsx';
import { routeOfConversation, useConversationList, useConversations, useProjects } from '../state/conversations.ts';
import { useLayout } from '../state/panes.ts';
import { useRoute } from '../state/navigation.ts';
import { IconButton } from '../ui/button.tsx';
import { NavLink } from './nav-link.tsx';

const SHOWN_AT_FIRST = { running: 6, projects: 10, opened: 3 };

export function SidebarConversations() {
  const [conversations, allProjects] = [useConversations(), useProjects()];
  const open = useRoute((route) => (route.view === 'home' ? route.project : undefined));
  const [everyProject, setEveryProject] = useState(false);
  const { projects, general, archived, all } = useMemo(
    () => overviewOf({ conversations, projects: allProjects }),
    [conversations, allProjects],
  );
  const shown = everyProject ? projects : shortlist(projects, SHOWN_AT_FIRST.projects, open);
  return (
    <>
      <NavLink to={{ view: 'home' }} icon={<Layers />} label="All conversations">
        <Count count={all} />
      </NavLink>
      <Running conversations={conversations} />
      <Group title="Projects">
        {shown.map(({ project, ...summary }, at) => (
          <SidebarProject
            key={project.id}
            project={project}
            summary={summary}
            opensAtFirst={at < SHOWN_AT_FIRST.opened}
          />
        ))}
        <ShowMore count={projects.length - shown.length} onClick={() => setEveryProject(true)} />
        <SidebarProject project={null} summary={general} opensAtFirst={projects.length === 0} />
        <NavLink to={{ view: 'home', project: ARCHIVED }} icon={<Archive />} label="Archived">
          <Count count={archived} />
        </NavLink>
      </Group>
    </>
  );
}

/** Sessions by start time, then the rest by id. Sorting by activity would make rows swap under the pointer. */
const inSteadyOrder = (a: Conversation, b: Conversation) =>
  Number(!a.session) - Number(!b.session) ||
  (a.session?.createdAt ?? 0) - (b.session?.createdAt ?? 0) ||
  a.id.localeCompare(b.id);

function Running({ conversations }: { conversations: Conversation[] }) {
  const [limit, setLimit] = useState(SHOWN_AT_FIRST.running);
  const running = conversations.filter(({ live }) => live !== 'idle').sort(inSteadyOrder);
  if (running.length === 0) return null;
  return (
    <Group title="Running">
      {running.slice(0, limit).map((conversation) => (
        <ConversationLink key={keyOf(conversation)} conversation={conversation} />
      ))}
      <ShowMore count={running.length - limit} onClick={() => setLimit(Infinity)} />
    </Group>
  );
}

const ConversationLink = memo(function ConversationLink({ conversation }: { conversation: Conversation }) {
  const icon = (
    <span className="flex w-3.5 shrink-0 justify-center">
      <ConversationStatus conversation={conversation} quiet />
    </span>
  );
  return (
    <ContextMenu items={<ConversationMenuItems conversation={conversation} />}>
      <div title={conversation.title}>
        <NavLink to={routeOfConversation(conversation)} alias={conversation.id} icon={icon} label={conversation.title}>
          {conversation.live === 'idle' ? (
            conversation.unread && <UnreadDot />
          ) : (
            <ChecklistProgress conversation={conversation} />
          )}
        </NavLink>
      </div>
    </ContextMenu>
  );
});

interface ProjectProps {
  /** Null for the conversations that have none. */
  project: Project | null;
  summary: ProjectSummary;
  /** Holds until the user opens or closes it. */
  opensAtFirst: boolean;
}

/** Every summary is made afresh whenever any conversation changes. */
function isSameLine({ summary: a, ...before }: ProjectProps, { summary: b, ...after }: ProjectProps): boolean {
  return (
    shallow(before, after) && shallow({ ...a, recent: null }, { ...b, recent: null }) && shallow(a.recent, b.recent)
  );
}

const SidebarProject = memo(function SidebarProject({ project, summary, opensAtFirst }: ProjectProps) {
  const [id, name] = [project?.id ?? GENERAL, project?.name ?? 'General'];
  const canOpen = summary.recent.length > 0;
  const isOpen = useLayout(({ openProjects }) => openProjects[id] ?? opensAtFirst) && canOpen;
  const toggle = () => useLayout.setState(({ openProjects }) => ({ openProjects: { ...openProjects, [id]: !isOpen } }));
  const Icon = project ? Folder : MessagesSquare;
  const line = (
    <div title={project?.folders.join('\n')} className="group/project relative">
      <NavLink
        to={{ view: 'home', project: id }}
        icon={
          <Icon
            className={clsx(
              canOpen && 'group-hover/project:invisible group-has-[[aria-expanded]:focus-visible]/project:invisible',
            )}
          />
        }
        label={name}
      >
        {summary.unread && !isOpen && <UnreadDot />}
        <LiveStatus live={summary.live} inferred={summary.inferred} quiet />
        <span className="flex group-hover/project:opacity-0 group-has-[button:focus-visible]/project:opacity-0">
          <Count count={summary.count} />
        </span>
      </NavLink>
      {canOpen && (
        <button
          type="button"
          aria-label={`Recent in ${name}`}
          aria-expanded={isOpen}
          className="absolute top-0 left-0 flex size-7 items-center justify-center rounded-md text-muted opacity-0 group-hover/project:opacity-100 focus-visible:opacity-100"
          onClick={toggle}
        >
          <ChevronRight className={clsx(isOpen && 'rotate-90')} />
        </button>
      )}
      <IconButton
        icon={Plus}
        label={project ? `New task in ${name}` : 'New task without a folder'}
        className="absolute top-0 right-0 opacity-0 group-hover/project:opacity-100 focus-visible:opacity-100"
        onClick={() => newTaskIn(project)}
      />
    </div>
  );
  return (
    <div>
      {project ? <ContextMenu items={<ProjectMenuItems project={project} />}>{line}</ContextMenu> : line}
      {isOpen && (
        <div className="mb-1 text-sm">
          {summary.recent.map((conversation) => (
            <ConversationLink key={keyOf(conversation)} conversation={conversation} />
          ))}
        </div>
      )}
    </div>
  );
}, isSameLine);

function Count({ count }: { count: number }) {
  const known = useConversationList((list) => list.value !== null);
  return <span className="min-w-4 text-right text-sm text-faint tabular-nums">{known && formatCount(count)}</span>;
}

function Group({ title, children }: { title: string; children: ReactNode }) {
  return (
    <fieldset aria-label={title} className="mt-2 min-w-0 space-y-px">
      <p className="flex h-7 items-center pl-2 text-sm font-medium text-faint">{title}</p>
      {children}
    </fieldset>
  );
}

function ShowMore({ count, onClick }: { count: number; onClick: () => void }) {
  if (count <= 0) return null;
  return (
    <button
      type="button"
      className="h-7 w-full rounded-md pl-7.5 text-left text-sm text-faint hover:bg-hover"
      onClick={onClick}
    >
      {formatCount(count)} more
    </button>
  );
}
