// HTTP/1: each request is judged, and then its own bytes go to the server, or the client is answered here.

import { once } from 'node:events';
import { engineRefusal } from '../../policy/messages/engine.ts';
import { engineRequestOf } from '../../policy/messages/engine-requests.ts';
import { bodyBytes, refusalFor } from '../../policy/messages/http.ts';
import type { HttpMessage } from '../../policy/messages/message.ts';
import type { Connection } from '../connection.ts';
import { bodyOf, expectsContinue, isAbsolute, messageOf, serverOf } from './message.ts';
import { type Coroutine, type Request, RequestReader, waitFor } from './requests.ts';
import { Responses } from './responses.ts';

/** HTTP/2's preface, as far as it looks like the head of a request. */
const PREFACE = Buffer.from('PRI * HTTP/2.0\r\n\r\n');
/** How many times its own size a body's framing may make it, before no more of it is held back. */
const MOST_FRAMING = 8;
const LONGEST_PHRASE = 400;
/** An engine goes on with a request whose connection is cut. */
const ENGINE_WORK_MS = 3000;
const LONGEST_ENGINE_BODY = 4 << 20;

function dropHeader(request: Request, name: string): void {
  const line = new RegExp(`\r\n${name}:[^\r]*`, 'gi');
  request.head = Buffer.from(request.head.toString('latin1').replace(line, ''), 'latin1');
  request.headers.delete(name);
}

/** Gives the bytes to send as the request's body, and makes its head say so. */
function replaceBody(request: Request, text: string): Buffer[] {
  const body = Buffer.from(text);
  for (const name of ['content-length', 'transfer-encoding', 'content-encoding']) dropHeader(request, name);
  request.head = Buffer.concat([request.head.subarray(0, -2), Buffer.from(`Content-Length: ${body.length}\r\n\r\n`)]);
  return [body];
}

