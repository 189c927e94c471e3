// HTTP/2: Node's server meets the client and Node's client meets the server, and each stream is judged between them.
import {
  type ClientHttp2Session,
  connect,
  constants,
  createServer,
  type Http2Stream,
  type IncomingHttpHeaders,
  type OutgoingHttpHeaders,
  type ServerHttp2Stream,
  sensitiveHeaders,
} from 'node:http2';
import { bodyBytes, refusalFor } from '../../policy/messages/http.ts';
import type { HttpMessage } from '../../policy/messages/message.ts';
import type { Connection } from '../connection.ts';
import { bodyOf, expectsContinue, firstPieces, messageOf, serverOf } from './message.ts';
import { byName, LONGEST_HEAD } from './parser.ts';

const { NGHTTP2_CANCEL, NGHTTP2_FLAG_END_STREAM, NGHTTP2_INTERNAL_ERROR, NGHTTP2_REFUSED_STREAM } = constants;
/** How much of one stream may be on its way. The protocol's own 64 KiB would slow a download from far away. */
const WINDOW = 4 * 1024 * 1024;
const SETTINGS = { initialWindowSize: WINDOW, maxHeaderListSize: LONGEST_HEAD };
/** Node's own limits are for a server among strangers. Here the two ends set theirs. */
const LIMITS = { maxSessionMemory: 4096, maxHeaderListPairs: 65_536, maxSendHeaderBlockLength: LONGEST_HEAD };
const GRPC_PERMISSION_DENIED = 7;

const ignore = (): void => {};

/** The headers as they were sent. Node's own object joins or drops those that are repeated. */
function asSent(parsed: IncomingHttpHeaders, fields: string[]): OutgoingHttpHeaders {
  const headers: Record<string, string | string[]> = Object.create(null);
  for (let at = 0; at < fields.length; at += 2) {
    const [name, value] = fields.slice(at, at + 2) as [string, string];
    const earlier = headers[name];
    if (Array.isArray(earlier)) earlier.push(value);
    // Node refuses to repeat the same headers of which it keeps only the first.
    else headers[name] = earlier === undefined || parsed[name] === earlier ? (earlier ?? value) : [earlier, value];
  }
  return Object.assign(headers, { [sensitiveHeaders]: Reflect.get(parsed, sensitiveHeaders) });
}

/** Gives what the stream's trailers are, once it has ended. */
function trailersOf(stream: Http2Stream): () => OutgoingHttpHeaders {
  let trailers: OutgoingHttpHeaders = {};
  stream.on('trailers', (parsed: IncomingHttpHeaders, _: number, fields?: string[]) => {
    trailers = asSent(parsed, fields as string[]);
  });
  return () => trailers;
}

/** Node ends the body of a stream that was reset as it ends a whole one, so `isCut` must tell them apart. */
function passBody(from: Http2Stream, to: Http2Stream, trailers: () => OutgoingHttpHeaders, isCut: () => boolean): void {
  to.on('wantTrailers', () => to.closed || to.sendTrailers(trailers()));
  const end = (): unknown => isCut() || to.end();
  if (from.readableEnded) end();
  else from.on('end', end).pipe(to, { end: false });
}

function refuse(stream: ServerHttp2Stream, message: HttpMessage, reason: string, sentType?: string): void {
  stream.resume();
  if (sentType?.match(/^application\/grpc(?!-web)/)) {
    const status = { 'grpc-status': GRPC_PERMISSION_DENIED, 'grpc-message': encodeURIComponent(reason) };
    stream.respond({ ':status': 200, 'content-type': 'application/grpc', ...status }, { endStream: true });
    return;
  }
  const { status, type, body } = refusalFor(message, reason);
  stream.respond({ ':status': status, 'content-type': type, 'content-length': Buffer.byteLength(body) });
  if (stream.writable) stream.end(body);
}

