import type { Range } from '@tanstack/react-virtual';
import { useCallback, useEffect, useRef, useState } from 'react';
import { afterFrame } from '../../state/frames.ts';
import { rowsToDraw } from './drawn-rows.ts';
import type { Row } from './rows.ts';

/** A `rangeExtractor` for the timeline's list. The row at `targetRow` is always drawn, so that its real height is known. */
export function useDrawnRows(rows: Row[], targetRow: number): (range: Range) => number[] {
  const drawn = useRef({ keys: new Set<Row['key'] | undefined>(), addedInFrame: 0, hasMore: false });
  const isWaiting = useRef(false);
  const [pass, setPass] = useState(0);

  useEffect(() => {
    if (drawn.current.addedInFrame === 0 || isWaiting.current) return;
    isWaiting.current = true;
    void afterFrame().then(() => {
      isWaiting.current = false;
      drawn.current.addedInFrame = 0;
      if (drawn.current.hasMore) setPass((count) => count + 1);
    });
  });

  return useCallback(
    (range: Range) => {
      const { keys, addedInFrame } = drawn.current;
      const { now, added, hasMore } = rowsToDraw(range, (index) => keys.has(rows[index]?.key), addedInFrame);
      drawn.current = {
        keys: new Set(now.map((index) => rows[index]?.key)),
        addedInFrame: addedInFrame + added,
        hasMore,
      };
      return targetRow < 0 || now.includes(targetRow) ? now : [...now, targetRow].sort((a, b) => a - b);
    },
    // oxlint-disable-next-line react/exhaustive-deps -- the list asks again only when it is given another function
    [rows, targetRow, pass],
  );
}
