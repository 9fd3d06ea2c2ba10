import { Ellipsis, FileQuestion, SearchX } from 'lucide-react';
import { useState, type ComponentProps } from 'react';
import { useStore } from 'zustand';
import { hasId, keyOf, type Conversation } from '#shared/conversations.ts';
import type { Turn } from '#shared/sessions.ts';
import { ChecklistProgress } from '../../components/status/conversation-status.tsx';
import { HeaderStatus } from '../../components/status/header-status.tsx';
import { View, type PanelTab } from '../../components/view.tsx';
import { useConversation, useIndexProgress, useProjectName } from '../../state/conversations.ts';
import { navigate } from '../../state/navigation.ts';
import { useResource } from '../../state/use-resource.ts';
import { useWorktree } from '../../state/worktrees.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { gapsOf } from '../../ui/history-labels.ts';
import { useWiderThan } from '../../ui/hooks.ts';
import { Menu } from '../../ui/menu.tsx';
import { Boundary, Empty, Pending } from '../../ui/states.tsx';
import { Badge } from '../../ui/status.tsx';
import { ArtifactsPanel } from '../artifacts/panel.tsx';
import { ArtifactScope } from '../artifacts/scope.tsx';
import { useHasArtifacts } from '../artifacts/resources.ts';
import { ChangesPanel } from '../changes/changes-panel.tsx';
import { summariesResource } from '../changes/resources.ts';
import { HandoffBanner } from '../handoff/banner.tsx';
import { HandoffPanel } from '../handoff/panel.tsx';
import { ConfigNotice, TerminalActions } from '../terminal/actions.tsx';
import { TerminalPanel } from '../terminal/panel.tsx';
import { terminalTargetOf } from '../terminal/state.ts';
import { ContextButton } from './context-button.tsx';
import { ConversationTimeline, ConversationTimes } from './conversation-timeline.tsx';
import { DetailsPanel } from './details-panel.tsx';
import { ConversationFooter } from './footer.tsx';
import { ConversationMenuItems } from './menu.tsx';
import { hasChanges } from './results.ts';
import { sessionTurnsResource, unlistedResource } from './resources.ts';
import { conversationTabs } from './tabs.tsx';
import { useSeen } from './use-seen.ts';
import { useTimeline, type ConversationRoute, type TimelineStore } from './use-timeline.ts';
import { useWarnedTurns } from './use-warned-turns.ts';

/** The one screen of a conversation. It stays mounted when the route changes between the conversation's two ids. */
export function ConversationView({ route }: { route: ConversationRoute }) {
  const [openedId, setOpenedId] = useState(route.id);
  const listed = useConversation(route.id);
  const id = listed && hasId(listed, openedId) ? openedId : route.id;
  if (id !== openedId) setOpenedId(id);
  return (
    <Boundary key={id}>
      <LoadingConversation id={id} listed={listed} route={route} />
    </Boundary>
  );
}

interface LoadingProps {
  id: string;
  listed: Conversation | undefined;
  route: ConversationRoute;
}

function LoadingConversation({ id, listed, route }: LoadingProps) {
  const unlisted = useResource(unlistedResource, listed ? null : id);
  const isAbsent = unlisted.failure?.kind === 'not_found';
  const conversation = listed ?? (isAbsent ? undefined : (unlisted.value ?? undefined));
  const timeline = useTimeline(id, conversation, route);
  const isListing = useIndexProgress()?.phase === 'listing';
  if (!timeline) return null;
  if (conversation) return <OpenConversation conversation={conversation} timeline={timeline} route={route} />;
  const showAll = <Button onClick={() => navigate({ view: 'home' })}>Show all conversations</Button>;
  return (
    <View title="Conversation">
      {isAbsent && !isListing ? (
        <Empty icon={SearchX} title="This conversation is not here" action={showAll}>
          It was deleted, or its files are on another machine.
        </Empty>
      ) : (
        <Pending what="the conversation" state={isAbsent ? { ...unlisted, failure: null } : unlisted} />
      )}
    </View>
  );
}

interface OpenProps {
  conversation: Conversation;
  timeline: TimelineStore;
  route: ConversationRoute;
}

const NO_TURNS: Turn[] = [];

