// The relay's own connection to the server that a client asked for.
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { connect, type NetConnectOpts, type Socket } from 'node:net';
import { basename, dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from '../platform/failure.ts';
import type { Endpoint } from '../policy/messages/message.ts';

const LONGEST_PATH = 107;
const RETRY_MS = 10;
/** The client's own keep-alive probes end at the relay. */
const KEEP_ALIVE_MS = 60_000;

async function reach(options: NetConnectOpts, signal: AbortSignal): Promise<Socket> {
  const socket = connect({ ...options, allowHalfOpen: true }).on('error', () => {});
  try {
    await once(socket, 'connect', { signal });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

/** A server whose queue is full makes a blocking client wait, and gives Node `EAGAIN`. */
async function reachLocal(path: string, signal: AbortSignal): Promise<Socket> {
  for (; ; await sleep(RETRY_MS, undefined, { signal })) {
    try {
      return await reach({ path }, signal);
    } catch (error) {
      if (errorCode(error) !== 'EAGAIN') throw error;
    }
  }
}

/** Rejects with the system's own error. */
export async function reachServer({ address, port }: Endpoint, signal: AbortSignal): Promise<Socket> {
  if (port !== 0)
    return reach({ host: address, port, noDelay: true, keepAlive: true, keepAliveInitialDelay: KEEP_ALIVE_MS }, signal);
  if (Buffer.byteLength(address) <= LONGEST_PATH) return reachLocal(address.replace(/^@/, '\0'), signal);
  // The client came by a relative path or a link.
  const folder = openSync(dirname(address), 'r');
  return reachLocal(`/proc/self/fd/${folder}/${basename(address)}`, signal).finally(() => closeSync(folder));
}
