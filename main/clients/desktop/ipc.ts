import { ipcMain, type IpcMainInvokeEvent } from 'electron';
import { dispatch } from '#shared/contract/call.ts';
import { desktopCalls, type Channel, type Reply } from '#shared/contract/desktop.ts';
import { GimbalError, toFailure } from '#shared/errors.ts';
import type { Desktop } from './desktop.ts';
import { desktopHandlers } from './handlers.ts';
import { log } from './log.ts';
import { isOwnPage } from './page.ts';

export function answerWindows(desktop: Desktop): void {
  async function answer({ sender, senderFrame }: IpcMainInvokeEvent, name: string, input: unknown): Promise<string> {
    const window = desktop.windows.of(sender);
    if (!window || !senderFrame || senderFrame.parent || !isOwnPage(senderFrame.url)) {
      throw new GimbalError('forbidden', 'Only Gimbal’s own page may call Gimbal.');
    }
    if (!Object.hasOwn(desktopCalls, name)) return desktop.core.requestJson(name, input);
    const caller = { client: 'window', env: process.env } as const;
    const value = await dispatch(desktopCalls, desktopHandlers(desktop, window), { name, input, caller });
    return JSON.stringify({ value } satisfies Reply);
  }

  ipcMain.handle('gimbal:request' satisfies Channel, async (event, name: unknown, input: unknown): Promise<string> => {
    try {
      return await answer(event, String(name), input);
    } catch (error) {
      if (!(error instanceof GimbalError)) log(`The call ${String(name)} failed`, error);
      return JSON.stringify({ failure: toFailure(error) } satisfies Reply);
    }
  });
}
