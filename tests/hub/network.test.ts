// Machines that reach their hub through nginx, a forward proxy, or TLS with a private authority.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import net from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { callHub } from '../../client/hub/http.ts';
import { changedNetwork } from '../../daemon/sync/network.ts';
import { createMachine, createTeam, PUSH } from './machines.ts';
import { createHub, PASSPHRASE, scratchFolder } from './support.ts';

const NGINX = '/usr/sbin/nginx';
const withNginx = test.skipIf(!fs.existsSync(NGINX));

async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

async function freePort() {
  const server = net.createServer();
  const port = await listening(server);
  await once(server.close(), 'close');
  return port;
}

/** A hub behind nginx. `start` takes further lines for its `server` block. */
async function behindNginx({ isSecure = false } = {}) {
  const [hub, folder, port] = [await createHub('PGlite'), scratchFolder(), await freePort()];
  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => join(folder, name));
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=hub -addext subjectAltName=DNS:localhost -keyout ${key} -out ${cert}`;
  // Machines run unprivileged, and must read the certificate.
  fs.chmodSync(folder, 0o755);
  if (isSecure) execFileSync('openssl', request.split(' '), { stdio: 'ignore' });
  const url = `${isSecure ? 'https' : 'http'}://localhost:${port}`;
  const pass = `proxy_pass ${hub.localUrl.replace('localhost', '127.0.0.1')};`;
  let nginx = null;
  async function stop() {
    if (nginx?.kill('SIGKILL')) await once(nginx, 'exit');
  }
  async function start(lines = '') {
    await stop();
    const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((each) => `${each}_temp_path ${each};`);
    const tls = isSecure ? `ssl; ssl_certificate ${cert}; ssl_certificate_key ${key}` : '';
    const server = `server { listen 127.0.0.1:${port} ${tls}; ${lines} location / { ${pass} } }`;
    const config = `daemon off; master_process off; pid pid; events {} http { access_log off; ${temporary.join(' ')} ${server} }`;
    fs.writeFileSync(join(folder, 'nginx.conf'), config);
    nginx = spawn(NGINX, ['-p', folder, '-c', 'nginx.conf', '-e', 'error.log'], { stdio: 'ignore' });
    const socket = () =>
      net
        .connect(port, '127.0.0.1')
        .end()
        .on('error', () => {});
    await expect.poll(() => once(socket(), 'connect').then(Boolean, () => false)).toBe(true);
  }
  onTestFinished(stop);
  await start();
  const invite = async (...args) => url + (await hub.invite(...args)).replace(/^.*(?=\/join)/, '');
  return { hub, url, cert, pass, start, stop, invite };
}

const dissents = (machine, times, bytes) =>
  machine.agent(`for i in $(seq ${times}); do agency-hold dissent "$(yes '"no" "no"' | head -c ${bytes})"; done`);
const viewOf = async (machine) => (await machine.hub('status')).hubs[0];
const historyOf = async (hub, project) =>
  (await (await hub.person(`p${Date.now()}`)).call('GET /v1/history', { project, limit: 200 })).entries.reverse();

withNginx('a backlog passes the default body limit of nginx, and a hold goes ahead of it', async () => {
  const front = await behindNginx();
  const { machines, project } = await createTeam(front, 'laptop', 'desk');
  const [laptop, desk] = machines;
  await front.stop();
  await dissents(laptop, 12, 64_000);
  expect(await laptop.says('hold', PUSH)).toContain('on this machine alone');
  await front.start();
  await expect.poll(() => viewOf(laptop)).toMatchObject({ connected: true, queued: 0, problems: [] });
  await expect.poll(async () => (await desk.cli('check', '--', ...PUSH.split(' '))).code).not.toBe(0);
  const kinds = (await historyOf(front.hub, project)).map(({ kind }) => kind);
  expect(kinds.filter((kind) => /hold|dissent|move/.test(kind))).toEqual([
    'hold',
    ...Array(12).fill(expect.not.stringMatching('hold')),
  ]);
});

