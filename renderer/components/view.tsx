import { Tabs } from '@base-ui/react/tabs';
import { clsx } from 'clsx';
import { PanelLeft, PanelRight, X } from 'lucide-react';
import { startTransition, useEffect, useState, type ReactNode } from 'react';
import { Group, Panel as Pane, Separator } from 'react-resizable-panels';
import { afterFrame } from '../state/frames.ts';
import { hashOf } from '../state/routes.ts';
import { useInboxCount } from '../state/inbox.ts';
import { IconButton } from '../ui/button.tsx';
import { Drawer } from '../ui/dialog.tsx';
import { shortcutLabel, useShortcut } from '../ui/hooks.ts';
import { Boundary } from '../ui/states.tsx';
import { Badge } from '../ui/status.tsx';
import { QuotaRing } from './quota/quota-ring.tsx';
import { useLayout, usePane } from '../state/panes.ts';

export interface PanelTab {
  id: 'changes' | 'artifacts' | 'context' | 'details';
  label: string;
  /** Rendered only while its tab is chosen. */
  content: ReactNode;
}

/** In pixels. The narrowest panel has room for four labels. */
const WIDTHS = { main: 400, panel: 320 };

interface ViewProps {
  title: string;
  /** Follows the title: a status, a count. */
  beside?: ReactNode;
  actions?: ReactNode;
  /** Gives the view a right panel. */
  tabs?: PanelTab[];
  /** Keeps the panel empty until the middle of the window has been drawn with what it is loading. */
  isLoading?: boolean;
  children: ReactNode;
}

/** The frame of every screen: a header, the body, and optionally the right panel. */
export function View({ title, beside, actions, tabs, isLoading = false, children }: ViewProps) {
  const sidebar = usePane('sidebar');
  const panel = usePane('panel');
  const waiting = useInboxCount();
  const sidebarHidden = !(sidebar.docked && sidebar.open);
  useEffect(() => {
    document.title = `${title} – Gimbal`;
  }, [title]);

  return (
    <Group className="min-w-0 flex-1">
      <Pane id="main" minSize={panel.docked ? WIDTHS.main : 0} className="flex">
        <main className="flex min-w-0 flex-1 flex-col">
          <header className="@container flex h-11 shrink-0 items-center gap-2 border-b px-2">
            {sidebarHidden && (
              <IconButton icon={PanelLeft} label="Show sidebar" hint={shortcutLabel('b')} onClick={sidebar.toggle} />
            )}
            <h1 title={title} className="truncate font-medium first:ml-2">
              {title}
            </h1>
            {beside}
            <div className="ml-auto flex shrink-0 items-center gap-1">
              {sidebarHidden && waiting > 0 && (
                <a href={hashOf({ view: 'inbox' })} className="flex h-7 items-center rounded-full">
                  <Badge tone="warn">{waiting} waiting</Badge>
                </a>
              )}
              <QuotaRing />
              {actions}
              {tabs && !(panel.docked && panel.open) && (
                <IconButton icon={PanelRight} label="Show panel" hint={shortcutLabel('e')} onClick={panel.toggle} />
              )}
            </div>
          </header>
          {children}
        </main>
      </Pane>
      {tabs && <Panel tabs={tabs} isLoading={isLoading} />}
    </Group>
  );
}

/** The scrolling body of a view that is a plain page. */
export function Page({ children }: { children: ReactNode }) {
  return (
    <div className="scroller">
      <div className="column flex min-h-full flex-col gap-8 py-6">{children}</div>
    </div>
  );
}

function PanelTabButton({ id, label }: PanelTab) {
  return (
    <Tabs.Tab
      value={id}
      className="flex h-7 shrink-0 items-center rounded-md px-2 text-sm font-medium text-faint -outline-offset-2 hover:text-ink aria-selected:bg-selected aria-selected:text-ink"
    >
      {label}
    </Tabs.Tab>
  );
}

function Panel({ tabs, isLoading }: { tabs: PanelTab[]; isLoading: boolean }) {
  const { docked, open, toggle } = usePane('panel');
  const chosen = useLayout((layout) => layout.tab);
  useShortcut('e', toggle);
  // The middle of the window is drawn first.
  const [isDue, setIsDue] = useState(false);
  useEffect(() => {
    if (!isLoading) void afterFrame().then(() => startTransition(() => setIsDue(true)));
  }, [isLoading]);

  const content = (
    <Tabs.Root
      value={(tabs.find(({ id }) => id === chosen) ?? tabs[0])?.id}
      onValueChange={(tab: string) => useLayout.setState({ tab })}
      className={clsx('flex min-w-0 flex-col', docked ? 'flex-1' : 'w-80')}
    >
      <div className="flex h-11 shrink-0 items-center gap-1 border-b px-2">
        <Tabs.List activateOnFocus className="flex flex-1 gap-0.5 overflow-x-auto [scrollbar-width:none]">
          {tabs.map((tab) => (
            <PanelTabButton key={tab.id} {...tab} />
          ))}
        </Tabs.List>
        <IconButton icon={docked ? PanelRight : X} label="Hide panel" hint={shortcutLabel('e')} onClick={toggle} />
      </div>
      {tabs.map((tab) => (
        <Tabs.Panel
          key={tab.id}
          value={tab.id}
          className="relative flex min-h-0 flex-1 flex-col overflow-y-auto -outline-offset-2"
        >
          <Boundary>{isDue && tab.content}</Boundary>
        </Tabs.Panel>
      ))}
    </Tabs.Root>
  );

  if (!docked) {
    return (
      <Drawer label="Panel" side="right" open={open} onClose={toggle}>
        {content}
      </Drawer>
    );
  }
  return open && <DockedPanel>{content}</DockedPanel>;
}

/** Opens as wide as the user last made it. */
function DockedPanel({ children }: { children: ReactNode }) {
  const [width] = useState(() => useLayout.getState().panelWidth);
  return (
    <>
      <Separator
        aria-label="Resize the panel"
        className="w-px bg-line outline-none hover:bg-accent focus-visible:bg-accent focus-visible:ring-1 focus-visible:ring-accent"
      />
      <Pane
        id="panel"
        className="flex"
        defaultSize={width}
        minSize={WIDTHS.panel}
        groupResizeBehavior="preserve-pixel-size"
        onResize={({ inPixels }) => useLayout.setState({ panelWidth: Math.round(inPixels) })}
      >
        <aside aria-label="Panel" className="flex min-w-0 flex-1">
          {children}
        </aside>
      </Pane>
    </>
  );
}
