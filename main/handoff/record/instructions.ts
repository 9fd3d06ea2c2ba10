import { fenced, onOneLine } from '#shared/handoff-markdown.ts';
import { isRecordHandoff } from '#shared/handoff.ts';
import type { Instruction } from './facts.ts';
import type { Piece, Section } from './layout.ts';
import { keepEnds, keepHead } from './shorten.ts';

/** English only. It merely orders messages when not all of them fit. */
const SOUNDS_LIKE_A_RULE =
  /\b(?:always|never|must|do not|don['’]t|from now on|only|instead|avoid|prefer|remember|important|make sure)\b/i;

/** Shorter than this, a message is "go on" or "yes". */
const SLIGHT_LENGTH = 30;

export interface InstructionPieces {
  goal: Section;
  messages: Section;
  /** The first and the pinned. */
  essential: Piece[];
  /** The rest, the most needed first. */
  ranked: Piece[];
}

function pieceOf(copies: Instruction[], pinned: boolean): Piece {
  const [first] = copies;
  const { text = '', question = null } = first ?? {};
  const numbers = copies.flatMap(({ number }) => number ?? []);
  const shown = numbers.length > 4 ? [...numbers.slice(0, 2), '…', numbers.at(-1)] : numbers;
  const label = `**[${[...shown, ...(pinned ? ['pinned'] : [])].join(', ')}]**`;
  const asked = question === null ? '' : ` Answering "${keepHead(onOneLine(question), 300)}":`;
  const print = (words: string) =>
    /[\n\r]/.test(words) ? `${label}${asked}\n${fenced(words)}` : `${label}${asked} ${words}`;
  // An earlier handoff has its instructions at the top, and at the bottom a state that is no longer true.
  const keep = isRecordHandoff(text) ? keepHead : keepEnds;
  return {
    name: "the user's message",
    plural: 'user messages',
    whole: print(text),
    shorten: (size) => print(keep(text, size)),
  };
}

function weightOf({ text, compacted }: Instruction, focusWords: string[]): number {
  const lower = text.slice(0, 20_000).toLowerCase();
  if (SOUNDS_LIKE_A_RULE.test(lower)) return 4;
  if (focusWords.some((word) => lower.includes(word))) return 3;
  if (text.length < SLIGHT_LENGTH) return 0;
  return compacted ? 2 : 1;
}

function leadOf(instructions: Instruction[]): string {
  const dropped = instructions.findLast(({ compacted }) => compacted)?.number;
  const lost = dropped ? ` Up to [${dropped}] they had dropped out of the previous agent's context.` : '';
  return `Word for word, oldest first. Rules in them still hold, and a later message overrides an earlier one. Do not redo old requests.${lost}`;
}

/** `pins` maps keys to texts. One that the record does not hold comes from an earlier conversation, or was rewound. */
export function instructionPieces(
  instructions: Instruction[],
  { pins, focus, headMissing }: { pins: Map<string, string>; focus: string; headMissing: boolean },
): InstructionPieces {
  const known = new Set(instructions.map(({ key }) => key));
  const carried = [...pins]
    .filter(([key]) => !known.has(key))
    .map(([key, text]) => ({ number: null, key, text, question: null, compacted: true, reply: null }));
  const focusWords = focus.toLowerCase().match(/[\p{L}\p{N}_]{5,}/gu) ?? [];
  const repeats = Map.groupBy<string, Instruction>(
    [...carried, ...instructions],
    ({ key, question }) => key + question,
  );
  const entries = Array.from(repeats.values(), (copies) => {
    const pinned = copies.some(({ key }) => pins.has(key));
    const isLast = copies.some(({ number }) => number === instructions.length);
    return {
      piece: pieceOf(copies, pinned),
      pinned,
      isGoal: copies[0]?.number === 1,
      compacted: copies.every(({ compacted }) => compacted),
      weight: isLast ? 5 : Math.max(...copies.slice(-1).map((each) => weightOf(each, focusWords))),
    };
  });
  const pieces = (some: typeof entries) => some.map(({ piece }) => piece);
  const [goal, later] = [entries.filter(({ isGoal }) => isGoal), entries.filter(({ isGoal }) => !isGoal)];
  const optional = later.filter(({ pinned }) => !pinned);
  // Ground rules come early, so dropped messages go from the oldest; the others matter more the newer they are.
  const byAge = [...optional.filter((each) => each.compacted), ...optional.filter((each) => !each.compacted).reverse()];
  return {
    goal: {
      heading: 'Goal',
      lead: headMissing ? 'The earliest message that is left:' : 'The message that began the work:',
      pieces: pieces(goal),
    },
    messages: { heading: "The user's instructions", lead: leadOf(instructions), pieces: pieces(later) },
    essential: pieces([...later.filter(({ pinned }) => pinned), ...goal]),
    ranked: pieces(byAge.sort((a, b) => b.weight - a.weight)),
  };
}
