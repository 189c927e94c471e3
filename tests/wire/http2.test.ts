import { once } from 'node:events';
import { connect, constants, createServer } from 'node:http2';
import { text } from 'node:stream/consumers';
import { expect, it, onTestFinished, vi } from 'vitest';
import { readHttp } from '../../wire/http/index.ts';
import { through } from './through.ts';

const REASON = 'Held: refunds wait for Ada.';
const judge = ({ url }) => (url.endsWith('/refunds') ? Promise.resolve(REASON) : undefined);

async function session(onStream) {
  const server = createServer().on('stream', (stream, ...rest) =>
    onStream(
      stream.on('error', () => {}),
      ...rest,
    ),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const client = connect(`http://127.0.0.1:${await through(readHttp, server.address().port, { judge })}`);
  onTestFinished(() => {
    client.destroy();
    server.close();
  });
  return client.on('error', () => {});
}
const post = (client, path, more, options) =>
  client.request({ ':method': 'POST', ':path': path, ...more }, options).on('error', () => {});
const closed = (stream) => new Promise((resolve) => stream.on('close', () => resolve(stream.rstCode)));

it('refuses one stream, and serves the others', async () => {
  const paths = [];
  const client = await session((stream, headers) => {
    paths.push(headers[':path']);
    stream.respond();
    stream.pipe(stream);
  });
  const bodies = await Promise.all(['/a', '/refunds', '/b'].map((path) => text(post(client, path).end(path))));
  expect(bodies).toEqual(['/a', `${REASON}\n`, '/b']);
  expect(paths).toEqual(['/a', '/b']);
  const [grpc] = await once(post(client, '/refunds', { 'content-type': 'application/grpc' }), 'response');
  expect([grpc['grpc-status'], decodeURIComponent(grpc['grpc-message'])]).toEqual(['7', REASON]);
});

it('passes headers, early hints, both streams and both trailers, and adds nothing', async () => {
  const seen = {};
  const client = await session((stream, _, __, fields) => {
    seen.fields = fields;
    stream.additionalHeaders({ ':status': 103, link: '</a>' });
    stream.respond({ z: '1', 'set-cookie': ['a', 'b'] }, { waitForTrailers: true, sendDate: false });
    stream
      .on('trailers', ({ sum }) => (seen.sum = sum))
      .on('wantTrailers', () => stream.sendTrailers({ 'grpc-status': '0' }));
    stream.pipe(stream);
  });
  const stream = post(client, '/talk', { z: '1', a: ['2', '3'] }, { waitForTrailers: true });
  stream.on('wantTrailers', () => stream.sendTrailers({ sum: '9' }));
  const events = Promise.all(['headers', 'response', 'trailers'].map((name) => once(stream, name)));
  for (const word of ['one', 'two']) {
    stream.write(word);
    expect(String(await once(stream, 'data'))).toBe(word);
  }
  stream.end();
  expect((await events).map((each) => each[2].join(' '))).toEqual([
    ':status 103 link </a>',
    ':status 200 z 1 set-cookie a set-cookie b',
    'grpc-status 0',
  ]);
  expect([seen.fields.slice(8).join(' '), seen.sum]).toEqual(['z 1 a 2 a 3', '9']);
});

it.each([
  ['HEAD', 200],
  ['GET', 204],
])('passes a response to %s with %d and no body', async (method, status) => {
  const client = await session((stream) => stream.respond({ ':status': status }));
  const stream = client.request({ ':method': method }).resume();
  expect((await once(stream, 'response'))[0][':status']).toBe(status);
  expect(await closed(stream)).toBe(0);
});

it.each([
  [
    'resets the stream',
    (stream) => stream.close(constants.NGHTTP2_ENHANCE_YOUR_CALM),
    constants.NGHTTP2_ENHANCE_YOUR_CALM,
  ],
  ['fails', (stream) => stream.session.destroy(new Error('down')), constants.NGHTTP2_INTERNAL_ERROR],
])('does not pass half a response as whole when the server %s', async (_, cut, code) => {
  let served = null;
  const client = await session((stream) => {
    served = stream;
    stream.respond({}, { waitForTrailers: true });
    stream.write('half');
  });
  const stream = client.request().on('error', () => {});
  await once(stream, 'data');
  cut(served);
  expect(await closed(stream)).toBe(code);
});

it('does not pass half a request as whole', async () => {
  let served = null;
  const client = await session((stream) => (served = stream.resume()));
  const stream = post(client, '/a', {}, { waitForTrailers: true });
  stream.write('half');
  await vi.waitFor(() => expect(served).not.toBeNull());
  stream.close(constants.NGHTTP2_CANCEL);
  expect(await closed(served)).toBe(constants.NGHTTP2_CANCEL);
});

it('gives a slow client all that the server sent before it went away', async () => {
  const size = 2 << 20;
  let gone = null;
  const client = await session((stream) => {
    gone = once(stream.session, 'close');
    stream.respond();
    stream.end(Buffer.alloc(size, 'a'));
    stream.session.close();
  });
  const stream = client.request();
  await once(stream, 'response');
  await Promise.race([gone, new Promise((resolve) => setTimeout(resolve, 500))]);
  expect((await text(stream)).length).toBe(size);
  await vi.waitFor(() => expect(client.closed).toBe(true));
});
