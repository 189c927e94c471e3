// The relay's life and verdicts, under the real gate. Each test judges by what the server got.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTcpServer } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { allProcesses, isAlive, readArgv } from '../../platform/processes.ts';
import { killDaemon } from '../support/daemons.ts';
import { createWorld, unprivileged, users } from '../support/world.ts';

/** Makes a POST for each line of its input, over one connection while that lasts, and swallows every body. */
const CLIENT = `
const http = require('node:http');
const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
require('node:readline').createInterface({ input: process.stdin }).on('line', (path) => {
  http.request({ host: '127.0.0.1', port: process.argv[2], path, method: 'POST', agent }, (response) =>
    response.resume().on('end', () => console.log(response.statusCode)),
  ).on('error', (error) => console.log(error.code)).end();
}).on('close', () => agent.destroy());
console.log('ready');
`;

async function scene(user = unprivileged) {
  const world = await createWorld(user);
  const got = { paths: [], connections: 0 };
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    got.paths.push(request.url);
    response.end();
  });
  server.on('connection', () => got.connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stopServer = () => server.close().closeAllConnections();
  onTestFinished(stopServer);
  const { port } = server.address();
  const hold = async (...args) => (await world.json('hold', ...args)).holds[0].id;
  const holdPost = (path) => hold(`POST http://127.0.0.1:${port}${path}`);
  const id = await holdPost('/refunds');
  const agent = world.startAgent(`node ${world.write('../client.cjs', CLIENT)} ${port}`, [], { keepStdin: true });
  const lines = () => agent.output.stdout.split('\n').slice(0, -1);
  await expect.poll(lines).toEqual(['ready']);
  const post = async (path) => {
    const before = lines().length;
    agent.child.stdin.write(`${path}\n`);
    await expect.poll(() => lines().length).toBe(before + 1);
    return lines().at(-1);
  };
  const relay = () =>
    allProcesses().find(({ pid, ppid }) => ppid === agent.child.pid && readArgv(pid)[1]?.endsWith('relay.cjs'));
  return { world, got, port, id, agent, post, relay, hold, holdPost, stopServer };
}

describe.each(users)('as $name', (user) => {
  test('a held request is an attempt like any other, and its relay lives from first need to the end', async () => {
    const { world, got, id, agent, post, relay } = await scene(user);
    expect(relay()).toBeUndefined();
    expect(await post('/orders?note=passing')).toBe('200');
    expect(await post('/refunds?token=hunter2hunter2hunter2')).toBe('403');
    expect(await post('/orders')).toBe('200');
    expect(got).toEqual({ paths: ['/orders?note=passing', '/orders'], connections: 1 });
    await expect.poll(() => agent.output.stderr).toMatch(/refused, because it is held: POST .*\/refunds/);

    const running = relay();
    agent.child.stdin.end();
    await agent.done;
    await expect.poll(() => isAlive(running)).toBe(false);
    const { stdout } = await world.cli('log', '--json');
    const records = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(records.filter(({ kind }) => kind === 'refusal')).toMatchObject([{ layer: 'wire', holds: [id] }]);
    expect(records.filter(({ kind }) => kind === 'fault')).toEqual([]);
    expect((await world.json('report')).total.layers.wire).toBe(1);
    expect((await world.run(['grep', '-rlsE', 'hunter2|note=passing|PRIVATE KEY', world.state])).stdout).toBe('');
  });
});

test('a pass admits one request', async () => {
  const { world, got, id, post } = await scene();
  await world.cli('release', '--once', id);
  expect([await post('/refunds'), await post('/refunds')]).toEqual(['200', '403']);
  expect(got.paths).toEqual(['/refunds']);
});

test('a command that took the pass at its exec needs no other', async () => {
  const { world, got, id, port } = await scene();
  await world.cli('release', '--once', id);
  // It has HTTPie's name and words, but is no client that goes direct.
  const code = 'fetch(process.argv[3], { method: process.argv[2] }).then(({ ok }) => process.exit(ok ? 0 : 1));';
  world.write(`${world.bin}/http`, `#!/usr/bin/env node\n${code}\n`, 0o755);
  const line = `http POST http://127.0.0.1:${port}/refunds`;
  expect((await world.agent(line)).code).toBe(0);
  const uses = (await world.cli('log', '--json')).stdout.split('\n').filter((each) => each.includes('"kind":"admit"'));
  expect(uses).toEqual([expect.stringContaining(line)]);
  expect((await world.agent(line)).code).not.toBe(0);
  expect(got.paths).toEqual(['/refunds']);
});

