import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { app, dialog, nativeTheme, shell } from 'electron';
import log from 'electron-log/main';
import { typedCalls } from '#shared/contract/index.ts';
import { messageOf } from '#shared/errors.ts';
import { linkApp } from '../serve/app-link.ts';
import { desktopHandlers } from './handlers.ts';
import { answerWindows, tellWindows } from './ipc.ts';
import { prepareLaunch, type Launch } from './launch.ts';
import { registerPageScheme, servePage } from './page.ts';
import { confineWindows } from './security.ts';
import { installMenu, openWindow, showWindow } from './windows.ts';

type Link = Awaited<ReturnType<typeof linkApp>>;

const QUIT_DEADLINE_MS = 8000;

function keepFilesIn(dataDir: string): void {
  const userData = join(dataDir, 'electron');
  mkdirSync(userData, { recursive: true, mode: 0o700 });
  // The single-instance lock lives in userData, so each data folder gets an app of its own.
  app.setPath('userData', userData);
  log.transports.file.resolvePathFn = () => join(dataDir, 'logs', 'app.log');
  log.errorHandler.startCatching({ showDialog: false });
}

async function relayChanges(link: Link): Promise<void> {
  link.onReconnect(() => tellWindows({ type: 'reconnected' }));
  link.subscribe((batch) => {
    tellWindows({ type: 'batch', batch });
    for (const change of batch.changes) if (change.type === 'settings') nativeTheme.themeSource = change.settings.theme;
  });
  nativeTheme.themeSource = (await typedCalls(link)('settings.get', {})).theme;
}

function shutDownOnQuit(core: Promise<Link>): void {
  app.once('will-quit', (event) => {
    event.preventDefault();
    const deadline = sleep(QUIT_DEADLINE_MS).then(() => log.error('The core did not stop in time'));
    void Promise.race([core.then((link) => link.shutdown()), deadline])
      .catch((error: unknown) => log.error('The core did not stop cleanly', error))
      .finally(() => app.exit());
  });
}

async function start(launch: Launch): Promise<void> {
  const core = linkApp({ dataDir: launch.dataDir, env: process.env, trash: (path) => shell.trashItem(path) });
  // A window shows the failure too, as the answer to its first call.
  core.then(relayChanges).catch((error: unknown) => log.error('The core did not start', error));
  shutDownOnQuit(core);
  answerWindows(core, desktopHandlers(launch));
  installMenu();

  await app.whenReady();
  confineWindows();
  servePage();
  openWindow();
  app.on('second-instance', showWindow);
  app.on('activate', showWindow);
  app.on('window-all-closed', () => {
    if (process.platform !== 'darwin') app.quit();
  });
}

function giveUp(error: unknown): void {
  dialog.showErrorBox('Gimbal could not start', messageOf(error));
  app.exit(1);
}

try {
  registerPageScheme();
  const launch = await prepareLaunch();
  keepFilesIn(launch.dataDir);
  // Not awaited: Electron becomes ready only once this module has finished.
  if (app.requestSingleInstanceLock()) start(launch).catch(giveUp);
  else app.quit();
} catch (error) {
  giveUp(error);
}
