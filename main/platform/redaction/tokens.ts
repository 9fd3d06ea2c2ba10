// Finds secrets that their own shape gives away, whatever text surrounds them.
import { createRequire } from 'node:module';
import type * as Preset from '@secretlint/secretlint-rule-preset-recommend';
import { looksRandom } from './credentials.ts';

/** The start of a secret in a text, and the position after its end. */
export type Range = readonly [start: number, end: number];

/** The part of secretlint's rule interface that its scanners use. Its own runner is asynchronous, and redaction is not. */
interface Scanner {
  create(
    context: { createTranslator(): () => void; report(finding: { range: Range }): void },
    options: object,
  ): { file(source: { content: string }): void };
}

let scanners: Scanner[] | undefined;

/** Every thread can redact, and most never meet a word that is long enough to need these. */
function loadScanners(): Scanner[] {
  const { rules } = createRequire(import.meta.url)('@secretlint/secretlint-rule-preset-recommend') as typeof Preset;
  // The AWS rule reports the position of the label and not of the key. Labelled keys are found by `labelled.ts`.
  return rules.filter(({ meta }) => meta.type === 'scanner' && !meta.id.endsWith('-aws')) as object as Scanner[];
}

function scanWithSecretlint(content: string): Range[] {
  const ranges: Range[] = [];
  const context = { createTranslator: () => () => {}, report: ({ range }: { range: Range }) => ranges.push(range) };
  for (const scanner of (scanners ??= loadScanners())) scanner.create(context, {}).file({ content });
  return ranges.sort(([a], [b]) => a - b);
}

/** An escape or a colour code can end in a letter, which is no part of the word after it. */
const ESCAPE = String.raw`\\[nrt]|\x1b\[[\d;]{0,16}m|%[23][0-9A-F]`;
const LONG_WORD = new RegExp(String.raw`${ESCAPE}|([\w.:+/-]{20,4096}={0,2})`, 'g');

/** The scanners see only the long words that could hold a token, which keeps them fast and their cost linear. */
function findByRuleSet(text: string): Range[] {
  const words: { scannedAt: number; textAt: number }[] = [];
  let scanned = '';
  for (const { 1: word, index } of text.matchAll(LONG_WORD)) {
    if (word === undefined || !/\d|[A-Za-z-]{20}/.test(word)) continue;
    words.push({ scannedAt: scanned.length, textAt: index });
    scanned += `${word}\n`;
  }
  if (scanned === '') return [];
  let current = 0;
  return scanWithSecretlint(scanned).map(([start, end]) => {
    while ((words[current + 1]?.scannedAt ?? Infinity) <= start) current++;
    const shift = (words[current]?.textAt ?? 0) - (words[current]?.scannedAt ?? 0);
    return [start + shift, end + shift];
  });
}

/** Shapes that the rule set lacks, and common ones that should be masked while only their start has streamed in. */
const OWN_SHAPES = [
  // Google
  String.raw`AIza[\w-]{4,}|ya29\.[\w-][\w.-]{2,}[\w-]|GOCSPX-[\w-]{4,}|1//0[\w-]{12,}|AQ\.[\w-]{20,}`,
  // GitHub, npm, AWS, and Stripe's webhook secrets
  String.raw`gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|npm_[A-Za-z0-9]{30,}|A[KS]IA[A-Z0-9]{16}\b|whsec_[A-Za-z0-9+/]{24,}=*`,
  // A Telegram bot's token, also as it appears in the address of the API
  String.raw`(?:bot)?\d{6,12}:A[\w-]{32,40}`,
  // A signed JSON Web Token
  String.raw`eyJ[A-Za-z\d]{10}[\w-]{0,512}\.eyJ[\w-]{10,4096}\.[\w-]{10,}`,
  // Many providers use these prefixes, and so do CSS classes.
  String.raw`(?<ambiguous>(?:sk|xox[abprs])-[\w-]{20,})`,
];
const OWN_SHAPE = new RegExp(String.raw`(?:\b|(?<=_|${ESCAPE}))(?:${OWN_SHAPES.join('|')})`, 'g');

function findByOwnShapes(text: string): Range[] {
  return [...text.matchAll(OWN_SHAPE)].flatMap(({ 0: token, index, groups }): Range[] => {
    if (groups?.ambiguous && !token.split('-').some(looksRandom)) return [];
    // Base64 data holds every short prefix sooner or later.
    if (/[A-Za-z0-9+/]{40}[+/]$/.test(text.slice(Math.max(0, index - 41), index))) return [];
    return [[token.startsWith('bot') ? index + 3 : index, index + token.length]];
  });
}

/** The body of a PEM block, in lines or with its line ends escaped. A header that is only mentioned has none. */
const PRIVATE_KEY =
  /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn]){0,8})(?:[A-Za-z-]{4,12}: [^\n\\]{1,80}(?:\s|\\[rn]){1,8}){0,4}[A-Za-z0-9+/=]{16}(?:[A-Za-z0-9+/=]|(?:\r?\n|\\[rn])[ \t+]{0,16}(?=[A-Za-z0-9+/=]{1,100}(?:[\r\n\\]|$))| (?=[A-Za-z0-9+/=]{16})){0,20000}/g;

const findPrivateKeys = (text: string): Range[] =>
  [...text.matchAll(PRIVATE_KEY)].map(({ 0: block, 1: header = '', index }) => [
    index + header.length,
    index + block.length,
  ]);

export const findTokens = (text: string): Range[] => [
  ...findPrivateKeys(text),
  ...findByOwnShapes(text),
  ...findByRuleSet(text),
];
