import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject, test } from 'vitest';
import { createMachine, createTeam, PUSH } from './machines.ts';
import { onServer } from './postgres.ts';
import { codeOf, createHub, DATABASES, emptyDatabase, openHub, scratchFolder } from './support.ts';

const exists = (machine, name) => () => machine.read(name) !== undefined;
const WORKS = 'touch began; until test -e stop; do sleep 0.1; done';

/** Of a hub that is not running. Its accounts have a copy of their own, which stays. */
async function backUp({ folder, database }) {
  const data = join(folder, 'database');
  const name = /\/(test_\w+)/.exec(database)?.[1];
  const copy = async (from, to) => {
    if (!name) {
      fs.rmSync(data + to, { recursive: true, force: true });
      return fs.cpSync(data + from, data + to, { recursive: true });
    }
    await onServer(inject('postgresFolder'), `drop database if exists ${name}${to} with (force)`);
    await onServer(inject('postgresFolder'), `create database ${name}${to} template ${name}${from}`);
  };
  await copy('', '_old');
  return { restore: () => copy('_old', '') };
}

describe.each(DATABASES)('on %s', (kind) => {
  test('a hold binds every machine, and only a person who has signed in lets it go for all', async () => {
    const hub = await createHub(kind);
    const { machines, project } = await createTeam(hub, 'laptop', 'build-7');
    const [laptop, build] = machines;
    const { browse } = await hub.person('vera', { role: 'viewer' });
    expect(await build.pushes()).toBe(true);

    const inFlight = build.startAgent('touch began; sleep 777; echo "ended with $?"');
    await expect.poll(async () => (await build.cli('log', '--commands')).stdout).toContain('sleep 777');
    expect(await laptop.says('hold', 'sleep 777')).toContain('held on 2 of 2 machines');
    expect((await inFlight.done).stdout).toContain('ended with 137');

    const dissent = await laptop.agent(
      `agency-hold dissent "see $PWD/README.md, TOKEN=hunter2hunter2" --hold '${PUSH}'`,
    );
    expect(dissent.stdout + dissent.stderr).toContain('Team: held on 2 of 2 machines');
    expect(await build.pushes()).toBe(false);
    const { id, by, reason, move } = (await build.json('list')).find(({ value }) => value === PUSH);
    expect(by).toMatchObject({ kind: 'agent', machine: 'laptop' });
    expect(reason).toContain('see ./README.md');
    expect(await build.says('inbox')).toContain('on laptop');
    for (const kept of [
      ['--path', laptop.home],
      ['curl -u me:hunter2hunter2 example.com'],
      ['--everywhere', 'npm publish'],
    ])
      expect(await laptop.says('hold', ...kept)).toContain('is not shared');

    // An agent can read the machine's token, and use the daemon of a person who is signed in.
    expect((await laptop.logIn(await hub.invite('person', 'ada'))).code).toBe(0);
    const keys = join(laptop.state, 'hubs.json');
    expect(fs.statSync(keys).mode & 0o777).toBe(0o600);
    const { token } = JSON.parse(laptop.read(keys)).hubs[hub.url];
    expect(await codeOf(hub.as(token)('POST /v1/let-go', { project, id, action: 'release' }))).toBe('forbidden');
    const tries = [`release ${id}`, 'hub confirm', 'hub leave', 'hub invite --person eve', 'hub serve'];
    const tried = await laptop.agent(tries.map((each) => `agency-hold ${each}; echo $?`).join('\n'));
    expect(tried.stdout).toBe('77\n'.repeat(tries.length));

    await laptop.says('release', id, '--once');
    for (const machine of machines) expect((await machine.cli('check', PUSH)).code).toBe(0);
    const racing = machines.map((each, index) =>
      each.agent(`git commit -q --allow-empty -m race && git push -f origin HEAD:main HEAD:refs/heads/race-${index}`),
    );
    await Promise.all(racing);
    expect((await laptop.sh('git ls-remote origin "race-*"')).stdout.trim().split('\n').filter(Boolean)).toHaveLength(
      1,
    );
    for (const machine of machines) expect(await machine.pushes()).toBe(false);

    await laptop.says('release', id, '--for', '10m');
    expect(await build.pushes()).toBe(true);
    expect(await laptop.says('uphold', id)).toContain('upheld on 2 of 2 machines');
    expect((await build.cli('check', PUSH)).code).toBe(1);

    expect(await build.says('release', id)).toContain('this machine alone');
    expect((await laptop.cli('check', PUSH)).code).toBe(1);
    await expect
      .poll(async () => (await laptop.hub('status')).hubs[0].claims)
      .toMatchObject([{ id, machine: 'build-7' }]);
    expect(await laptop.says('hub', 'confirm')).toContain('confirmed on 2 of 2 machines');
    expect(await laptop.pushes()).toBe(true);
    expect(laptop.journal().findLast(({ kind }) => kind === 'release').by).toEqual({
      kind: 'person',
      user: 'ada',
      signedIn: true,
    });
    expect((await build.json('inbox')).map((item) => item.id)).not.toContain(move);

    expect(await laptop.says('hold', '--replace', (await build.json('list'))[0].id, 'sleep 888')).toContain(
      'released on 2 of 2',
    );
    expect((await build.json('list')).map(({ value }) => value)).toEqual(['sleep 888']);
    await build.says('daemon', 'stop');
    expect(await laptop.says('hold', 'sleep 999')).toContain('held on 1 of 2 machines; build-7 last seen');
    expect((await build.cli('check', 'sleep 999')).code).toBe(1);
    const seen = JSON.stringify([
      await browse('GET /v1/history', { limit: 200 }),
      await browse('GET /v1/holds'),
      await browse('GET /v1/instances'),
      await browse('GET /v1/item', { project, id: move }),
    ]);
    expect(seen).toContain(PUSH);
    expect(seen).not.toMatch(/\/tmp\/|"pid"|hunter2/);
  });

  test('named tasks wait, pause and lock together, and a runner leaves its moves behind', async () => {
    const hub = await createHub(kind);
    const { machines, project } = await createTeam(hub, 'laptop', 'desk');
    const [laptop, desk] = machines;
    const env = { AGENCY_HOLD_HUB: await hub.invite('machine', 'ci', { reusable: true }) };
    const onRunner = async (script, task) => {
      const runner = await createMachine(laptop);
      const result = await runner.agent(script, ['--unattended', '--task', task], { env });
      expect(JSON.stringify(runner.journal()) + fs.readFileSync(`/proc/${runner.daemonPid()}/environ`)).not.toContain(
        new URL(env.AGENCY_HOLD_HUB).hash.slice(1),
      );
      process.kill(runner.daemonPid(), 'SIGKILL');
      return result;
    };

    expect(await onRunner('echo "[$AGENCY_HOLD_HUB]"; agency-hold clarify "Which database?"', 'migrate')).toMatchObject(
      { code: 75, stdout: expect.stringContaining('[]') },
    );
    const [question] = await laptop.json('inbox');
    expect(question.move).toMatchObject({ text: 'Which database?', by: { machine: expect.stringMatching(/^ci-/) } });
    expect((await desk.agent('true', ['--task', 'migrate'])).code).toBe(77);
    await laptop.logIn(await hub.invite('person', 'ada'));
    await laptop.says('answer', question.id, 'the staging one');
    const next = await onRunner('agency-hold list; agency-hold decline "Not on a Friday"', 'migrate');
    expect(next.stderr).toContain('the staging one');
    expect(await onRunner('echo ran', 'migrate')).toMatchObject({
      code: 77,
      stdout: '',
      stderr: expect.stringContaining('Not on a Friday'),
    });
    expect((await desk.agent('true')).code).toBe(0);
    await laptop.says('unlock', 'migrate');

    const [here, there] = machines.map((machine) =>
      machine.startAgent(`trap '' USR1; ${WORKS}`, ['--task', 'migrate']),
    );
    for (const machine of machines) await expect.poll(exists(machine, 'began')).toBe(true);
    expect(await laptop.says('pause')).toMatch(/paused on 2 of \d machines/);
    expect(await desk.states()).toContain('paused');
    await laptop.says('resume');
    expect(await desk.states()).toContain('running');

    const { call } = await hub.person('bo');
    const { instances } = await call('GET /v1/instances', { project, state: 'live' });
    const { id } = instances.find(({ machine }) => machine.name === 'desk');
    await laptop.says('pause', id);
    expect(await laptop.states()).toContain('paused');
    expect(await laptop.says('stop', 'migrate')).toMatch(/stopped on 2 of \d machines/);
    await Promise.all([here.done, there.done]);

    const running = machines.map((machine) => machine.startAgent('sleep 777', ['--task', 'deploy']));
    await expect
      .poll(async () => (await call('GET /v1/instances', { project, state: 'live' })).instances)
      .toMatchObject([{ task: 'deploy' }, { task: 'deploy' }]);
    expect(await laptop.says('stop', 'deploy')).toContain('stopped on desk');
    await Promise.all(running.map(({ done }) => done));

    const alone = desk.startAgent('agency-hold clarify "Go on?"; rm began; sleep 777');
    await expect.poll(() => laptop.json('inbox')).toMatchObject([{ move: { text: 'Go on?' } }]);
    const [{ move }] = await laptop.json('inbox');
    await laptop.says('hub', 'logout');
    expect(await laptop.cli('answer', 'yes')).toMatchObject({ code: 77, stderr: expect.stringContaining('hub login') });
    await laptop.logIn();
    expect(await laptop.says('answer', 'yes please')).toContain('answered on 1 of 1 machine');
    await expect.poll(exists(desk, 'began')).toBe(false);
    expect(await laptop.says('stop', move.instance)).toContain('stopped on desk');
    expect((await alone.done).stdout).toContain('yes please');

    await call('POST /v1/holds', { project, kind: 'command', value: PUSH });
    await expect.poll(async () => (await call('GET /v1/holds', { project })).holds[0].reading?.summary).toBeDefined();
    const order = await call('POST /v1/orders', { project, kind: 'check', text: 'git push' });
    await expect
      .poll(async () => (await call('GET /v1/order', { project, id: order.id })).outcome?.tried.verdict)
      .toBe('held');
  });

  test('without its hub a machine holds on and queues, and it refills one that has lost its database', async () => {
    const folder = scratchFolder();
    const options = { folder, database: await emptyDatabase(kind, folder) };
    const backup = await backUp(options);
    const hub = await openHub(options);
    const { machines, project } = await createTeam(hub, 'laptop', 'desk');
    const [laptop, desk] = machines;
    const env = { AGENCY_HOLD_HUB: await hub.invite('machine', 'ci', { reusable: true }) };
    await laptop.logIn(await hub.invite('person', 'ada'));
    const runner = await createMachine(laptop);
    await runner.agent(
      `agency-hold dissent --hold '${PUSH}'; agency-hold decline`,
      ['--unattended', '--task', 'ship'],
      { env },
    );
    process.kill(runner.daemonPid(), 'SIGKILL');
    const [push] = await laptop.json('list');
    const [old] = (await laptop.json('hold', 'npm publish')).holds;
    await laptop.says('release', push.id, '--once');
    await desk.says('daemon', 'stop');
    await laptop.says('release', old.id);

    await hub.close();
    expect(await laptop.pushes()).toBe(false);
    expect(await laptop.says('hold', 'sleep 777')).toContain('queued for the team');
    expect((await laptop.agent('agency-hold archive')).stderr).toContain('lost if it is destroyed');
    await laptop.says('daemon', 'stop');
    const { problems, hubs } = await laptop.json('status');
    expect(problems.join()).toContain(`out of reach since ${hubs[0].downSince}`);
    expect(hubs[0].queued).toBeGreaterThan(0);
    expect((await laptop.agent('true')).code).toBe(0);
    const fresh = await createMachine(laptop);
    expect(await fresh.agent('echo ran', [], { env })).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('cannot reach the hub'),
    });
    expect((await fresh.run(['agency-hold', 'check', 'true'], { env })).code).toBe(2);

    await backup.restore();
    const restored = await openHub(hub.options);
    const { browse } = await restored.person('vera');
    await expect.poll(async () => (await desk.json('list')).map(({ value }) => value)).toContain('sleep 777');
    const open = async () =>
      (await browse('GET /v1/holds', { project })).holds
        .filter(({ released }) => !released)
        .map(({ value }) => value)
        .sort();
    await expect.poll(open).toEqual([PUSH, 'npm publish', 'sleep 777']);
    await expect.poll(async () => (await desk.hub('status')).hubs[0].claims).toMatchObject([{ id: old.id, by: 'ada' }]);
    await desk.logIn('ada');
    await desk.says('hub', 'confirm');
    expect(await open()).toEqual([PUSH, 'sleep 777']);
    expect((await fresh.agent('true', ['--task', 'ship'], { env })).code).toBe(77);
    expect(await fresh.pushes({ env })).toBe(false);
  });

  test('an old backup gives no pass out twice, and a machine with an old journal still shares', async () => {
    let hub = await createHub(kind);
    const { machines, project } = await createTeam(hub, 'laptop');
    const [laptop] = machines;
    const early = ['journal.jsonl', 'journal.head'].map((name) => [
      join(laptop.state, name),
      laptop.read(join(laptop.state, name)),
    ]);
    const { call, browse } = await hub.person('ada');
    const [{ id }] = (await laptop.json('hold', PUSH)).holds;
    await call('POST /v1/let-go', { project, id, action: 'once' });
    await hub.close();
    const backup = await backUp(hub.options);
    hub = await openHub(hub.options);
    expect(await laptop.pushes()).toBe(true);
    await hub.close();
    await backup.restore();
    hub = await openHub(hub.options);
    expect(await laptop.pushes()).toBe(false);
    await expect.poll(async () => (await browse('GET /v1/holds')).holds[0].pass.takenBy?.name).toBe('laptop');

    await laptop.says('daemon', 'stop');
    for (const [file, text] of early) laptop.write(file, text);
    expect(await laptop.says('hold', 'npm publish')).toContain('held on 1 of 1 machine');
    expect((await laptop.json('list')).map(({ value }) => value)).toEqual([PUSH, 'npm publish']);
  });
});

