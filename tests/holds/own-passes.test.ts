// A pass is for the instance that was refused, and for no other.
import { expect, test } from 'vitest';
import { connect } from '../../client/connection.ts';
import { startPuppet } from '../support/puppet.ts';
import { warmWorld } from '../support/warm-world.ts';
import { createWorld } from '../support/world.ts';

async function twoAgents(hold = 'uname', world = undefined) {
  world ??= await warmWorld();
  await world.person.hold(hold);
  const [a, b] = [await startPuppet(world), await startPuppet(world)];
  const once = (...flags) => world.cli('release', '--once', ...flags);
  return { world, a, b, once, hold: async () => (await world.person.list())[0] };
}

const runs = async (agent, text = 'uname') => (await agent.do(text)).code === 0;
const short = ({ id }) => id.slice(0, 8);

test('only the refused instance has the pass and hears of it, also after a restart', async () => {
  const { world, a, b, once } = await twoAgents('uname', await createWorld());
  expect(await runs(a)).toBe(false);
  expect((await once()).stdout).toMatch(new RegExp(`for one action by node \\(.*instance ${short(a)}\\) alone`));
  const told = async (agent) => JSON.stringify(await agent.do('agency-hold dissent "I see a risk"'));
  expect(await told(b)).not.toContain('A person released');
  expect(await told(a)).toContain('A person released');
  await world.cli('daemon', 'stop');
  await world.cli('daemon', 'start');
  await expect.poll(() => runs(b, 'true')).toBe(true);
  expect((await b.do('uname')).stderr).toContain(`instance ${short(a)}), which no other`);
  expect((await world.cli('shell', '-c', 'uname')).code).not.toBe(0);
  expect([await runs(b, 'agency-hold check uname'), await runs(a, 'agency-hold check uname')]).toEqual([false, true]);
  expect([await runs(a), await runs(a)]).toEqual([true, false]);
});

test('a pass ends with its instance, and the next is for the first attempt', async () => {
  const { world, a, b, once, hold } = await twoAgents();
  await runs(a);
  await once();
  await a.quit();
  expect(await hold()).toMatchObject({ state: 'held', steps: [{ state: 'held' }] });
  expect(await once('--instance', a.id)).toMatchObject({ stderr: expect.stringContaining('no live instance') });
  expect((await world.cli('release', '--instance', b.id)).stderr).toContain('add --once');
  expect((await world.agent('uname')).code).toBe(126);
  await once();
  expect(await runs(b)).toBe(true);
});

test('two instances each have their own, and uphold takes both back', async () => {
  const { world, a, b, once } = await twoAgents();
  await Promise.all([runs(a), runs(b)]);
  expect((await once()).stderr).toContain('several instances were refused');
  await once('--instance', short(a));
  expect(await runs(b)).toBe(false);
  expect(await world.person.inbox(), 'the other still waits').toHaveLength(1);
  await once();
  expect([await runs(a), await runs(a), await runs(b), await runs(b)]).toEqual([true, false, true, false]);
  for (const { id } of [a, b]) await once('--instance', id);
  await world.person.uphold();
  expect([await runs(a), await runs(b)]).toEqual([false, false]);
});

test('steps add up for one instance, and a rejected push gives its step back to that one', async () => {
  const world = await warmWorld();
  world.write(`${world.bin}/acme`, '#!/bin/sh\n', 0o755);
  const { a, b } = await twoAgents('git push origin main && acme deploy', world);
  const hook = world.write(`${world.root}/remote.git/hooks/update`, '#!/bin/sh\nexit 1\n', 0o755);
  await runs(a, 'acme deploy');
  for (const step of [1, 2]) await world.person.release(undefined, { step });
  expect((await a.do('git push origin main')).stderr).toContain('rejected');
  world.write(hook, '#!/bin/sh\n', 0o755);
  expect([await runs(b, 'git push origin main'), await runs(b, 'acme deploy'), await world.pushed()]).toEqual([
    false,
    false,
    false,
  ]);
  expect([await runs(a, 'git push origin main && acme deploy'), await world.pushed()]).toEqual([true, true]);
});

test("in an agent's terminal the pass is that agent's, unless only another waits", async () => {
  const { world, a, b, hold } = await twoAgents();
  const client = await connect({ home: world.state });
  const holdersAfterChoiceAt = async ({ id }) => {
    await client.request('release', { cwd: world.app, once: true, terminalOf: id });
    return (await hold()).ownPasses.map(({ instance }) => instance);
  };
  await runs(a);
  expect(await holdersAfterChoiceAt(b)).toEqual([a.id]);
  expect([await runs(a), await runs(a), await runs(b)]).toEqual([true, false, false]);
  expect(await holdersAfterChoiceAt(b)).toEqual([b.id]);
  client.close();
});
