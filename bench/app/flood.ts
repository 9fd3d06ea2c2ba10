import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { percentile } from '../support/measure.ts';
import { ms, report } from '../support/report.ts';
import type { RunningApp } from '../support/running-app.ts';
import { Stage, TIMELINE } from './stage.ts';

const SESSIONS = 10;
const PER_SECOND = 200;
const LINES = 15 * PER_SECOND;
const KEY_EVERY_MS = 100;
const PROMPT = 'textarea[aria-label=Prompt]';

interface Sightings {
  /** When the page first had each line, by its number. */
  lines: number[];
  /** From each key to the end of the next frame. */
  keys: number[];
}

/** In the page. */
function watch(timeline: string): void {
  const seen: Sightings = { lines: [0], keys: [] };
  const box = document.querySelector(timeline) ?? document.body;
  new MutationObserver(() => {
    const text = [...box.querySelectorAll('.prose')].at(-1)?.textContent ?? '';
    const last = Number.parseInt(text.slice(text.lastIndexOf('Line ') + 'Line '.length));
    while (seen.lines.length <= last) seen.lines.push(Date.now());
  }).observe(box, { subtree: true, childList: true, characterData: true });
  addEventListener('keydown', ({ timeStamp }) =>
    requestAnimationFrame(() => setTimeout(() => seen.keys.push(performance.now() - timeStamp))),
  );
  Object.assign(globalThis, { seen });
}

/** Makes the simulator note when it writes each line. */
function stampLines(stage: Stage): void {
  const launcher = join(stage.root, 'agy');
  writeFileSync(launcher, '#!/bin/sh\nNODE_OPTIONS="--require \\"$STAMP\\"" exec "$SIMULATOR" "$@"\n', { mode: 0o755 });
  const stamp = join(import.meta.dirname, '..', 'support', 'stamp-lines.cjs');
  Object.assign(stage.env, { GIMBAL_AGY: launcher, SIMULATOR: stage.agy.path, STAMP: stamp });
}

/** Each has had a turn, so that its agy is running and all floods begin together. */
async function warmSessions(app: RunningApp, stage: Stage): Promise<{ sessionId: string; cwd: string }[]> {
  await app.call('settings.set', { key: 'concurrentTurns', value: SESSIONS });
  const warm = async (cwd: string) => {
    const { sessionId } = await app.call('sessions.start', { prompt: 'Hello', cwd });
    await app.call('sessions.wait', { sessionId });
    return { sessionId, cwd };
  };
  return Promise.all(Array.from({ length: SESSIONS }, (_, n) => warm(stage.folder(`project-${n}`))));
}

/** Returns how many keys it pressed. */
async function typeUntil(app: RunningApp, done: Promise<unknown>): Promise<number> {
  let pressed = 0;
  await app.inPage((prompt) => document.querySelector<HTMLElement>(prompt)?.focus(), PROMPT);
  while (await Promise.race([done.then(() => false), sleep(KEY_EVERY_MS, true)])) {
    const keyCode = ++pressed % 6 === 0 ? ' ' : 'a';
    for (const type of ['keyDown', 'char', 'keyUp'] as const) await app.send({ type, keyCode });
  }
  return pressed;
}

function isWhole(text: string): boolean {
  const numbers = Array.from(text.matchAll(/Line (\d+)/g), (match) => Number(match[1]));
  return numbers.length === LINES && numbers.every((number, at) => number === at + 1);
}

async function storedText(app: RunningApp, sessionId: string): Promise<string> {
  const { steps } = await app.call('sessions.trace', { sessionId });
  return steps.map((step) => (step.kind === 'message' ? step.text : '')).join('');
}

export async function flood(): Promise<void> {
  using stage = new Stage();
  stampLines(stage);
  stage.agy.update({
    log: false,
    turns: [
      { when: 'flood', actions: [{ flood: { count: LINES, perSecond: PER_SECOND } }] },
      { actions: [{ say: 'Hello.' }] },
    ],
  });
  await using app = stage.openApp();
  await app.shows('h1');
  const sessions = await warmSessions(app, stage);
  const { sessionId: shownId = '', cwd = '' } = sessions[0] ?? {};
  await app.go(`#/session?id=${shownId}`);
  await app.shows(PROMPT);
  await sleep(2000);
  await app.inPage(watch, TIMELINE);

  const turns = sessions.map(async ({ sessionId }) => {
    await app.call('sessions.send', { sessionId, prompt: 'Flood' });
    await app.call('sessions.wait', { sessionId });
  });
  const pressed = await typeUntil(app, Promise.all(turns));
  await sleep(1000);

  const { lines, keys } = await app.inPage(() => Reflect.get(globalThis, 'seen') as Sightings);
  const written = JSON.parse(readFileSync(join(cwd, 'written.json'), 'utf8')) as number[];
  const delay = percentile(
    written.slice(1).map((time, at) => (lines[at + 1] ?? Infinity) - time),
    0.95,
  );
  const rate = (1000 * LINES) / ((written.at(-1) ?? 0) - (written[1] ?? 0));
  const onScreen = await app.inPage(
    (timeline) => document.querySelector<HTMLElement>(timeline)?.innerText ?? '',
    TIMELINE,
  );
  const stored = await Promise.all(sessions.map(({ sessionId }) => storedText(app, sessionId)));
  const flawed = [onScreen, ...stored].filter((text) => !isWhole(text)).length;
  const typed = await app.inPage((prompt) => document.querySelector<HTMLTextAreaElement>(prompt)?.value.length, PROMPT);
  const key = percentile(keys, 0.95);

  const load = `${SESSIONS} sessions at ${rate.toFixed(0)} events a second`;
  report(`${load}, traces or screens with an event lost or out of order`, String(flawed), '0', flawed === 0);
  report('Event to screen, 95th percentile', ms(delay), '100 ms', delay <= 100);
  report(
    'Key to frame meanwhile, 95th percentile',
    `${ms(key)}, ${typed} of ${pressed} keys`,
    '50 ms, all keys',
    key <= 50 && typed === pressed,
  );
}
