import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { homedir } from 'node:os';
import { app, BrowserWindow, dialog, shell, type OpenDialogOptions } from 'electron';
import type { Handlers } from '#shared/contract/call.ts';
import type { desktopCalls } from '#shared/contract/desktop.ts';
import { DEMO_FLAG, type Launch } from './launch.ts';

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
