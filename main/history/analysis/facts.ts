import { basename } from 'node:path';
import { plural } from '#shared/format.ts';
import type { Product } from '#shared/history.ts';
import { LIMITS } from '#shared/limits.ts';
import { addUsage, type Usage } from '#shared/steps.ts';
import { subagentsFromArgs } from '#shared/tools.ts';
import { previewText } from '#shared/wrappers.ts';
import type { Annotation } from '../formats/annotation.ts';
import { readNotice, readObjective, readPrompt } from '../formats/content.ts';
import type { ConversationMetadata } from '../formats/database.ts';
import { isUsersPrompt, type Entry } from '../formats/entry.ts';
import type { StepStore } from '../formats/line.ts';
import { uriToPath } from '../formats/paths.ts';
import { PREVIEW_LENGTH } from '../formats/side-files.ts';
import { withLines, type ParsedFiles, type ReadLine, type SubagentLink } from '../formats/conversation-files.ts';
import { changedAt, hasStepFiles } from '../formats/stores.ts';
import { decodeCall, type Conversation } from './conversation.ts';
import { extend, isRequest, NO_STEPS, valuesOf, type Digest } from './digest.ts';
import { readDocuments } from './documents.ts';
import { isInScratchProject } from './folder-kinds.ts';
import { compactionsOf, contextPoints, firstKeptIndex, type ContextFacts } from './health.ts';
import { endStateOf, type EndState } from './live-state.ts';
import { mostCommon } from './machine.ts';
import { currentModel, mergeModelCalls, namesByNumber } from './model-calls.ts';
import { guessWorkspace } from './workspace.ts';

/** What the index keeps about one conversation, taken from its own files alone. */
export interface ConversationFacts extends ConversationMetadata {
  id: string;
  product: Product | null;
  annotation: (Annotation & { changedAt: number }) | null;
  objective: string | null;
  firstPrompt: { text: string; time: number | null } | null;
  lastPrompt: { text: string; time: number | null } | null;
  lastReply: string | null;
  subagentWorkspace: string | null;
  guessedWorkspace: string | null;
  model: string | null;
  /** The number of the model that answered last, and the names that this conversation gives to such numbers. */
  modelNumber: number | undefined;
  modelNames: Record<number, string>;
  lastActivity: number;
  /** No step has a time, so `lastActivity` and `lastWork` are only the time of a file. */
  datedByFile: boolean;
  /** When it last did the user's work. Commits after this are drift. */
  lastWork: number;
  /** Null when its steps exist but could not be read. */
  counts: { steps: number; prompts: number; promptsCompacted: number; compactions: number; toolCalls: number } | null;
  context: ContextFacts;
  tokens: Usage | null;
  tokensPartial: boolean;
  subagents: SubagentLink[];
  /** Abbreviated hashes of the commits that it made. */
  commits: string[];
  endState: EndState;
  badLines: number;
  skipped: string[];
  headMissing: boolean;
}

function badLinesOf(parsed: ParsedFiles, { lines }: Digest): Pick<ConversationFacts, 'badLines' | 'skipped'> {
  const skipped = [...parsed.problems, ...(parsed.database?.problems ?? [])];
  let badLines = 0;
  for (const [store, { file, items }] of Object.entries(parsed.parts)) {
    const name = basename(file.path);
    const { broken = 0, oversized = 0, uncounted = 0 } = lines[store as StepStore] ?? {};
    if (broken) skipped.push(`Skipped ${plural(broken, 'broken line')} of ${name}.`);
    if (oversized)
      skipped.push(`Skipped ${plural(oversized, 'line')} of ${name} over ${LIMITS.lineBytes / 2 ** 20} MB.`);
    if (uncounted) skipped.push(`Skipped the unreadable token counts on ${plural(uncounted, 'line')} of ${name}.`);
    if (items.at(-1)?.kind === 'unfinished') skipped.push(`The last line of ${name} is unfinished.`);
    // The two transcripts hold the same steps, so a step broken in both counts once.
    badLines = Math.max(badLines, broken + oversized);
  }
  return { badLines, skipped };
}

function textsOf(
  live: Entry[],
  read: ReadLine,
): Pick<ConversationFacts, 'objective' | 'firstPrompt' | 'lastPrompt' | 'lastReply'> {
  const prompt = (entry: Entry | undefined) => {
    const line = entry && read(entry);
    if (!line) return null;
    const { text } = line.kind === 'prompt' ? readPrompt(line.content) : readNotice(line.content);
    return { text: previewText(text, PREVIEW_LENGTH), time: line.time };
  };
  const [naming, reply] = [live.find((entry) => entry.kind === 'checkpoint'), live.findLast((entry) => entry.said)].map(
    (entry) => entry && read(entry),
  );
  const objective = naming && readObjective(naming);
  return {
    objective: objective ? previewText(objective, PREVIEW_LENGTH) : null,
    firstPrompt: prompt(live.find(isRequest)),
    lastPrompt: prompt(live.findLast(isRequest)),
    // Shown under the last prompt, an earlier reply would read as the answer to it.
    lastReply:
      reply && live.findLastIndex((entry) => entry.said) > live.findLastIndex(isRequest)
        ? previewText(reply.content, PREVIEW_LENGTH)
        : null,
  };
}

