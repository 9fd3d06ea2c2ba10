// SQLite's unicode61 tokenizer splits at anything but letters and digits, and folds case and Latin accents. Scripts
// without spaces would come out as one long word, so they are cut into overlapping pairs of characters first.

export const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}ー';

const UNSPACED_RUN = new RegExp(`[${UNSPACED}]+`, 'gu');

// A quick test that spares most text the slow steps below.
const NEEDS_CARE = /[\u0300-\u036f\u1100-\u11ff\u20b9-\u20c0\u2e80-\uffff]/;

// unicode61 knows Unicode 6.1, and takes any later symbol for a letter.
const LATER_SYMBOLS = /[\u20b9-\u20c0]|\ufe0f|[\ud83c-\ud83e][\udc00-\udfff]/g;

/** Each character starts one term, so that a search for one character is a search for a prefix. */
function pairs(run: string): string {
  const characters = Array.from(run);
  return ` ${characters.map((character, at) => character + (characters[at + 1] ?? '')).join(' ')} `;
}

/** The text as the tokenizer should get it. */
export function toTerms(text: string): string {
  const plain = NEEDS_CARE.test(text)
    ? text.normalize().replace(LATER_SYMBOLS, ' ').replace(UNSPACED_RUN, pairs)
    : text;
  // Russian writes ё and е alike.
  return plain.replaceAll('ё', 'е').replaceAll('Ё', 'Е');
}
