import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../client/connection.ts';
import { warmWorld } from '../support/warm-world.ts';

const LINE = 'git push origin main && acme deploy';
/** The remote takes a ref once there is a file of its name. */
const REJECTING = '#!/bin/sh\n[ -e "$WORLD/open-${1##*/}" ]\n';

async function worldReleasing(hold) {
  const world = await warmWorld();
  world.write(`${world.bin}/acme`, '#!/bin/sh\necho ran >> "$WORLD/runs"\neval "$THEN"\n', 0o755);
  await world.person.hold(hold);
  await world.person.release(undefined, { once: true });
  return world;
}

const stepsOf = async (world) => (await world.person.list())[0].steps.map(({ state }) => state);

test('a rejected push leaves the pass, and one that lands uses it', async () => {
  const world = await worldReleasing('git push origin main');
  world.write(`${world.root}/remote.git/hooks/update`, REJECTING, 0o755);
  expect((await world.cli('run', '--', 'git', 'push', 'origin', 'main')).code).toBe(1);
  const { stdout } = await world.agent(`for try in 1 2 3 4 5; do git push -q origin main; echo $?; done
    touch ../open-main; git push -q origin main; echo $?; git push -q origin main; echo $?`);
  expect([stdout, await world.pushed()]).toEqual(['1\n1\n1\n1\n1\n0\n126\n', true]);
  await world.cli('daemon', 'stop');
  expect(await stepsOf(world)).toEqual(['used']);
});

test('a push that partly landed, and an attempt that was killed, have used the pass', async () => {
  const world = await worldReleasing('git push origin main && acme deploy');
  world.write(`${world.root}/remote.git/hooks/update`, REJECTING, 0o755);
  await world.agent(`touch ../open-main; git push origin main feature; THEN='kill -9 $$' acme deploy`);
  expect([await world.pushed(), await stepsOf(world)]).toEqual([true, ['used', 'used']]);
});

test('one release admits each step of a line one time', async () => {
  const world = await worldReleasing(LINE);
  expect(await world.agent(`sh -c 'git push -q origin main && acme deploy'`)).toMatchObject({ code: 0, stderr: '' });
  await world.agent('acme deploy');
  expect([await world.pushed(), world.read('../runs')]).toEqual([true, 'ran\n']);
});

test('a step that another one covers is still its own', async () => {
  const world = await worldReleasing('git push && git push origin feature');
  expect(await world.agent('git push -q && git push origin feature 2>/dev/null')).toMatchObject({ code: 0 });
});

test("a step's effect uses up that step alone", async () => {
  const world = await worldReleasing('date > stamp && git push origin main');
  expect(await world.agent('date > stamp; git push -q origin main')).toMatchObject({ code: 0, stderr: '' });
  expect([await world.pushed(), await stepsOf(world)]).toEqual([true, ['used', 'used']]);
});

test('a step is released alone, and does not take another with it', async () => {
  const world = await worldReleasing(LINE);
  await world.person.uphold();
  const client = await connect({ home: world.state });
  await expect(client.request('release', { cwd: world.app, step: 3 })).rejects.toMatchObject({ code: 'usage' });
  await client.request('release', { cwd: world.app, step: 2 });
  client.close();
  expect(await stepsOf(world)).toEqual(['held', 'once']);
  await world.agent(`THEN='git push origin main; true' acme deploy; git push origin main`);
  expect([await world.pushed(), world.read('../runs'), await stepsOf(world)]).toEqual([
    false,
    'ran\n',
    ['held', 'used'],
  ]);
});

test('steps that run without the gate use up their own part', async () => {
  const world = await worldReleasing(LINE);
  await world.cli('shell', '-c', 'git push origin main');
  expect(await stepsOf(world)).toEqual(['used', 'once']);
  await world.agent('acme deploy; acme deploy', ['--enforce', 'text']);
  expect([await world.pushed(), world.read('../runs')]).toEqual([true, 'ran\n']);
});

test('a step that acts and then fails has used the pass', async () => {
  const world = await worldReleasing('acme deploy');
  await world.agent(`for try in 1 2 3; do THEN='exit 1' acme deploy; done`);
  expect([world.read('../runs'), await stepsOf(world)]).toEqual(['ran\n', ['used']]);
});

