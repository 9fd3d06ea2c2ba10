import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { mb, note, report, times } from '../support/report.ts';
import type { RunningApp } from '../support/running-app.ts';
import { CARD, type Stage } from './stage.ts';

const AT_REST_MS = 45_000;
/** Chromium writes its caches and preferences for a minute after a window closes. */
const IN_TRAY_MS = 75_000;
/** Exactly two sweeps of the history. */
const WATCHED_MS = 50_000;

async function memoryAtRest(started: RunningApp, selector: string): Promise<number> {
  await using app = started;
  await app.shows(selector);
  await sleep(AT_REST_MS);
  return app.memoryMb();
}

/** One after the other: side by side they would share Electron's pages, and each count half. */
export async function idleMemory(stage: Stage): Promise<void> {
  const blank = await memoryAtRest(stage.openBlank(), 'p');
  const cockpit = await memoryAtRest(stage.openApp(), CARD);
  const figure = `${mb(cockpit)}, ${times(cockpit / blank)} a blank window's ${mb(blank)}`;
  report('Idle memory with the cockpit open', figure, '1.6×', cockpit <= 1.6 * blank);
}

export async function idleInTray(stage: Stage): Promise<void> {
  await using app = stage.openApp();
  await app.shows(CARD);
  await app.inMain((electron) => {
    // The test screen has no tray, so the app would quit with its last window.
    electron.app.removeAllListeners('window-all-closed').on('window-all-closed', () => {});
    for (const window of electron.BrowserWindow.getAllWindows()) window.close();
  });
  await sleep(IN_TRAY_MS);

  const [since, before] = [Date.now(), app.cpuMs()];
  await sleep(WATCHED_MS);
  const percent = (100 * (app.cpuMs() - before)) / (Date.now() - since);
  const written = readdirSync(stage.root, { recursive: true, encoding: 'utf8' }).filter(
    (name) => (statSync(join(stage.root, name), { throwIfNoEntry: false })?.mtimeMs ?? 0) >= since,
  );
  report('Idle CPU in the tray', `${percent.toFixed(2)}% of a core`, 'under 0.5%', percent < 0.5);
  report('Files written in the tray', written.join(', ') || 'none', 'none', written.length === 0);
  note('Memory in the tray', mb(app.memoryMb()));
}
