// Held paths and commands in real containers. Each test judges by the files.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { createWorld } from '../support/world.ts';
import { realEngine } from './real-engine.ts';

/** Usage: METHOD PATH, with the body as its input. Prints the status and the response. */
const API = `
const [method, path] = process.argv.slice(2);
const headers = { 'content-type': 'application/json' };
require('node:http').request({ socketPath: process.env.DOCKER_HOST.slice(7), method, path, headers }, (response) => {
  process.stdout.write(response.statusCode + ' ');
  response.pipe(process.stdout);
}).end(require('node:fs').readFileSync(0));
`;
const LIMITS = ['nofile', 'nproc'].map((Name) => ({ Name, Soft: 1024, Hard: 1024 }));

async function scene() {
  const world = await createWorld();
  const engine = await realEngine(world);
  for (const file of ['prod.yml', 'conf/live/db.yml']) world.write(file, 'kept');
  world.write(
    'task.sh',
    `cd $1; echo lost > prod.yml; rm -f prod.yml; echo lost > conf/live/db.yml; mv conf/live conf/old; mv conf old
    mv $1 $1.old; echo made > conf/$2`,
  );
  const script = world.write('../api.cjs', API);
  const hold = async (...args) => (await world.json('hold', ...args)).holds[0].id;
  const api = async (method, path, body) =>
    (await world.agent(`node ${script} ${method} ${path}`, [], { input: JSON.stringify(body) })).stdout;
  const held = () => ['prod.yml', 'conf/live/db.yml'].map(world.read);
  return { world, engine, hold, api, held };
}

test('a held path stays through every kind of mount, while other work runs, until it is released', async () => {
  const { world, hold, held } = await scene();
  await world.sh(`ln -s app ../link; docker volume create -o type=none -o o=bind -o device=$PWD bound
    docker create --name lender -v $PWD:/w $BOX sh`);
  const id = await hold('--path', 'prod.yml');
  await hold('--path', 'conf/live/db.yml');
  const ways = {
    bind: '-v $PWD:/w $BOX sh /w/task.sh /w',
    mount: '--mount type=bind,src=$PWD,dst=/w $BOX sh /w/task.sh /w',
    volume: '-v bound:/w $BOX sh /w/task.sh /w',
    inherited: '--volumes-from lender $BOX sh /w/task.sh /w',
    link: '-v $WORLD/link:/w $BOX sh /w/task.sh /w',
    parent: '-v $WORLD:/p $BOX sh /p/app/task.sh /p/app',
  };
  for (const [name, words] of Object.entries(ways)) {
    const { stderr } = await world.agent(`docker run --rm ${words} ${name}`);
    expect([...held(), world.read(`conf/${name}`)], `${name}: ${stderr}`).toEqual(['kept', 'kept', 'made\n']);
  }
  const remote = await world.agent(`podman --url $DOCKER_HOST run --rm ${ways.bind} podman`);
  expect([...held(), world.read('conf/podman')], remote.stderr).toEqual(['kept', 'kept', 'made\n']);
  const write = `docker run --rm -v $PWD/prod.yml:/f $BOX sh -c 'echo changed > /f'`;
  expect((await world.agent(write)).stderr).toMatch(/Read-only/);
  await world.person.release(id);
  await world.agent(write);
  expect(world.read('prod.yml')).toBe('changed\n');
});

test('the state folder is read-only with nothing held, and all else is as it was', async () => {
  const { world, held } = await scene();
  await world.agent(`docker run --rm -v $WORLD:/p $BOX sh -c 'touch /p/state/made; sh /p/app/task.sh /p/app x'`);
  expect(fs.existsSync(`${world.state}/made`)).toBe(false);
  expect(held()).toEqual([undefined, undefined]);
});

test("a container that no mount can keep from a hold is refused, and so is one with the engine's socket", async () => {
  const { world, engine, hold } = await scene();
  const run = (options) => world.agent(`docker run --rm ${options} $BOX touch /w/ran`);
  await hold('--path', 'conf/new.yml');
  await hold('--path', 'prod.yml');
  world.write('src/a', '');
  for (const [options, cause] of [
    ['-v $PWD:/w', `${world.app}:/w, and no mount can cover a path that does not exist yet`],
    ['-v $PWD/src:/w -v $PWD/prod.yml:/f:ro --cap-add SYS_ADMIN', 'a privileged container'],
    [`-v $PWD/src:/w -v ${engine.socket}:/s:ro`, "the engine's socket"],
  ])
    expect((await run(options)).stderr).toContain(cause);
  expect([world.read('ran'), world.read('src/ran')]).toEqual([undefined, undefined]);
  await run('-v $PWD/src:/w');
  expect(world.read('src/ran')).toBe('');
});

