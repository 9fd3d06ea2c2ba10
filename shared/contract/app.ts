import { z } from 'zod';
import type { AgyStatus, ModelCatalog, SlashCommand } from '../agy.ts';
import type { Settings } from '../settings.ts';
import { id, returns } from './call.ts';

const refresh = z.boolean().default(false);

export const agyCalls = {
  'agy.status': returns<AgyStatus>().given({ refresh }),
  'agy.models': returns<ModelCatalog>().given({ refresh }),
  /** The commands that agy last announced; none before the first session. */
  'agy.commands': returns<SlashCommand[]>().given({}),
};

export const settingsCalls = {
  'settings.get': returns<Settings>().given({}),
  'settings.set': returns<Settings>().given({ key: id, value: z.union([z.string(), z.number(), z.boolean()]) }),
};

export type AppChange = { type: 'settings'; settings: Settings } | { type: 'agy-catalog' };
