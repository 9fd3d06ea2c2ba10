import '#shared/no-eval.ts';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { app, dialog, Menu, shell } from 'electron';
import { typedCalls } from '#shared/contract/index.ts';
import { messageOf } from '#shared/errors.ts';
import { collectGarbageWhenIdle } from '../../platform/idle-gc.ts';
import { CoreThread } from '../connection/core-thread.ts';
import { Desktop } from './desktop.ts';
import { intent, intentOf, isFolder, type Intent } from './intent.ts';
import { answerWindows } from './ipc.ts';
import { prepareLaunch, type Launch } from './launch.ts';
import { serveLocalImages } from './local-images.ts';
import { startLog } from './log.ts';
import { installMenu } from './menu.ts';
import { registerSchemes, servePage } from './page.ts';
import { confineWindows } from './security.ts';

/** As in electron-builder.yml. Windows shows notifications only from an app that it knows. */
const APP_ID = 'app.gimbal.desktop';

function keepFilesIn(dataDir: string): void {
  const userData = join(dataDir, 'electron');
  mkdirSync(userData, { recursive: true, mode: 0o700 });
  // The single-instance lock lives in userData, so each data folder gets an app of its own.
  app.setPath('userData', userData);
  startLog(dataDir);
}

async function open(launch: Launch, asked: Intent): Promise<Desktop> {
  const core = new CoreThread({
    dataDir: launch.dataDir,
    trash: (path) => shell.trashItem(path),
    onCrash: (error) => giveUp(error, 'Gimbal has stopped'),
  });
  await app.whenReady();
  confineWindows();
  servePage();
  serveLocalImages(typedCalls(core));
  const atLogin =
    asked.type === 'hidden' || (process.platform === 'darwin' && app.getLoginItemSettings().wasOpenedAtLogin);
  const desktop = new Desktop(launch, core, atLogin);
  answerWindows(desktop);
  installMenu((command) => desktop.run(command));
  await desktop.follow(atLogin ? { type: 'hidden' } : asked);
  collectGarbageWhenIdle();
  // The launcher, scripts/start-app.js, waits for this line.
  console.error('Gimbal has started.');
  return desktop;
}

function giveUp(error: unknown, title = 'Gimbal could not start'): void {
  console.error(messageOf(error));
  dialog.showErrorBox(title, messageOf(error));
  app.exit(1);
}

const started = Promise.withResolvers<Desktop>();

const follow = (wanted: Intent) => void started.promise.then((desktop) => desktop.follow(wanted));

// macOS reports a folder dropped on the icon before the app is ready.
app.on('open-file', (event, path) => {
  event.preventDefault();
  if (isFolder(path)) follow({ type: 'folder', folder: path });
});
app.on('second-instance', (_event, _args, _cwd, sent) => follow(intent.safeParse(sent).data ?? { type: 'show' }));
app.on('activate', () => follow({ type: 'show' }));

try {
  registerSchemes();
  // Otherwise Electron builds a menu of its own, only for it to be replaced.
  Menu.setApplicationMenu(null);
  if (process.platform === 'win32') app.setAppUserModelId(app.isPackaged ? APP_ID : process.execPath);
  // Wayland has global shortcuts only through its portal.
  if (process.env.WAYLAND_DISPLAY) app.commandLine.appendSwitch('enable-features', 'GlobalShortcutsPortal');
  // Unused, yet Chromium would wake to create and tidy its database.
  app.commandLine.appendSwitch('disable-features', 'SharedStorageAPI');
  const launch = await prepareLaunch();
  keepFilesIn(launch.dataDir);
  const asked = intentOf(process.argv.slice(1), { cwd: process.cwd(), isPackaged: app.isPackaged });
  // Not awaited: Electron becomes ready only once this module has finished.
  if (app.requestSingleInstanceLock(asked)) open(launch, asked).then(started.resolve, giveUp);
  else app.quit();
} catch (error) {
  giveUp(error);
}
