import { writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { app, dialog, shell } from 'electron';
import type { Handlers } from '#shared/contract/call.ts';
import type { desktopCalls } from '#shared/contract/desktop.ts';
import { typedCalls } from '#shared/contract/index.ts';
import { GimbalError, messageOf } from '#shared/errors.ts';
import type { FileTarget } from '#shared/file-targets.ts';
import { addLoginEnvironment } from '../../platform/environment.ts';
import type { Desktop } from './desktop.ts';
import type { EditorTarget } from './editor.ts';
import { restart, startDemo } from './launch.ts';
import { locateFile } from './locate-file.ts';
import { safeFileName } from './plain-text.ts';
import type { AppWindow } from './windows/window.ts';

/** An AppImage's files are there only while it runs. */
function launcher(): string | null {
  if (!app.isPackaged || process.env.APPIMAGE) return null;
  return join(process.resourcesPath, 'bin', process.platform === 'win32' ? 'gimbal.cmd' : 'gimbal');
}

/** `window` is the one that asks. */
export function desktopHandlers(desktop: Desktop, window: AppWindow): Handlers<typeof desktopCalls> {
  const { launch, windows } = desktop;
  const { dataDir, demo } = launch;
  const call = typedCalls(desktop.core);
  const locate = (target: FileTarget) => locateFile(target, call);

  async function edit(target: EditorTarget): Promise<void> {
    const env = { ...process.env };
    const [{ openInEditor }, { editor }] = await Promise.all([
      import('./editor.ts'),
      call('settings.get', {}),
      addLoginEnvironment(env),
    ]);
    await openInEditor(editor, target, env);
  }

  return {
    'desktop.info': () => ({
      version: app.getVersion(),
      home: homedir(),
      dataDir,
      launcher: launcher(),
      window: window.kind,
      demo,
    }),

    'desktop.watchSteps'({ sessionIds }) {
      window.watchedSessions = new Set(sessionIds);
      desktop.announceWatched();
      return null;
    },

    'desktop.status': () => desktop.status,

    'desktop.run'({ command }) {
      desktop.run(command);
      return null;
    },

    async 'desktop.chooseFolder'({ startAt }) {
      const { filePaths } = await dialog.showOpenDialog(window.frame, {
        defaultPath: startAt,
        properties: ['openDirectory', 'createDirectory'],
      });
      return filePaths[0] ?? null;
    },

    async 'desktop.saveFile'({ name, text }) {
      const { canceled, filePath } = await dialog.showSaveDialog(window.frame, {
        defaultPath: join(app.getPath('downloads'), safeFileName(name)),
        properties: ['createDirectory', 'showOverwriteConfirmation'],
      });
      if (canceled) return null;
      await writeFile(filePath, text).catch((error: unknown) => {
        throw new GimbalError('storage', `The file could not be saved (${messageOf(error)}). Choose another place.`);
      });
      return filePath;
    },

    async 'desktop.openLink'({ url }) {
      await shell.openExternal(new URL(url).href);
      return null;
    },

    async 'desktop.openFile'(target) {
      const found = await locate(target);
      if (found.line === undefined) shell.showItemInFolder(found.path);
      else await edit(found);
      return null;
    },

    async 'desktop.openFolder'({ folder }) {
      await edit(await locate({ path: folder }));
      return null;
    },

    async 'desktop.reveal'(target) {
      shell.showItemInFolder((await locate(target)).path);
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

    'desktop.openWindow'({ place }) {
      windows.openSingle(place);
      return null;
    },

    'desktop.closeWindow'({ thenShow }) {
      if (thenShow !== undefined) windows.show(thenShow);
      window.frame.close();
      return null;
    },

    async 'desktop.startDemo'() {
      await startDemo(launch);
      return null;
    },

    async 'desktop.backupTime'() {
      const { backupTime } = await import('../../platform/database/backup.ts');
      return backupTime(dataDir)?.getTime() ?? null;
    },

    async 'desktop.repairData'({ replacement }) {
      // Damage can also be found after the core has started, and it then holds the lock.
      await desktop.shutDownCore();
      const { repairData } = await import('../../host/repair.ts');
      await repairData(dataDir, replacement);
      restart(launch);
      return null;
    },

    'desktop.update'() {
      desktop.update();
      return null;
    },
  };
}
