import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { app, BrowserWindow, dialog, shell, type OpenDialogOptions } from 'electron';
import type { Handlers } from '#shared/contract/call.ts';
import type { desktopCalls } from '#shared/contract/desktop.ts';
import { GimbalError, messageOf } from '#shared/errors.ts';
import { DEMO_FLAG, type Launch } from './launch.ts';
import { safeFileName } from './plain-text.ts';
import { openWindow } from './windows.ts';

export function desktopHandlers({ dataDir, demo, givenEnv }: Launch): Handlers<typeof desktopCalls> {
  return {
    'desktop.info': () => ({ version: app.getVersion(), home: homedir(), dataDir, demo }),

    async 'desktop.chooseFolder'({ startAt }) {
      const options: OpenDialogOptions = { defaultPath: startAt, properties: ['openDirectory', 'createDirectory'] };
      const parent = BrowserWindow.getFocusedWindow();
      const { filePaths } = await (parent ? dialog.showOpenDialog(parent, options) : dialog.showOpenDialog(options));
      return filePaths[0] ?? null;
    },

    async 'desktop.openLink'({ url }) {
      await shell.openExternal(new URL(url).href);
      return null;
    },

    async 'desktop.saveFile'({ name, text }) {
      const options = { defaultPath: join(app.getPath('downloads'), safeFileName(name)) };
      const parent = BrowserWindow.getFocusedWindow();
      const { canceled, filePath } = await (parent
        ? dialog.showSaveDialog(parent, options)
        : dialog.showSaveDialog(options));
      if (canceled) return null;
      await writeFile(filePath, text).catch((error: unknown) => {
        throw new GimbalError('io', `Could not save the file. Choose another place. ${messageOf(error)}`);
      });
      return filePath;
    },

    'desktop.openWindow'({ place }) {
      openWindow(place.slice(1));
      return null;
    },

    async 'desktop.openInAntigravity'({ conversationId }) {
      const link = `antigravity://conversation/${conversationId}`;
      if (!app.getApplicationNameForProtocol(link)) {
        throw new GimbalError(
          'no_antigravity',
          'No app on this machine opens Antigravity’s links. Install Antigravity’s desktop app and start it once.',
        );
      }
      await shell.openExternal(link);
      return null;
    },

    async 'desktop.startDemo'() {
      const switches = ['no-sandbox', 'disable-gpu'].filter((name) => app.commandLine.hasSwitch(name));
      const args = [...(app.isPackaged ? [] : [app.getAppPath()]), ...switches.map((name) => `--${name}`), DEMO_FLAG];
      const child = spawn(process.execPath, args, { env: givenEnv, detached: true, stdio: 'ignore' });
      child.unref();
      await once(child, 'spawn');
      return null;
    },
  };
}
