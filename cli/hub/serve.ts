// A hub in this state folder. `hub invite` and `hub revoke` reach it through the daemon, which knows who is a person.
import { on } from 'node:events';
import { watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, connect, dial } from '../../client/connection.ts';
import { locate } from '../../client/locate.ts';
import type { HubOptions, RunningHub } from '../../hub/server/serve.ts';
import { Failure } from '../../platform/failure.ts';
import { SOCKET_NAME } from '../../platform/paths.ts';

/** A socket has its name a moment before it listens. */
const LISTEN_DELAY_MS = 100;

/** Lends the owner's token to the folder's daemon, and to each that follows it, until `signal` aborts. */
async function lendToken(home: string, { url, localUrl, ownerToken }: RunningHub, signal: AbortSignal): Promise<void> {
  const changes = on(watch(home, { signal }), 'change', { signal });
  let client = await connect({ home });
  const lend = (): Promise<null> => client.request('hubOwner', { url, localUrl, ownerToken });
  signal.addEventListener('abort', () => client.close());
  await lend();
  const follow = async (): Promise<void> => {
    // A daemon that a person has stopped stays stopped, so this waits for the next one's socket.
    for await (const [, name] of changes) {
      if (name !== SOCKET_NAME) continue;
      await sleep(LISTEN_DELAY_MS, undefined, { signal });
      client.close();
      const socket = await dial(home).catch(() => undefined);
      if (socket) client = new Client(socket, home);
      if (signal.aborted) client.close();
      else if (socket) await lend().catch(() => client.close());
    }
  };
  follow().catch(() => {});
}

/** The embedded database and Node's `fetch` are WebAssembly, for which V8 reserves 10 GB unless Node starts with a flag. */
function requireAddressSpace(): void {
  try {
    // @ts-expect-error Only the browser's library of types declares it.
    new WebAssembly.Memory({ initial: 0 });
  } catch {
    const fix = 'raise it, or set NODE_OPTIONS=--disable-wasm-trap-handler';
    throw new Failure(`the hub cannot start under this limit on address space (ulimit -v); ${fix}`);
  }
}

/** `home` is the state folder, by default the configured one. */
export async function serveHub({
  home = locate().home,
  ...options
}: Omit<HubOptions, 'folder'> & { home?: string }): Promise<RunningHub> {
  if (locate().instance !== undefined) {
    const fix = 'a person can run it in a terminal of their own';
    throw new Failure(`only a person can start a hub, and this came from inside an instance; ${fix}`, 'not-a-person');
  }
  requireAddressSpace();
  const { startHub } = await import('../../hub/server/serve.ts');
  const ended = new AbortController();
  const hub = await startHub({
    ...options,
    folder: join(home, 'hub'),
    async onStarted(running) {
      await lendToken(home, running, ended.signal);
      await options.onStarted?.(running);
    },
  }).catch((error: unknown) => {
    ended.abort();
    throw error;
  });
  const close = (): Promise<void> => {
    ended.abort();
    return hub.close();
  };
  return { ...hub, close };
}

/** Resolves at the first signal to end. A second one ends the process at once. */
export function untilSignalled(): Promise<void> {
  const names = ['SIGTERM', 'SIGINT', 'SIGHUP'];
  return new Promise((resolve) => {
    const end = (): void => {
      for (const name of names) process.off(name, end);
      resolve();
    };
    for (const name of names) process.on(name, end);
  });
}
