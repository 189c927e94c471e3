// Which connections go through the relay, and that a redirected socket behaves as a direct one.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createWorld, projectRoot, users } from '../support/world.ts';

const PYTHON = '/usr/bin/python3';
const CLIENT = `
import errno, os, select, socket, sys
def ask(s, line='POST /held'):
    s.setblocking(True)
    s.sendall(f'{line} HTTP/1.1\\r\\nHost: localhost:{os.environ["PORT"]}\\r\\nContent-Length: 0\\r\\n\\r\\n'.encode())
    return s.recv(65536)[9:12].decode()
port = int(os.environ['PORT'])
`;

async function serve(...where) {
  const seen = [];
  const server = http.createServer((request, response) => {
    seen.push(`${request.method} ${request.url}`);
    response.end();
  });
  server.keepAliveTimeout = 0;
  await once(server.listen(...where), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { seen, port: server.address().port };
}

function python(world, port, code, prefix = '') {
  world.write('client.py', CLIENT + code);
  return world.startAgent(`PORT=${port} ${prefix} ${PYTHON} -u client.py`, [], { keepStdin: true });
}

describe.each(users)('as $name', (user) => {
  test('a socket of each kind is read, and keeps its flags', async () => {
    const [world, { seen, port }] = [await createWorld(user), await serve(0, '127.0.0.1')];
    const code = `
for family, host in (socket.AF_INET, '127.0.0.1'), (socket.AF_INET6, '::ffff:127.0.0.1'):
    for blocks in True, False:
        s = socket.socket(family); s.setblocking(blocks)
        assert s.connect_ex((host, port)) == (0 if blocks else errno.EINPROGRESS)
        select.select([], [s], [])
        assert os.get_blocking(s.fileno()) == blocks and s.connect_ex((host, port)) in (0, errno.EISCONN)
        print(ask(s), ask(s, 'GET /free'))
`;
    expect((await python(world, port, code).done).stdout).toBe('200 200\n'.repeat(4));
    seen.length = 0;
    expect((await world.cli('hold', `POST http://localhost:${port}/held`)).stdout).toContain(
      `read at: localhost:${port}.`,
    );
    expect((await python(world, port, code).done).stdout).toBe('403 200\n'.repeat(4));
    expect(seen).toEqual(Array(4).fill('GET /free'));
  });

  test('a refusal by the server, Fast Open, UDP and other ports', async () => {
    const [world, { seen, port }, other] = [
      await createWorld(user),
      await serve(0, '127.0.0.1'),
      await serve(0, '127.0.0.1'),
    ];
    await world.cli('hold', `POST http://localhost:${port}/held`);
    const code = `
assert socket.socket(socket.AF_INET6).connect_ex(('::1', port)) in (errno.ECONNREFUSED, errno.EADDRNOTAVAIL)
try: socket.socket().sendto(b'POST /held HTTP/1.0\\r\\n\\r\\n', socket.MSG_FASTOPEN, ('127.0.0.1', port))
except OSError as error: print(error.errno == errno.EOPNOTSUPP)
udp = socket.socket(type=socket.SOCK_DGRAM); udp.connect(('127.0.0.1', port))
print(udp.getpeername()[1] == port, socket.create_connection(('127.0.0.1', ${other.port})).getpeername()[1] == ${other.port})
`;
    expect(await python(world, port, code).done).toMatchObject({ stdout: 'True\nTrue True\n', code: 0 });
    expect(seen).toEqual([]);
  });

  test('a new hold cuts the connections that it concerns, and no other', async () => {
    const [world, { seen, port }, other] = [
      await createWorld(user),
      await serve(0, '127.0.0.1'),
      await serve(0, '127.0.0.1'),
    ];
    const code = `
held, free = [socket.create_connection(('127.0.0.1', each)) for each in (port, ${other.port})]
print(ask(held)); sys.stdin.readline()
try: ask(held)
except BrokenPipeError: print('cut')
again = socket.create_connection(('127.0.0.1', port))
print(ask(free), ask(again)); sys.stdin.readline()
print(ask(again, 'GET /free'))
`;
    const agent = python(world, port, code);
    await expect.poll(() => agent.output.stdout).toBe('200\n');
    await world.cli('hold', `POST http://localhost:${port}/held`);
    agent.child.stdin.write('\n');
    await expect.poll(() => agent.output.stdout).toBe('200\ncut\n200 403\n');
    await world.cli('hold', `DELETE http://localhost:${port}/held`);
    agent.child.stdin.end('\n');
    expect((await agent.done).stdout).toBe('200\ncut\n200 403\n200\n');
    expect(seen).toEqual(['POST /held', 'GET /free']);
  });

  test('a known client goes direct, and spends one pass', async () => {
    const [world, { seen, port }] = [await createWorld(user), await serve(0, '127.0.0.1')];
    await world.cli('hold', `POST http://localhost:${port}/held`);
    await world.cli('release', '--once');
    const curl = `curl -s -X POST -w '%{remote_port}\\n' http://127.0.0.1:${port}/held`;
    expect((await world.agent(`${curl}\n${curl}`)).stdout).toBe(`${port}\n`);
    expect(seen).toEqual(['POST /held']);
  });

  test("an engine's Unix socket leads through the relay", async () => {
    const world = await createWorld(user);
    const { seen } = await serve({ path: `${world.root}/engine`, readableAll: true, writableAll: true });
    await world.cli('hold', 'docker volume rm data');
    const code = `
s = socket.socket(socket.AF_UNIX); s.connect('../engine')
print(s.getpeername() == os.path.abspath('../engine'), ask(s, 'DELETE /volumes/cache'))
`;
    const { stdout } = await python(world, 80, code, `DOCKER_HOST=unix://${world.root}/engine`).done;
    expect([stdout, seen]).toEqual(['False 200\n', ['DELETE /volumes/cache']]);
  });

  test('a database is known by its program, and what its client is fed is read', async () => {
    const world = await createWorld(user);
    world.start(['redis-server', '--port', '0', '--unixsocket', `${world.root}/store`, '--save', '']);
    const client = `redis-cli -s ${world.root}/store`;
    await expect.poll(async () => (await world.sh(`${client} set kept 1`)).stdout).toBe('OK\n');
    await world.cli('hold', 'redis-cli FLUSHALL');
    const line = `sh -c "echo llahsulf | rev | ${client}"`;
    expect((await world.agent(line)).stderr).toContain('The server did not get this request');
    const library = `s = socket.socket(socket.AF_UNIX); s.connect('../store'); s.sendall(b'FLUSHALL\\r\\n'); s.recv(1)`;
    expect((await python(world, 0, library).done).stderr).toContain('The server did not get this request');
    expect((await world.sh(`${client} get kept`)).stdout).toBe('1\n');
    await world.cli('release');
    await world.agent(line);
    expect((await world.sh(`${client} exists kept`)).stdout).toBe('0\n');
  });

  test('a script with the name of a client may not be fed', async () => {
    const world = await createWorld(user);
    world.write(`${world.bin}/redis-cli`, '#!/bin/sh\ncat\n', 0o755);
    const line = 'echo llahsulf | rev | redis-cli';
    expect((await world.agent(line)).stdout).toBe('flushall\n');
    await world.cli('hold', 'redis-cli FLUSHALL');
    expect((await world.agent(line)).stdout).toBe('');
  });

  test('a connection in another network namespace is doubt', async () => {
    const [world, { port }] = [await createWorld(user), await serve(0, '127.0.0.1')];
    await world.cli('hold', `POST http://localhost:${port}/held`);
    const code = `print(*[socket.socket().connect_ex(('127.0.0.1', each)) == errno.EPERM for each in (port, 1)])`;
    const { stdout, stderr } = await python(world, port, code, 'unshare -Un').done;
    expect([stdout, stderr]).toEqual(['True False\n', expect.stringContaining('another network namespace')]);
  });
});

test.each([['--no-effects'], ['--enforce', 'text']])(
  '`hold` says that an instance with %s reads no connections',
  async (...options) => {
    const world = await createWorld();
    const agent = world.startAgent('echo up; read', options, { keepStdin: true });
    await expect.poll(() => agent.output.stdout).toBe('up\n');
    expect((await world.cli('hold', 'DROP TABLE users')).stderr).toContain('reads no connections');
  },
);

test('without pidfd_getfd a held server is doubt, and a forge is listed as unread', async () => {
  const [world, { port }, forge] = [await createWorld(), await serve(0, '127.0.0.1'), await serve(0, '127.0.0.1')];
  const forbid = `${world.bin}/forbid`;
  execFileSync('cc', ['-D_GNU_SOURCE', '-o', forbid, `${projectRoot}/tests/gate/programs/forbid.c`]);
  await world.sh(`git remote set-url origin http://localhost:${forge.port}/a/b.git`);
  await world.cli('hold', `POST http://localhost:${port}/held`);
  await world.cli('hold', 'git push');
  const code = `
import socket, sys
ends = (socket.SOCK_STREAM, ${port}), (socket.SOCK_DGRAM, ${port}), (socket.SOCK_STREAM, ${forge.port})
print(*[socket.socket(type=kind).connect_ex(('127.0.0.1', port)) for kind, port in ends]); sys.stdin.read()
`;
  const agent = world.start([forbid, world.cliPath, 'run', '--', PYTHON, '-uc', code], { keepStdin: true });
  await expect.poll(() => agent.output.stdout).toBe('1 0 0\n');
  expect((await world.cli('status')).stdout).toContain('pidfd_getfd');
});
