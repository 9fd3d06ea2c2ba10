import { Blocks, ChartColumn, Inbox, PanelLeft, Settings, ShieldCheck, SquarePen } from 'lucide-react';
import { SearchField } from '../features/search/search-field.tsx';
import { useInboxCount } from '../state/inbox.ts';
import { IconButton } from '../ui/button.tsx';
import { shortcutLabel } from '../ui/hooks.ts';
import { Logo } from '../ui/logo.tsx';
import { Badge } from '../ui/status.tsx';
import { NavLink } from './nav-link.tsx';
import { usePane } from '../state/panes.ts';
import { SidebarConversations } from './sidebar-conversations.tsx';

export function Sidebar() {
  const waiting = useInboxCount();
  const { toggle } = usePane('sidebar');
  return (
    <nav aria-label="Sidebar" className="flex w-60 shrink-0 flex-col py-2">
      <div className="flex h-11 shrink-0 items-center gap-2 pr-2 pl-3.5">
        <Logo className="size-4.5 text-accent" />
        <span className="flex-1 text-md font-semibold tracking-tight">Gimbal</span>
        <IconButton icon={PanelLeft} label="Hide sidebar" hint={shortcutLabel('b')} onClick={toggle} />
      </div>
      <div className="space-y-px px-2">
        <SearchField />
        <NavLink to={{ view: 'new' }} icon={<SquarePen />} label="New task">
          <Shortcut letter="n" />
        </NavLink>
        <NavLink to={{ view: 'inbox' }} icon={<Inbox />} label="Inbox">
          {waiting > 0 ? <Badge tone="warn">{waiting}</Badge> : <Shortcut letter="i" />}
        </NavLink>
      </div>
      <div className="relative my-2 min-h-0 flex-1 overflow-y-auto px-2">
        <SidebarConversations />
      </div>
      <div className="space-y-px px-2">
        <NavLink to={{ view: 'usage' }} icon={<ChartColumn />} label="Usage" />
        <NavLink to={{ view: 'rules' }} icon={<ShieldCheck />} label="Rules" />
        <NavLink to={{ view: 'skills' }} icon={<Blocks />} label="Skills and MCP" />
        <NavLink to={{ view: 'settings' }} icon={<Settings />} label="Settings">
          <Shortcut letter="," />
        </NavLink>
      </div>
      <output className="sr-only">{waiting > 0 && `${waiting} waiting for you`}</output>
    </nav>
  );
}

function Shortcut({ letter }: { letter: string }) {
  return (
    <span aria-hidden className="invisible text-xs text-faint group-hover:visible group-focus-visible:visible">
      {shortcutLabel(letter)}
    </span>
  );
}