withNginx.each([413, 500])('an event that gets HTTP %i is set aside, and sent once it can be', async (status) => {
  const front = await behindNginx();
  await front.start(
    `client_max_body_size 16k; error_page 413 =${status} /page; location = /page { return ${status}; }`,
  );
  const { machines, project } = await createTeam(front, 'laptop', 'desk');
  const [laptop, desk] = machines;
  await dissents(laptop, 1, 30_000);
  expect(await laptop.says('hold', PUSH)).toContain('held on 2 of 2');
  expect(await desk.pushes()).toBe(false);
  expect(await laptop.says('hold', 'npm publish', '--reason', 'no '.repeat(9000))).toMatch(
    new RegExp(`this machine alone.*HTTP ${status}`, 's'),
  );
  await laptop.says('daemon', 'stop');
  for (const command of [['hub', 'status'], ['status']])
    expect((await laptop.cli(...command)).stdout).toMatch(/the team lacks 2 events/);
  await front.start();
  await expect.poll(() => viewOf(laptop)).toMatchObject({ connected: true, queued: 0, problems: [] });
  expect(JSON.stringify(await historyOf(front.hub, project))).toMatch(
    /no\\" \\"no.*npm publish|npm publish.*no\\" \\"no/,
  );
  expect((await viewOf(laptop)).machine).toBe('laptop');
});

withNginx('a queue that does not move at all is a problem, and nothing of it is lost', async () => {
  const front = await behindNginx();
  const [laptop] = (await createTeam(front, 'laptop')).machines;
  await front.start('location = /v1/events { return 502; }');
  expect(await laptop.says('hold', PUSH)).toMatch(/this machine alone.*does not move.*HTTP 502/s);
  for (const command of [['hub', 'status'], ['status']])
    expect((await laptop.cli(...command)).stdout).toMatch(/does not move.*HTTP 502/s);
  await front.start();
  await expect.poll(() => viewOf(laptop)).toMatchObject({ connected: true, queued: 0, problems: [] });
});

