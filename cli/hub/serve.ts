// A hub in this state folder. `hub invite` and `hub revoke` reach it through the daemon, which knows who is a person.
import { on } from 'node:events';
import { watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, connect, dial } from '../../client/connection.ts';
import { locate } from '../../client/locate.ts';
import type { HubOptions, RunningHub } from '../../hub/server/serve.ts';
import { Failure, messageOf } from '../../platform/failure.ts';
import { SOCKET_NAME } from '../../platform/paths.ts';

/** A socket has its name a moment before it listens. */
const LISTEN_DELAY_MS = 100;

/** Lends the owner's token to the folder's daemon, and to each that follows it, until `signal` aborts. */
async function lendToken(
  home: string,
  { url, localUrl, ownerToken }: RunningHub,
  signal: AbortSignal,
  log: HubOptions['log'],
): Promise<void> {
  let borrower: Client | undefined;
  async function lend(client: Client): Promise<void> {
    borrower = client;
    void client.closed.then(() => {
      borrower = undefined;
    });
    if (signal.aborted) client.close();
    else await client.request('hubOwner', { url, localUrl, ownerToken });
  }
  // A daemon that a person has stopped stays stopped, so this waits for the next one's socket.
  async function follow(): Promise<void> {
    for await (const [, name] of on(watch(home, { signal }), 'change', { signal })) {
      if (name !== SOCKET_NAME) continue;
      await sleep(LISTEN_DELAY_MS, undefined, { signal });
      const socket = borrower ? undefined : await dial(home).catch(() => undefined);
      if (socket) await lend(new Client(socket, home)).catch(() => socket.destroy());
    }
  }
  signal.addEventListener('abort', () => borrower?.close());
  await lend(await connect({ home }));
  follow().catch((error: unknown) => {
    if (!signal.aborted) log(`cannot watch ${home} (${messageOf(error)}); restart it whenever the daemon has ended`);
  });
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

/** `purpose` is what the hub's code is loaded for, as in "start a hub". */
export function loadHub(purpose: string): Promise<typeof import('../../hub/server/serve.ts')> {
  if (locate().instance !== undefined) {
    const fix = 'a person can run it in a terminal of their own';
    throw new Failure(`only a person can ${purpose}, and this came from inside an instance; ${fix}`, 'not-a-person');
  }
  requireAddressSpace();
  return import('../../hub/server/serve.ts');
}

/** `home` is the state folder, by default the configured one. */
export async function serveHub({
  home = locate().home,
  ...options
}: Omit<HubOptions, 'folder'> & { home?: string }): Promise<RunningHub> {
  const { startHub } = await loadHub('start a hub');
  const ended = new AbortController();
  const hub = await startHub({
    ...options,
    folder: join(home, 'hub'),
    async onStarted(running) {
      await lendToken(home, running, ended.signal, options.log);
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