function OpenConversation({ conversation, timeline, route }: OpenProps) {
  const { conversationId, session, nested } = conversation;
  const loadedTurns = useResource(sessionTurnsResource, session?.id ?? null);
  const turns = loadedTurns.value ?? NO_TURNS;
  const parts = { conversation, timeline, turns };
  const hasArtifacts = useHasArtifacts(conversationId);
  const hasNoSteps = useStore(timeline, ({ steps }) => steps?.length === 0) && !session;
  const isLoading = useStore(timeline, ({ steps, failure }) => steps === null && failure === null);
  // The artifacts are all that can be read of an encrypted conversation, so they take the timeline's place.
  const artifacts = hasArtifacts && conversationId !== null && <ArtifactsPanel conversationId={conversationId} />;
  const terminalTarget = terminalTargetOf(conversation);
  useSeen(conversation);

  const receipts = useResource(summariesResource, keyOf(conversation));
  const warned = useWarnedTurns(timeline, turns, receipts.value);
  const isWarned = warned.has(turns.findLast(({ number }) => number !== null)?.id ?? 'none');
  const worktree = useWorktree(session?.id);
  const showsChanges = worktree || receipts.failure || (receipts.value?.some(hasChanges) ?? session);

  const ownTabs: (PanelTab | false | null | undefined)[] = [
    showsChanges && { id: 'changes', label: 'Changes', content: <ChangesPanel sessionId={keyOf(conversation)} /> },
    artifacts && !hasNoSteps && { id: 'artifacts', label: 'Artifacts', content: artifacts },
  ];
  const tabs = [
    ...ownTabs.filter((tab) => !!tab),
    ...conversationTabs(conversation, {
      context: conversationId !== null && <HandoffPanel id={conversationId} />,
      details: !hasNoSteps && (
        <>
          {session && <DetailsPanel session={session} turns={turns} />}
          <ConversationTimes {...parts} />
        </>
      ),
    }),
  ];

  return (
    <ArtifactScope conversationId={conversationId} reveal={route.view === 'conversation' ? route : undefined}>
      <View
        title={conversation.title}
        beside={<TitleNotes conversation={conversation} />}
        actions={<HeaderActions conversation={conversation} isWarned={isWarned} />}
        tabs={tabs}
        isLoading={isLoading}
      >
        {terminalTarget && session && <ConfigNotice terminalTarget={terminalTarget} />}
        {conversationId !== null && !nested && <HandoffBanner conversationId={conversationId} />}
        {hasNoSteps ? artifacts || <NoSteps conversation={conversation} /> : <Body {...parts} warned={warned} />}
        <ConversationFooter conversation={conversation} turns={turns} failure={loadedTurns.failure} />
        {terminalTarget && <TerminalPanel terminalTarget={terminalTarget} />}
      </View>
    </ArtifactScope>
  );
}

function TitleNotes({ conversation: { projectId, nested, archived } }: { conversation: Conversation }) {
  return (
    <>
      <span className="hidden max-w-40 shrink-0 truncate text-faint @4xl:block">{useProjectName(projectId)}</span>
      {nested && <Badge>Subagent</Badge>}
      {archived && <Badge>Archived</Badge>}
    </>
  );
}

function HeaderActions({ conversation, isWarned }: { conversation: Conversation; isWarned: boolean }) {
  const isRoomy = useWiderThan(640);
  const terminalTarget = terminalTargetOf(conversation);
  return (
    <>
      <ContextButton conversation={conversation} />
      <span className="mr-1.5 flex empty:hidden @max-2xl:hidden">
        <ChecklistProgress conversation={conversation} />
      </span>
      <output aria-label="Status" className="mr-1 flex">
        <HeaderStatus conversation={conversation} isWarned={isWarned} quiet={!isRoomy} />
      </output>
      {terminalTarget && <TerminalActions terminalTarget={terminalTarget} />}
      <Menu align="end" trigger={<IconButton icon={Ellipsis} label="Conversation actions" />}>
        <ConversationMenuItems conversation={conversation} />
      </Menu>
    </>
  );
}

function Body(props: ComponentProps<typeof ConversationTimeline>) {
  const { timeline } = props;
  const isLoaded = useStore(timeline, ({ steps }) => steps !== null);
  const failure = useStore(timeline, (state) => state.failure);
  if (isLoaded) return <ConversationTimeline {...props} />;
  return (
    <div className="flex flex-1">
      <Pending what="the conversation" state={{ failure, reload: timeline.getState().reload }} />
    </div>
  );
}

function NoSteps({ conversation }: { conversation: Conversation }) {
  return (
    <Empty icon={FileQuestion} title="No steps to show">
      {gapsOf(conversation).join(' ') || 'Antigravity has not written any yet.'}
    </Empty>
  );
}
