import { useRef, useState } from 'react';
import { toFailure, type Failure } from '#shared/errors.ts';

/** Runs one action at a time, and keeps its failure for showing beside the control that started it. */
export function useAction() {
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState<Failure | null>(null);
  // `busy` changes only on the next render, which a double press can outrun.
  const running = useRef(false);

  function run(action: () => Promise<unknown>): void {
    if (running.current) return;
    running.current = true;
    setBusy(true);
    setFailure(null);
    action()
      .catch((error: unknown) => setFailure(toFailure(error)))
      .finally(() => {
        running.current = false;
        setBusy(false);
      });
  }

  return { run, busy, failure };
}
