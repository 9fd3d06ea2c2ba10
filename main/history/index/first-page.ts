// Loading a large index takes as long as opening a window. So the newest cards are saved as the index closes, and a
// window that starts is given those while the index loads.
import { hash } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import type { Cockpit } from '#shared/history.ts';
import { VERSION } from '../../platform/version.ts';
import type { Observation } from '../analysis/activity.ts';
import type { UserOverrides } from '../cards/user-overrides.ts';
import { firstPageFile, identityOf } from './cache-database.ts';

/** As many as any client asks for at its start. */
export const FIRST_PAGE_CARDS = 200;

/** All that the cards depend on besides the index. */
interface Circumstances {
  dataDir: string;
  geminiDir: string;
  overrides: UserOverrides;
  observations: ReadonlyMap<string, Observation>;
}

interface FirstPage {
  checksum: string;
  cockpit: Cockpit;
}

function checksumOf({ geminiDir, overrides }: Circumstances): string {
  const withEntries = (_key: string, value: unknown) => (value instanceof Map ? [...value] : value);
  return hash('sha1', JSON.stringify([VERSION, identityOf(geminiDir), overrides], withEntries), 'base64');
}

/** Only an idle card stays true however much time passes, so a page with any other is not saved. */
export function saveFirstPage(circumstances: Circumstances, cockpit: Cockpit): void {
  if (cockpit.cards.some(({ live }) => live !== 'idle')) return;
  const page: FirstPage = { checksum: checksumOf(circumstances), cockpit };
  writeFileSync(firstPageFile(circumstances.dataDir), JSON.stringify(page), { mode: 0o600 });
}

/** The index removes the page as it opens, before it can change. So a page that is there is as good as the index. */
export function removeFirstPage(dataDir: string): void {
  rmSync(firstPageFile(dataDir), { force: true });
}

/** What the index would answer for that limit, or null if only the index can tell. */
export function readFirstPage(circumstances: Circumstances, limit: number): Cockpit | null {
  if (limit > FIRST_PAGE_CARDS || circumstances.observations.size > 0) return null;
  try {
    const { checksum, cockpit } = JSON.parse(readFileSync(firstPageFile(circumstances.dataDir), 'utf8')) as FirstPage;
    const cards = cockpit.cards.filter(({ id }, at) => at < limit || id === cockpit.selectedId);
    const progress = { ...cockpit.progress, done: cards.length };
    return checksum === checksumOf(circumstances) ? { ...cockpit, cards, progress } : null;
  } catch {
    // Whether it is missing or cut short, the index has the answer.
    return null;
  }
}