/** Tunnels to `port`, whatever is asked for, for those who know the password. */
async function forwardProxy(port) {
  const server = createServer().on('connect', ({ headers }, socket) => {
    socket.on('error', () => {});
    if (headers['proxy-authorization'] !== `Basic ${btoa('ada:open/sesame')}`)
      return void socket.end('HTTP/1.1 407 Who\r\ncontent-length: 0\r\n\r\n');
    const hub = net.connect(port, '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
    socket.pipe(hub.on('error', () => socket.destroy())).pipe(socket);
  });
  return `127.0.0.1:${await listening(server)}`;
}

withNginx('a proxy and an authority are kept with the membership, for people and for runners', async () => {
  const front = await behindNginx({ isSecure: true });
  const proxy = await forwardProxy(new URL(front.url).port);
  // Nothing listens at this address, so only the proxy leads to the hub.
  const url = `https://localhost:${await freePort()}`;
  const invite = async (...args) => (await front.invite(...args)).replace(front.url, url);
  const env = { HTTPS_PROXY: `http://ada:open%2Fsesame@${proxy}`, NODE_EXTRA_CA_CERTS: front.cert };
  const laptop = await createMachine();
  const joins = (where, env) => laptop.run(['agency-hold', 'hub', 'join', where], { env });
  const invitation = await invite('machine', 'laptop');

  const untrusting = await joins(invitation, { HTTPS_PROXY: env.HTTPS_PROXY });
  expect(untrusting.stderr).toMatch(/TLS failed.*NODE_EXTRA_CA_CERTS/s);
  expect(await joins(invitation, env)).toMatchObject({ stderr: '', code: 0 });
  const mistyped = await joins(url, { HTTPS_PROXY: `ada:wrong-sesame@${proxy}` });
  expect(mistyped.stderr).toMatch(/nothing was changed.*407/s);
  await laptop.says('daemon', 'stop');
  expect((await laptop.logIn(await invite('person', 'ada'), PASSPHRASE)).code).toBe(0);
  expect(await viewOf(laptop)).toMatchObject({ connected: true, proxy: `http://${proxy}` });

  const AGENCY_HOLD_HUB = await invite('machine', 'ci', { reusable: true });
  const runner = await createMachine(laptop);
  expect(await runner.pushes({ env: { ...env, AGENCY_HOLD_HUB } })).toBe(true);
  await laptop.says('hold', PUSH);
  await expect.poll(() => runner.json('list')).toHaveLength(1);
  expect(await runner.pushes()).toBe(false);
  await front.stop();
  const shown = [untrusting, mistyped, await laptop.says('hub', 'status'), laptop.journal(), runner.journal()];
  expect(JSON.stringify(shown)).not.toContain('sesame');
});

test('a proxy that never answers is given up', async () => {
  const proxy = `http://127.0.0.1:${await listening(net.createServer((socket) => socket.resume()))}`;
  const calling = callHub({ url: 'https://localhost:1', network: { proxy } }, 'GET /v1/me', {}, { timeoutMs: 50 });
  await expect(calling).rejects.toThrow('the proxy does not answer');
});

const KEPT = 'http://kept.test/';
const proxyBy = async (url, env) =>
  ((await changedNetwork({ address: () => ({ network: { proxy: KEPT } }) }, url, { cwd: '/', env })) ?? { proxy: KEPT })
    .proxy;

test.each([
  ['https://hub.acme.test', {}, KEPT],
  ['https://hub.acme.test', { HTTP_PROXY: 'other.test' }, KEPT],
  ['https://hub.acme.test', { HTTPS_PROXY: '' }, undefined],
  ['https://hub.acme.test', { https_proxy: ' new.test:3128 ' }, 'http://new.test:3128/'],
  ['https://hub.acme.test', { NO_PROXY: 'a.test, ACME.test' }, undefined],
  ['https://hub.acme.test', { no_proxy: '.acme.test:443' }, undefined],
  ['https://hub.acme.test', { NO_PROXY: '*' }, undefined],
  ['https://hub.acme.test', { NO_PROXY: 'me.test,acme.test:80,10.0.0.0/8' }, KEPT],
  ['https://10.1.2.3', { NO_PROXY: '10.0.0.0/8' }, undefined],
  ['https://[fd00::1]', { NO_PROXY: 'fd00::1' }, undefined],
])('the proxy for %s with %j is %s', async (url, env, proxy) => expect(await proxyBy(url, env)).toBe(proxy));

test('a plain hub on this machine needs no proxy, and a bad URL is not repeated', async () => {
  expect(
    await proxyBy(`http://127.0.0.1:${await listening(net.createServer())}`, { HTTP_PROXY: KEPT }),
  ).toBeUndefined();
  for (const HTTPS_PROXY of ['socks5://a.test', 'http://ada:12/sesame@a.test', 'http://ada:sesame%@a.test'])
    await expect(proxyBy('https://hub.test', { HTTPS_PROXY })).rejects.toThrow(/^HTTPS_PROXY is no(?!.*sesame)/);
});

test("a claim is in a signed-in person's inbox, and a second clone is told how to join", async () => {
  const hub = await createHub('PGlite');
  const [laptop, desk] = (await createTeam(hub, 'laptop', 'desk')).machines;
  await laptop.says('hold', 'npm publish');
  await desk.says('release');
  await expect.poll(async () => (await viewOf(laptop)).claims.length).toBe(1);
  expect(await laptop.says('inbox')).not.toContain('claim');
  await laptop.logIn(await hub.invite('person', 'ada'));
  expect(await laptop.says('inbox')).toMatch(/npm publish: released.*hub confirm/s);

  await laptop.sh('git clone -q "$(git remote get-url origin)" ../second');
  const inSecond = (line) => laptop.sh(`cd ../second && ${line} 2>&1`);
  let advice = null;
  for (const command of ['status', 'hub status', 'check -- npm publish', 'run -- true', 'hold "make deploy"']) {
    [, advice] = /`(agency-hold hub join \S+)`/.exec((await inSecond(`agency-hold ${command}`)).stdout) ?? [];
    expect(advice, command).toBeDefined();
  }
  await inSecond(advice);
  expect((await inSecond('agency-hold check -- npm publish')).code).not.toBe(0);
  expect((await inSecond('agency-hold status')).stdout).not.toContain('hub join');
});
