import { once } from 'node:events';
import * as http from 'node:http';
import * as http2 from 'node:http2';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { describe, expect, it, onTestFinished } from 'vitest';
import { readHttp } from '../../wire/http/index.ts';
import { through } from './through.ts';

const PATH = '/repos/acme/app/merges';
const FIELDS = '{"base":"main"}';
const interest = { verbs: { git: ['push'] }, hasHosts: false };

function post(version, port, headers) {
  const url = `http://127.0.0.1:${port}`;
  if (version === http) return http.request(url + PATH, { method: 'POST', headers, agent: false });
  const session = http2.connect(url);
  onTestFinished(() => session.destroy());
  return session.request({ ':method': 'POST', ':path': PATH, ...headers });
}

describe.each([
  ['1', http],
  ['2', http2],
])('in HTTP/%s, a service reads', (_, version) => {
  it.each([
    ['a plain body', {}, Buffer.from(FIELDS), [FIELDS.length, true]],
    ['a body that waits for 100 Continue', { expect: '100-continue' }, Buffer.from(FIELDS), [FIELDS.length, true]],
    ['a gzipped body', { 'content-encoding': 'gzip' }, gzipSync(FIELDS), [FIELDS.length, true]],
    ['the start of a long body', {}, Buffer.alloc(9 << 20, 'a'), [8 << 20, false]],
    [
      'the start of a body that unpacks long',
      { 'content-encoding': 'gzip' },
      gzipSync(Buffer.alloc(9 << 20)),
      [8 << 20, false],
    ],
    ['nothing of a body that is not as it says', { 'content-encoding': 'gzip' }, Buffer.from(FIELDS), [0, false]],
  ])('%s, and the server gets it as it was sent', async (_, headers, body, read) => {
    const server = version.createServer(async (request, response) => response.end(await buffer(request)));
    onTestFinished(() => void server.close());
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const seen = [];
    const judge = (message) => void seen.push([message.body.text.length, message.body.isWhole]);
    const sent = post(version, await through(readHttp, server.address().port, { judge, interest }), headers);
    if (headers.expect) sent.on('continue', () => sent.end(body));
    else sent.end(body);
    const [response] = await once(sent, 'response');
    expect((await buffer(version === http ? response : sent)).equals(body)).toBe(true);
    expect(seen).toEqual([read]);
  });
});
