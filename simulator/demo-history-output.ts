import type { JsonObject } from '#shared/json.ts';

type Piece = (noun: string, verb: string, count: number) => string;

// Their lengths share no factor with each other or with a list of pieces, so that lines are slow to repeat.
const NOUNS = ['entry', 'record', 'batch', 'range', 'account', 'segment', 'item', 'page', 'event', 'total', 'snapshot'];
const VERBS = ['load', 'merge', 'parse', 'store', 'check', 'format', 'resolve'];

const camel = (verb: string, noun: string) => verb + noun.charAt(0).toUpperCase() + noun.slice(1);

const SCRIPT: Piece[] = [
  (noun, verb) => `export async function ${camel(verb, noun)}(id) {
  const ${noun} = await cache.get(id);
  if (!${noun}) throw new Error(\`No ${noun} has the id \${id}.\`);
  return ${verb}(${noun});
}\n`,
  (noun, _, count) => `const MAX_${noun.toUpperCase()}_AGE_MS = ${count} * 1000;\n`,
  (noun, verb, count) => `function ${camel(verb, 'latest')}(list, limit = ${count}) {
  const current = list.filter((${noun}) => !${noun}.expired);
  return current.slice(-limit).map(${camel(verb, noun)});
}\n`,
];

const PYTHON: Piece[] = [
  (noun, verb) => `def ${verb}_${noun}(session, key):
    ${noun} = session.get(key)
    if ${noun} is None:
        raise LookupError(f"no ${noun} for {key}")
    return ${verb}(${noun})\n`,
  (noun, _, count) => `MAX_${noun.toUpperCase()}_RETRIES = ${count}\n`,
  (noun, verb, count) => `def ${verb}_latest(rows, limit=${count}):
    current = [${noun} for ${noun} in rows if not ${noun}.expired]
    return current[-limit:]\n`,
];

const TEST_RUN: Piece[] = [
  (noun, verb, count) => `  ok  ${verb}s a single ${noun} (${count} ms)`,
  (noun, verb, count) => `  ok  does not ${verb} the same ${noun} twice (${count} ms)`,
  (noun, verb, count) => `  ok  refuses to ${verb} an empty ${noun} (${count} ms)`,
];

/** About `bytes` of what such a call might print: a test run for a command, else source. `seed` varies it. */
export function inventedOutput(args: JsonObject, bytes: number, seed: number): string {
  const path = args.AbsolutePath ?? args.TargetFile;
  if (typeof path !== 'string' && !('CommandLine' in args)) return '';
  const pieces = typeof path === 'string' ? (path.endsWith('.py') ? PYTHON : SCRIPT) : TEST_RUN;
  let text = '';
  for (let at = seed; text.length < bytes; at++) {
    const pick = <Choice>(list: Choice[]) => list[at % list.length] as Choice;
    text += `\n${pick(pieces)(pick(NOUNS), pick(VERBS), 2 + ((at * 37) % 59))}`;
  }
  return text;
}
