import { oneLine } from '#shared/format.ts';
import { moreUrgent, type Card, type Project, type SubagentNode, type Summary } from '#shared/history.ts';
import { addUsage, type Usage } from '#shared/steps.ts';
import { previewText } from '#shared/wrappers.ts';
import { driftOf, type FolderState } from '../../git/drift.ts';
import { activityOf, observedContext, type Observation } from '../analysis/activity.ts';
import type { ConversationFacts } from '../analysis/facts.ts';
import { median, meterOf, tierOf } from '../analysis/health.ts';
import { isAlias } from '../analysis/model-calls.ts';
import type { ListedRun } from '../formats/side-files.ts';
import type { UserOverrides } from './user-overrides.ts';
import { SubagentTree } from './subagent-tree.ts';
import type { SideFileIndex } from './side-file-index.ts';
import { ProjectAssigner, type ProjectAssignment } from './project-assigner.ts';

const TITLE_LENGTH = 80;

/** The median of the latest 25 automatic compactions, at most 5 from each conversation. */
const observedCeiling = (newestFirst: ConversationFacts[]) =>
  median(newestFirst.flatMap((facts) => facts.context.ceilings.slice(-5)).slice(0, 25));

/** Copying or migrating a folder changes the times of its files, so the date in Antigravity's own list comes first. */
function withListedDate(facts: ConversationFacts, sideFiles: SideFileIndex): ConversationFacts {
  const listed = facts.datedByFile ? sideFiles.get(facts.id, 'modifiedAt') : null;
  return listed === null ? facts : { ...facts, lastActivity: listed, lastWork: listed };
}

/** All conversations at one moment, joined with the side files and the user's overrides. Made anew when a file changes. */
export class ConversationIndex {
  /** Newest first. */
  readonly conversations: ConversationFacts[];
  readonly tree: SubagentTree;
  readonly #byId: Map<string, ConversationFacts>;
  readonly #sideFiles: SideFileIndex;
  readonly #observations: ReadonlyMap<string, Observation>;
  readonly #projects: ProjectAssigner;
  readonly #ceilings: Map<string | null, number | null>;
  /** Null for a number that conversations name differently. */
  readonly #modelNames = new Map<number, string | null>();
  readonly #anyCeiling: number | null;
  /** A search goes through all titles for every letter that is typed. */
  readonly #givenTitles = new Map<string, string | null>();
  #overrides: UserOverrides;

  constructor(
    indexed: ConversationFacts[],
    sideFiles: SideFileIndex,
    overrides: UserOverrides,
    observations: ReadonlyMap<string, Observation> = new Map(),
  ) {
    const conversations = indexed.map((facts) => withListedDate(facts, sideFiles));
    this.conversations = conversations.sort((a, b) => b.lastActivity - a.lastActivity || (a.id < b.id ? -1 : 1));
    this.tree = new SubagentTree(conversations, (id) => sideFiles.get(id, 'parentId'));
    this.#byId = new Map(conversations.map((facts) => [facts.id, facts]));
    this.#sideFiles = sideFiles;
    this.#overrides = overrides;
    this.#observations = observations;
    this.#projects = new ProjectAssigner(conversations, sideFiles);
    for (const { modelNames } of conversations) {
      for (const [number, name] of Object.entries(modelNames)) {
        const known = this.#modelNames.get(Number(number));
        this.#modelNames.set(Number(number), known === undefined || known === name ? name : null);
      }
    }
    const compacted = conversations.filter((facts) => facts.context.ceilings.length > 0);
    const byModel = Map.groupBy(compacted, (facts) => facts.model);
    this.#ceilings = new Map([...byModel].map(([model, group]) => [model, observedCeiling(group)]));
    this.#anyCeiling = observedCeiling(compacted);
  }

  /** Opening a conversation changes these, and nothing that the constructor works out depends on them. */
  setOverrides(overrides: UserOverrides): void {
    this.#overrides = overrides;
    this.#givenTitles.clear();
  }

  facts(id: string): ConversationFacts | undefined {
    return this.#byId.get(id);
  }