function subagentsOf({ log, spawningCalls }: Digest, parsed: ParsedFiles, read: ReadLine): SubagentLink[] {
  const roles = new Map<string, string | null>(
    valuesOf(log, 'spawned')
      .flat()
      .map((id) => [id, null]),
  );
  for (const call of spawningCalls) {
    const agents = subagentsFromArgs(decodeCall(call, read(call.entry)).args);
    for (const [position, id] of call.result?.spawned?.entries() ?? []) roles.set(id, agents[position]?.role ?? null);
  }
  for (const { id, role } of parsed.links) roles.set(id, role ?? roles.get(id) ?? null);
  roles.delete(parsed.stores.id);
  return [...roles].map(([id, role]) => ({ id, role }));
}

function contextOf({ live }: Digest, parsed: ParsedFiles): ContextFacts {
  const points = contextPoints({ live, parsed });
  const [first, last] = [points[0], points.at(-1)];
  const compaction = live.findLast((entry) => entry.compaction);
  const stale = first && last && compaction && compaction.index > last.stepIndex;
  const base = points.reduce((least, point) => Math.min(least, point.tokens), Infinity);
  return {
    tokens: last?.tokens ?? null,
    estimate: stale ? Math.min(base + Math.round(compaction.length / 4), last.tokens) : null,
    limit: parsed.database?.contextLimit ?? null,
    ceilings: compactionsOf(live, points)
      .flatMap(({ manual, tokensBefore }) => (manual || !tokensBefore ? [] : tokensBefore))
      .slice(-10),
  };
}

function countsOf({ live, leftOut, toolCalls }: Digest): ConversationFacts['counts'] {
  const prompts = live.filter(isUsersPrompt);
  const compactions = live.filter((entry) => entry.compaction);
  const kept = firstKeptIndex(live);
  return {
    steps: live.length + leftOut.steps,
    prompts: prompts.length + leftOut.prompts,
    promptsCompacted: prompts.filter((entry) => entry.index < kept).length + leftOut.prompts,
    compactions: compactions.reduce((most, entry) => Math.max(most, entry.checkpointNumber ?? 0), compactions.length),
    toolCalls,
  };
}

/** A subagent is given its parent's workspace, unless it gets a copy of its own in Antigravity's folders. */
function subagentWorkspaceOf({ log }: Digest, parsed: ParsedFiles): string | null {
  const uris = [...valuesOf(log, 'spawnedIn'), ...parsed.links.map((link) => link.workspaceUri)];
  const folders = uris.flatMap((uri) => (uri ? uriToPath(uri) : []));
  return mostCommon(folders.filter((folder) => isInScratchProject(folder) || !/[\\/]\.gemini[\\/]/.test(folder)));
}

function spendingOf(
  { log, logParts, leftOut }: Digest,
  { database }: ParsedFiles,
): Pick<ConversationFacts, 'tokens' | 'tokensPartial' | 'modelNames'> {
  const { calls, partial } = mergeModelCalls(database ? logParts.flat() : log, database);
  return {
    tokens: calls.reduce((total, call) => addUsage(total, call.usage), database ? null : leftOut.tokens),
    tokensPartial: partial,
    modelNames: namesByNumber(calls),
  };
}

/** With `head`, the conversation is only the tail that follows it. A fact that needs more of a head must say so in `condense`. */
export function factsOf(conversation: Conversation, head = NO_STEPS): ConversationFacts {
  const { parsed } = conversation;
  const digest = extend(head, conversation);
  const { live, lastStepAt } = digest;
  const { stores, database, annotation } = parsed;
  const { badLines, skipped } = badLinesOf(parsed, digest);
  const hasOnlyDocuments = !hasStepFiles(stores);
  const unreadable =
    hasOnlyDocuments || stores.encrypted !== undefined || parsed.problems.length + (database?.problems.length ?? 0) > 0;
  if (live.length === 0 && stores.encrypted) skipped.push("Its steps are in Antigravity's older, encrypted store.");
  // Such a conversation is listed only because the plugin has heard it at work.
  if (hasOnlyDocuments && !stores.artifacts) skipped.push('Antigravity has not written its steps yet.');
  if (live.length === 0 && skipped.length === 0)
    skipped.push(hasOnlyDocuments ? 'Only its artifacts are on this machine.' : 'Its files hold no steps.');
  const [opening] = live;
  const documents = opening ? null : readDocuments(stores);
  const fileTime = Math.floor(changedAt(stores)) || (documents?.updatedAt ?? 0);
  return withLines(stores, (read) => ({
    id: stores.id,
    product: database?.product ?? stores.product,
    annotation: annotation && { ...annotation, changedAt: stores.annotation?.mtime ?? 0 },
    ...textsOf(live, read),
    ...(documents && { objective: documents.title }),
    workspace: database?.workspace ?? null,
    projectId: database?.projectId ?? null,
    parentId: (opening?.index === 0 ? opening.sender : null) ?? database?.parentId ?? null,
    subagentWorkspace: subagentWorkspaceOf(digest, parsed),
    guessedWorkspace: guessWorkspace(documents?.pathUses ?? digest.pathUses),
    model: currentModel(live, database),
    modelNumber: database?.calls.at(-1)?.modelNumber,
    lastActivity: lastStepAt || fileTime,
    datedByFile: lastStepAt === 0,
    lastWork: digest.work.lastAt || lastStepAt || fileTime,
    counts: live.length === 0 && unreadable ? null : countsOf(digest),
    context: contextOf(digest, parsed),
    ...spendingOf(digest, parsed),
    subagents: subagentsOf(digest, parsed, read),
    commits: digest.commits,
    endState: endStateOf(conversation, read),
    badLines,
    skipped,
    // A chat that opens with a shell escape starts at step 1.
    headMissing: (opening?.index ?? 0) > 1,
  }));
}
