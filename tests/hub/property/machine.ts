// A real daemon with a project, and the link to a hub that a test can cut.
import { once } from 'node:events';
import fs from 'node:fs';
import { createConnection, createServer } from 'node:net';
import { join } from 'node:path';
import { AgencyHold } from '../../../client/api.ts';
import { Client, dial } from '../../../client/wire.ts';
import { killDaemon } from '../../support/daemons.ts';
import { buildWorld } from '../../support/world.ts';

/** Stand-ins for the steps of a hold. No hold names `free`. */
export const STEPS = ['one', 'two'];
export const FREE = 'free';

/** With `original`, it is a second machine that was given a copy of that one's state folder. */
export async function startMachine(name, original = undefined) {
  const world = buildWorld({});
  for (const program of [...STEPS, FREE]) world.write(join(world.bin, program), '#!/bin/sh\necho ran\n', 0o755);
  if (original)
    fs.cpSync(original.state, world.state, { recursive: true, filter: (path) => !fs.statSync(path).isSocket() });
  const cwd = (original ?? world).app;
  let client = null;
  const machine = {
    ...world,
    name,
    app: cwd,
    ask: (op, params = {}) => client.request(op, { cwd, ...params }),
    async start() {
      const { code, stderr } = await world.cli('daemon', 'start');
      if (code !== 0) throw new Error(stderr);
      client = new Client(await dial(world.state), world.state);
      // Only a terminal is shown what the journal has unmasked.
      client.atTerminal = true;
      machine.terminal = new AgencyHold(client, { cwd, env: world.env });
    },
    crash: () => killDaemon(world.state),
  };
  await machine.start();
  return machine;
}

export async function startLink(port) {
  const sockets = new Set();
  const server = createServer({ noDelay: true }, (near) => {
    if (link.isCut) return near.destroy();
    const far = createConnection({ host: '127.0.0.1', port, noDelay: true });
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from
        .on('error', () => {})
        .on('close', () => sockets.delete(from) && to.destroy())
        .pipe(to);
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const link = {
    url: `http://127.0.0.1:${server.address().port}`,
    isCut: false,
    cut() {
      link.isCut = true;
      for (const socket of sockets) socket.destroy();
    },
    close() {
      link.cut();
      server.close();
    },
  };
  return link;
}
