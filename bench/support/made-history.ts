import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { asNumber, parseObject } from '#shared/json.ts';
import { runNode } from './measure.ts';

const tools = join(process.env.GIMBAL_TEST_MATERIAL ?? join(import.meta.dirname, '..', '..', '..', 'shared'), 'tools');

/** The conversation of 15,000 steps. */
export const LONGEST_ID = '00000000-0000-4000-8000-000000000000';

/** Says so when it cannot: the steps come from a recording that is not in this repository. */
export function canMakeHistory(): boolean {
  const found = existsSync(join(tools, 'make-history'));
  if (!found) console.log(`Skipping what needs a history: ${tools} has no make-history.`);
  return found;
}

/** Writes `.gemini` in the folder, and returns how many steps it holds. */
export function makeHistory(home: string, conversations: number): number | null {
  const made = parseObject(runNode([join(tools, 'make-history'), home, String(conversations)]));
  // Otherwise whatever is timed next waits for the disk to take all this.
  if (process.platform === 'linux') execFileSync('sync', ['--file-system', home]);
  return asNumber(made?.steps);
}

/** Only reads the transcripts and parses each line, on one thread. */
export const runFloor = (home: string): string => runNode([join(tools, 'parse-floor'), home]);
