// Node's own parser of HTTP/1, without the server and client around it, which would rewrite what passes.
import { createRequire } from 'node:module';

/** The most that the head of a request or of a response may take. Servers and clients allow 8 KiB to 1 MiB. */
export const LONGEST_HEAD = 2 * 1024 * 1024;

export interface Head {
  /** Names and values in turn, as they were sent. */
  fields: string[];
  /** Only for a response. */
  status: number;
  keepsAlive: boolean;
}

export interface Listener {
  /** Gives true if no body follows, whatever the head says. */
  onHead(head: Head): boolean;
  /** A piece of the body, without the framing of chunks. */
  onBody?(piece: Buffer): void;
  onEnd(): void;
}

interface NativeParser {
  [callback: number]: unknown;
  initialize(type: number, resource: object, longestHead: number, leniency: number): void;
  execute(bytes: Buffer): number | Error;
}
type Constant =
  'REQUEST' | 'RESPONSE' | 'kLenientAll' | `kOn${'Headers' | 'HeadersComplete' | 'Body' | 'MessageComplete'}`;
const { HTTPParser } = createRequire(process.execPath)('_http_common') as {
  HTTPParser: (new () => NativeParser) & Record<Constant, number>;
};

/** Requests are read strictly, so that no server can divide them otherwise. Responses are only followed. */
export class Parser {
  private readonly native = new HTTPParser();
  private readonly kind: 'REQUEST' | 'RESPONSE';
  /** A long head comes in several parts, and trailers come the same way. */
  private fields: string[] = [];

  constructor(kind: 'REQUEST' | 'RESPONSE', listener: Listener) {
    this.kind = kind;
    this.native[HTTPParser.kOnHeaders] = (fields: string[]): number => this.fields.push(...fields);
    this.native[HTTPParser.kOnHeadersComplete] = (...given: unknown[]): number => {
      const [, , fields = this.fields, , , status, , , keepsAlive] = given;
      return listener.onHead({ fields, status, keepsAlive } as Head) ? 1 : 0;
    };
    this.native[HTTPParser.kOnBody] = listener.onBody;
    this.native[HTTPParser.kOnMessageComplete] = (): void => {
      this.fields = [];
      listener.onEnd();
    };
    this.reset();
  }

  /** Makes it expect the start of a message. */
  reset(): void {
    this.fields = [];
    const leniency = this.kind === 'REQUEST' ? 0 : HTTPParser.kLenientAll;
    this.native.initialize(HTTPParser[this.kind], {}, LONGEST_HEAD, leniency);
  }

  /** Gives false if the bytes are not HTTP. */
  read(bytes: Buffer): boolean {
    return typeof this.native.execute(bytes) === 'number';
  }
}

/** By name in lower case. The values of a repeated name are joined with commas. */
export function byName(fields: string[]): Map<string, string> {
  const headers = new Map<string, string>();
  for (let at = 0; at < fields.length; at += 2) {
    const [name, value] = [(fields[at] as string).toLowerCase(), fields[at + 1] as string];
    headers.set(name, headers.has(name) ? `${headers.get(name)}, ${value}` : value);
  }
  return headers;
}
