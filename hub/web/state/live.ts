// Hears from the hub that something has changed. Screens then read again what they show.
import { SILENCE_MS } from '../../../client/hub/limits.ts';
import { send, session } from './api.ts';
import { cell } from './cell.ts';

const CALM_MS = 400;
const RETRY_MS = [250, 1000, 2000, 4000];
/** A proxy that holds streams back never passes the first message on. The retries then serve as polling. */
const FIRST_MESSAGE_MS = 8000;
/** Ages grow, and a machine can fall silent, with no message. */
const TICK_MS = 30_000;

export const changes = cell(0);

let calm: ReturnType<typeof setTimeout> | undefined;
let isDue = false;

/** At once, and then no more often than a screen can follow. */
export function readAgain(): void {
  isDue = calm !== undefined;
  if (isDue) return;
  changes.set(changes.value + 1);
  calm = setTimeout(() => {
    calm = undefined;
    if (isDue) readAgain();
  }, CALM_MS);
}

let stream: AbortController | undefined;

async function follow(failures: number): Promise<void> {
  stream?.abort();
  const own = new AbortController();
  stream = own;
  // A browser opens only six connections to one host, so a page that nobody sees gives its own up.
  if (!session.value || document.hidden) return;
  let silence = setTimeout(() => own.abort(), FIRST_MESSAGE_MS);
  let hasHeard = false;
  try {
    const reader = (await send('GET /v1/live', {}, session.value, own.signal)).body?.getReader();
    for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
      hasHeard = true;
      clearTimeout(silence);
      silence = setTimeout(() => own.abort(), SILENCE_MS);
      if (new TextDecoder().decode(chunk.value).includes('}')) readAgain();
    }
  } catch {
    // `send` has noted whether the hub answers.
  }
  clearTimeout(silence);
  if (stream !== own) return;
  if (own.signal.aborted) readAgain();
  const next = hasHeard ? 0 : Math.min(failures + 1, RETRY_MS.length - 1);
  setTimeout(() => stream === own && follow(next), RETRY_MS[next]);
}

export function reconnect(): void {
  void follow(0);
}

export function stayLive(): void {
  session.readers.add(reconnect);
  for (const name of ['online', 'offline']) addEventListener(name, reconnect);
  document.addEventListener('visibilitychange', reconnect);
  setInterval(readAgain, TICK_MS);
  reconnect();
}
