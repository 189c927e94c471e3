// From a request of either version of HTTP to the message that is judged.
import { constants, createBrotliDecompress, createUnzip } from 'node:zlib';
import { READ_HEADERS } from '../../policy/messages/http.ts';
import type { HttpMessage } from '../../policy/messages/message.ts';
import type { Connection } from '../connection.ts';

export const isAbsolute = (target: string): boolean => /^[a-z][a-z\d+.-]*:\/\//i.test(target);

export const expectsContinue = (headers: Map<string, string>): boolean =>
  headers.get('expect')?.toLowerCase() === '100-continue';

/** `target` is a path, or a whole URL as a proxy is given. A `host` that no URL could have gives way to the endpoint. */
export function messageOf(
  { endpoint, isSecure }: Connection,
  method: string,
  target: string,
  given: Map<string, string>,
): HttpMessage {
  const headers: Record<string, string> = {};
  for (const [name, value] of given) if (READ_HEADERS.has(name)) headers[name] = value;
  const message = { kind: 'http', method: method.toUpperCase(), headers } as const;
  if (isAbsolute(target)) return { ...message, url: target.replace(/(?<=^[^/]*\/\/)[^/?#]*@/, '') };
  const { address, port, serverName = address.includes(':') ? `[${address}]` : address } = endpoint;
  const named = given.get(':authority') ?? given.get('host');
  const isSound = named !== undefined && !/[/\\?#@]/.test(named) && URL.canParse(`http://${named}`);
  const host = port === 0 ? 'localhost' : isSound ? named : `${serverName}:${port}`;
  return { ...message, url: `${isSecure ? 'https' : 'http'}://${host}${target.startsWith('/') ? '' : '/'}${target}` };
}

/** The host and port of a URL, or of the `HOST:PORT` that follows `CONNECT`. */
export function serverOf(target: string): [host: string, port: number] | undefined {
  const text = isAbsolute(target) ? target : `http://${target}`;
  if (!URL.canParse(text)) return undefined;
  const { hostname, port, protocol } = new URL(text);
  return [hostname.replace(/^\[|\]$/g, ''), Number(port || (protocol === 'https:' ? 443 : 80))];
}

/** Takes pieces until there are more than `wanted` bytes or no more come. */
export async function firstPieces(source: AsyncIterable<Buffer>, wanted: number): Promise<Buffer[]> {
  const pieces: Buffer[] = [];
  let length = 0;
  for await (const piece of source) {
    pieces.push(piece);
    length += piece.length;
    if (length > wanted) break;
  }
  return pieces;
}

/** What a service may read of a body that starts with `pieces`. One that cannot be decoded is empty and not whole. */
export async function bodyOf(
  pieces: Buffer[],
  isAll: boolean,
  encoding: string | undefined,
  wanted: number,
): Promise<NonNullable<HttpMessage['body']>> {
  const cut = (decoded: Buffer[]): NonNullable<HttpMessage['body']> => {
    const bytes = Buffer.concat(decoded);
    return { text: bytes.toString('utf8', 0, wanted), isWhole: isAll && bytes.length <= wanted };
  };
  if (/^(?:identity)?$/i.test(encoding ?? 'identity')) return cut(pieces);
  const decoder = /^br$/i.test(encoding as string)
    ? createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH })
    : createUnzip({ finishFlush: constants.Z_SYNC_FLUSH });
  return firstPieces(decoder.end(Buffer.concat(pieces)), wanted).then(cut, () => ({ text: '', isWhole: false }));
}
