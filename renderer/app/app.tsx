import { Tooltip } from '@base-ui/react/tooltip';
import { clsx } from 'clsx';
import { FlaskConical } from 'lucide-react';
import { useEffect } from 'react';
import type { Failure } from '#shared/errors.ts';
import { DropZone } from '../components/composer/drop-zone.tsx';
import { CockpitView } from '../features/cockpit/cockpit-view.tsx';
import { useSearchKeys } from '../features/search/search-field.tsx';
import { afterFrame } from '../state/frames.ts';
import { whenIdle } from '../state/idle.ts';
import type { Route } from '../state/routes.ts';
import { useRoute } from '../state/navigation.ts';
import { reloadApp, useApp, useAppLoad } from '../state/store.ts';
import { Drawer } from '../ui/dialog.tsx';
import { Logo } from '../ui/logo.tsx';
import { Boundary, Failed, Pending } from '../ui/states.tsx';
import { Toast } from '../ui/toast.tsx';
import { usePane } from '../state/panes.ts';
import { useCommandKeys } from './palette/use-command-keys.ts';
import { Sidebar } from './sidebar.tsx';
import { loadDeferredParts, useDeferredParts } from './use-deferred-parts.ts';
import { useSwitching } from './use-switching.ts';

export function App() {
  const kind = useAppLoad((state) => state.value?.info.window);
  const failure = useAppLoad((state) => state.failure);
  const parts = useDeferredParts((state) => state.value);
  const isAtHome = useRoute((route) => route.view === 'home');
  useEffect(() => {
    if (failure || !isAtHome) loadDeferredParts();
    else if (kind) void afterFrame().then(whenIdle).then(loadDeferredParts);
  }, [kind, failure, isAtHome]);

  if (!kind || failure) return <Starting failure={failure} />;
  return (
    <Tooltip.Provider delay={500}>
      {kind === 'quick' ? parts && <parts.QuickTask /> : <Shell />}
      <DropZone />
      <Toast />
    </Tooltip.Provider>
  );
}

function Starting({ failure }: { failure: Failure | null }) {
  const parts = useDeferredParts((state) => state.value);
  return (
    <main className="flex h-full">
      {failure?.kind === 'damaged_data' ? (
        parts && <parts.DamagedData failure={failure} />
      ) : failure ? (
        <Failed title="Gimbal could not load its data" failure={failure} retry={reloadApp} />
      ) : (
        <output aria-label="Starting" className="m-auto">
          <Logo className="size-8 animate-pulse text-faint" />
        </output>
      )}
    </main>
  );
}

/** A screen starts afresh when this changes. The conversation's screen decides that for itself. */
function screenKeyOf(route: Route): string {
  if (route.view === 'session' || route.view === 'conversation') return 'conversation';
  return 'id' in route ? `${route.view} ${route.id}` : route.view;
}

function Shell() {
  const simulated = useApp((app) => app.info.demo !== null);
  const isFull = useApp((app) => app.info.window === 'main');
  const screen = useRoute(screenKeyOf);
  const { docked, open, toggle } = usePane('sidebar');
  const parts = useDeferredParts((state) => state.value);
  useSearchKeys();
  useSwitching();
  useCommandKeys();

  return (
    <div className="flex h-full flex-col">
      {simulated && <SimulatedBanner />}
      <div className="flex min-h-0 flex-1">
        {docked ? (
          open && <Sidebar />
        ) : (
          <Drawer label="Sidebar" side="left" open={open} onClose={toggle}>
            <Sidebar />
          </Drawer>
        )}
        <div
          className={clsx(
            'flex min-w-0 flex-1 overflow-clip bg-surface',
            docked && open && 'my-2 mr-2 rounded-lg border shadow-card',
          )}
        >
          <Boundary key={screen}>
            <CurrentView />
          </Boundary>
        </div>
      </div>
      {parts && (
        <>
          {isFull && screen !== 'welcome' && <parts.DoctorDrawer />}
          <parts.ConversationDialogs />
          <parts.Sheet />
        </>
      )}
    </div>
  );
}

function CurrentView() {
  const route = useRoute();
  const { value: parts, failure } = useDeferredParts();
  if (route.view === 'home') return <CockpitView route={route} />;
  if (parts) return <parts.OtherView route={route} />;
  return <Pending what="this screen" state={{ failure, reload: () => location.reload() }} />;
}

function SimulatedBanner() {
  return (
    <aside
      aria-label="Demo"
      className="flex items-center justify-center gap-2 border-b border-amber/35 bg-amber/12 px-3 py-1 text-sm"
    >
      <FlaskConical className="text-warn" />
      <p className="text-muted">
        <strong className="font-semibold text-warn">Simulated.</strong> A scripted stand-in plays agy, on sample data.
      </p>
    </aside>
  );
}
