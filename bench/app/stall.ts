import { setTimeout as sleep } from 'node:timers/promises';
import { tryToConnect } from '../../main/clients/connection/socket.ts';
import { keepTrying } from '../../main/clients/connection/reconnect.ts';
import { timed } from '../support/measure.ts';
import { ms, note, report } from '../support/report.ts';
import { CARD, type Stage } from './stage.ts';

const ASK_EVERY_MS = 5;

/** The core has a thread of its own, which answers agy's hooks. Its stalls are seen from outside, as a hook would see them. */
async function longestWaitForCore(dataDir: string, until: Promise<unknown>): Promise<number> {
  const connect = () => tryToConnect(dataDir, { client: 'command', env: {} });
  const client = await keepTrying(connect, () => new Error('The app did not become the host.'));
  let longest = 0;
  while (await Promise.race([until.then(() => false), sleep(ASK_EVERY_MS, true)]))
    longest = Math.max(longest, await timed(() => client.request('requests.list', {})));
  client.close();
  return longest;
}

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
  const cardsShown = app.shows(CARD);
  const indexed = cardsShown.then(() => app.call('history.index', {}));
  const wait = await longestWaitForCore(stage.folder('data'), indexed);
  const [firstCards, { conversations }] = [(await cardsShown) - app.startedAt, await indexed];
  const complete = Date.now() - app.startedAt;
  const stall = await app.inMain(() => (Reflect.get(globalThis, 'delay') as { max: number }).max / 1e6);
  report(`Longest main-process stall in a cold index of ${conversations}`, ms(stall), '50 ms', stall <= 50);
  report('Longest wait for an answer of the core meanwhile', ms(wait), '50 ms', wait <= 50);
  note('From that start to the first cards, and to complete search', `${ms(firstCards)}, ${ms(complete)}`);
}
