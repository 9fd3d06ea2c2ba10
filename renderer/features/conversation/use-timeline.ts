import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { createStore, type StoreApi } from 'zustand';
import { placeIndex, type Conversation } from '#shared/conversations.ts';
import type { Reveal } from '../../components/timeline/use-timeline-state.ts';
import { call, feed } from '../../state/connection.ts';
import { afterFrame, isKeyPending, whenScrollingRests } from '../../state/frames.ts';
import { whenIdle } from '../../state/idle.ts';
import { Pacer } from '../../state/pacer.ts';
import type { Route } from '../../state/routes.ts';
import { useStepsOf } from '../../state/use-steps-of.ts';
import { attempt } from '../../ui/toast.tsx';
import { TimelineLoader, type FetchPage, type LoadedTimeline } from './timeline-loader.ts';

/** No wheel gets through a page of steps in this time. */
const GIVE_WAY_MS = 400;

const giveWay = () => whenScrollingRests(GIVE_WAY_MS);

export type ConversationRoute = Extract<Route, { view: 'conversation' | 'session' }>;

export interface TimelineState extends LoadedTimeline {
  reveal?: Reveal;
  reload: () => void;
  /** Scrolls to a position in the timeline, loading it first if need be. */
  show: (reveal: Reveal) => void;
}

export type TimelineStore = StoreApi<TimelineState>;

/**
 * Steps change many times a second. They are kept in a store, so that only what shows them is drawn again. The first
 * render gets null and is never painted: the steps are asked for first, and load while the screen is being built.
 */
export function useTimeline(
  id: string,
  conversation: Conversation | undefined,
  route: ConversationRoute,
): TimelineStore | null {
  const loader = useRef<TimelineLoader>(null);
  const [hasAsked, setHasAsked] = useState(false);
  const [store] = useState(() =>
    createStore<TimelineState>((set) => ({
      steps: null,
      segments: [],
      failure: null,
      reload: () => loader.current?.reload(),
      show(reveal) {
        loader.current?.include(reveal.step);
        set({ reveal });
      },
    })),
  );

  const conversationId = conversation ? conversation.conversationId : id;
  const sessionId = conversation ? (conversation.session?.id ?? null) : id;
  useStepsOf(sessionId);
  const startLoading = useEffectEvent(() => {
    const fetchPage: FetchPage = (paging) => call('conversations.steps', { id, ...paging });
    return new TimelineLoader({ conversationId, sessionId }, { fetchPage, whenIdle, giveWay, show: showIn(store) });
  });
  useLayoutEffect(() => {
    const started = (loader.current = startLoading());
    const stopListening = feed.listen(started);
    started.reload();
    // oxlint-disable-next-line react/set-state-in-effect -- the second render is the point, and precedes the paint
    setHasAsked(true);
    return () => {
      stopListening();
      started.stop();
    };
  }, []);
  useEffect(() => loader.current?.setIds({ conversationId, sessionId }), [conversationId, sessionId]);
  useEffect(() => revealRouteStep(route, store), [route, store]);
  return hasAsked ? store : null;
}

function showIn(store: TimelineStore): (timeline: LoadedTimeline, isStreaming: boolean) => void {
  const draw = (timeline: LoadedTimeline) => flushSync(() => store.setState(timeline));
  const pacer = new Pacer(draw, { afterFrame, isKeyPending });
  return (timeline, isStreaming) => {
    if (isStreaming) return pacer.push(timeline);
    pacer.drop();
    store.setState(timeline);
  };
}

/** A route names a step as the trace or Antigravity counts them. Returns the function that calls the jump off. */
function revealRouteStep(route: ConversationRoute, store: TimelineStore): (() => void) | undefined {
  const { id, step } = route;
  if (step === undefined) return undefined;
  let isWanted = true;
  async function locate(stepIndex: number): Promise<Reveal> {
    if (route.view === 'session') {
      const { segments } = await call('conversations.steps', { id, tail: true, limit: 1 });
      return { step: placeIndex(segments, 'trace', stepIndex) };
    }
    const terms = route.terms?.split('\n').filter(Boolean) ?? [];
    const { index, recorded } = await call('conversations.locate', { id, stepIndex, terms });
    return { step: index, terms, recorded };
  }
  attempt(locate(step).then((reveal) => isWanted && store.getState().show(reveal)));
  return () => void (isWanted = false);
}
