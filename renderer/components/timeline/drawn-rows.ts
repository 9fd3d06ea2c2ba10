import { defaultRangeExtractor, type Range } from '@tanstack/react-virtual';

/** Enough to keep the rows around the view drawn during a fast scroll. */
const NEW_ROWS_A_FRAME = 4;

/**
 * The rows to draw now: all that are in view, so that no frame is blank, and of those around it the nearest few that are
 * not drawn yet. After a jump those are most of the work, and can as well be done in the following frames.
 * `addedInFrame` counts what earlier passes of the same frame have added, as measuring rows brings further passes.
 */
export function rowsToDraw(range: Range, isDrawn: (index: number) => boolean, addedInFrame = 0) {
  const distanceOf = (index: number) => Math.max(range.startIndex - index, index - range.endIndex, 0);
  const wanted = defaultRangeExtractor(range);
  const missing = wanted.filter((index) => !isDrawn(index)).sort((a, b) => distanceOf(a) - distanceOf(b));
  const room = Math.max(NEW_ROWS_A_FRAME - addedInFrame, 0);
  const later = new Set(missing.slice(room).filter((index) => distanceOf(index) > 0));
  return {
    now: wanted.filter((index) => !later.has(index)),
    added: missing.length - later.size,
    hasMore: later.size > 0,
  };
}
