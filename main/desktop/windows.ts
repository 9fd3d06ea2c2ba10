import { join } from 'node:path';
import { BrowserWindow, Menu, nativeTheme } from 'electron';
import log from 'electron-log/main';
import { PAGE_URL } from './page.ts';

/** `place` is a route as the page writes it in its hash, such as `/session?id=…`. */
export function openWindow(place = '/'): BrowserWindow {
  const window = new BrowserWindow({
    width: 1280,
    height: 840,
    minWidth: 420,
    minHeight: 420,
    title: 'Gimbal',
    autoHideMenuBar: true,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#0e0f11' : '#f5f5f6',
    webPreferences: {
      preload: join(import.meta.dirname, '..', 'preload', 'index.cjs'),
      sandbox: true,
      contextIsolation: true,
      spellcheck: process.platform === 'darwin',
    },
  });
  const load = (url: string) => window.loadURL(url).catch((error: unknown) => log.error('No page', error));

  window.webContents.on('context-menu', (_, { isEditable, selectionText }) => {
    const roles = isEditable ? (['cut', 'copy', 'paste', 'selectAll'] as const) : (['copy'] as const);
    if (isEditable || selectionText) Menu.buildFromTemplate(roles.map((role) => ({ role }))).popup({ window });
  });
  window.webContents.on('console-message', ({ level, message }) => {
    if (level === 'error') log.error('In a window:', message);
  });
  // A window holds no state of its own, so a new page loses nothing. Only once, in case the page is the cause.
  window.webContents.once('render-process-gone', (_, { reason }) => {
    log.error('A window crashed:', reason);
    if (reason === 'crashed' || reason === 'oom') void load(window.webContents.getURL());
  });
  void load(`${PAGE_URL}#${place}`);
  return window;
}

/** Brings a window to the front, opening one if there is none. */
export function showWindow(): void {
  const window = BrowserWindow.getAllWindows()[0] ?? openWindow();
  if (window.isMinimized()) window.restore();
  window.focus();
}

export function installMenu(): void {
  const menus = ['fileMenu', 'editMenu', 'viewMenu', 'windowMenu'] as const;
  const roles = process.platform === 'darwin' ? (['appMenu', ...menus] as const) : menus;
  Menu.setApplicationMenu(Menu.buildFromTemplate(roles.map((role) => ({ role }))));
}
