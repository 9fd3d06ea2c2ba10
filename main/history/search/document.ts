import type { SearchHit } from '#shared/history.ts';
import { asString } from '#shared/json.ts';
import { toolCategory, toolPath, toolSubject } from '#shared/tools.ts';
import { readNotice, readPrompt } from '../formats/content.ts';
import type { Entry } from '../formats/entry.ts';
import { argsOf, unquote, type Line, type ToolCall } from '../formats/line.ts';

export function isSearchable({ kind, compaction, said, calls }: Entry): boolean {
  if (kind === 'checkpoint') return compaction ?? false;
  return kind === 'planner' ? Boolean(said ?? calls) : kind !== 'injected';
}

function contentOf(line: Line): string {
  if (line.kind === 'prompt') return readPrompt(line.content).text;
  if (line.kind === 'notice') return readNotice(line.content).text;
  // Every result opens with its times, which nobody searches for.
  return line.content.replace(/^(?:(?:Created|Completed) At: .*\s*)+/, '') || (asString(line.fields.error) ?? '');
}

function callText(call: ToolCall): string {
  // A question's text is nested, so only decoding all of its arguments reaches it.
  const args = toolCategory(call.name) === 'question' ? argsOf(call, 'short') : call.stored;
  const [subject, path] = [toolSubject(call.name, args), toolPath(args)];
  // A cut argument cannot be decoded, and its escapes would run into the words after them.
  const text = subject.endsWith(' bytes>') ? subject.replaceAll(/\\[nrt]/g, ' ') : unquote(subject);
  return path && path !== subject ? `\n${text} ${unquote(path)}` : `\n${text}`;
}

/** The text that a step is found by. From `callsFrom` on it is the commands and paths of its tool calls. */
export function documentOf(line: Line): { text: string; callsFrom: number } {
  const content = contentOf(line);
  return { text: content + line.calls.map(callText).join(''), callsFrom: content.length };
}

const HIT_KINDS: Partial<Record<Line['kind'], SearchHit['kind']>> = {
  prompt: 'prompt',
  planner: 'reply',
  checkpoint: 'summary',
};

export const hitKind = (line: Line, inCalls: boolean): SearchHit['kind'] =>
  inCalls && line.calls.length > 0 ? 'call' : (HIT_KINDS[line.kind] ?? 'output');

export interface Ranked {
  /** It has the punctuation that was typed. */
  exact: boolean;
  /** Higher is newer. */
  rank: number;
}

export const byRank = (a: Ranked, b: Ranked): number => Number(b.exact) - Number(a.exact) || b.rank - a.rank;
