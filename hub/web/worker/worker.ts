// Shows notices, and keeps the app's own files so that it opens while the hub is away. It keeps none of the hub's data.
declare const self: ServiceWorkerGlobalScope;

const CACHE = 'app';
const KEPT = ['/', '/app.js', '/app.css', '/icon.svg'];

self.addEventListener('install', (event) => {
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(KEPT)));
  void self.skipWaiting();
});

/** The hub's copy always comes first, so an upgrade shows at the next load. A proxy's error counts as no answer. */
async function newest(request: Request, path: string): Promise<Response> {
  const cache = await caches.open(CACHE);
  const response = await fetch(request).catch(() => Response.error());
  if (response.type === 'error' || response.status >= 500) return (await cache.match(path)) ?? response;
  if (response.ok && new URL(request.url).pathname === path) await cache.put(path, response.clone());
  return response;
}

self.addEventListener('fetch', (event) => {
  const path = event.request.mode === 'navigate' ? '/' : new URL(event.request.url).pathname;
  if (KEPT.includes(path)) event.respondWith(newest(event.request, path));
});

self.addEventListener('push', (event) => {
  const notice: { title?: string; body?: string; url?: string; tag?: string } = event.data?.json() ?? {};
  const { title = 'An agent waits for you', body, url = '/', tag } = notice;
  event.waitUntil(self.registration.showNotification(title, { body, tag, data: url, icon: '/icon-192.png' }));
});

async function open(url: string): Promise<void> {
  const { pathname, search } = new URL(url, self.origin);
  const path = pathname + search;
  const [page] = await self.clients.matchAll({ type: 'window', includeUncontrolled: true });
  if (!page) return void (await self.clients.openWindow(self.origin + path));
  // An open page goes there by itself, and so keeps its sign-in.
  page.postMessage(path);
  await page.focus();
}

self.addEventListener('notificationclick', (event) => {
  event.notification.close();
  event.waitUntil(open(event.notification.data));
});
