import { openAsBlob } from 'node:fs';
import { protocol } from 'electron';
import { ARTIFACT_LIMITS, LOCAL_IMAGE_SCHEME } from '#shared/artifacts.ts';
import type { CallFunction } from '#shared/contract/index.ts';
import { GimbalError } from '#shared/errors.ts';

/** An SVG file is a document too, which must stay inert even if something other than an `<img>` loaded it. */
const HEADERS = {
  'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'; sandbox",
  'x-content-type-options': 'nosniff',
};

/** Answers a window's request for an image of a conversation. The core decides whether the link may be followed. */
async function localImage({ searchParams }: URL, call: CallFunction): Promise<Response> {
  const [id = '', link = '', from] = ['id', 'link', 'from'].map((name) => searchParams.get(name) ?? undefined);
  try {
    const { path, imageType, bytes } = await call('artifacts.resolve', { id, link, from });
    if (imageType === null || bytes > ARTIFACT_LIMITS.imageBytes) return new Response(null, { status: 403 });
    return new Response(await openAsBlob(path), { headers: { ...HEADERS, 'content-type': imageType } });
  } catch (error) {
    if (!(error instanceof GimbalError)) throw error;
    return new Response(null, { status: error.kind === 'not_found' ? 404 : 403 });
  }
}

export function serveLocalImages(call: CallFunction): void {
  protocol.handle(LOCAL_IMAGE_SCHEME, ({ url }) => localImage(new URL(url), call));
}
