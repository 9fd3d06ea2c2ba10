import { NewTaskView } from '../features/new-task/new-task-view.tsx';
import { InboxView } from '../features/inbox/inbox-view.tsx';
import { PlanView } from '../features/plan/plan-view.tsx';
import { PluginView } from '../features/plugin/plugin-view.tsx';
import { RulesView } from '../features/rules/rules-view.tsx';
import { SettingsView } from '../features/settings/settings-view.tsx';
import { HandoffView } from '../features/handoff/handoff-view.tsx';
import { UsageView } from '../features/usage/usage-view.tsx';
import { PricesView } from '../features/usage/prices-view.tsx';
import { SkillsView } from '../features/skills/skills-view.tsx';
import { DoctorView } from '../features/doctor/doctor-view.tsx';
import { ReviewView } from '../features/changes/review-view.tsx';
import { CompareView } from '../features/compare/compare-view.tsx';
import { ConversationView } from '../features/conversation/conversation-view.tsx';
import { SearchView } from '../features/search/search-view.tsx';
import { IntegrationsView } from '../features/integrations/integrations-view.tsx';
import { WelcomeView } from '../features/first-run/welcome-view.tsx';
import type { Route } from '../state/routes.ts';

/** Every screen but the cockpit. */
export function OtherView({ route }: { route: Exclude<Route, { view: 'home' }> }) {
  switch (route.view) {
    case 'new':
      return <NewTaskView folder={route.folder} />;
    case 'inbox':
      return <InboxView />;
    case 'plan':
      return <PlanView id={route.id} />;
    case 'handoff':
      return <HandoffView id={route.id} />;
    case 'usage':
      return <UsageView />;
    case 'prices':
      return <PricesView />;
    case 'plugin':
      return <PluginView />;
    case 'skills':
      return <SkillsView />;
    case 'doctor':
      return <DoctorView />;
    case 'review':
      return <ReviewView route={route} />;
    case 'compare':
      return <CompareView id={route.id} />;
    case 'session':
    case 'conversation':
      return <ConversationView route={route} />;
    case 'search':
      return <SearchView route={route} />;
    case 'integrations':
      return <IntegrationsView />;
    case 'welcome':
      return <WelcomeView />;
    case 'rules':
      return <RulesView />;
    case 'settings':
      return <SettingsView />;
  }
}
