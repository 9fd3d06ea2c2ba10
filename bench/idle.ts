// What the app costs while it sits in the tray, on the demo's history. It reads /proc, so it needs Linux.
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { _electron } from '@playwright/test';

/** Chromium writes its caches and preferences for a minute after a window closes. */
const SETTLE_MS = 75_000;
const MEASURE_MS = 60_000;
const TICK_MS = 10;

/** With that of its finished children, such as git. */
function cpuMs(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)?.split(' ') ?? [];
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks) * TICK_MS, 0);
}

const memoryMb = (pid: number) =>
  Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1]) / 1024;

const home = mkdtempSync(join(tmpdir(), 'gimbal-bench-'));
const app = await _electron.launch({
  executablePath: process.env.ELECTRON_EXEC_PATH,
  args: [
    join(import.meta.dirname, '..'),
    '--demo',
    '--disable-gpu',
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
  ],
  env: { ...process.env, HOME: home, GIMBAL_DATA_DIR: join(home, 'data') },
});
try {
  const page = await app.firstWindow();
  await page.getByRole('heading', { level: 1 }).waitFor();
  // The test screen has no tray, so the app would quit with its last window.
  await app.evaluate(
    (electron) => void electron.app.removeAllListeners('window-all-closed').on('window-all-closed', () => {}),
  );
  await page.close();
  await sleep(SETTLE_MS);

  const pids = await app.evaluate((electron) => electron.app.getAppMetrics().map(({ pid }) => pid));
  const total = (of: (pid: number) => number) => pids.reduce((sum, pid) => sum + of(pid), 0);
  const [since, before] = [Date.now(), total(cpuMs)];
  await sleep(MEASURE_MS);
  const share = (100 * (total(cpuMs) - before)) / (Date.now() - since);
  const written = readdirSync(home, { recursive: true, encoding: 'utf8' }).filter(
    (name) => (statSync(join(home, name), { throwIfNoEntry: false })?.mtimeMs ?? 0) >= since,
  );
  console.log(`CPU: ${share.toFixed(2)}% of one core (target: under 1%)`);
  console.log(`Files written: ${written.length} (target: 0) ${written.join(' ')}`);
  console.log(`Memory: ${total(memoryMb).toFixed(0)} MB PSS in ${pids.length} processes`);
} finally {
  await app.close();
  rmSync(home, { recursive: true, force: true });
}
