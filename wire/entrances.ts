// Where the gate connects a caller's socket. Anyone may connect there, so a connection counts only if its first bytes are
// a ticket, which the gate alone was given and which is good once.

import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer, type ListenOptions, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Endpoint } from '../policy/messages/message.ts';
import { peek } from './peek.ts';

const TICKET_BYTES = 32;
const TICKET_PATIENCE_MS = 10_000;
/** A socket's path has room for 107 bytes. */
const LONGEST_FOLDER = 60;
const BACKLOG = 4096;

export class Entrances {
  /** Each that has been opened. */
  readonly places: Endpoint[] = [];
  private readonly listening = new Map<string, Promise<Endpoint>>();
  /** Its events are named by tickets. */
  private readonly arrivals = new EventEmitter().setMaxListeners(0);

  /** A Unix socket for a server that is one, and else a port. The gate maps its address for an IPv6 socket. */
  async placeFor({ port }: Endpoint): Promise<Endpoint> {
    const family = port === 0 ? 'unix' : '127.0.0.1';
    const known = this.listening.get(family);
    const place = await known?.catch(() => undefined);
    // Temporary folders get cleared.
    if (place && (place.port !== 0 || existsSync(place.address))) return place;
    if (this.listening.get(family) === known) this.listening.set(family, this.listen(family));
    return this.listening.get(family) as Promise<Endpoint>;
  }

  /** `client` is undefined if nobody comes with the ticket. */
  expect(): { ticket: string; client: Promise<Socket | undefined> } {
    const ticket = randomBytes(TICKET_BYTES / 2).toString('hex');
    const arrival = once(this.arrivals, ticket, { signal: AbortSignal.timeout(TICKET_PATIENCE_MS) });
    return { ticket, client: arrival.then(([socket]) => socket).catch(() => undefined) };
  }

  private async listen(family: string): Promise<Endpoint> {
    const options: ListenOptions = family === 'unix' ? { path: privatePath() } : { host: family, port: 0 };
    const listener = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => this.admit(socket));
    await once(listener.listen({ ...options, backlog: BACKLOG }), 'listening');
    // An accept that fails, as when descriptors run out, concerns that one client.
    listener.on('error', () => {});
    const place = {
      address: options.path ?? family,
      port: options.path ? 0 : (listener.address() as AddressInfo).port,
    };
    this.places.push(place);
    return place;
  }

  private async admit(socket: Socket): Promise<void> {
    const timer = setTimeout(() => socket.destroy(), TICKET_PATIENCE_MS);
    socket.on('error', () => {});
    const isThere = await peek(socket, TICKET_BYTES);
    clearTimeout(timer);
    const ticket = isThere && socket.read(TICKET_BYTES).toString('latin1');
    // A stream notes only in the next tick that it has lost its `readable` listener.
    process.nextTick(() => (ticket && this.arrivals.emit(ticket, socket)) || socket.destroy());
  }
}

function privatePath(): string {
  const isUsable = Buffer.byteLength(tmpdir()) <= LONGEST_FOLDER && existsSync(tmpdir());
  const folder = mkdtempSync(join(isUsable ? tmpdir() : '/tmp', 'agency-hold-relay-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  return join(folder, 'socket');
}
