import { setTimeout as sleep } from 'node:timers/promises';
import { app, dialog, powerMonitor } from 'electron';
import { plural, someOf } from '#shared/format.ts';
import { within } from '../../platform/timing.ts';
import type { Activity } from './attention/activity.ts';
import { notify } from './attention/notifications.ts';
import { isTrayShown } from './attention/tray.ts';
import { log, logAs } from './log.ts';
import type { Windows } from './windows/windows.ts';

const QUIT_DEADLINE_MS = 8000;
const TERMINALS_DEADLINE_MS = 3000;

/** How long an app without a window or a tray outlives its last turn, so that the notification can be clicked. */
const LINGER_MS = 600_000;

interface Dependencies {
  activity: Activity;
  windows: Windows;
  /** Whether turns run in this process. */
  isHost: () => boolean;
  /** The titles of the terminals in which something runs. */
  busyTerminals: () => Promise<string[]>;
  wantsTray: () => boolean;
  onQuit: () => void;
  shutDown: () => Promise<void>;
}

/** When the app stays, when it asks, and how it leaves. */
export class Lifetime {
  readonly #deps: Dependencies;
  #mayQuit = false;
  #asking = false;
  /** No window is open and no tray shows the app. */
  #unseen = false;
  #linger: NodeJS.Timeout | undefined;

  constructor(deps: Dependencies) {
    this.#deps = deps;
    app.on('window-all-closed', () => void this.#onLastWindowClosed());
    app.on('browser-window-created', () => {
      this.#unseen = false;
      this.review();
    });
    app.on('before-quit', (event) => {
      // The Dock's Quit arrives only here. Elsewhere this is a signal or a logout, which must not wait for an answer.
      if (process.platform === 'darwin' && !this.#mayQuit) {
        event.preventDefault();
        return void this.leave();
      }
      this.#mayQuit = true;
      deps.onQuit();
    });
    app.once('will-quit', (event) => {
      event.preventDefault();
      const deadline = sleep(QUIT_DEADLINE_MS).then(() => log('The core did not stop in time'));
      void Promise.race([deps.shutDown(), deadline])
        .catch(logAs('The core did not stop cleanly'))
        .finally(() => app.exit());
    });
    // Electron's own handlers are lost as soon as a library listens for these, as execa does.
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) {
      process.on(signal, () => {
        this.#mayQuit = true;
        app.quit();
      });
    }
    if (process.platform === 'darwin') powerMonitor.on('shutdown', () => (this.#mayQuit = true));
  }

  get #turnsAtStake(): number {
    return this.#deps.isHost() ? this.#deps.activity.running.length : 0;
  }

  /** Whether a person can find the app when it has no window. */
  async isReachable(): Promise<boolean> {
    return process.platform === 'darwin' || (this.#deps.wantsTray() && (await isTrayShown()));
  }

  /** Asks first, if leaving would end turns or what runs in a terminal. */
  async leave(how = () => app.quit()): Promise<void> {
    if (this.#asking || !(await this.#confirm())) return;
    this.#mayQuit = true;
    how();
  }

  /** To be called when the activity changes. */
  review(): void {
    if (this.#unseen && this.#deps.activity.running.length === 0) {
      this.#linger ??= setTimeout(() => void this.#leaveOrShowWindow(), LINGER_MS);
    } else {
      clearTimeout(this.#linger);
      this.#linger = undefined;
    }
  }

  /** Without a window or a tray, a user who chooses to keep working needs a window back. */
  async #leaveOrShowWindow(): Promise<void> {
    await this.leave();
    if (!this.#mayQuit) this.#deps.windows.show();
  }

  /** True at once if nothing would be stopped. */
  async #confirm(): Promise<boolean> {
    this.#asking = true;
    try {
      // A core that did not start, or does not answer, must not keep the app from quitting.
      const terminals = (await within(TERMINALS_DEADLINE_MS, this.#deps.busyTerminals()).catch(() => null)) ?? [];
      const turns = this.#turnsAtStake;
      const stopped = [
        turns > 0 && plural(turns, 'turn'),
        terminals.length > 0 && plural(terminals.length, 'terminal'),
      ];
      if (!stopped.some(Boolean)) return true;
      const details = [
        terminals.length > 0 && `Something is still running in ${someOf(terminals.map((title) => `“${title}”`))}.`,
        turns > 0 &&
          'Changes made so far stay in your files, and queued prompts are kept. To let the work go on, close the windows instead.',
      ];
      const { response } = await dialog.showMessageBox({
        type: 'warning',
        title: 'Gimbal',
        message: `Quit and stop ${stopped.filter(Boolean).join(' and ')}?`,
        detail: details.filter(Boolean).join(' '),
        buttons: ['Stop and quit', 'Keep working'],
        defaultId: 1,
        cancelId: 1,
        noLink: true,
      });
      return response === 0;
    } finally {
      this.#asking = false;
    }
  }

  async #onLastWindowClosed(): Promise<void> {
    const { activity, windows } = this.#deps;
    if ((await this.isReachable()) || windows.all.length > 0) return;
    if (activity.running.length === 0) return this.#leaveOrShowWindow();
    this.#unseen = true;
    const body = `${plural(activity.running.length, 'turn')} to go. Click here, or start Gimbal again, to get the window back.`;
    notify({ title: 'Gimbal is still working', body }, () => windows.show());
  }
}
