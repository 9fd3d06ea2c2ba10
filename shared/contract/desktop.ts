import { z } from 'zod';
import type { Failure } from '../errors.ts';
import { path, returns, type OutputOf } from './call.ts';
import type { Batch } from './index.ts';

export interface AppInfo {
  version: string;
  home: string;
  dataDir: string;
  /** Set when the app runs on the simulator: its sample repository, and the prompts that it can play. */
  demo: { workspace: string; prompts: readonly string[] } | null;
}

/** Whether a link may be handed to the system. Any other scheme could start a program. */
export const opensOutside = (url: string): boolean =>
  ['http:', 'https:', 'mailto:'].includes(URL.parse(url)?.protocol ?? '');

/** A route as the page writes it in its hash: `hashOf(route)`. */
export const place = z.string().max(16_384).startsWith('#/');

/** What only a window asks. The desktop answers these itself. */
export const desktopCalls = {
  'desktop.info': returns<AppInfo>().given({}),
  /** Null when the dialog is cancelled. */
  'desktop.chooseFolder': returns<string | null>().given({ startAt: path.optional() }),
  'desktop.openLink': returns<null>().given({
    url: z.string().max(8192).refine(opensOutside, 'only http, https and mailto links are opened'),
  }),
  /** Asks where to save the text. Returns the path, or null when the dialog is cancelled. */
  'desktop.saveFile': returns<string | null>().given({ name: z.string().min(1).max(1024), text: z.string() }),
  'desktop.openWindow': returns<null>().given({ place }),
  /** Shows a conversation of Antigravity's desktop app there. Its IDE and CLI have no such link. */
  'desktop.openInAntigravity': returns<null>().given({ conversationId: z.guid() }),
  /** Opens a second app on the simulator, with data of its own. */
  'desktop.startDemo': returns<null>().given({}),
};

type DesktopCallName = keyof typeof desktopCalls;

export type DesktopCallFunction = <Name extends DesktopCallName>(
  name: Name,
  input: z.input<(typeof desktopCalls)[Name]['input']>,
) => Promise<OutputOf<(typeof desktopCalls)[Name]>>;

/** IPC keeps only the message of a thrown error, so failures travel as values. */
export type Reply = { value: unknown } | { failure: Failure };

export type WindowEvent = { type: 'batch'; batch: Batch } | { type: 'reconnected' };

export type Channel = 'gimbal:request' | 'gimbal:event';

/** All that a page can reach outside itself, as `window.gimbal`. */
export interface Bridge {
  request(name: string, input: unknown): Promise<Reply>;
  listen(listener: (event: WindowEvent) => void): void;
}
