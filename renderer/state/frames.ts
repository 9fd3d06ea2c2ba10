/** Resolves when the next frame has been painted. */
export const afterFrame = (): Promise<unknown> =>
  new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

let keysNotShown = 0;

window.addEventListener(
  'keydown',
  () => {
    keysNotShown++;
    void afterFrame().then(() => keysNotShown--);
  },
  { capture: true },
);

/** Whether a key has been pressed that no frame shows yet. */
export const isKeyPending = (): boolean => keysNotShown > 0;

const SCROLL_REST_MS = 200;

let lastWheelAt = -Infinity;

window.addEventListener('wheel', () => (lastWheelAt = performance.now()), { capture: true, passive: true });

/** Resolves at once unless the user is scrolling. Work that cannot be split waits for this, so as not to jolt the scroll. */
export async function whenScrollingRests(atMostMs = Infinity): Promise<void> {
  const deadline = performance.now() + atMostMs;
  while (performance.now() - lastWheelAt < SCROLL_REST_MS && performance.now() < deadline)
    await new Promise((resolve) => setTimeout(resolve, SCROLL_REST_MS));
}
