/** Half a frame. After a quicker delivery the next need not wait. */
const SLOW_MS = 8;
const LONGEST_REST_MS = 100;

/**
 * Passes on the core's events, in order. After a delivery that was slow to draw, the thread is left to keys for as long
 * again, and what arrives meanwhile is drawn in one go. Many turns that begin or end together thus cost a few drawings.
 */
export class EventQueue<Event> {
  readonly #deliver: (events: Event[]) => void;
  #waiting: Event[] = [];
  #rest: ReturnType<typeof setTimeout> | null = null;

  /** `deliver` must have drawn when it returns. */
  constructor(deliver: (events: Event[]) => void) {
    this.#deliver = deliver;
  }

  push(event: Event): void {
    this.#waiting.push(event);
    if (this.#rest === null) this.flush();
  }

  /** Delivers what is waiting, even during a rest. */
  flush(): void {
    if (this.#waiting.length === 0) return;
    const startedAt = performance.now();
    this.#deliver(this.#waiting.splice(0));
    const took = performance.now() - startedAt;
    if (took <= SLOW_MS || this.#rest !== null) return;
    this.#rest = setTimeout(
      () => {
        this.#rest = null;
        this.flush();
      },
      Math.min(took, LONGEST_REST_MS),
    );
  }
}
