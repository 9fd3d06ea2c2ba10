import { BrowserWindow, ipcMain, type IpcMainInvokeEvent } from 'electron';
import log from 'electron-log/main';
import { dispatch, type Handlers } from '#shared/contract/call.ts';
import { desktopCalls, type Channel, type Reply, type WindowEvent } from '#shared/contract/desktop.ts';
import type { Connection } from '#shared/contract/index.ts';
import { GimbalError, toFailure } from '#shared/errors.ts';
import { isOwnPage } from './page.ts';

/** The core comes as a promise, so that the first window loads while it starts. */
export function answerWindows(core: Promise<Connection>, handlers: Handlers<typeof desktopCalls>): void {
  async function answer({ senderFrame }: IpcMainInvokeEvent, name: string, input: unknown): Promise<unknown> {
    if (!senderFrame || senderFrame.parent || !isOwnPage(senderFrame.url)) {
      throw new GimbalError('forbidden', 'Only Gimbal’s own page may call Gimbal.');
    }
    if (!Object.hasOwn(desktopCalls, name)) return (await core).request(name, input);
    return dispatch(desktopCalls, handlers, { name, input, caller: { door: 'window', env: process.env } });
  }

  ipcMain.handle('gimbal:request' satisfies Channel, async (event, name: unknown, input: unknown): Promise<Reply> => {
    try {
      return { value: await answer(event, String(name), input) };
    } catch (error) {
      if (!(error instanceof GimbalError)) log.error(`The call ${String(name)} failed`, error);
      return { failure: toFailure(error) };
    }
  });
}

export function tellWindows(event: WindowEvent): void {
  for (const { webContents } of BrowserWindow.getAllWindows()) {
    if (!webContents.isDestroyed()) webContents.send('gimbal:event' satisfies Channel, event);
  }
}
