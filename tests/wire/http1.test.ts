import { once } from 'node:events';
import { createServer as createHttpServer, request } from 'node:http';
import { connect, createServer } from 'node:net';
import { setImmediate as turn } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { readHttp } from '../../wire/http/index.ts';
import { through } from './through.ts';

const REASON = 'Held: refunds wait for Ada.';
const judge = (message) =>
  message.kind === 'unread' || message.url.endsWith('/refunds') ? Promise.resolve(REASON) : undefined;

async function listening(server) {
  onTestFinished(() => void server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

/** A server that answers each request with its path, and keeps every byte that it gets. */
async function echoing(parts = {}) {
  const seen = { bytes: '' };
  const server = createHttpServer((incoming, response) => {
    incoming
      .resume()
      .on('end', () => setTimeout(() => response.end(`<${incoming.url}>`), incoming.url === '/slow' ? 50 : 0));
  });
  server.httpAllowHalfOpen = true;
  server.on('connection', (socket) => socket.on('data', (bytes) => (seen.bytes += bytes.toString('latin1'))));
  return { seen, port: await through(readHttp, await listening(server), { judge, ...parts }) };
}

/** A server that follows a script. */
async function scripted(onSocket, parts = {}) {
  const port = await listening(
    createServer({ allowHalfOpen: true }, (socket) => onSocket(socket.on('error', () => {}))),
  );
  return through(readHttp, port, { judge, ...parts });
}

function open(port) {
  const socket = connect({ port, host: '127.0.0.1', allowHalfOpen: true, noDelay: true });
  const got = { text: '' };
  socket.on('data', (bytes) => (got.text += bytes.toString('latin1'))).on('error', () => {});
  const ended = new Promise((resolve) => socket.on('end', resolve).on('close', resolve)).then(() => got.text);
  return { socket, ended, has: (text) => vi.waitFor(() => expect(got.text).toContain(text), { interval: 5 }) };
}

async function talk(port, pieces) {
  const { socket, ended } = open(port);
  await once(socket, 'connect');
  for (const piece of pieces) {
    socket.write(piece, 'latin1');
    await turn();
    await turn();
  }
  socket.end();
  return ended;
}

const get = (path, more = '') => `GET ${path} HTTP/1.1\r\nHost: shop\r\n${more}\r\n`;
const post = (path, body) =>
  `POST ${path} HTTP/1.1\r\nhOsT: shop\r\nX-A: 1\r\nx-a:2\r\nContent-Length: ${body.length}\r\n\r\n${body}`;
const chunked = (path, ...chunks) =>
  `POST ${path} HTTP/1.1\r\nHost: shop\r\nTransfer-Encoding: chunked\r\n\r\n${chunks.map((each) => `${each.length.toString(16)};a=b\r\n${each}\r\n`).join('')}0\r\n${chunks.length % 2 ? 'Sum: 1\r\n' : ''}\r\n`;
const answers = (text) => text.match(/<\/\w+>|(?<=403 )Held/g) ?? [];

describe('requests on one connection', () => {
  const passing = [
    get('/slow'),
    post('/a', get('/refunds')),
    chunked('/b', '\r\n\r\n', `0\r\n\r\n${get('/refunds')}`, 'x'),
    chunked('/c'),
  ];
  const all = [
    passing[0],
    post('/refunds', get('/hidden')),
    passing[1],
    passing[2],
    chunked('/refunds', 'a'),
    passing[3],
  ].join('');

  it.each([
    ['all at once', [all]],
    ['a byte at a time', [...all]],
  ])('reach the server unchanged and are answered in order, sent %s', async (_, pieces) => {
    const { seen, port } = await echoing();
    expect(answers(await talk(port, pieces))).toEqual(['</slow>', 'Held', '</a>', '</b>', 'Held', '</c>']);
    expect(seen.bytes).toBe(passing.join(''));
  });

  it('are divided as the server divides them, whatever their bodies and wherever they are split', async () => {
    const { seen, port } = await echoing();
    const body = fc
      .array(fc.constantFrom('\r', '\n', '\r\n', '0', '\xff', get('/refunds')), { minLength: 1 })
      .map((each) => each.join(''));
    const one = fc.tuple(fc.constantFrom('/a', '/refunds'), fc.boolean(), fc.array(body, { maxLength: 3 }));
    const sizes = fc.array(fc.integer({ min: 1, max: 60 }), { minLength: 1 });
    const property = fc.asyncProperty(fc.array(one, { maxLength: 5 }), sizes, async (requests, cuts) => {
      const texts = requests.map(([path, inChunks, bodies]) =>
        inChunks ? chunked(path, ...bodies) : post(path, bodies.join('')),
      );
      const pieces = [];
      for (let rest = texts.join(''); rest; rest = rest.slice(pieces.at(-1).length))
        pieces.push(rest.slice(0, cuts[pieces.length % cuts.length]));
      seen.bytes = '';
      expect(answers(await talk(port, pieces))).toEqual(requests.map(([path]) => (path === '/a' ? '</a>' : 'Held')));
      expect(seen.bytes).toBe(texts.filter((_, at) => requests[at][0] === '/a').join(''));
    });
    await fc.assert(property, { seed: 25, numRuns: 150 });
  });

  it('keep their order after responses that have no body', async () => {
    const replies =
      'HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nHTTP/1.1 304 Same\r\nContent-Length: 9\r\n\r\n';
    const port = await scripted((socket) =>
      socket.once('data', () => setTimeout(() => socket.write(replies), 30)).on('end', () => socket.end()),
    );
    const text = await talk(port, [
      get('/a').replace('GET', 'HEAD') + get('/b').replace('GET', 'LIST') + get('/refunds'),
    ]);
    expect(text.startsWith(`${replies}HTTP/1.1 403 ${REASON}\r\n`)).toBe(true);
  });

  it.each([
    ['two lengths', 'POST /a HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n'],
    ['bare line feeds', 'POST /a HTTP/1.1\nHost: shop\n\n'],
    ['another protocol', '\x00\x01\x02'],
    ['a head past the limit', get('/a', `X: ${'a'.repeat(3 << 20)}\r\n`)],
  ])('are doubt with %s', async (_, text) => {
    const { seen, port } = await echoing();
    expect(await talk(port, [text])).toMatch(/^HTTP\/1.1 403 .*Connection: close.*Held/s);
    expect(seen.bytes).toBe('');
  });

  it('pass whole when they cannot be read and no hold is concerned', async () => {
    const port = await scripted((socket) => socket.pipe(socket), { judge: () => undefined });
    expect(await talk(port, ['\x00\x01', 'more'])).toBe('\x00\x01more');
  });

  it('give the judge no credentials', async () => {
    const messages = [];
    const { port } = await echoing({ judge: (message) => void messages.push(message) });
    await talk(port, [
      get('/a?b', 'Authorization: x\r\nCookie: y\r\nX-HTTP-Method-Override: PUT\r\n'),
      get('http://me:pw@far/c'),
    ]);
    expect(messages).toEqual([
      { kind: 'http', method: 'GET', url: 'http://shop/a?b', headers: { 'x-http-method-override': 'PUT' } },
      { kind: 'http', method: 'GET', url: 'http://far/c', headers: {} },
    ]);
  });
});

it.each([
  ['/a', 200, 1],
  ['/refunds', 403, 0],
])('a client that expects 100 Continue for %s gets %d', async (path, status, continues) => {
  const { port } = await echoing();
  const sent = request({ port, host: '127.0.0.1', path, method: 'POST', headers: { expect: '100-continue' } });
  const goOn = vi.fn(() => sent.end('body'));
  const [response] = await once(sent.on('continue', goOn), 'response');
  expect([response.resume().statusCode, goOn.mock.calls.length]).toEqual([status, continues]);
});

describe('a connection that stops being HTTP', () => {
  it.each([
    [
      'an upgrade',
      'Connection: Upgrade\r\nUpgrade: tcp\r\n',
      'HTTP/1.1 101 UPGRADED\r\nConnection: Upgrade\r\nUpgrade: tcp\r\n\r\n',
    ],
    ["Docker's hijack", '', 'HTTP/1.1 200 OK\r\nContent-Type: application/vnd.docker.raw-stream\r\n\r\n'],
  ])('passes both ways after %s, with its half-close', async (_, asks, agrees) => {
    const port = await scripted((socket) =>
      socket.once('data', async () => {
        socket.write(`${agrees}hello`);
        let input = '';
        socket.on('data', (bytes) => (input += bytes)).on('end', () => socket.end(`[${input}]`));
      }),
    );
    const { socket, ended, has } = open(port);
    socket.write(get('/attach', asks));
    await has('hello');
    socket.end(get('/refunds'));
    expect(await ended).toBe(`${agrees}hello[${get('/refunds')}]`);
  });

  it('is still read when the server declines the upgrade', async () => {
    const { seen, port } = await echoing();
    const text = await talk(port, [get('/a', 'Connection: Upgrade\r\nUpgrade: websocket\r\n') + get('/refunds')]);
    expect(answers(text)).toEqual(['</a>', 'Held']);
    expect(seen.bytes).not.toContain('refunds');
  });

  it('is not offered HTTP/2, whose requests could not be read', async () => {
    const { seen, port } = await echoing();
    await talk(port, [get('/a', 'Upgrade: h2c\r\nHTTP2-Settings: AA\r\n')]);
    expect(seen.bytes).toBe(get('/a', 'HTTP2-Settings: AA\r\n'));
  });
});

describe('a proxy', () => {
  const connectTo = (host) => `CONNECT ${host}:443 HTTP/1.1\r\nHost: ${host}:443\r\n\r\n`;

  it('is handed over once it agrees, and never hears of a held host', async () => {
    let heard = '';
    const replies = ['HTTP/1.1 407 Who\r\nContent-Length: 0\r\n\r\n', 'HTTP/1.1 200 OK\r\n\r\n'];
    const proxy = createServer((socket) =>
      socket.on('data', (bytes) => {
        heard += bytes;
        socket.write(replies.shift() ?? 'inside');
      }),
    );
    const reader = (connection) => {
      const { client, server } = connection;
      const tunnel = async (host) => (host === 'held' ? REASON : () => client.pipe(server).pipe(client));
      const judge = ({ host }) => (host === 'held' ? Promise.resolve(REASON) : undefined);
      return readHttp({ ...connection, tunnel, judge, interest: { verbs: {}, hasHosts: true } });
    };
    const { socket, has } = open(await through(reader, await listening(proxy), { judge }));
    socket.write(`${connectTo('held')}${get('http://held/a')}${connectTo('free')}${connectTo('free')}\x16early`);
    await has('200 OK\r\n\r\ninside');
    expect(heard).toBe(`${connectTo('free')}${connectTo('free')}\x16early`);
  });
});

it('a client is slowed by a server that does not read', async () => {
  let server = null;
  const port = await scripted((socket) => (server = socket));
  const { socket } = open(port);
  const size = 64 << 20;
  socket.write(`PUT /a HTTP/1.1\r\nContent-Length: ${size}\r\n\r\n`);
  const written = vi.fn();
  socket.write(Buffer.alloc(size), written);
  await new Promise((resolve) => setTimeout(resolve, 300));
  expect(written).not.toHaveBeenCalled();
  server.resume();
  await vi.waitFor(() => expect(server.bytesRead).toBeGreaterThan(size), { timeout: 10_000 });
});
