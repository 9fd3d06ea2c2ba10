const PIECE_LENGTH = 1000;

/** Inside a list item as well. */
const FENCE = /^\s*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?=[^`]*$)|~{3,})(.*)/s;

/**
 * Cuts Markdown that is still growing into pieces that can be parsed apart, so that only the last is parsed again.
 * Code ends its piece, so that a diagram is not taken for unfinished when later code is.
 * A cut never falls in code, a table or a list item, and stays where it is as more text comes.
 */
export function piecesOf(text: string): string[] {
  const pieces: string[] = [];
  let [piece, previous, openFence] = ['', '', ''];
  let hasCode = false;
  for (const line of text.split(/(?<=\n)/)) {
    // A paragraph is cut only when it is very long, as that shows until the text is whole.
    const isDue = hasCode || piece.length >= (previous.trim() === '' ? PIECE_LENGTH : 2 * PIECE_LENGTH);
    if (isDue && !openFence && !previous.includes('|') && /^\S/.test(line)) {
      pieces.push(piece);
      [piece, hasCode] = ['', false];
    }
    const [, fence, rest = ''] = FENCE.exec(line) ?? [];
    if (fence && !openFence) [openFence, hasCode] = [fence, true];
    else if (fence?.startsWith(openFence) && rest.trim() === '') openFence = '';
    piece += line;
    previous = line;
  }
  return [...pieces, piece];
}
