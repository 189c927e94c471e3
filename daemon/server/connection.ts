// Reads a connection. Its first line says what it is: a gate, a relay, a hook, or the first request of a client.
import type { Socket } from 'node:net';
import { EXIT } from '../../platform/failure.ts';
import type { Core } from '../core.ts';
import type { ClientLink } from '../requests/context.ts';
import { dispatch } from './dispatch.ts';
import { serveGate } from './gate-session.ts';
import { answerHook } from './hook-session.ts';
import { identifier } from './identity.ts';
import { serveRelay } from './relay-session.ts';

const NEWLINE = 0x0a;
const LONGEST_MESSAGE = 64 << 20;
const MOST_UNFINISHED_BYTES = 256 << 20;
const MOST_UNREAD_BYTES = 128 << 20;
const OPENING_PATIENCE_MS = 60_000;

let unfinishedBytes = 0;

/** The part of a message that has come so far. All connections share one allowance. */
class Unfinished {
  private chunks: Buffer[] = [];
  private size = 0;

  add(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.size += chunk.length;
    unfinishedBytes += chunk.length;
    const SMALL = 1 << 20;
    if (this.size > LONGEST_MESSAGE || (unfinishedBytes > MOST_UNFINISHED_BYTES && this.size > SMALL))
      throw new Error('the request is too large');
  }

  take(): string {
    const text = Buffer.concat(this.chunks).toString();
    this.drop();
    return text;
  }

  drop(): void {
    unfinishedBytes -= this.size;
    this.chunks = [];
    this.size = 0;
  }
}

function peerFor(core: Core, socket: Socket): ClientLink {
  return {
    socket,
    identify: identifier(core.fleet, socket),
    send(message) {
      if (socket.writableLength > MOST_UNREAD_BYTES) socket.destroy();
      if (socket.writable) socket.write(`${JSON.stringify(message)}\n`);
    },
  };
}

/** The server must allow half-open sockets, since a hook shuts its side down before it reads. */
export function serve(core: Core, socket: Socket): void {
  const peer = peerFor(core, socket);
  const unfinished = new Unfinished();
  const stalled = setTimeout(() => socket.destroy(), OPENING_PATIENCE_MS);
  const underWay = new Set<Promise<void>>();
  let opened = false;
  let take = takeLines;
  let atEnd = (): void => {
    // A waiting call is given up, but one that a short-lived caller has just sent is still answered.
    socket.emit('hangup');
    void Promise.allSettled(underWay).then(() => socket.destroySoon());
  };

  function open(line: string): boolean {
    const [kind, version, instance = '', host = ''] = line.slice(0, 200).split(' ');
    if (kind === 'gate' && version === '1') take = serveGate(core.fleet, socket, peer.identify);
    else if (kind === 'relay' && version === '1') take = serveRelay(core.fleet, socket, peer.identify(), instance);
    else if (kind === 'hook' && version === '1') {
      take = (chunk) => unfinished.add(chunk);
      atEnd = () => void answerHook(core.fleet, instance, host, unfinished.take()).then((reply) => socket.end(reply));
      return true;
    }
    clearTimeout(stalled);
    return take !== takeLines;
  }

  function takeLines(chunk: Buffer): void {
    let rest = chunk;
    for (let end = rest.indexOf(NEWLINE); end >= 0; end = rest.indexOf(NEWLINE)) {
      unfinished.add(rest.subarray(0, end));
      rest = rest.subarray(end + 1);
      const line = unfinished.take();
      const switched = !opened && open(line);
      opened = true;
      if (switched) break;
      const work: Promise<void> = dispatch(core, peer, line).finally(() => underWay.delete(work));
      underWay.add(work);
    }
    if (take === takeLines) unfinished.add(rest);
    else if (rest.length > 0) take(rest);
  }

  socket.on('data', (chunk: Buffer) => {
    try {
      take(chunk);
    } catch (error) {
      const message = `the daemon cannot read this connection: ${(error as Error).message.split('\n')[0]}`;
      if (take === takeLines) peer.send({ id: 0, ok: false, error: { message, exit: EXIT.usage, code: 'usage' } });
      take = () => {};
      unfinished.drop();
      socket.destroySoon();
    }
  });
  socket.on('end', () => atEnd());
  socket.on('error', () => {});
  socket.on('close', () => {
    socket.emit('hangup');
    clearTimeout(stalled);
    unfinished.drop();
  });
}
