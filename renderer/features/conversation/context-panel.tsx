import { History } from 'lucide-react';
import { lazy, Suspense } from 'react';
import type { Conversation } from '#shared/conversations.ts';
import { openDialog } from '../../state/open-dialog.ts';
import { whenScrollingRests } from '../../state/frames.ts';
import { useResource } from '../../state/use-resource.ts';
import { Button } from '../../ui/button.tsx';
import { NotLoaded, PanelSection } from '../../ui/panel-parts.tsx';
import { BreakdownOnRequest } from './breakdown.tsx';
import { Gaps, Health, Prompts, Tokens } from './context-sections.tsx';
import { detailResource } from './resources.ts';

const ContextChart = lazy(() =>
  whenScrollingRests()
    .then(() => import('./context-chart.tsx'))
    .finally(() => whenScrollingRests()),
);

interface ContextProps {
  conversation: Conversation;
  besideCard: boolean;
}

export function ContextPanel({ conversation, besideCard }: ContextProps) {
  return (
    <div>
      {!besideCard && <Gaps conversation={conversation} />}
      {!besideCard && <Health conversation={conversation} />}
      {conversation.hasTranscript ? (
        <RecordedSections conversation={conversation} besideCard={besideCard} />
      ) : (
        <Tokens conversation={conversation} />
      )}
    </div>
  );
}

function RecordedSections({ conversation, besideCard }: ContextProps) {
  const { id, workspace } = conversation;
  const detail = useResource(detailResource, id);
  if (!detail.value) return <NotLoaded what="the context" state={detail} />;
  return (
    <>
      {detail.value.chart.length > 1 && (
        <PanelSection title="Context over time">
          <Suspense fallback={<div className="h-38" />}>
            <ContextChart detail={detail.value} />
          </Suspense>
        </PanelSection>
      )}
      <Prompts
        detail={detail.value}
        action={
          <Button icon={History} onClick={() => openDialog('history', id)}>
            History
          </Button>
        }
      />
      {!besideCard && <Tokens conversation={conversation} />}
      <BreakdownOnRequest id={id} folder={workspace} />
    </>
  );
}