  /** A model that its own conversation does not name is known by its number, if another conversation names that. */
  modelName({ model, modelNumber }: { model: string | null; modelNumber?: number }): string | null {
    const isNamed = model !== null && !isAlias(model);
    return isNamed || modelNumber === undefined ? model : (this.#modelNames.get(modelNumber) ?? model);
  }

  #present(ids: string[]): ConversationFacts[] {
    return ids.flatMap((id) => this.#byId.get(id) ?? []);
  }

  projects(): Project[] {
    return this.#projects.all.map((project) => ({
      ...project,
      archived: this.#overrides.projects.get(project.id) ?? project.archived,
    }));
  }

  /** A subagent works where its parent does. */
  locate(id: string): ProjectAssignment {
    const own = this.#projects.locate(id);
    if (own.workspace && !own.guessed) return own;
    const inherited = this.tree.ancestors(id).map((each) => this.#projects.locate(each));
    return inherited.findLast((location) => location.workspace) ?? own;
  }

  isNested(id: string): boolean {
    return this.#byId.has(this.tree.parent(id) ?? '');
  }

  isArchived({ id, annotation }: ConversationFacts): boolean {
    return this.#overrides.conversations.get(id)?.archived ?? annotation?.archived ?? false;
  }

  /** A title that is more than the start of the first prompt. */
  givenTitle(facts: ConversationFacts): string | null {
    if (!this.#givenTitles.has(facts.id)) this.#givenTitles.set(facts.id, this.#findGivenTitle(facts));
    return this.#givenTitles.get(facts.id) ?? null;
  }

  #findGivenTitle({ id, annotation, objective }: ConversationFacts): string | null {
    const role = () => this.tree.children(this.tree.parent(id) ?? '').find((child) => child.id === id)?.role;
    const listed = annotation?.title ?? this.#sideFiles.get(id, 'title') ?? this.#sideFiles.get(id, 'preview');
    return (
      this.#overrides.conversations.get(id)?.title ??
      ((listed && previewText(listed, 200)) || objective || role() || null)
    );
  }

  title(facts: ConversationFacts): string {
    const prompt = facts.firstPrompt?.text || this.#observations.get(facts.id)?.prompt;
    return oneLine(this.givenTitle(facts) ?? oneLine(prompt || 'Untitled', TITLE_LENGTH), 200);
  }

  summary(facts: ConversationFacts): Summary {
    const { id, counts } = facts;
    const { workspace, guessed } = this.locate(id);
    return {
      id,
      title: this.title(facts),
      product: facts.product ?? this.#observations.get(id)?.product ?? null,
      workspace,
      model: this.modelName(facts),
      lastActivity: new Date(facts.lastActivity).toISOString(),
      prompts: counts?.prompts ?? null,
      compactions: counts?.compactions ?? null,
      toolCalls: counts?.toolCalls ?? null,
      tier: counts && tierOf(counts.compactions, counts.promptsCompacted),
      contextTokens: facts.context.tokens,
      tokens: facts.tokens,
      parentId: this.tree.parent(id),
      subagentIds: facts.subagents.map((subagent) => subagent.id),
      badLines: facts.badLines,
      skipped: facts.skipped,
      headMissing: facts.headMissing,
      tokensPartial: facts.tokensPartial,
      workspaceGuessed: guessed,
    };
  }

  listedRun(id: string): ListedRun | null {
    return this.#sideFiles.run(id);
  }

  /** Its own, without its subagents'. */
  activity(facts: ConversationFacts, now: number): ReturnType<typeof activityOf> {
    return activityOf(facts, this.listedRun(facts.id), this.#observations.get(facts.id), now);
  }

  /** Looking at a parent, or writing to it, counts as having seen its subagents. */
  #isUnread(facts: ConversationFacts, now: number): boolean {
    const line = [facts, ...this.#present(this.tree.ancestors(facts.id))];
    const readAt = Math.max(...line.map(({ id }) => this.#overrides.conversations.get(id)?.readAt ?? 0));
    if (this.activity(facts, now).live !== 'idle') return false;
    if (facts.annotation?.unread && facts.annotation.changedAt > readAt) return true;
    const looks = line.flatMap(({ annotation, lastPrompt }) => [annotation?.viewedAt ?? 0, lastPrompt?.time ?? 0]);
    return (
      facts.endState.ending === 'reply' && facts.endState.at > Math.max(this.#overrides.firstRunAt, readAt, ...looks)
    );
  }

  /** With its subagents'. */
  ownCommits(facts: ConversationFacts): string[] {
    const printed = [facts, ...this.#present(this.tree.descendants(facts.id))].flatMap((each) => each.commits);
    return printed.concat(this.#overrides.commits.get(facts.id) ?? []);
  }

  card(facts: ConversationFacts, folders: ReadonlyMap<string, FolderState>, now: number): Card {
    const { id } = facts;
    const own = this.#overrides.conversations.get(id);
    const { workspace, projectId } = this.locate(id);
    const folder = folders.get(workspace ?? '');
    const descendantIds = this.tree.descendants(id);
    const descendants = this.#present(descendantIds);
    const activity = this.activity(facts, now);
    const activities = [activity, ...descendants.map((each) => this.activity(each, now))];
    const live = activities.map((each) => each.live).reduce(moreUrgent);
    // The IDE writes nothing until its turn ends.
    const heard = this.#observations.get(id);
    const lastActivity = Math.max(facts.lastActivity, heard?.at ?? 0);
    return {
      ...this.summary(facts),
      lastActivity: new Date(lastActivity).toISOString(),
      projectId,
      lastPrompt: heard?.prompt ?? facts.lastPrompt?.text ?? null,
      lastPromptAt: facts.lastPrompt?.time ?? null,
      lastReply: heard?.prompt ? null : facts.lastReply,
      renamed: Boolean(own?.title),
      pinned: own?.pinned ?? facts.annotation?.pinned ?? false,
      archived: this.isArchived(facts),
      nested: this.isNested(id),
      live,
      observed: activities.some((each) => each.live === live && each.observed),
      failure: live === 'idle' ? activity.failure : null,
      unread: [facts, ...descendants].some((each) => this.#isUnread(each, now)),
      promptsCompacted: facts.counts?.promptsCompacted ?? 0,
      meter: meterOf(observedContext(facts, heard), this.#ceilings.get(facts.model) ?? this.#anyCeiling),
      subagents: {
        count: descendantIds.length,
        tokens: descendants.reduce<Usage | null>((total, each) => addUsage(total, each.tokens), null),
      },
      drift: folder ? driftOf(folder, facts.lastWork, this.ownCommits(facts)) : null,
    };
  }

  subagents(parentId: string, now: number): SubagentNode[] {
    return this.tree.children(parentId).map(({ id, role }) => {
      const facts = this.#byId.get(id);
      const card = facts && this.card(facts, new Map(), now);
      const { title = null, tokens = null, live = null, observed = false, unread = false } = card ?? {};
      return { id, role, title, tokens, live, observed, unread, children: this.subagents(id, now) };
    });
  }
}
