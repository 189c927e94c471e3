import { render } from 'preact';
import { App } from './app.tsx';
import { followLinks, go } from './state/address.ts';
import { session } from './state/api.ts';
import { stayLive } from './state/live.ts';
import { stored } from './state/storage.ts';

followLinks();
stayLive();
// Another tab has signed in or out.
addEventListener('storage', () => session.set(stored('session')));
// Without a worker the app only lacks notices, and Settings says so.
navigator.serviceWorker?.register('/worker.js').catch(() => {});
navigator.serviceWorker?.addEventListener('message', ({ data }) => go(data));
render(<App />, document.body);
