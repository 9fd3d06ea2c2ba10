import { ms, note, report } from '../support/report.ts';
import { CARD, type Stage } from './stage.ts';

/** The first start on a history. It leaves the index that the other rows use. */
export async function coldIndex(stage: Stage): Promise<void> {
  await using app = stage.openApp();
  // Opening the first window holds up any Electron app, so the watch begins once the page is there.
  await app.shows('#root');
  await app.inMain(() => {
    const delay = process.getBuiltinModule('node:perf_hooks').monitorEventLoopDelay({ resolution: 1 });
    delay.enable();
    Object.assign(globalThis, { delay });
  });
  const firstCards = (await app.shows(CARD)) - app.startedAt;
  const { conversations } = await app.call('history.index', {});
  const complete = Date.now() - app.startedAt;
  const stall = await app.inMain(() => (Reflect.get(globalThis, 'delay') as { max: number }).max / 1e6);
  report(`Longest main-process stall in a cold index of ${conversations}`, ms(stall), '50 ms', stall <= 50);
  note('From that start to the first cards, and to complete search', `${ms(firstCards)}, ${ms(complete)}`);
}