/** Gives the server's stream, whose response goes to the client's. */
function forward(stream: ServerHttp2Stream, session: ClientHttp2Session, headers: OutgoingHttpHeaders): Http2Stream {
  const endStream = stream.endAfterHeaders;
  const onward = session.request(headers, { endStream, waitForTrailers: !endStream }).on('error', ignore);
  const trailers = trailersOf(onward);
  const passHeaders = (event: string, pass: (headers: OutgoingHttpHeaders, flags: number) => void): unknown =>
    onward.on(event, (parsed: IncomingHttpHeaders, flags: number, fields: string[]) => {
      try {
        pass(asSent(parsed, fields), flags);
      } catch {
        stream.close(NGHTTP2_INTERNAL_ERROR);
      }
    });
  passHeaders('headers', (given) => stream.additionalHeaders(given));
  passHeaders('response', (given, flags) => {
    const isAll = (flags & NGHTTP2_FLAG_END_STREAM) !== 0;
    stream.respond(given, { endStream: isAll, waitForTrailers: !isAll, sendDate: false } as object);
    if (stream.writableEnded) onward.resume();
    else passBody(onward, stream, trailers, () => Boolean(onward.rstCode));
  });
  onward.on('close', () => {
    // A server may answer in full and want no more of the request.
    if (stream.writableEnded) stream.unpipe().resume();
    else stream.close(onward.rstCode || NGHTTP2_CANCEL);
  });
  stream.on('close', () => {
    const isWhole = !stream.rstCode && !stream.aborted && onward.readableEnded;
    if (!isWhole) onward.close(stream.rstCode || NGHTTP2_CANCEL);
    onward.resume();
  });
  return onward;
}

export function readHttp2(connection: Connection): void {
  const { client, server } = connection;
  const open = new Set<Http2Stream>();
  // HTTP/2 has no use for a connection that is half closed, and Node's sessions wait for the whole close.
  client.allowHalfOpen = server.allowHalfOpen = false;
  // When a session closes, Node drops what its streams have received and not yet passed on.
  server.on('end', () => {
    for (const stream of open) while (stream.read() !== null);
  });
  const upstream = connect('http://localhost', {
    ...LIMITS,
    settings: { ...SETTINGS, enablePush: false },
    createConnection: () => server,
  });
  const endClient = (): unknown => client.destroy();
  upstream.on('error', ignore).on('close', endClient);

  /** A tunnel inside a stream is not followed, so what it carries is unread. */
  async function judgeTunnel(target: string): Promise<string | undefined> {
    const to = serverOf(target);
    const answer = to && (await connection.tunnel(...to));
    if (typeof answer === 'string') return answer;
    return connection.judge({ kind: 'unread', why: 'it is a tunnel inside HTTP/2' });
  }

  async function onStream(stream: ServerHttp2Stream, parsed: IncomingHttpHeaders, fields: string[]): Promise<void> {
    const headers = byName(fields);
    const trailers = trailersOf(stream);
    const path = headers.get(':path');
    const message = messageOf(connection, headers.get(':method') as string, path ?? '/', headers);
    const sent = asSent(parsed, fields);
    const wanted = bodyBytes(message, connection.interest);
    let pieces: Buffer[] = [];
    if (wanted > 0) {
      if (expectsContinue(headers)) {
        stream.additionalHeaders({ ':status': 100 });
        delete sent.expect;
      }
      pieces = await firstPieces(stream.iterator({ destroyOnReturn: false }), wanted);
      if (stream.closed) return;
      message.body = await bodyOf(pieces, stream.readableEnded, headers.get('content-encoding'), wanted);
    }
    const verdict = path === undefined ? judgeTunnel(message.url) : connection.judge(message);
    const reason = verdict && (await verdict);
    if (stream.closed) return;
    if (reason !== undefined) return refuse(stream, message, reason, parsed['content-type']);
    if (upstream.closed || upstream.destroyed) return stream.close(NGHTTP2_REFUSED_STREAM);
    const onward = forward(stream, upstream, sent);
    open.add(onward.on('close', () => open.delete(onward)));
    if (stream.endAfterHeaders) return void stream.resume();
    for (const piece of pieces) onward.write(piece);
    passBody(stream, onward, trailers, () => stream.aborted || Boolean(stream.rstCode));
  }

  // The client is told what the server allows, so the server's settings come first.
  upstream.once('remoteSettings', ({ maxConcurrentStreams, enableConnectProtocol }) => {
    if (client.destroyed) return upstream.destroy();
    upstream.setLocalWindowSize(4 * WINDOW);
    createServer({ ...LIMITS, settings: { ...SETTINGS, maxConcurrentStreams, enableConnectProtocol } })
      .on('session', (session) => {
        session.setLocalWindowSize(4 * WINDOW);
        session.on('close', () => upstream.destroy());
        const close = (): void => session.close();
        upstream.off('close', endClient).on('close', close).on('goaway', close);
      })
      .on('stream', (stream: ServerHttp2Stream, parsed: IncomingHttpHeaders, _: number, fields?: string[]) => {
        stream.on('error', ignore);
        onStream(stream, parsed, fields as string[]).catch(() => stream.close(NGHTTP2_INTERNAL_ERROR));
      })
      .emit('connection', client);
  });
}
