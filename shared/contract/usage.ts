import { z } from 'zod';
import { priceListSchema, type Price } from '../prices.ts';
import type { Quota } from '../quota.ts';
import type { SessionCost, UsageReport } from '../usage.ts';
import { id, returns, STORED_READ, WITH_EDITORS, WITH_PANE } from './call.ts';

export interface Prices {
  prices: Price[];
  /** Whether they differ from the built-in ones. */
  edited: boolean;
}

export const usageCalls = {
  /** The last reading, without asking agy. Null before the first. */
  'quota.last': returns<Quota | null>({ ...STORED_READ, clients: WITH_PANE }).given({}),
  /** Asks agy. Only for when a person wants to know: never call it on a timer. */
  'quota.read': returns<Quota>({ clients: [...WITH_EDITORS, 'pane'], retry: true }).given({}),

  /** `since` and `until` are days in `timeZone`, both included. It brings the index up to date first. */
  'usage.report': returns<UsageReport>().given({
    since: z.iso.date().optional(),
    until: z.iso.date().optional(),
    timeZone: id,
  }),
  'usage.session': returns<SessionCost>({ clients: WITH_EDITORS, retry: true }).given({ sessionId: id }),

  'prices.get': returns<Prices>().given({}),
  /** Takes the whole list. Null goes back to the built-in one. */
  'prices.set': returns<Prices>().given({ prices: priceListSchema.nullable() }),
};

export type UsageChange = { type: 'quota'; quota: Quota } | ({ type: 'prices' } & Prices);