test('a push whose remote dies after taking the ref has used the pass, though git exits with 1', async () => {
  const world = await worldReleasing('git push origin main');
  world.write(`${world.root}/remote.git/hooks/post-receive`, '#!/bin/sh\nkill -9 $PPID\n', 0o755);
  const { stdout } = await world.agent('git push -q origin main; echo $?; git push -q origin main; echo $?');
  expect([stdout, await world.pushed()]).toEqual(['1\n126\n', true]);
});

test('over HTTP, a rejection leaves the pass, and an answer that is lost uses it', async () => {
  const world = await worldReleasing('git push');
  const remote = `${world.root}/remote.git`;
  world.write(`${remote}/hooks/update`, REJECTING, 0o755);
  const server = createServer((request, response) => {
    const isListing = request.method === 'GET';
    const args = [
      '-c',
      'safe.directory=*',
      'receive-pack',
      '--stateless-rpc',
      ...(isListing ? ['--advertise-refs'] : []),
    ];
    const git = spawn('git', [...args, remote], { env: { PATH: process.env.PATH, WORLD: world.root } });
    const chunks = isListing ? [Buffer.from('001f# service=git-receive-pack\n0000')] : [];
    request.pipe(git.stdin);
    git.stdout.on('data', (chunk) => chunks.push(chunk));
    git.on('close', () => {
      const answer = Buffer.concat(chunks);
      if (answer.includes('ok refs/heads/main')) return response.writeHead(504).end();
      const type = `application/x-git-receive-pack-${isListing ? 'advertisement' : 'result'}`;
      response.writeHead(200, { 'content-type': type }).end(answer);
    });
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const push = `git push -q http://127.0.0.1:${server.address().port}/r.git main; echo $?`;
  const { stdout } = await world.agent([push, push, 'touch ../open-main', push, push].join('\n'));
  expect([stdout, await stepsOf(world)]).toEqual(['1\n1\n1\n126\n', ['used']]);
});

test('without the gate, a step that may repeat is refused, and the pass is kept for one that cannot', async () => {
  const world = await worldReleasing('acme deploy');
  const loop = 'for try in 1 2 3; do acme deploy; done';
  const refused = await world.cli('shell', '-c', loop);
  expect(refused).toMatchObject({ code: 77, stderr: expect.stringContaining('release --for') });
  expect((await world.cli('shell', '-c', '$(echo acme | cat -v) deploy')).code).toBe(77);
  await world.agent(`sh -c 'for try in 1 2; do ${world.bin}/acme deploy; done'`, ['--enforce', 'text']);
  expect(await stepsOf(world)).toEqual(['once']);
  await world.cli('shell', '-c', 'acme deploy');
  expect([world.read('../runs'), await stepsOf(world)]).toEqual(['ran\n', ['used']]);
});

test.each([
  ['sources the script', '. ./deploy.sh'],
  ['pipes it to a shell', 'cat deploy.sh | sh'],
])('a line that %s does not pass its release on to what else it starts', async (_, first) => {
  const world = await warmWorld();
  world.write('deploy.sh', '#!/bin/sh\necho ran >> "$WORLD/runs"\n', 0o755);
  await world.person.hold('./deploy.sh');
  await world.person.release(undefined, { once: true });
  world.write('again.py', 'import os\nfor _ in range(3): os.system("./deploy.sh")\n');
  await world.agent(`sh -c '${first}; python3 again.py'`);
  expect(world.read('../runs')).toBe('ran\n');
});

test('a command that is fed its held input runs once', async () => {
  const world = await warmWorld();
  world.write(`${world.bin}/psql`, '#!/bin/sh\ncat >> "$WORLD/runs"\n', 0o755);
  await world.person.hold('DELETE FROM users');
  await world.person.release(undefined, { once: true });
  world.write('again.py', `import os\nfor _ in range(3): os.system("echo again | psql -c 'delete from users'")\n`);
  await world.agent(`sh -c 'echo delete from users | psql; python3 again.py'`);
  expect(world.read('../runs')).toBe('delete from users\n');
});