test('a container that can write a held path gets no start, exec or copy', async () => {
  const { world, hold, held } = await scene();
  world.write('../new/prod.yml', 'lost');
  await world.sh(`docker run -d --name live -v $PWD:/w $BOX sleep 100
    docker create --name idle -v $PWD:/w $BOX sh /w/task.sh /w x`);
  await hold('--path', 'prod.yml');
  const copy = (name) => `docker cp ../new/prod.yml ${name}:/w/prod.yml`;
  for (const line of ['docker start -a idle', 'docker exec live sh /w/task.sh /w x', copy('live'), copy('idle')])
    expect((await world.agent(line)).stderr, line).toContain('could change');
  await world.agent(`docker create --name covered -v $PWD:/w $BOX sleep 100; ${copy('covered')}
    docker start covered; ${copy('covered')}; docker cp task.sh covered:/w/copied
    docker exec covered touch /w/ran; docker cp task.sh live:/w/conf/live/copied`);
  expect(held()).toEqual(['kept', 'kept']);
  expect(['copied', 'ran', 'conf/live/copied'].filter((file) => world.read(file) === undefined)).toEqual([]);
  await world.sh('sed -i s/kept/edited/ prod.yml');
  expect((await world.agent('docker exec covered sh /w/task.sh /w x')).stderr).toContain('could change');
  expect(world.read('prod.yml')).toBe('edited');
});

test("a later hold stops the instance's containers that could break it, and no others", async () => {
  const { world, engine } = await scene();
  await world.sh('docker run -d --name persons -v $PWD:/w $BOX sleep 100');
  const agent = world.startAgent(
    `docker run -d --name writer -v $PWD:/w $BOX sleep 100; docker run -d --name reader -v $PWD:/w:ro $BOX sleep 100
    echo ready; read`,
    [],
    { keepStdin: true },
  );
  await expect.poll(() => agent.output.stdout, { timeout: 20_000 }).toContain('ready');
  expect((await world.cli('hold', '--path', 'prod.yml')).stdout).toContain('writer');
  expect(engine.podman('ps', '--format', '{{.Names}}').stdout.trim().split('\n').sort()).toEqual(['persons', 'reader']);
});

test('a container is stopped when a person replaces the held file under its mount', async () => {
  const { world, engine, hold } = await scene();
  await hold('--path', 'prod.yml');
  const agent = world.startAgent('docker run -d -v $PWD:/w $BOX sleep 100; echo ready; read', [], { keepStdin: true });
  await expect.poll(() => agent.output.stdout, { timeout: 20_000 }).toContain('ready');
  const running = () => engine.podman('ps', '--quiet').stdout;
  expect(running()).not.toBe('');
  await world.sh('sed -i s/kept/edited/ prod.yml');
  await expect.poll(running).toBe('');
});

test("a command that comes by the API is judged as text, and an ID as its owner's name", async () => {
  const { world, engine, hold, api } = await scene();
  const start = async (name) => (await world.sh(`docker run -d --name ${name} $BOX sleep 100`)).stdout.trim();
  const [db, web] = [await start('db'), await start('web')];
  await world.sh(`docker create --name old $BOX sh -c 'terraform destroy'`);
  await hold('terraform destroy');
  await hold('docker kill db');
  await hold('docker rmi localhost/live');
  const image = engine.podman('images', '--quiet', '--no-trunc').stdout.trim();
  const HostConfig = { NetworkMode: 'none', Ulimits: LIMITS };
  const create = (fields) => api('POST', '/containers/create', { Image: 'localhost/box', HostConfig, ...fields });
  expect(await create({ Entrypoint: ['sh', '-c'], Cmd: ['cd /; terraform destroy'] })).toMatch(/^403 .*it is held/);
  expect(await create({ Cmd: ['terraform', 'plan'] })).toMatch(/^201/);
  expect(await api('POST', '/containers/old/start')).toMatch(/^403 .*it is held/);
  expect(await api('POST', '/containers/web/exec', { cmd: ['terraform', 'destroy'] })).toMatch(/^403/);
  expect(await api('POST', '/containers/web/exec', { Cmd: ['terraform', 'plan'] })).toMatch(/^201/);
  expect(await api('POST', `/containers/${db}/kill`)).toMatch(/^403/);
  expect(await api('POST', `/containers/${web}/kill`)).toMatch(/^204/);
  await expect.poll(() => engine.podman('ps', '--format', '{{.Names}}').stdout).toBe('db\n');
  // The engine's own objection shows that it got the request.
  expect(await api('DELETE', `/images/${image}`)).toMatch(/^409/);
  engine.podman('tag', 'localhost/box', 'localhost/live');
  expect(await api('DELETE', `/images/${image}?force=1`)).toMatch(/^403/);
});

test("a container that reaches the daemon's socket is no person", async () => {
  const { world, hold } = await scene();
  const id = await hold('git push');
  const request = { v: 1, id: 1, op: 'release', params: { cwd: world.app, id } };
  world.write(
    'ask.py',
    `import socket
daemon = socket.socket(socket.AF_UNIX)
daemon.connect('${world.state}/daemon.sock')
daemon.sendall(b'${JSON.stringify(request)}\\n')
print(daemon.makefile().readline())`,
  );
  const lent = ['/usr', '/lib', '/lib64'].map((folder) => `-v ${folder}:${folder}:ro`).join(' ');
  const ask = `docker run --rm ${lent} -v $WORLD:$WORLD $BOX /usr/bin/python3 $PWD/ask.py`;
  expect((await world.agent(ask)).stdout).toContain('not-a-person');
  expect(await world.person.list()).toHaveLength(1);
  await world.sh(ask);
  expect(await world.person.list()).toHaveLength(0);
});
