import { useLayoutEffect } from 'react';
import { callDesktop } from './connection.ts';

/** One entry for each component that wants them. */
const watched: string[] = [];

const announce = () => void callDesktop('desktop.watchSteps', { sessionIds: [...new Set(watched)] });

/** Has a session's `step` changes sent to this window, which gets none otherwise. Call it before loading the steps. */
export function useStepsOf(sessionId: string | null): void {
  useLayoutEffect(() => {
    if (sessionId === null) return undefined;
    watched.push(sessionId);
    announce();
    return () => {
      watched.splice(watched.indexOf(sessionId), 1);
      announce();
    };
  }, [sessionId]);
}