test('`hub serve` invites and revokes through its daemon; clones join by name, or all at once', async () => {
  const server = await createMachine();
  await emptyDatabase('PGlite', join(server.state, 'hub'));
  fs.chmodSync(server.state, 0o700);
  if (server.ids.uid) execFileSync('chown', ['-R', `${server.ids.uid}:${server.ids.gid}`, server.state]);
  expect(
    (
      await server.sh(
        'AGENCY_HOLD_HOME=$HOME/other; agency-hold hub invite --person ada; echo $?; agency-hold daemon stop',
      )
    ).stdout,
  ).toMatch(/^77\n/);
  const serving = server.start(['agency-hold', 'hub', 'serve', '--listen', '127.0.0.1:0']);
  await expect.poll(() => serving.output.stdout).toContain('The hub is at');
  await server.says('daemon', 'stop');
  const { url } = await server.hub('invite', '--machine', 'laptop');

  const laptop = await createMachine(server);
  await laptop.says('hold', PUSH);
  await laptop.sh('git init -q ../bare && git clone -q "$(git remote get-url origin)" ../second');
  const inFolder = (name, ...args) => laptop.run(['agency-hold', ...args], { cwd: join(laptop.root, name) });
  expect(await inFolder('bare', 'hub', 'join', url)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--as NAME'),
  });
  await laptop.says('hub', 'join', url, '--all');
  expect((await inFolder('second', 'check', PUSH)).code).toBe(1);
  expect((await server.cli('hub', 'join', url)).stderr).toContain('invitation');

  await laptop.logIn((await server.hub('invite', '--person', 'ada')).url);
  expect((await inFolder('second', 'release')).code).toBe(0);
  expect(await laptop.pushes()).toBe(true);
  expect((await inFolder('second', 'hub', 'leave')).code).toBe(0);
  await laptop.says('hold', 'npm publish');
  expect((await inFolder('second', 'check', 'npm publish')).code).toBe(0);

  await server.says('hub', 'revoke', 'laptop');
  await expect.poll(async () => (await laptop.hub('status')).hubs[0].connected).toBe(false);
  expect((await laptop.cli('check', 'npm publish')).code).toBe(1);
  serving.child.kill('SIGTERM');
  expect((await serving.done).code).toBe(0);
});
