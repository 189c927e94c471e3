// What a client asks for in its ClientHello (RFC 8446 section 4.1.2, RFC 6066 section 3, RFC 7301 section 3.1).
// Node's TLS tells this only after it has taken the bytes, which must stay whole for a name that is passed through.

import type { Duplex } from 'node:stream';
import { orElse } from '../../platform/system/facts.ts';
import { peek } from '../peek.ts';

export interface Hello {
  serverName?: string;
  /** The offered ciphers, without those that a client makes up at random (RFC 8701). They tell kinds of client apart. */
  ciphers: string;
  /** The offered protocols, as ALPN lists them. */
  protocols?: Buffer;
}

export const TLS_HANDSHAKE = 22;
const CLIENT_HELLO = 1;
const RECORD_HEAD = 5;
const MESSAGE_HEAD = 4;
const VERSION_AND_RANDOM = 34;
const SERVER_NAME = 0;
const ALPN = 16;
/** With post-quantum keys and a session, a ClientHello has a few kilobytes. */
const MAX_HELLO_BYTES = 65_536;

/** A vector whose length takes `size` bytes, and what follows it. */
function vector(bytes: Buffer, size: number): [Buffer, Buffer] {
  const end = size + bytes.readUIntBE(0, size);
  if (end > bytes.length) throw new RangeError('a vector is longer than what holds it');
  return [bytes.subarray(size, end), bytes.subarray(end)];
}

function parse(body: Buffer): Hello {
  const [, afterSession] = vector(body.subarray(VERSION_AND_RANDOM), 1);
  const [ciphers, afterCiphers] = vector(afterSession, 2);
  const [, afterCompression] = vector(afterCiphers, 1);
  const hello: Hello = { ciphers: ciphers.toString('hex').replace(/(.a)\1|(....)/g, '$2') };
  let [rest] = afterCompression.length > 0 ? vector(afterCompression, 2) : [afterCompression];
  while (rest.length > 0) {
    const type = rest.readUInt16BE();
    const [data, next] = vector(rest.subarray(2), 2);
    if (type === SERVER_NAME) hello.serverName = vector(vector(data, 2)[0].subarray(1), 2)[0].toString('latin1');
    if (type === ALPN) [hello.protocols] = vector(data, 2);
    rest = next;
  }
  return hello;
}

/** Reads it in whatever pieces and records it comes, and leaves every byte in `client`. Undefined if the client ends first. */
export async function peekHello(client: Duplex): Promise<Hello | 'unreadable' | undefined> {
  let message = Buffer.alloc(0);
  for (let at = 0; at <= MAX_HELLO_BYTES; ) {
    const start = await peek(client, at + 1);
    if (start && start[at] !== TLS_HANDSHAKE) break;
    const head = await peek(client, at + RECORD_HEAD);
    const records = head && (await peek(client, head.length + head.readUInt16BE(at + 3)));
    if (!records) return undefined;
    message = Buffer.concat([message, records.subarray(at + RECORD_HEAD)]);
    at = records.length;
    if (message.length < MESSAGE_HEAD || message.length < MESSAGE_HEAD + message.readUIntBE(1, 3)) continue;
    if (message[0] !== CLIENT_HELLO) break;
    return orElse<Hello | 'unreadable'>('unreadable', () => parse(vector(message.subarray(1), 3)[0]));
  }
  return 'unreadable';
}
