import { NewTaskView } from '../composer/new-task-view.tsx';
import { CockpitView } from '../cockpit/cockpit-view.tsx';
import { NeedsYouView } from '../requests/needs-you-view.tsx';
import { RulesView } from '../rules/rules-view.tsx';
import { SessionView } from '../session/session-view.tsx';
import { SettingsView } from '../settings/settings-view.tsx';
import { HandoffView } from '../handoff/handoff-view.tsx';
import { UsageView } from '../usage/usage-view.tsx';
import { SkillsView } from '../skills/skills-view.tsx';
import { DoctorView } from '../doctor/doctor-view.tsx';
import { ReviewView } from '../changes/review-view.tsx';
import { CompareView } from '../compare/compare-view.tsx';
import { ConversationView } from '../conversation/conversation-view.tsx';
import { SearchView } from '../search/search-view.tsx';
import { IntegrationsView } from '../integrations/integrations-view.tsx';
import { WelcomeView } from '../first-run/welcome-view.tsx';
import { useRoute } from '../state/route.ts';

export function CurrentView() {
  const route = useRoute();
  switch (route.view) {
    case 'home':
      return <CockpitView route={route} />;
    case 'new':
      return <NewTaskView folder={route.folder} />;
    case 'session':
      return <SessionView route={route} />;
    case 'needs-you':
      return <NeedsYouView />;
    case 'handoff':
      return <HandoffView id={route.id} />;
    case 'usage':
      return <UsageView />;
    case 'skills':
      return <SkillsView />;
    case 'doctor':
      return <DoctorView />;
    case 'review':
      return <ReviewView route={route} />;
    case 'compare':
      return <CompareView id={route.id} />;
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
