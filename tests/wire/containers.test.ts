// Real containers, started through Docker's own client and Compose, under moves and stops.
// CONTAINER_ROUNDS says how often a Compose service is paused.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { killDaemon } from '../support/daemons.ts';
import { startPuppet } from '../support/puppet.ts';
import { createWorld } from '../support/world.ts';
import { realEngine } from './real-engine.ts';

const ROUNDS = Number(process.env.CONTAINER_ROUNDS ?? 3);
const loop = (name) => `while :; do echo x >> /w/${name}; sleep .02; done`;
const writer = (name, options = '-d') => `docker run ${options} --name ${name} -v "$PWD:/w" $BOX sh -c '${loop(name)}'`;

async function setUp() {
  const world = await createWorld();
  const engine = await realEngine(world);
  const size = (name) => world.read(name)?.length ?? 0;
  return {
    world,
    engine,
    async begun(...names) {
      const before = names.map(size);
      await expect.poll(() => names.filter((name, at) => size(name) === before[at])).toEqual([]);
    },
    /** Those of the files that grow. */
    async growing(...names) {
      const before = names.map(size);
      await sleep(400);
      return names.filter((name, at) => size(name) > before[at]);
    },
    async report() {
      const { report } = (await world.person.status()).waiting[0].move;
      const inEngine = (list) => list.flatMap(({ command }) => /^(container|exec in) [\w-]+/.exec(command)?.[0] ?? []);
      const { killed, frozen, running, handedOff } = report;
      return {
        killed: inEngine(killed).sort(),
        frozen: inEngine(frozen).sort(),
        running: inEngine(running),
        handedOff,
      };
    },
  };
}

test("a Pause freezes or kills the instance's containers and execs, through restarts of the daemon, and not the person's", async () => {
  const { world, begun, growing, report } = await setUp();
  await world.sh(writer('theirs'));
  const agent = await startPuppet(world);
  await agent.do(
    `${writer('own')}; docker start theirs; docker exec theirs sh -c '(${loop('left')}) >/tmp/out 2>&1 &'`,
  );
  agent.do(writer('attached', '--rm'));
  agent.do(`docker exec theirs sh -c 'env -i /bin/sh -c "${loop('exec')}"; true'`);
  const all = ['theirs', 'own', 'attached', 'exec', 'left'];
  await begun(...all);
  const treated = ['container attached', 'container own', 'exec in theirs'];
  const handedOff = ['docker start theirs'];

  await world.person.pause(undefined, undefined, { freeze: true });
  expect(await growing(...all)).toEqual(['theirs']);
  expect(await report()).toEqual({ killed: [], frozen: treated, running: [], handedOff });
  await killDaemon(world.state);
  await world.person.resume();
  await begun(...all);

  await killDaemon(world.state);
  await world.person.pause();
  expect(await growing(...all)).toEqual(['theirs']);
  expect(await report()).toMatchObject({ killed: treated, running: [] });
  await world.person.resume();
  expect(await growing(...all)).toEqual(['theirs']);
});

test.each(['agency-hold decline no', 'agency-hold archive done'])(
  '`%s` ends a container that would restart',
  async (move) => {
    const { world, begun, growing } = await setUp();
    const agent = await startPuppet(world);
    await agent.do(`docker run -d --restart always -v "$PWD:/w" $BOX sh -c 'echo x >> /w/own; sleep .1'`);
    await begun('own');
    await agent.do(move);
    const before = world.read('own');
    await sleep(1000);
    expect(await growing('own')).toEqual([]);
    expect(world.read('own')).toBe(before);
  },
);

