import { join } from 'node:path';
import { BrowserWindow, dialog, Menu, nativeTheme, type BrowserWindowConstructorOptions } from 'electron';
import type { Channel, DesktopEvent, WindowKind } from '#shared/contract/desktop.ts';
import { appIcon } from '../icons.ts';
import { log, logAs } from '../log.ts';
import { PAGE_URL } from '../page.ts';
import type { Bounds } from './layout.ts';

const FRAMES: Record<WindowKind, BrowserWindowConstructorOptions> = {
  main: { minWidth: 420, minHeight: 420 },
  'on-top': { minWidth: 420, minHeight: 320, alwaysOnTop: true, fullscreenable: false },
  quick: { minWidth: 420, minHeight: 260, alwaysOnTop: true, frame: false, skipTaskbar: true, fullscreenable: false },
};

/** A page that crashes this often within a minute is probably the cause. */
const CRASHES_FORGIVEN = 3;

/** One window, and the place that it shows. */
export class AppWindow {
  readonly kind: WindowKind;
  readonly frame: BrowserWindow;
  /** The sessions whose steps the page shows. */
  watchedSessions = new Set<string>();
  #place: string;
  #crashes: number[] = [];

  constructor(kind: WindowKind, place: string, bounds: Bounds) {
    this.kind = kind;
    this.#place = place;
    this.frame = new BrowserWindow({
      ...FRAMES[kind],
      ...bounds,
      title: 'Gimbal',
      icon: process.platform === 'darwin' ? undefined : appIcon(),
      autoHideMenuBar: true,
      backgroundColor: nativeTheme.shouldUseDarkColors ? '#0e0f11' : '#f5f5f6',
      webPreferences: {
        preload: join(import.meta.dirname, '..', 'preload', 'index.cjs'),
        sandbox: true,
        contextIsolation: true,
        spellcheck: process.platform === 'darwin',
      },
    });
    const { webContents } = this.frame;
    webContents.on('did-navigate-in-page', (_, url) => (this.#place = new URL(url).hash || '#/'));
    webContents.on('context-menu', (_, { isEditable, selectionText }) => {
      const roles = isEditable ? (['cut', 'copy', 'paste', 'selectAll'] as const) : (['copy'] as const);
      if (isEditable || selectionText)
        Menu.buildFromTemplate(roles.map((role) => ({ role }))).popup({ window: this.frame });
    });
    webContents.on('console-message', ({ level, message }) => {
      // Chromium calls it an error when rows that were measured move others, which the next frame puts right.
      if (level === 'error' && !message.startsWith('ResizeObserver loop')) log('In a window', message);
    });
    webContents.on('render-process-gone', (_, { reason }) => {
      if (reason !== 'clean-exit') void this.#recover(reason);
    });
    this.frame.on('focus', () => this.frame.flashFrame(false));
    this.#load();
  }

  get place(): string {
    return this.#place;
  }

  /** A page that is still loading would not hear it yet. */
  tell(event: DesktopEvent): void {
    const { webContents } = this.frame;
    const send = () => webContents.isDestroyed() || webContents.send('gimbal:desktop' satisfies Channel, event);
    if (!webContents.isDestroyed() && webContents.isLoadingMainFrame()) webContents.once('did-stop-loading', send);
    else send();
  }

  raise(): void {
    if (this.frame.isMinimized()) this.frame.restore();
    this.frame.show();
    this.frame.focus();
  }

  #load(): void {
    this.frame.loadURL(PAGE_URL + this.#place).catch(logAs('A page did not load'));
  }

  /** A window holds no state of its own, so a new page loses nothing. */
  async #recover(reason: string): Promise<void> {
    log('A window crashed', reason);
    this.#crashes = [...this.#crashes.filter((time) => Date.now() - time < 60_000), Date.now()];
    if (this.#crashes.length > CRASHES_FORGIVEN) {
      const { response } = await dialog.showMessageBox(this.frame, {
        type: 'error',
        message: 'This window keeps crashing',
        detail: 'Running turns are not affected.',
        buttons: ['Go to the cockpit', 'Close the window'],
        cancelId: 1,
      });
      if (response === 1) return this.frame.destroy();
      this.#place = '#/';
    }
    // Loading from inside the event can crash the main process.
    setImmediate(() => this.frame.isDestroyed() || this.#load());
  }
}
