import type { Project } from '#shared/history.ts';
import type { Digest } from '../analysis/digest.ts';
import type { Hint, Opening, SideFacts } from '../formats/side-files.ts';

/** How far apart the prompt history and the transcript may time one prompt, in milliseconds. */
const SAME_MOMENT = 120_000;

/** What the side files say, the most direct source first. */
export class Hints {
  readonly projects: Project[];
  readonly assignments: NonNullable<SideFacts['assignments']>;
  readonly #byId: Map<string, Hint[]>;
  readonly #openings: Map<string, Opening[]>;

  constructor(files: SideFacts[]) {
    this.projects = files.flatMap((file) => file.projects ?? []);
    this.assignments = files.flatMap((file) => file.assignments ?? []);
    this.#byId = Map.groupBy(
      files.flatMap((file) => file.hints ?? []),
      (hint) => hint.id,
    );
    this.#openings = Map.groupBy(
      files.flatMap((file) => file.openings ?? []),
      (opening) => opening.text,
    );
  }

  get(id: string, field: Exclude<keyof Hint, 'id'>): string | null {
    return this.#byId.get(id)?.find((hint) => hint[field])?.[field] ?? null;
  }

  /** The workspace of the logged prompt that opened this conversation. */
  openedIn({ firstPrompt }: Digest): string | null {
    if (!firstPrompt?.time) return null;
    const { text, time } = firstPrompt;
    const distance = (opening: Opening) => Math.abs(opening.time - time);
    const [nearest] = (this.#openings.get(text) ?? []).toSorted((a, b) => distance(a) - distance(b));
    return nearest && distance(nearest) < SAME_MOMENT ? nearest.workspace : null;
  }
}
