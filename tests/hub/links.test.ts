// A machine's tie to its hub: copied state folders, revocation, and what is said while it lacks the team's holds.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createMachine, createTeam } from './machines.ts';
import { createHub, openHub } from './support.ts';

/** Runs commands in the machine's project with a copy of its state folder. An `image` keeps the key file's inode. */
async function copyOf(machine, { image = false } = {}) {
  const home = `${machine.state}-copy`;
  await machine.says('daemon', 'stop');
  execFileSync('cp', ['-a', machine.state, home]);
  if (image) {
    fs.rmSync(join(home, 'hubs.json'));
    fs.linkSync(join(machine.state, 'hubs.json'), join(home, 'hubs.json'));
  }
  const says = async (...args) => {
    const { stdout, stderr } = await machine.run(['agency-hold', ...args], { env: { AGENCY_HOLD_HOME: home } });
    return stdout + stderr;
  };
  onTestFinished(() => says('daemon', 'stop'));
  return says;
}

const heldOn = async (machine) => (await machine.json('list')).map(({ value }) => value).sort();

test('a copied state folder is a machine of its own, and is revoked with its original', async () => {
  const hub = await createHub('PGlite');
  const [laptop, desk] = (await createTeam(hub, 'laptop', 'desk')).machines;
  const copy = await copyOf(laptop);
  expect(await copy('hold', 'npm publish')).toMatch(/held on 2 of 3 machines; laptop last seen/);
  expect(await laptop.says('hold', 'sleep 777')).toContain('held on 3 of 3 machines');
  expect(await heldOn(desk)).toEqual(['npm publish', 'sleep 777']);
  expect((await hub.owner('POST /v1/revoke', { name: 'laptop' })).machines).toHaveLength(2);
});

test('two images of one disk part when their events collide, and lose no hold', async () => {
  const hub = await createHub('PGlite');
  const [laptop, desk] = (await createTeam(hub, 'laptop', 'desk')).machines;
  const copy = await copyOf(laptop, { image: true });
  await copy('hub', 'status');
  for (const value of ['sleep 771', 'sleep 772']) await laptop.says('hold', value);
  await laptop.agent('true');
  await copy('hold', 'npm publish');
  await expect.poll(() => heldOn(desk)).toEqual(['npm publish', 'sleep 771', 'sleep 772']);
  expect(await desk.says('hold', 'sleep 773')).toMatch(/of 3 machines/);
});

test('what a folder that was restored in place does out of reach comes to the hub, even if it is over', async () => {
  const hub = await createHub('PGlite');
  const { machines, project } = await createTeam(hub, 'laptop');
  const [laptop] = machines;
  const files = ['journal.jsonl', 'journal.head'].map((name) => join(laptop.state, name));
  const backup = files.map((file) => laptop.read(file));
  for (const round of [1, 2, 3]) await laptop.agent(`agency-hold dissent --hold 'sleep 77${round}'`);
  await laptop.says('daemon', 'stop');
  await hub.close();
  for (const [index, file] of files.entries()) laptop.write(file, backup[index]);
  const [{ id }] = (await laptop.json('hold', 'npm publish')).holds;
  await laptop.says('release', id);
  const { browse } = await (await openHub(hub.options)).person('vera');
  const ids = async () => (await browse('GET /v1/holds', { project })).holds.map((hold) => hold.id);
  await expect.poll(ids).toContain(id);
});

test('`check` and `shell` say when the machine is revoked or cut off', async () => {
  const hub = await createHub('PGlite');
  const [laptop, desk] = (await createTeam(hub, 'laptop', 'desk')).machines;
  expect(await desk.says('shell', '-c', 'true')).toBe('');
  await hub.owner('POST /v1/revoke', { name: 'desk' });
  await expect.poll(() => desk.says('check', 'true')).toMatch(/may lack the team's latest holds.*revoked/s);
  await hub.close();
  await expect.poll(() => laptop.says('shell', '-c', 'true')).toContain("may lack the team's latest holds");
});

test('a revoked runner runs nothing until a new secret joins it, even with the hub away', async () => {
  const hub = await createHub('PGlite');
  const [laptop] = (await createTeam(hub, 'laptop')).machines;
  const runner = await createMachine(laptop);
  const step = (secret, text) => runner.run(['agency-hold', 'shell', '-c', text], { env: { AGENCY_HOLD_HUB: secret } });
  const refused = { code: 2, stdout: '', stderr: expect.stringContaining('revoked') };
  const first = await hub.invite('machine', 'ci', { reusable: true });
  expect((await step(first, 'echo ran')).stdout).toBe('ran\n');
  await hub.owner('POST /v1/revoke', { name: 'ci' });
  await laptop.says('hold', 'touch held');
  for (const secret of [first, '']) expect(await step(secret, 'echo ran')).toMatchObject(refused);

  const second = await hub.invite('machine', 'next', { reusable: true });
  expect([(await step(second, 'touch held')).code, (await step(second, 'echo ran')).stdout]).toEqual([77, 'ran\n']);
  await hub.owner('POST /v1/revoke', { name: 'next' });
  await expect.poll(() => step(second, 'echo ran')).toMatchObject(refused);
  await hub.close();
  await runner.says('daemon', 'stop');
  expect(await step(second, 'echo ran')).toMatchObject(refused);
});
