// What a client asks for in its ClientHello (RFC 8446 section 4.1.2, RFC 6066 section 3, RFC 7301 section 3.1).
// Node's TLS tells this only after it has taken the bytes, which must stay whole for a name that is passed through.
import type { Duplex } from 'node:stream';
import { peek } from '../peek.ts';

export interface Hello {
  serverName?: string;
  /** The offered ciphers, without those that a client makes up at random (RFC 8701). They tell kinds of client apart. */
  ciphers: string;
  /** The offered protocols, as ALPN lists them. */
  protocols?: Buffer;
}

const HANDSHAKE = 22;
const CLIENT_HELLO = 1;
const RECORD_HEAD = 5;
const MESSAGE_HEAD = 4;
const VERSION_AND_RANDOM = 34;
const SERVER_NAME = 0;
const ALPN = 16;
/** With post-quantum keys and a session, a ClientHello has a few kilobytes. */
const MAX_HELLO_BYTES = 65_536;

const startsTls = (bytes: Buffer): boolean => bytes[0] === HANDSHAKE;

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

/** Takes a client's first bytes, in whatever pieces and records they come. */
export class HelloReader {
  private unread = Buffer.alloc(0);
  private message = Buffer.alloc(0);
  private length = 0;

  /** Undefined until the ClientHello is whole. */
  add(chunk: Buffer): Hello | 'unreadable' | undefined {
    this.length += chunk.length;
    this.unread = Buffer.concat([this.unread, chunk]);
    while (this.unread.length > 0) {
      if (!startsTls(this.unread)) return 'unreadable';
      if (this.unread.length < RECORD_HEAD) break;
      const end = RECORD_HEAD + this.unread.readUInt16BE(3);
      if (this.unread.length < end) break;
      this.message = Buffer.concat([this.message, this.unread.subarray(RECORD_HEAD, end)]);
      this.unread = this.unread.subarray(end);
      const { message } = this;
      if (message.length < MESSAGE_HEAD || message.length < MESSAGE_HEAD + message.readUIntBE(1, 3)) continue;
      try {
        return message[0] === CLIENT_HELLO ? parse(vector(message.subarray(1), 3)[0]) : 'unreadable';
      } catch {
        return 'unreadable';
      }
    }
    return this.length > MAX_HELLO_BYTES ? 'unreadable' : undefined;
  }
}

/** Leaves every byte in `client`. Undefined if the client ends first. */
export async function peekHello(client: Duplex): Promise<Hello | 'unreadable' | undefined> {
  const reader = new HelloReader();
  for (let seen = 0; ; ) {
    const bytes = await peek(client, Math.max(seen + 1, client.readableLength));
    const hello = bytes && reader.add(bytes.subarray(seen));
    if (!bytes || hello) return hello;
    seen = bytes.length;
  }
}
