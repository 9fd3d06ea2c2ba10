import { join } from 'node:path';
import { app, protocol } from 'electron';
import { LOCAL_IMAGE_ORIGIN, LOCAL_IMAGE_SCHEME } from '#shared/artifacts.ts';

// The page has a scheme of its own. Under file:, the policy's 'self' would be every file on the disk.
const SCHEME = 'app';

const devServer = app.isPackaged ? undefined : process.env.ELECTRON_RENDERER_URL;

export const PAGE_URL = `${devServer ?? `${SCHEME}://gimbal`}/index.html`;

export const isOwnPage = (url: string): boolean => url.split('#')[0] === PAGE_URL;

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  // Highlighted diffs carry their colours inline.
  "style-src 'self' 'unsafe-inline'",
  `img-src 'self' data: ${LOCAL_IMAGE_ORIGIN}`,
  "font-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
].join('; ');

/** Must run before the app is ready. */
export function registerSchemes(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
    { scheme: LOCAL_IMAGE_SCHEME, privileges: { standard: true, secure: true } },
  ]);
}

export function servePage(): void {
  const root = join(import.meta.dirname, '..', 'renderer');
  // oxlint-disable-next-line typescript/no-deprecated -- `protocol.handle` loads Node's fetch first, which delays the window by 40 ms
  protocol.registerFileProtocol(SCHEME, ({ url }, answer) =>
    // Parsing removes every `..`, and the path is never decoded, so it stays inside the root.
    answer({ path: join(root, new URL(url).pathname), headers: { 'content-security-policy': POLICY } }),
  );
}
