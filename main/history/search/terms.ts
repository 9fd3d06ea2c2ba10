// SQLite's unicode61 tokenizer splits at anything but letters and digits, and folds case and Latin accents. Scripts
// without spaces would come out as one long word, so they are cut into overlapping pairs of characters first.

export const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}ー';

const UNSPACED_RUN = new RegExp(`[${UNSPACED}]+`, 'gu');

// Quick tests that spare most text the slow steps below.
const NEEDS_CARE = /[\u0300-\u036fёЁ\u1100-\u11ff\u20b9-\u20c0\u2e80-\uffff]/;
const MAY_BE_DECOMPOSED = /[\u0300-\u036f\u1100-\u11ff\uf900-\ufaff]|\u3099|\u309a/;
const MAY_BE_UNSPACED = /[\u1100-\u11ff\u2e80-\ud7ff\ud840-\ud8bf\uf900-\ufaff\uff66-\uffdc]/;

// unicode61 knows Unicode 6.1, and takes any later symbol for a letter.
const LATER_SYMBOLS = /[\u20b9-\u20c0]|\ufe0f|[\ud83c-\ud83e][\udc00-\udfff]/g;

/** Each character starts one term, so that a search for one character is a search for a prefix. */
function pairs(run: string): string {
  const characters = Array.from(run);
  return ` ${characters.map((character, at) => character + (characters[at + 1] ?? '')).join(' ')} `;
}

/** The text as the tokenizer should get it. */
export function toTerms(text: string): string {
  if (!NEEDS_CARE.test(text)) return text;
  const composed = MAY_BE_DECOMPOSED.test(text) ? text.normalize() : text;
  // Russian writes ё and е alike.
  const plain = composed.replace(LATER_SYMBOLS, ' ').replace(/ё/gi, 'е');
  return MAY_BE_UNSPACED.test(plain) ? plain.replace(UNSPACED_RUN, pairs) : plain;
}
