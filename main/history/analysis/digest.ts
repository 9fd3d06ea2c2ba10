// What the facts of a conversation need from its steps. A digest grows part by part, so a head is analysed only once.
import { addUsage, totalTokens, type Usage } from '#shared/steps.ts';
import { isUsersPrompt, type Entry } from '../formats/entry.ts';
import type { StepStore } from '../formats/line.ts';
import type { Call, Conversation } from './conversation.ts';
import { firstKeptIndex } from './health.ts';
import { isAlias, lacksCounts } from './model-calls.ts';
import { countedUses, pathUsesOf, type PathUse } from './workspace.ts';

export interface LineCounts {
  broken: number;
  oversized: number;
  /** Steps whose token counts are unreadable. */
  uncounted: number;
}

export interface Digest {
  /** As in a `Conversation`, but without the entries that `condense` has left out. */
  live: Entry[];
  log: Entry[];
  /** What those entries add up to. All of their prompts are compacted ones. */
  leftOut: { steps: number; prompts: number; tokens: Usage | null };
  /** The whole log, in parts. A database's model calls are matched against all of it. */
  logParts: Entry[][];
  toolCalls: number;
  spawningCalls: Call[];
  /** The abbreviated hashes that its commands printed, each once. */
  commits: string[];
  pathUses: PathUse[];
  lastStepAt: number;
  work: { lastAt: number; isUnderWay: boolean };
  lines: Partial<Record<StepStore, LineCounts>>;
}

export const NO_STEPS: Digest = {
  live: [],
  log: [],
  leftOut: { steps: 0, prompts: 0, tokens: null },
  logParts: [],
  toolCalls: 0,
  spawningCalls: [],
  commits: [],
  pathUses: [],
  lastStepAt: 0,
  work: { lastAt: 0, isUnderWay: true },
  lines: {},
};

/** Few entries have any one of these fields, and `flatMap` over all of them is several times slower. */
export const valuesOf = <Field extends keyof Entry>(log: Entry[], field: Field) =>
  log.map((entry) => entry[field]).filter((value) => value !== undefined);

/** A prompt that asks for work. A subagent gets its first as a message from its parent. */
export const isRequest = (entry: Entry): boolean =>
  isUsersPrompt(entry) ? !entry.approval && !entry.compacts : entry.index === 0 && entry.sender !== undefined;

/** A turn that only writes a handoff or compacts shows the agent nothing new, so it leaves drift as it was. */
function workAfter({ lastAt, isUnderWay }: Digest['work'], log: Entry[]): Digest['work'] {
  for (const entry of log) {
    if (entry.kind === 'prompt') isUnderWay = !entry.handoff && !entry.compacts;
    if (isUnderWay) lastAt = Math.max(lastAt, entry.time ?? 0);
  }
  return { lastAt, isUnderWay };
}

function linesAfter(before: Digest['lines'], { parsed }: Conversation): Digest['lines'] {
  const lines: Digest['lines'] = {};
  for (const store of Object.keys(parsed.parts) as StepStore[]) {
    const counts = (lines[store] = { broken: 0, oversized: 0, uncounted: 0, ...before[store] });
    for (const item of parsed.parts[store]?.items ?? []) {
      if (item.kind === 'broken' || item.kind === 'oversized') counts[item.kind]++;
      else if ('unreadableUsage' in item) counts.uncounted++;
    }
  }
  return lines;
}

/** Adds the part of the conversation that comes next. */
export function extend(digest: Digest, part: Conversation): Digest {
  const { live, log, calls } = part;
  return {
    live: digest.live.concat(live),
    log: digest.log.concat(log),
    leftOut: digest.leftOut,
    logParts: [...digest.logParts, log],
    toolCalls: digest.toolCalls + calls.length,
    spawningCalls: digest.spawningCalls.concat(calls.filter((call) => call.result?.spawned)),
    commits: [...new Set(digest.commits.concat(valuesOf(log, 'commits').flat()))],
    pathUses: countedUses(digest.pathUses.concat(pathUsesOf(calls))),
    lastStepAt: log.reduce((latest, entry) => Math.max(latest, entry.time ?? 0), digest.lastStepAt),
    work: workAfter(digest.work, log),
    lines: linesAfter(digest.lines, part),
  };
}

const lowest = (entries: Entry[], valueOf: (entry: Entry) => number) =>
  entries.reduce<Entry | undefined>((low, entry) => (low && valueOf(low) <= valueOf(entry) ? low : entry), undefined);

const isContextPoint = ({ kind, usage }: Entry) => kind === 'planner' && usage !== undefined;

/** The live entries that a fact may still depend on, whatever is added later. */
function neededLive(live: Entry[]): Entry[] {
  const points = live.filter(isContextPoint);
  const needed = new Set([
    live[0],
    live.find((entry) => entry.kind === 'checkpoint'),
    live.find((entry) => entry.kind === 'prompt' && !entry.approval),
    live.find(isRequest),
    live.findLast(isRequest),
    live.findLast((entry) => entry.said),
    live.findLast((entry) => entry.model),
    live.findLast((entry) => entry.model !== undefined && !isAlias(entry.model)),
    points[0],
    points.at(-1),
    lowest(points, ({ usage }) => (usage?.input ?? 0) + (usage?.cacheRead ?? 0)),
  ]);
  const kept = firstKeptIndex(live);
  let prompt, point;
  for (const entry of live) {
    if (entry.kind === 'prompt') prompt = entry;
    if (isContextPoint(entry)) point = entry;
    if (entry.kind === 'prompt' && entry.index >= kept) needed.add(entry);
    // A compaction is judged by whether it was asked for, and by the context before it.
    if (entry.compaction) needed.add(entry).add(prompt).add(point);
  }
  return live.filter((entry) => needed.has(entry));
}

function neededLog(log: Entry[]): Set<Entry | undefined> {
  return new Set([
    lowest(log, ({ index }) => index),
    log.find(lacksCounts),
    log.find(({ usage }) => usage && totalTokens(usage) > 0),
    ...log.filter((entry) => entry.spawned),
  ]);
}

/** Leaves out the entries that only add to a total. The facts come out the same. */
export function condense(digest: Digest): Digest {
  const [live, needed] = [neededLive(digest.live), neededLog(digest.log)];
  const { steps, prompts, tokens } = digest.leftOut;
  return {
    ...digest,
    live,
    log: digest.log.filter((entry) => needed.has(entry)),
    leftOut: {
      steps: steps + digest.live.length - live.length,
      prompts: prompts + digest.live.filter(isUsersPrompt).length - live.filter(isUsersPrompt).length,
      tokens: digest.log.reduce((sum, entry) => (needed.has(entry) ? sum : addUsage(sum, entry.usage ?? null)), tokens),
    },
  };
}
