// A MariaDB or a Redis server of a test file's own, on loopback.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { afterAll, beforeAll, vi } from 'vitest';
import { unprivileged } from '../support/world.ts';

/** A server runs in the account of unprivileged worlds, which can then tell what program listens at its port. */
const OWNER = { uid: unprivileged.uid, gid: unprivileged.gid };

export const output = (program, args, input = '') =>
  new Promise((resolve) => {
    const child = execFile(program, args, { maxBuffer: 2 ** 28 }, (_, out, errors) =>
      resolve(`${out}${errors}`.trim()),
    );
    child.stdin.on('error', () => {}).end(input);
  });

/** Debian's Python, which has its packages. */
export const python = (code) => output('/usr/bin/python3', ['-c', code]);

export async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

/** `argv` and `ping` are given the server. It is up once `ping` prints `up`. */
export function useServer(argv, ping) {
  const server = { folder: '', port: 0 };
  let child = null;
  beforeAll(async () => {
    Object.assign(server, { folder: mkdtempSync(`${tmpdir()}/ah-wire-`), port: await freePort() });
    const [program, ...args] = await argv(server);
    if (OWNER.uid) await output('chown', ['-R', String(OWNER.uid), server.folder]);
    child = spawn(program, args, { stdio: 'ignore', cwd: server.folder, ...OWNER });
    await vi.waitUntil(async () => (await ping(server)) === 'up', 60_000);
  });
  afterAll(async () => {
    if (child?.kill('SIGKILL')) await once(child, 'close');
    rmSync(server.folder, { recursive: true, force: true });
  });
  return server;
}

/** The reader, with what both legs send cut into pieces of the sizes that `size` gives. */
export const inPieces = (reader, size) => (connection) => {
  for (const leg of [connection.client, connection.server]) {
    const push = leg.push.bind(leg);
    leg.push = (chunk) => {
      if (chunk === null) return push(null);
      let hasRoom = true;
      for (let at = 0, next = 0; at < chunk.length; at = next) {
        next = at + size();
        hasRoom = push(chunk.subarray(at, next));
      }
      return hasRoom;
    };
  }
  return reader(connection);
};
