// Host holds and TLS under the real gate, unprivileged: through a proxy, and by the name that a client gives.
import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import { connect } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { createWorld, users } from '../support/world.ts';
import { certificate } from './certificates.ts';

async function listen(server) {
  onTestFinished(() => void server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

/** One HTTPS server of two names, which only its proxy can resolve. The proxy leads nowhere else. */
async function stage() {
  const world = await createWorld();
  const seen = [];
  const respond = (request, response) => {
    seen.push(`${request.method} ${new URL(request.url, `https://${request.headers.host}`).href}`);
    response.end();
  };
  const root = certificate(world.root, 'root');
  const { key, cert } = certificate(world.root, 'server', { issuer: root, names: 'DNS:held.test,DNS:free.test' });
  const port = await listen(https.createServer({ key, cert }, respond));
  const proxy = http.createServer(respond).on('connect', (_, client) => {
    const server = connect(port, '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
    client
      .on('error', () => {})
      .pipe(server.on('error', () => {}))
      .pipe(client);
  });
  const address = `http://127.0.0.1:${await listen(proxy)}`;
  const env = { http_proxy: address, https_proxy: address, REQUESTS_CA_BUNDLE: root.file, ROOT: root.file };
  world.write(
    'ask.py',
    `import os, requests, sys
method, url, *own = sys.argv[1:]
try:
    response = requests.request(method, url.replace('_', '.'), verify=os.environ['ROOT'] if own else None)
    print(response.status_code, response.text)
except requests.RequestException as error:
    print(error)`,
  );
  // The words of a command must not give the host away, since then no connection is tried.
  const ask = (...requests) =>
    world.agent(requests.map((each) => `/usr/bin/python3 ask.py ${each}`).join('\n'), [], { env });
  return { world, seen, ask, env };
}

test('a host hold binds through a proxy, and other hosts keep their own TLS', async () => {
  const { world, seen, ask } = await stage();
  const held = ['GET https://held_test/', 'GET http://held_test/', 'GET https://HELD_test:8443/'];
  await ask(...held);
  expect(seen.splice(0)).toHaveLength(3);
  await world.cli('hold', '--host', 'held.test');
  const { stderr } = await ask(...held, 'GET https://free_test/ own', 'GET http://free_test/');
  expect(seen).toEqual(['GET https://free.test/', 'GET http://free.test/']);
  expect(stderr.match(/connections to held\.test are held/g)).toHaveLength(3);
});

test('a held request is read behind a proxy, and a client that cannot be read does not reach its server', async () => {
  const { world, seen, ask } = await stage();
  await world.cli('hold', 'POST https://held.test/refunds');
  const { stdout } = await ask(
    'POST https://held_test/refunds',
    'POST https://held_test/refunds own',
    'POST https://held_test/refunds own',
    'GET https://held_test/refunds',
    'POST https://free_test/refunds own',
  );
  expect(seen).toEqual(['GET https://held.test/refunds', 'POST https://free.test/refunds']);
  expect(stdout).toMatch(/^403 agency-hold:/);
});

test("the agent's roots can be read by each user that it may become, and go when it ends", async () => {
  const world = await createWorld(users[0]);
  const other = users.length > 1 ? 'setpriv --reuid=65534 --clear-groups' : '';
  const { stdout } = await world.agent(`${other} test -r "$SSL_CERT_FILE" && printf %s "$SSL_CERT_FILE"`);
  expect(stdout).toMatch(/\.pem$/);
  expect(world.read(stdout)).toBeUndefined();
});

test("requests keeps a session's own `verify` while nothing is held over HTTP", async () => {
  const world = await createWorld();
  // With this, a machine's own pip.conf has no say.
  const env = { PIP_CERT: '/etc/ssl/certs/ca-certificates.crt' };
  const isSet = async () => (await world.agent('printenv REQUESTS_CA_BUNDLE', [], { env })).code === 0;
  await world.person.hold('DROP TABLE users');
  expect(await isSet()).toBe(false);
  await world.person.hold('POST https://localhost:1/refunds');
  expect(await isSet()).toBe(true);
});
