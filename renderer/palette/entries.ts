import {
  AppWindow,
  Archive,
  ArrowRight,
  CheckCheck,
  Columns2,
  ExternalLink,
  FileDiff,
  FileText,
  FlaskConical,
  Folder,
  Forward,
  Gauge,
  History,
  MessageSquare,
  Pin,
  Settings2,
  Square,
  SunMoon,
  type LucideIcon,
} from 'lucide-react';
import { COMMAND_IDS, COMMANDS } from '#shared/commands.ts';
import { MODES } from '#shared/guard.ts';
import type { Card } from '#shared/history.ts';
import { hasEnded, type Session } from '#shared/sessions.ts';
import { SETTING_KEYS, SETTINGS } from '#shared/settings.ts';
import { saveExport } from '../handoff/actions.tsx';
import { MODE_LOOKS } from '../rules/modes.ts';
import { projectName, projectOf } from '../session/projects.ts';
import { revealSetting } from '../settings/reveal.ts';
import { call, callDesktop } from '../state/connection.ts';
import type { Route } from '../state/places.ts';
import { navigate } from '../state/route.ts';
import type { AppState } from '../state/store.ts';
import { runCommand } from './run-command.ts';

export interface Entry {
  id: string;
  label: string;
  detail?: string;
  icon: LucideIcon;
  keys?: string;
  run(): unknown;
}

export interface EntryGroup {
  value: string;
  items: Entry[];
}

const entry = (icon: LucideIcon, label: string, run: Entry['run']): Entry => ({ id: label, label, icon, run });

const go = (route: Route) => () => navigate(route);

function forSession({ id, status, mode: current }: Session): Entry[] {
  const stop = { ...entry(Square, 'Stop the turn', () => call('sessions.cancel', { sessionId: id })), keys: '.' };
  return [
    entry(FileDiff, 'Review the changes', go({ view: 'review', id })),
    ...(hasEnded(status) ? [] : [stop]),
    entry(Columns2, 'Compare with other attempts', go({ view: 'compare', id })),
    ...MODES.filter((mode) => mode !== current).map((mode) => {
      const { icon, label, description } = MODE_LOOKS[mode];
      const setMode = () => call('sessions.setMode', { sessionId: id, mode });
      return { ...entry(icon, `Mode: ${label}`, setMode), detail: description };
    }),
  ];
}

function forConversation({ id, pinned, archived, unread, product }: Card): Entry[] {
  const openThere = () => callDesktop('desktop.openInAntigravity', { conversationId: id });
  return [
    entry(Forward, 'Hand off…', go({ view: 'handoff', id })),
    entry(FileText, 'Export as Markdown…', () => saveExport(id, 'md')),
    entry(FileText, 'Export as JSON…', () => saveExport(id, 'json')),
    entry(Pin, pinned ? 'Unpin' : 'Pin', () => call('history.pin', { id, pinned: !pinned })),
    entry(Archive, archived ? 'Unarchive' : 'Archive', () => call('history.archive', { id, archived: !archived })),
    ...(unread ? [entry(CheckCheck, 'Mark as read', () => call('history.markRead', { id }))] : []),
    ...(product === 'desktop' ? [entry(ExternalLink, 'Open in Antigravity', openThere)] : []),
  ];
}

function forOpenPlace(route: Route, sessions: Session[], cards: Card[]): Entry[] {
  if (!('id' in route)) return [];
  const session = sessions.find(({ id, conversationId }) => id === route.id || conversationId === route.id);
  const card = cards.find(({ id }) => id === (session?.conversationId ?? route.id));
  return [...(session ? forSession(session) : []), ...(card ? forConversation(card) : [])];
}

function commands(goesSomewhere: boolean): Entry[] {
  return COMMAND_IDS.filter((id) => id !== 'palette' && 'place' in COMMANDS[id] === goesSomewhere).map((id) => ({
    ...entry(goesSomewhere ? ArrowRight : AppWindow, COMMANDS[id].title, () => runCommand(id)),
    keys: COMMANDS[id].keys,
  }));
}

function actions({ info, settings }: AppState): Entry[] {
  const themes = SETTINGS.theme.schema.unwrap().options.filter((theme) => theme !== settings.theme);
  return [
    ...commands(false),
    entry(Gauge, 'Read the quota now', () => call('quota.read', {}).then(go({ view: 'usage' }))),
    ...themes.map((value) =>
      entry(SunMoon, `Use the ${value} theme`, () => call('settings.set', { key: 'theme', value })),
    ),
    ...(info.demo ? [] : [entry(FlaskConical, 'Try the demo', () => callDesktop('desktop.startDemo', {}))]),
  ];
}

function conversations(sessions: Session[], cards: Card[]): Entry[] {
  const driven = new Set(sessions.map(({ conversationId }) => conversationId));
  return [
    ...sessions.map((session) => ({
      ...entry(MessageSquare, session.title, go({ view: 'session', id: session.id })),
      id: session.id,
      detail: projectName(projectOf(session)),
    })),
    ...cards
      .filter(({ id }) => !driven.has(id))
      .map(({ id, title, workspace }) => ({
        ...entry(History, title, go({ view: 'conversation', id })),
        id,
        detail: projectName(workspace),
      })),
  ];
}

function folders(sessions: Session[], cards: Card[]): Entry[] {
  const known = new Set([...sessions.map(projectOf), ...cards.map(({ workspace }) => workspace)]);
  return [...known]
    .filter((folder) => folder !== null)
    .map((folder) => ({
      ...entry(Folder, `New task in ${projectName(folder)}`, go({ view: 'new', folder })),
      id: folder,
      detail: folder,
    }));
}

const settings = (): Entry[] =>
  SETTING_KEYS.map((key) => ({
    ...entry(Settings2, SETTINGS[key].title, () => revealSetting(key)),
    detail: SETTINGS[key].group,
  }));

/** `always` shows before anything is typed; `more` only among the matches. */
export function entriesOf(app: AppState, route: Route, cards: Card[]): Record<'always' | 'more', EntryGroup[]> {
  const sessions = app.sessions.toSorted((a, b) => b.lastActivity - a.lastActivity);
  return {
    always: [
      { value: 'This conversation', items: forOpenPlace(route, app.sessions, cards) },
      { value: 'Go to', items: commands(true) },
      { value: 'Actions', items: actions(app) },
    ],
    more: [
      { value: 'Conversations', items: conversations(sessions, cards) },
      { value: 'Projects', items: folders(sessions, cards) },
      { value: 'Settings', items: settings() },
    ],
  };
}
