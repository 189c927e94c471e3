// TLS between real clients and real servers, with the relay's part in this process.

import { execFile } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Duplex, PassThrough } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { connect } from 'node:tls';
import fc from 'fast-check';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { peekHello } from '../../wire/tls/hello.ts';
import { Tls } from '../../wire/tls/index.ts';
import { trustNewAuthority } from '../../wire/tls/launch.ts';
import { certificate } from './certificates.ts';
import { through } from './through.ts';

const folder = fs.mkdtempSync(join(tmpdir(), 'ah-tls-'));
afterAll(() => fs.rmSync(folder, { recursive: true }));
const names = 'DNS:localhost,IP:127.0.0.1';
const root = certificate(folder, 'root');
const otherRoot = certificate(folder, 'other-root');
const middle = certificate(folder, 'middle', { issuer: root });
const leaf = certificate(folder, 'leaf', { issuer: middle, names });
const good = { key: leaf.key, cert: leaf.cert + middle.cert };
const VARIABLES = ['SSL_CERT_FILE', 'NODE_EXTRA_CA_CERTS', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE', 'GIT_SSL_CAINFO'];

function launch(env) {
  const trust = trustNewAuthority(
    { PATH: process.env.PATH, HOME: folder, ...env },
    folder,
    fs.mkdtempSync(join(folder, 'trust-')),
    true,
  );
  onTestFinished(trust.remove);
  return trust;
}

/** Each variable names a copy of its own, so that the chain has a link for each. */
function trusting(file) {
  const copies = fs.mkdtempSync(join(folder, 'copies-'));
  for (const name of VARIABLES) fs.copyFileSync(file, join(copies, name));
  return Object.fromEntries(VARIABLES.map((name) => [name, join(copies, name)]));
}

async function stage(keys, given, { refuses = () => false, isRead = true } = {}) {
  const seen = { requests: 0, read: [], judged: [] };
  const server = createServer(keys, (_request, response) => {
    seen.requests++;
    seen.wasResumed = response.socket.isSessionReused();
    response.end();
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const { env, authority } = launch(given);
  const tls = new Tls(authority);
  const splice = ({ client, server }) => {
    const end = () => [client, server].map((leg) => leg.destroy());
    client.on('error', end).pipe(server.on('error', end)).pipe(client);
  };
  const open = (legs, endpoint, inside) => ({
    ...legs,
    ...inside,
    endpoint,
    async judge(message) {
      seen.judged.push({ ...message, serverName: endpoint.serverName });
      return refuses(message) ? 'held' : undefined;
    },
  });
  const port = await through(async (outer) => {
    const inner = await tls.secure(outer, { open, splice, protocolAt: () => (isRead ? 'http' : undefined) });
    if (!inner) return;
    seen.read.push(inner.alpn);
    splice(inner);
  }, server.address().port);
  const run = (argv, host = 'localhost', more = {}) =>
    new Promise((resolve) =>
      execFile(argv[0], [...argv.slice(1), `https://${host}:${port}/`], { env: { ...env, ...more } }, (error) =>
        resolve(!error),
      ),
    );
  return { seen, port, run, env };
}

const python = (code) => ['/usr/bin/python3', '-c', `import sys; ${code}`];
const CLIENTS = {
  SSL_CERT_FILE: python(
    'import ssl, urllib.request as u; c = ssl.create_default_context(); c.verify_flags |= ssl.VERIFY_X509_STRICT; u.urlopen(sys.argv[1], context=c)',
  ),
  NODE_EXTRA_CA_CERTS: [process.execPath, '-e', 'fetch(process.argv[1])'],
  REQUESTS_CA_BUNDLE: python('import requests; requests.get(sys.argv[1])'),
  CURL_CA_BUNDLE: ['curl', '-s'],
  GIT_SSL_CAINFO: ['git', 'ls-remote'],
};
const curl = CLIENTS.CURL_CA_BUNDLE;
const unread = ({ judged }) => judged.filter(({ kind }) => kind === 'unread').map(({ why }) => why);

describe('trust', () => {
  test('every client that trusts the server trusts it through the relay, by name and by address', async () => {
    const { run, seen } = await stage(good, trusting(root.file));
    for (const [name, argv] of Object.entries(CLIENTS)) expect(await run(argv), name).toBe(true);
    expect(await run(curl, '127.0.0.1')).toBe(true);
    expect(await run([...curl, '--tls-max', '1.2'])).toBe(true);
    expect(seen.read.length).toBeGreaterThanOrEqual(7);
    expect(unread(seen)).toEqual([]);
  });

  test('a root that one variable names is not trusted by the programs of another', async () => {
    const { run } = await stage(good, { ...trusting(otherRoot.file), REQUESTS_CA_BUNDLE: root.file });
    for (const [name, argv] of Object.entries(CLIENTS))
      expect(await run(argv), name).toBe(name === 'REQUESTS_CA_BUNDLE');
  });

  test('a root that the server only sends along earns it no trust', async () => {
    const keys = { key: good.key, cert: good.cert + root.cert + otherRoot.cert };
    const { run } = await stage(keys, { CURL_CA_BUNDLE: otherRoot.file, NODE_EXTRA_CA_CERTS: root.file });
    expect([await run(curl), await run(CLIENTS.NODE_EXTRA_CA_CERTS)]).toEqual([false, true]);
  });

  test.each([
    ['has another name', certificate(folder, 'elsewhere', { issuer: root, names: 'DNS:example.test' })],
    ['has an unknown root', certificate(folder, 'stranger', { issuer: otherRoot, names })],
    ['signed for itself', certificate(folder, 'alone', { names })],
    ['lacks its intermediate', leaf],
  ])('a server that %s is reached only by a client that verifies nothing', async (_, { key, cert }) => {
    const { run, seen } = await stage({ key, cert }, trusting(root.file), { refuses: ({ kind }) => kind === 'unread' });
    expect([await run([...curl, '-k']), await run(curl), await run(curl)]).toEqual([true, false, false]);
    expect(seen.requests).toBe(1);
  });

  test('a hashed folder counts for the programs that read it', async () => {
    const hashed = fs.mkdtempSync(join(folder, 'hashed-'));
    fs.copyFileSync(root.file, join(hashed, 'root.pem'));
    await once(execFile('openssl', ['rehash', hashed]), 'close');
    const { run } = await stage(good, { SSL_CERT_DIR: hashed });
    const { SSL_CERT_FILE: openssl, NODE_EXTRA_CA_CERTS: node } = CLIENTS;
    expect([await run(openssl), await run(node)]).toEqual([true, false]);
  });

  test("git's folder has the authority under the name by which OpenSSL looks for it", async () => {
    const { GIT_SSL_CAPATH: hashed } = launch({}).env;
    const [name] = fs.readdirSync(hashed);
    const ours = fs
      .readFileSync(join(hashed, name), 'utf8')
      .split(/(?=-----BEGIN)/)
      .at(-1);
    const openssl = execFile('openssl', ['x509', '-noout', '-subject_hash']);
    openssl.stdin.end(ours);
    expect(`${(await once(openssl.stdout, 'data'))[0].trim()}.0`).toBe(name);
  });
});

describe("the launch's variables", () => {
  test('override no setting of the user', () => {
    const settings = join(folder, 'settings');
    fs.writeFileSync(settings, '[global]\ncert = /own.pem\n[http]\n\tsslCAPath = /own\n');
    const kept = { PGCHANNELBINDING: 'require', PGSSLROOTCERT: 'system', AWS_CA_BUNDLE: '/missing.pem' };
    const { env } = launch({ ...kept, PIP_CONFIG_FILE: settings, GIT_CONFIG_GLOBAL: settings });
    expect(env).toMatchObject(kept);
    for (const name of ['REQUESTS_CA_BUNDLE', 'PIP_CERT', 'GIT_SSL_CAINFO', 'GIT_SSL_CAPATH'])
      expect(env).not.toHaveProperty(name);
  });

  test("keep the user's roots, and put no key in a file", () => {
    fs.writeFileSync(join(folder, 'both.pem'), root.cert + root.key);
    const { env } = launch({ PGSSLROOTCERT: 'both.pem' });
    const bundle = fs.readFileSync(env.PGSSLROOTCERT, 'utf8');
    expect(bundle.startsWith(root.cert)).toBe(true);
    expect(bundle.match(/(?<=BEGIN ).*(?=-----)/g)).toEqual(['CERTIFICATE', 'CERTIFICATE']);
  });
});

describe('a handshake', () => {
  test.each([
    [['h2', 'http/1.1'], 'h2'],
    [['http/1.1'], 'http/1.1'],
    [undefined, false],
  ])('that offers %j agrees on what the server chose', async (ALPNProtocols, agreed) => {
    const { port, env, seen } = await stage({ ...good, ALPNProtocols: ['h2', 'http/1.1'] }, trusting(root.file));
    const ca = fs.readFileSync(env.CURL_CA_BUNDLE);
    const client = connect({ host: '127.0.0.1', port, servername: 'localhost', ca, ALPNProtocols });
    await once(client, 'secureConnect');
    expect(client.alpnProtocol).toBe(agreed);
    await expect.poll(() => seen.read).toEqual([agreed || undefined]);
    client.destroy();
  });

  test("resumes the server's session", async () => {
    const { run, seen } = await stage(good, trusting(root.file));
    expect([await run(curl), await run(curl), seen.wasResumed]).toEqual([true, true, true]);
  });

  test('for a held name is refused', async () => {
    const { run, seen } = await stage(good, trusting(root.file), { refuses: () => true });
    expect(await run(curl)).toBe(false);
    expect(seen).toMatchObject({ requests: 0, judged: [{ kind: 'naming', serverName: 'localhost' }] });
  });

  test("for a name that no hold concerns shows the server's own certificate", async () => {
    const { run, seen } = await stage(good, {}, { isRead: false });
    expect(await run([...curl, '--cacert', root.file])).toBe(true);
    expect(seen.read).toEqual([]);
  });

  test('by a client with a private authority is unread, and goes through untouched once that is allowed', async () => {
    let isHeld = true;
    const { run, seen } = await stage(good, {}, { refuses: ({ kind }) => isHeld && kind === 'unread' });
    const attempt = () => run([...curl, '--cacert', root.file]);
    expect([await attempt(), await attempt()]).toEqual([false, false]);
    await expect.poll(() => unread(seen)).toEqual(Array(2).fill(expect.stringContaining('private authority')));
    isHeld = false;
    expect([await attempt(), await attempt(), await attempt()]).toEqual([false, true, false]);
  });

  test.each(['TLSv1.3', 'TLSv1.2'])('with a client certificate is unread in %s', async (maxVersion) => {
    const user = certificate(folder, 'user', { issuer: root, names });
    for (const rejectUnauthorized of [false, true]) {
      const keys = { ...good, maxVersion, ca: root.cert, requestCert: true, rejectUnauthorized };
      const { run, seen } = await stage(keys, trusting(root.file), { refuses: ({ kind }) => kind === 'unread' });
      expect(await run([...curl, '--cert', user.file, '--key', user.keyFile])).toBe(false);
      await expect.poll(() => unread(seen), { timeout: 3000 }).toEqual([expect.stringContaining('a certificate')]);
      expect(await run(curl)).toBe(!rejectUnauthorized);
    }
  });

  test('in which the server asks for no certificate is read, even if the client has one', async () => {
    const { run } = await stage(good, trusting(root.file));
    expect(await run([...curl, '--cert', leaf.file, '--key', leaf.keyFile])).toBe(true);
  });
});

describe('a ClientHello', async () => {
  const bytes = await new Promise((write) => {
    connect({ socket: new Duplex({ read() {}, write }), servername: 'example.test', ALPNProtocols: ['h2'] });
  });
  const expected = {
    ciphers: expect.stringContaining('1301'),
    serverName: 'example.test',
    protocols: Buffer.from('\x02h2'),
  };

  test('is read whatever its records and pieces, and stays in the stream', async () => {
    const record = (part) => [22, 3, 1, part.length >> 8, part.length & 255, ...part];
    for (let at = 6; at < bytes.length; at++) {
      const client = new PassThrough();
      const hello = peekHello(client);
      const sent = [...record(bytes.subarray(5, at)), ...record(bytes.subarray(at))];
      for (const byte of sent) await nextTurn(client.write(Buffer.from([byte])));
      expect(await hello).toEqual(expected);
      expect(await buffer(client.end())).toEqual(Buffer.from(sent));
    }
  });

  test('that is damaged throws nothing', async () => {
    const changes = fc.array(fc.tuple(fc.nat(bytes.length - 1), fc.nat(255)), { minLength: 1 });
    const property = fc.asyncProperty(changes, async (pairs) => {
      const damaged = Buffer.from(bytes);
      for (const [at, byte] of pairs) damaged[at] = byte;
      await peekHello(new PassThrough().end(damaged));
    });
    await fc.assert(property, { seed: 1, numRuns: 2000 });
  });

  test('that never ends is unreadable', async () => {
    const record = Buffer.concat([Buffer.from([22, 3, 1, 64, 0]), Buffer.alloc(16_384, 1)]);
    const after = (count) => peekHello(new PassThrough().end(Buffer.concat(Array(count).fill(record))));
    expect(await Promise.all([1, 2, 3, 4].map(after))).toEqual([undefined, undefined, undefined, 'unreadable']);
  });
});
