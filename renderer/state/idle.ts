const FIRST_SCREEN_MS = 400;

/** Resolves when the window has nothing else to do, or else after half a second. */
export const whenIdle = (): Promise<unknown> =>
  new Promise((resolve) => requestIdleCallback(resolve, { timeout: 500 }));

/** Work that starts programs waits for this, so as to leave the processor to a new window's first screen. */
export const afterStart = new Promise((resolve) => setTimeout(resolve, FIRST_SCREEN_MS)).then(whenIdle);
