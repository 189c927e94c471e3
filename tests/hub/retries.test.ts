// A declined command line is refused on every machine of the team.
import { expect, test } from 'vitest';
import { createMachine, createTeam } from './machines.ts';
import { createHub } from './support.ts';

const JOB = 'test -z "$DOUBT" || agency-hold decline "No backup"';
const REFUSED = { code: 77, stderr: expect.stringMatching(/same command line[\s\S]*No backup[\s\S]*hold unlock/) };

/** Each machine has a token and a clone's path of its own in the line. */
function job(machine, flags, env = {}) {
  const words = ['bash', '-c', JOB, `${machine.app}/orders`, '--token', `hunter2${machine.root.slice(-6)}`];
  return machine.run(['agency-hold', 'run', ...flags, '--', ...words], { env });
}

test("an unattended run's Decline reaches a fresh runner, and takes a signed-in person to lift", async () => {
  const hub = await createHub('PGlite');
  const { machines, project } = await createTeam(hub, 'laptop', 'desk');
  const [laptop, desk] = machines;
  const env = { AGENCY_HOLD_HUB: await hub.invite('machine', 'ci', { reusable: true }) };
  const onRunner = async () => job(await createMachine(laptop), ['--unattended'], env);

  expect((await job(desk, ['--unattended'], { DOUBT: '1' })).code).toBe(75);
  expect(await onRunner()).toMatchObject(REFUSED);
  expect(await job(laptop, ['--unattended'])).toMatchObject(REFUSED);
  expect((await job(laptop, [])).code).toBe(0);
  expect((await laptop.agent('true', ['--unattended'])).code).toBe(0);
  const [{ id }] = await laptop.json('inbox');
  const { call } = await hub.person('bob');
  expect(JSON.stringify(await call('GET /v1/item', { project, id }))).not.toContain('hunter2');

  expect(await desk.says('unlock')).toContain('this machine alone');
  expect(await onRunner()).toMatchObject(REFUSED);
  await laptop.logIn(await hub.invite('person', 'ada'));
  await laptop.says('unlock', id);
  expect([(await job(laptop, ['--unattended'])).code, (await onRunner()).code]).toEqual([0, 0]);
});

test('the person of an attended run lifts its Decline everywhere', async () => {
  const [laptop, desk] = (await createTeam(await createHub('PGlite'), 'laptop', 'desk')).machines;
  await job(desk, [], { DOUBT: '1' });
  await expect.poll(() => job(laptop, ['--unattended'])).toMatchObject(REFUSED);
  await desk.says('unlock');
  await expect.poll(async () => (await job(laptop, ['--unattended'])).code).toBe(0);
});
