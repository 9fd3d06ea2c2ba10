import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { app } from 'electron';
import type { Update } from '#shared/contract/desktop.ts';
import { log } from './log.ts';

const CHECK_EVERY_MS = 6 * 3_600_000;

export interface Updates {
  check(): void;
  /** Quits, and starts the new version. */
  install(): void;
}

/** Null unless the package was built with a feed, and is of a kind that can replace itself. */
export async function startUpdates(report: (update: Update) => void): Promise<Updates | null> {
  if (!app.isPackaged || !existsSync(join(process.resourcesPath, 'app-update.yml'))) return null;
  const { autoUpdater } = (await import('electron-updater')).default;
  autoUpdater.logger = { info: log, warn: log, error: log };
  if (!autoUpdater.isUpdaterActive()) return null;

  autoUpdater
    .on('checking-for-update', () => report({ state: 'checking' }))
    .on('update-not-available', () => report({ state: 'current' }))
    .on('update-available', ({ version }) => report({ state: 'downloading', version }))
    .on('update-downloaded', ({ version }) => {
      clearInterval(timer);
      report({ state: 'ready', version });
    })
    .on('error', ({ message }) => report({ state: 'failed', message: message.split('\n')[0] ?? '' }));

  function check(): void {
    autoUpdater
      .checkForUpdates()
      .then((result) => result?.downloadPromise)
      // The error event has reported it.
      .catch(() => {});
  }
  const timer = setInterval(check, CHECK_EVERY_MS);
  check();
  return { check, install: () => autoUpdater.quitAndInstall(false, true) };
}
