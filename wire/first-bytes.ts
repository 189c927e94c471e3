// Tells a connection's protocol by how it begins.

import type { Duplex } from 'node:stream';
import type { Protocol } from '../policy/messages/message.ts';
import type { Legs } from './connection.ts';
import { TLS_HANDSHAKE } from './tls/hello.ts';

export type Beginning = Protocol | 'tls' | 'unknown' | 'nothing';

/** The major versions in PostgreSQL's first message: that of the protocol, and that of its special requests. */
const POSTGRES_MAJORS = [3, 1234];
/** After a packet's header: a greeting of protocol 10, or an error. */
const MYSQL_OPENERS = [10, 0xff];

/** Undefined until there are enough bytes to tell. */
function ofClient(bytes: Buffer): Beginning | undefined {
  const text = bytes.toString('latin1', 0, 16);
  if (text.startsWith('*')) return 'redis';
  if (bytes[0] === 0) {
    if (bytes.length < 6) return undefined;
    return POSTGRES_MAJORS.includes(bytes.readUInt16BE(4)) ? 'postgres' : 'unknown';
  }
  if (/^[A-Z]{3,12} [/*\w[]/.test(text)) return 'http';
  return /^[A-Z]{1,12} ?$/.test(text) ? undefined : 'unknown';
}

function ofServer(bytes: Buffer): Beginning | undefined {
  if (bytes.length < 5) return undefined;
  return bytes[3] === 0 && MYSQL_OPENERS.includes(bytes.readUInt8(4)) ? 'mysql' : 'unknown';
}

/** Waits until either side speaks, and leaves all bytes unread. It is `nothing` if the client ends before that tells. */
export function beginningOf({ client, server }: Legs, expected: Protocol | undefined): Promise<Beginning> {
  return new Promise((resolve) => {
    const undo: (() => void)[] = [];
    const finish = (beginning: Beginning): void => {
      for (const step of undo.splice(0)) step();
      // A stream notes only in the next tick that it has lost its `readable` listener.
      process.nextTick(resolve, beginning);
    };
    const watch = (leg: Duplex, tell: (bytes: Buffer) => Beginning | undefined, atEnd: () => void): void => {
      let seen: Buffer | undefined;
      const look = (): void => {
        const chunk: Buffer | null = leg.read();
        if (!chunk) return;
        seen = seen ? Buffer.concat([seen, chunk]) : chunk;
        const beginning = tell(seen);
        if (beginning) finish(beginning);
      };
      const close = (): void => finish('nothing');
      leg.on('readable', look).on('end', atEnd).on('close', close);
      undo.push(() => {
        leg.off('readable', look).off('end', atEnd).off('close', close);
        if (seen && !leg.readableEnded) leg.unshift(seen);
      });
    };
    const hearClient = (bytes: Buffer): Beginning | undefined =>
      bytes[0] === TLS_HANDSHAKE ? 'tls' : (expected ?? ofClient(bytes));
    watch(client, hearClient, () => finish('nothing'));
    // The client may still send after the server has ended its side.
    watch(
      server,
      (bytes) => expected ?? ofServer(bytes),
      () => client.end(),
    );
    if (client.readableEnded || client.destroyed || server.destroyed) finish('nothing');
    else if (server.readableEnded) client.end();
  });
}
