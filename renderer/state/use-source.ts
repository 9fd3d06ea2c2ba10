import { useCallback, useEffect, useMemo, useState } from 'react';
import { feed } from './connection.ts';
import type { Loadable, Source } from './feed.ts';

export type Loaded<Value> = Loadable<Value> & { reload: () => void };

/**
 * Follows a piece of the core's state while the component is shown: `useSource(sessionSource, id)`.
 * `sourceOf` must be the same function on every render.
 */
export function useSource<Value>(sourceOf: () => Source<Value>): Loaded<Value>;
export function useSource<Value, Key>(sourceOf: (key: Key) => Source<Value>, key: Key): Loaded<Value>;
export function useSource<Value, Key>(sourceOf: (key?: Key) => Source<Value>, key?: Key): Loaded<Value> {
  const [attempt, setAttempt] = useState(0);
  const wanted = useMemo(() => ({ source: sourceOf(key), attempt }), [sourceOf, key, attempt]);
  const [shown, setShown] = useState<{ for: typeof wanted; state: Loadable<Value> } | null>(null);
  const reload = useCallback(() => setAttempt((count) => count + 1), []);

  useEffect(() => feed.follow(wanted.source, (state) => setShown({ for: wanted, state })).stop, [wanted]);

  return { ...(shown?.for === wanted ? shown.state : { value: null, failure: null }), reload };
}