test('`stop` ends a frozen container that the API started, and not one that the person has started anew', async () => {
  const { world, begun, growing } = await setUp();
  const agent = await startPuppet(world);
  await agent.do(`${writer('own', '').replace('run', 'create')}; ${writer('taken')}
    ln -s "\${DOCKER_HOST#unix://}" ../link; curl --unix-socket ../link -X POST http://d/v4.0.0/libpod/containers/own/start`);
  await world.sh('docker kill taken; docker wait taken; docker start taken');
  await begun('own', 'taken');
  await world.person.pause(undefined, undefined, { freeze: true });
  expect(await growing('own', 'taken')).toEqual(['taken']);
  expect((await world.cli('stop')).code).toBe(0);
  expect((await world.sh('docker ps -a --format "{{.Names}} {{.State}}" | sort')).stdout).toBe(
    'own exited\ntaken running\n',
  );
});

test('clients work as they do unsupervised, one pass is enough, and a normal end lists what it leaves', async () => {
  const { world, begun } = await setUp();
  await world.sh('docker volume create data');
  const [{ id }] = (await world.person.hold(['docker volume rm data'])).holds;
  await world.cli('release', '--once', id);
  const { stdout, stderr } = await world.agent(`
    echo in | docker run -i $BOX sh -c 'cat; exit 3'; echo $?
    ${writer('own')} > /dev/null
    echo put | docker exec -i -e A=b own sh -c 'cat; echo $A; exit 4'; echo $?
    docker volume rm data`);
  expect(stdout, stderr).toBe('in\n3\nput\nb\n4\ndata\n');
  expect(stderr).toMatch(/they still run:\n.*container own: .*\n$/);
  await begun('own');
});

test('a Clarify lists a container and lets it go on, and no other starts meanwhile', async () => {
  const { world, begun, growing, report } = await setUp();
  const agent = await startPuppet(world);
  await agent.do(`${writer('own')}; ${writer('next', '').replace('run', 'create')}`);
  agent.do('agency-hold clarify which');
  await agent.becomes('waiting');
  expect(await report()).toMatchObject({ killed: [], running: ['container own'] });
  const start = `require('http').request(
    { socketPath: process.env.DOCKER_HOST.slice(7), method: 'POST', path: '/containers/next/start' },
    (response) => require('fs').writeFileSync('../status', String(response.statusCode))).end(), 0`;
  await agent.inProcess(start);
  await expect.poll(() => world.read('../status')).toBe('403');
  expect(await growing('own', 'next')).toEqual(['own']);
  await world.person.answer(undefined, 'this');
  await agent.inProcess(start);
  await begun('next');
});

test('a container whose engine does not answer is listed as still running', async () => {
  const { world, engine, report } = await setUp();
  const agent = await startPuppet(world);
  await agent.do(writer('own'));
  engine.service.kill('SIGKILL');
  await world.person.pause();
  expect(await report()).toMatchObject({ killed: [], running: ['container own'] });
});

test(
  'a Compose service writes nothing after `paused`, even when the Pause comes while it starts',
  async () => {
    const { world, begun, growing } = await setUp();
    fs.symlinkSync(execSync('command -v docker-compose', { encoding: 'utf8' }).trim(), `${world.bin}/docker-compose`);
    const service = {
      image: 'localhost/box',
      command: ['sh', '-c', loop('log')],
      network_mode: 'none',
      volumes: ['.:/w'],
      ulimits: { nofile: 1024, nproc: 1024 },
    };
    world.write('docker-compose.yml', JSON.stringify({ services: { service } }));
    const agent = await startPuppet(world);
    const ids = new Set();
    let startMs = 0;
    for (let round = 0; round < ROUNDS; round++) {
      const from = performance.now();
      const up = agent.do(`docker-compose up ${round % 4 < 2 ? '-d' : ''}`);
      if (round % 2 === 1) await sleep(startMs * ((round * 0.618) % 1));
      else await begun('log');
      if (round % 2 === 0) startMs = performance.now() - from;
      await world.person.pause();
      expect(await growing('log'), `round ${round}`).toEqual([]);
      await world.person.resume();
      await up;
      ids.add((await world.sh('docker ps -aq')).stdout);
    }
    expect(await growing('log')).toEqual([]);
    expect([...ids]).toEqual([expect.stringMatching(/^\w+\n$/)]);
  },
  60_000 + ROUNDS * 10_000,
);
