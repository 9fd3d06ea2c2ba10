import { setImmediate } from 'node:timers/promises';

let lastInLine: Promise<unknown> = Promise.resolve();

/**
 * Await it just before starting a program, which holds up the thread, in the app for about 10 ms. When many are due at
 * once, each start then gets a round of the event loop to itself, so that hooks and steps pass in between.
 */
export const waitInLine = (): Promise<unknown> => (lastInLine = lastInLine.then(() => setImmediate()));
