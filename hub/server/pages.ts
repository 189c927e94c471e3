// Serves the web app. Its files are public: all that it shows comes from routes that take a token.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import type { MiddlewareHandler } from 'hono';
import { getMimeType } from 'hono/utils/mime';
import { distFile } from '../../platform/paths.ts';
import { hashOf } from '../store/secrets.ts';

const OWN = ['script', 'style', 'img', 'connect', 'manifest', 'worker'].map((kind) => `${kind}-src 'self'`);
const NONE = ['default-src', 'base-uri', 'form-action', 'frame-ancestors'].map((name) => `${name} 'none'`);
const HEADERS = {
  'content-security-policy': [...NONE, ...OWN].join('; '),
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'cache-control': 'no-cache',
  vary: 'accept-encoding',
};

interface WebFile {
  plain: Buffer;
  gzip: Buffer;
  headers: { etag: string; 'content-type': string };
}

function readFiles(url: string): Map<string, WebFile> {
  const folder = distFile('web');
  return new Map(
    readdirSync(folder).map((name) => {
      const bytes = readFileSync(join(folder, name));
      const plain =
        name === 'index.html' ? Buffer.from(String(bytes).replace('HUB_URL', encodeURIComponent(url))) : bytes;
      const etag = `W/"${hashOf(plain.toString('latin1'))}"`;
      const headers = { etag, 'content-type': getMimeType(name) ?? 'application/octet-stream' };
      return [`/${name}`, { plain, gzip: gzipSync(plain), headers }];
    }),
  );
}

/** The app has an address for each screen and item, so a browser gets it for every path but the routes'. */
export function servePages(hub: { url: string }): MiddlewareHandler {
  let files: Map<string, WebFile> | undefined;
  return async ({ req }, next) => {
    if (req.path.startsWith('/v1/')) return next();
    files ??= readFiles(hub.url);
    const isPage = ['/', '/join'].includes(req.path) || req.header('accept')?.includes('text/html');
    const file = files.get(req.path) ?? (isPage ? files.get('/index.html') : undefined);
    if (!file) return next();
    const headers = { ...HEADERS, ...file.headers };
    if (req.header('if-none-match') === headers.etag) return new Response(null, { status: 304, headers });
    if (!req.header('accept-encoding')?.includes('gzip')) return new Response(file.plain, { headers });
    return new Response(file.gzip, { headers: { ...headers, 'content-encoding': 'gzip' } });
  };
}
