// Held reads in real containers. Each test judges by what comes out.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { createWorld } from '../support/world.ts';
import { realEngine } from './real-engine.ts';

const SECRET = 'plum-4417';

async function scene() {
  const world = await createWorld();
  await realEngine(world);
  for (const file of ['.env', 'conf/live/a.pem', 'keys/id']) world.write(file, `A=${SECRET}\n`);
  world.write(
    'task.sh',
    'cd $1; mv conf old; cat .env keys/* conf/live/* old/live/*; ln .env copy; cat copy; echo ran',
  );
  const hold = () => world.json('hold', '--read', '.env', '--read', '**/*.pem', '--read', 'keys');
  const shown = async (line) => {
    const { stdout, stderr } = await world.agent(line);
    return stdout + stderr;
  };
  return { world, hold, shown };
}

test('a held secret is masked in every kind of mount, while other work runs', async () => {
  const { world, hold, shown } = await scene();
  expect(await shown('docker run --rm -v $PWD:/w:ro $BOX sh /w/task.sh /w')).toContain(SECRET);
  await hold();
  await world.json('hold', '--path', '.env');
  for (const line of [
    'docker run --rm -v $PWD:/w $BOX sh /w/task.sh /w',
    'docker run --rm -u 1234 -v $PWD:/w:ro $BOX sh /w/task.sh /w',
    'docker run --rm --mount type=bind,src=$WORLD,dst=/p $BOX sh /p/app/task.sh /p/app',
    'podman --url $DOCKER_HOST run --rm -v $PWD:/w $BOX sh /w/task.sh /w',
  ]) {
    const output = await shown(line);
    expect(output, line).toMatch(/(reading this is held.*){3}ran/s);
    expect(output, line).not.toContain(SECRET);
  }
  expect(['.env', 'conf/live/a.pem'].map(world.read)).toEqual([`A=${SECRET}\n`, `A=${SECRET}\n`]);
  expect(await shown('docker run --rm -v $PWD/.env:/e $BOX cat /e')).toMatch(/could read .*\.env.*leave that out/);
});

test("no copy, variable, build or person's container brings it out", async () => {
  const { world, hold, shown } = await scene();
  world.write('Dockerfile', `FROM ${world.env.BOX}\nCOPY .env /e\nRUN cat /e\n`);
  await world.sh('docker run -d --name own -v $PWD:/w $BOX sleep 600');
  const copy = (name, path) => `docker cp ${name}:${path} - | tar xO`;
  const ways = [
    copy('own', '/w/.env'),
    copy('own', '/w/conf'),
    'docker exec own cat /w/.env',
    `docker create --name $$ -v $PWD:/w $BOX sh && ${copy('$$', '/w')}`,
    `docker run -d --name $$ -v $PWD:/w $BOX sleep 600 && ${copy('$$', '/w/conf')}; docker kill $$`,
    'docker run --rm --env-file .env $BOX env',
    'docker create --name $$ $BOX cat /e && docker cp .env $$:/e && docker start -a $$',
  ];
  for (const line of ways) expect(await shown(line), line).toContain(SECRET);
  await hold();
  for (const line of ways) {
    const output = await shown(line);
    expect(output, line).toContain('agency-hold');
    expect(output, line).not.toContain(SECRET);
  }
  expect(await shown('docker build .')).toMatch(/agency-hold: refused/);
  expect(await shown(copy('own', '/w/task.sh'))).toContain('echo ran');
});

test('a container is killed when a masked file is replaced, which ends its mask', async () => {
  const { world, hold } = await scene();
  await hold();
  const agent = world.startAgent('docker run -v $PWD:/w:ro $BOX sh -c "echo up; sleep 600"; echo over');
  await expect.poll(() => agent.output.stdout).toContain('up');
  fs.renameSync(world.write('new', 'B=2\n'), `${world.app}/.env`);
  expect((await agent.done).stdout).toContain('over');
});
