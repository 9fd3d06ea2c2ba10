import { create } from 'zustand';
import { toFailure } from '#shared/errors.ts';
import type { Loadable } from '../state/feed.ts';
import type * as Parts from './deferred-parts.ts';

/** A store and not `React.lazy`, which holds back whatever has suspended for 300 ms. */
export const useDeferredParts = create<Loadable<typeof Parts>>(() => ({ value: null, failure: null }));

export function loadDeferredParts(): void {
  import('./deferred-parts.ts').then(
    (value) => useDeferredParts.setState({ value }),
    (error: unknown) => useDeferredParts.setState({ failure: toFailure(error) }),
  );
}
