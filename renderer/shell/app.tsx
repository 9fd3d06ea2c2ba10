import { Tooltip } from '@base-ui/react/tooltip';
import { clsx } from 'clsx';
import { FlaskConical } from 'lucide-react';
import { DropZone } from '../composer/drop-zone.tsx';
import { navigate, useRoute } from '../state/route.ts';
import { reloadApp, useApp, useAppLoad } from '../state/store.ts';
import { Drawer } from '../ui/dialog.tsx';
import { useShortcut } from '../ui/hooks.ts';
import { Logo } from '../ui/logo.tsx';
import { Boundary, Failed } from '../ui/states.tsx';
import { Toast } from '../ui/toast.tsx';
import { usePane } from './panes.ts';
import { Sidebar } from './sidebar.tsx';
import { CurrentView } from './views.tsx';

export function App() {
  const loaded = useAppLoad((state) => state.value !== null);
  const failure = useAppLoad((state) => state.failure);
  if (loaded && !failure) return <Shell />;
  return (
    <main className="flex h-full">
      {failure ? (
        <Failed title="Gimbal could not load its data" failure={failure} retry={reloadApp} />
      ) : (
        <output aria-label="Starting" className="m-auto">
          <Logo className="size-8 animate-pulse text-faint" />
        </output>
      )}
    </main>
  );
}

function Shell() {
  const simulated = useApp((app) => app.info.demo !== null);
  const place = useRoute((route) => ('id' in route ? `${route.view} ${route.id}` : route.view));
  const { docked, open, toggle } = usePane('sidebar');
  useShortcut('b', toggle);
  useShortcut('n', () => navigate({ view: 'new' }));
  useShortcut('i', () => navigate({ view: 'needs-you' }));
  useShortcut(',', () => navigate({ view: 'settings' }));

  return (
    <Tooltip.Provider delay={500}>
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
            <Boundary key={place}>
              <CurrentView />
            </Boundary>
          </div>
        </div>
      </div>
      <DropZone />
      <Toast />
    </Tooltip.Provider>
  );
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