test('a new hold binds an open connection at once, and a release frees it', async () => {
  const { world, got, post, holdPost } = await scene();
  expect(await post('/orders')).toBe('200');
  const id = await holdPost('/orders');
  expect(await post('/orders')).toBe('403');
  await world.cli('release', id);
  expect(await post('/orders')).toBe('200');
  expect(got).toEqual({ paths: ['/orders', '/orders'], connections: 1 });
});

test('a new host hold cuts a relayed connection', async () => {
  const { got, port, post, hold } = await scene();
  expect(await post('/orders')).toBe('200');
  await hold('--host', `127.0.0.1:${port}`);
  expect(await post('/orders')).toMatch(/^E/);
  expect(got.paths).toEqual(['/orders']);
});

test('replacing the daemon cuts no connection, and frees nothing', async () => {
  const { world, got, post, holdPost } = await scene();
  expect(await post('/orders')).toBe('200');
  await killDaemon(world.state);
  expect(await post('/refunds')).toBe('403');
  await holdPost('/orders');
  expect([await post('/orders'), await post('/other')]).toEqual(['403', '200']);
  expect(got).toEqual({ paths: ['/orders', '/other'], connections: 1 });
});

test('the death of the relay is said, and the next connection has a new one', async () => {
  const { world, got, agent, post, relay } = await scene();
  expect(await post('/orders')).toBe('200');
  process.kill(relay().pid, 'SIGKILL');
  await expect.poll(() => agent.output.stderr).toMatch(/relay.* has died/);
  expect((await world.json('status')).faults.join()).toMatch(/relay.* has died/);
  expect([await post('/refunds'), await post('/orders')]).toEqual(['403', '200']);
  expect(got).toEqual({ paths: ['/orders', '/orders'], connections: 2 });
});

test('a relay that does not answer is ended before a hold is confirmed', async () => {
  const { got, post, relay, holdPost } = await scene();
  expect(await post('/orders')).toBe('200');
  const stuck = relay();
  process.kill(stuck.pid, 'SIGSTOP');
  onTestFinished(() => isAlive(stuck) && process.kill(stuck.pid, 'SIGKILL'));
  await holdPost('/orders');
  expect(isAlive(stuck)).toBe(false);
  expect(await post('/orders')).toBe('403');
  expect(got.paths).toEqual(['/orders']);
});

test("a client sees the server's own refusal", async () => {
  const { post, stopServer } = await scene();
  stopServer();
  expect(await post('/orders')).toBe('ECONNREFUSED');
});

test('a pass is kept while the task is locked', async () => {
  const { world, got, id, port } = await scene();
  await world.cli('release', '--once', id);
  const script = `
    const { execFileSync } = require('node:child_process');
    execFileSync('agency-hold', ['decline', 'not this']);
    fetch('http://127.0.0.1:${port}/refunds', { method: 'POST' }).then((response) => response.text()).then(console.log);`;
  const file = world.write('../decline.cjs', script);
  const { stdout } = await world.cli('run', '--task', 'other', '--', 'node', file);
  expect(stdout).toContain('this task is locked');
  expect(got.paths).toEqual([]);
});

test('what cannot be read is refused where a request is held, and listed where everyone downloads', async () => {
  const world = await createWorld();
  const got = [];
  const server = createTcpServer((socket) =>
    socket.on('error', () => {}).on('data', (bytes) => got.push(...bytes) && socket.end()),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  const { port } = server.address();
  // A TLS record that has no ClientHello in it.
  const send = `node -e 'net.connect(${port}, "127.0.0.1").on("error", () => {}).end("\\x16\\x03\\x01\\0\\x04\\x09\\0\\0\\0").resume()'`;
  await world.sh(`git remote set-url origin https://127.0.0.1:${port}/team/app.git && agency-hold hold 'git push'`);
  const { stdout } = await world.agent(`${send}; agency-hold status`);
  expect(stdout).toMatch(new RegExp(`Unread: .* 127.0.0.1 port ${port}, because`));
  expect(got).toHaveLength(9);

  await world.cli('hold', `POST https://127.0.0.1:${port}/refunds`);
  expect((await world.agent(send)).stderr).toContain('it cannot be read, because');
  expect(got).toHaveLength(9);
});

test("the library's `supervise` has a relay too", async () => {
  const { world, got, port } = await scene();
  const library = world.cliPath.replace('agency-hold.cjs', 'index.js');
  const script = `
    const { supervise } = await import(${JSON.stringify(library)});
    const run = await supervise(['node', '../client.cjs', '${port}'], { stdio: ['pipe', 'pipe', 'ignore'] });
    run.stdin.write('/orders\\n/refunds\\n');
    run.stdout.on('data', (text) => String(text).includes('403') && run.stdin.end());
    await run.done;`;
  expect(await world.run(['node', world.write('../supervise.mjs', script)])).toMatchObject({ code: 0 });
  expect(got.paths).toEqual(['/orders']);
});