/** Gives what is to be done with the legs, if they stop being HTTP/1 and something else must read them. */
export function readHttp1(connection: Connection, readHttp2: () => void): Promise<(() => void) | undefined> {
  const { client, server } = connection;
  const requests = new RequestReader();
  const responses = new Responses(connection);

  function* send(bytes: Buffer): Coroutine {
    if (!server.write(bytes)) yield once(server, 'drain');
  }

  function* passUnread(): Coroutine<never> {
    for (;;) {
      if (requests.hasBytes) yield* send(requests.takeAll());
      else yield;
    }
  }

  /** Answers in the server's place, after its answers to earlier requests, and drops the rest of the request. */
  function* refuse(message: HttpMessage, reason: string, canGoOn: boolean): Coroutine {
    yield responses.caughtUp();
    const goesOn = canGoOn && responses.state === 'following';
    const { status, type, body } = connection.askEngine ? engineRefusal(reason) : refusalFor(message, reason);
    // Some clients, such as twine and urllib, show only the status line.
    const phrase = reason.replace(/[^ -~]+/g, ' ').slice(0, LONGEST_PHRASE);
    const head = [`HTTP/1.1 ${status} ${phrase}`, `Content-Type: ${type}`];
    head.push(`Content-Length: ${Buffer.byteLength(body)}`, `Connection: ${goesOn ? 'keep-alive' : 'close'}`);
    const response = `${head.join('\r\n')}\r\n\r\n${message.method === 'HEAD' ? '' : body}`;
    if (client.writable && !client.write(response)) yield once(client, 'drain');
    if (goesOn) {
      while (!requests.isComplete) yield* requests.nextPiece();
      return;
    }
    responses.detach();
    server.resume();
    client.end();
    for (;;) yield void requests.takeAll();
  }

  /** Reads the start of the body into the message, and gives the bytes that were taken for that. */
  function* holdBack(request: Request, message: HttpMessage, wanted: number): Coroutine<Buffer[]> {
    if (expectsContinue(request.headers) && !requests.isComplete) {
      yield responses.caughtUp();
      client.write('HTTP/1.1 100 Continue\r\n\r\n');
      // Some clients would send the body again if the server told them to go on as well.
      dropHeader(request, 'expect');
    }
    const [taken, pieces]: [Buffer[], Buffer[]] = [[], []];
    let [takenLength, length] = [0, 0];
    requests.onBody = (piece): void => {
      pieces.push(piece);
      length += piece.length;
    };
    while (!requests.isComplete && length <= wanted && takenLength <= wanted * MOST_FRAMING) {
      const piece = yield* requests.nextPiece();
      taken.push(piece);
      takenLength += piece.length;
    }
    requests.onBody = undefined;
    message.body = yield* waitFor(bodyOf(pieces, requests.isComplete, request.headers.get('content-encoding'), wanted));
    return taken;
  }

  /** Gives what takes the legs over, if the proxy has made the tunnel. */
  function* tunnel(request: Request, message: HttpMessage, to: [string, number]): Coroutine<(() => void) | undefined> {
    const answer = yield* waitFor(connection.tunnel(...to));
    if (typeof answer === 'string') return void (yield* refuse(message, answer, request.keepsAlive));
    responses.expect({ method: 'CONNECT', onResponse: ({ status }) => status >= 200 && status < 300 });
    yield* send(request.head);
    yield responses.caughtUp();
    return responses.state === 'switched' ? answer : undefined;
  }

  /** The one place where a request goes to the server. `taken` is as much of its body as was held back. */
  function* forward(request: Request, taken: Buffer[], onAnswer?: () => void): Coroutine {
    // Requests after an upgrade to HTTP/2 could not be read. A server is free to ignore the offer, so no client needs it.
    if (request.headers.has('http2-settings')) dropHeader(request, 'upgrade');
    const asksUpgrade = request.headers.has('upgrade');
    const onClose = onAnswer && ((): unknown => setTimeout(onAnswer, ENGINE_WORK_MS));
    if (server.destroyed) onClose?.();
    else if (onClose) server.once('close', onClose);
    responses.expect({
      method: request.method,
      onResponse({ status }) {
        if (onClose) server.off('close', onClose);
        onAnswer?.();
        return asksUpgrade && status === 101;
      },
    });
    server.cork();
    for (const bytes of [request.head, ...taken]) server.write(bytes);
    if (!requests.isComplete && requests.hasBytes) server.write(yield* requests.nextPiece());
    server.uncork();
    if (server.writableNeedDrain && server.writableLength > 0) yield once(server, 'drain');
    while (!requests.isComplete) yield* send(yield* requests.nextPiece());
    // Only the response tells whether the client's next bytes are a request.
    if (asksUpgrade) yield responses.caughtUp();
  }

  function* judgeAndForward(request: Request, message: HttpMessage): Coroutine {
    const [host, port] = (connection.interest.hasHosts && serverOf(message.url)) || [];
    // A `Host` without a port says nothing of the port that is reached.
    const named = { host, port: isAbsolute(request.target) ? port : undefined };
    const naming = connection.interest.hasHosts && connection.judge({ kind: 'naming', ...named });
    let reason = naming ? yield* waitFor(naming) : undefined;
    const work = connection.askEngine && engineRequestOf(message);
    const forEngine = work?.kind === 'create' || work?.kind === 'exec' ? LONGEST_ENGINE_BODY : 0;
    const wanted = reason === undefined ? Math.max(forEngine, bodyBytes(message, connection.interest)) : 0;
    const taken = wanted > 0 ? yield* holdBack(request, message, wanted) : [];
    const verdict = reason === undefined && connection.judge(message);
    if (verdict) reason = yield* waitFor(verdict);
    const text = message.body?.isWhole ? message.body.text : undefined;
    const asking = reason === undefined && work && connection.askEngine?.(work, text);
    const { refusal, body, onAnswer } = asking ? yield* waitFor(asking) : {};
    reason ??= refusal;
    if (reason === undefined)
      return yield* forward(request, body === undefined ? taken : replaceBody(request, body), onAnswer);
    // A client that was not told to go on may send its body or not, so its next request could not be found.
    yield* refuse(message, reason, request.keepsAlive && (requests.isComplete || !expectsContinue(request.headers)));
  }

  function* unread(head: Buffer, why: string): Coroutine {
    const verdict = connection.judge({ kind: 'unread', why });
    const reason = verdict && (yield* waitFor(verdict));
    if (reason !== undefined) return yield* refuse(messageOf(connection, 'GET', '/', new Map()), reason, false);
    yield* send(head);
    yield* passUnread();
  }

  function* readAll(): Coroutine<(() => void) | undefined> {
    for (let isFirst = true; ; isFirst = false) {
      while (!requests.hasBytes) yield;
      if (responses.state === 'switched') return yield* passUnread();
      const request = yield* requests.nextHead();
      if (isFirst && request.head.equals(PREFACE)) {
        responses.detach();
        return () => {
          client.unshift(PREFACE);
          readHttp2();
        };
      }
      if ('why' in request) return void (yield* unread(request.head, request.why));
      const { method, target, headers } = request;
      const to = method === 'CONNECT' && requests.isComplete ? serverOf(target) : undefined;
      const message = messageOf(connection, method, to ? `http://${target}` : target, headers);
      const takeOver = to ? yield* tunnel(request, message, to) : void (yield* judgeAndForward(request, message));
      if (takeOver) {
        responses.detach();
        return takeOver;
      }
    }
  }

  return requests.run(client, readAll(), () => server.end());
}
