// Who is asking, what comes first and `uphold --all`, across machines.
import { expect, test } from 'vitest';
import { createTeam, PUSH } from './machines.ts';
import { createHub } from './support.ts';

test('the hub and other machines name the agent, put it first, and show a refusal after an uphold', async () => {
  const hub = await createHub('PGlite');
  const { machines, project } = await createTeam(hub, 'laptop', 'desk');
  const [laptop, desk] = machines;
  const ada = await hub.person('ada');
  const atHub = async () => (await ada.call('GET /v1/inbox', { project })).items;
  const [{ id: push }] = (await laptop.json('hold', PUSH)).holds;
  await laptop.sh('git worktree add -q ../billing -b vat');
  const inBilling = { cwd: `${laptop.root}/billing` };
  await laptop.agent(`${PUSH}; agency-hold dissent freed --hold 'git tag v2'`, ['--task', 'first'], inBilling);
  await laptop.agent('agency-hold clarify which', ['--unattended', '--task', 'refunds'], inBilling);
  const who = { agent: 'bash', task: 'refunds', worktree: 'billing', branch: 'vat', machine: 'laptop' };
  await expect
    .poll(atHub)
    .toMatchObject([{ move: { kind: 'clarify' }, who }, { id: push, who: { ...who, task: 'first' } }, {}]);
  await expect.poll(() => desk.json('inbox')).toMatchObject([{ who, blocked: true }, { move: { text: 'freed' } }]);

  const freed = (await atHub())[2];
  await desk.cli('release', freed.id, '--for', '1h');
  await expect.poll(async () => (await atHub())[2].holds[0].claim).toBeDefined();
  // A later hold that has arrived shows that the laptop has heard of the claim.
  await desk.cli('hold', 'git tag v3');
  await expect.poll(() => laptop.json('list')).toHaveLength(3);
  expect(await laptop.says('uphold', '--all')).toContain('would take back a release');
  await expect.poll(async () => (await atHub()).map(({ move }) => move?.kind)).toEqual(['clarify', 'dissent']);
  expect((await desk.json('list')).map(({ state }) => state)).toEqual(['held', 'lifted', 'held']);

  await desk.agent(PUSH, ['--task', 'again']);
  await expect
    .poll(async () => (await atHub()).find(({ id }) => id === push)?.who)
    .toMatchObject({ task: 'again', machine: 'desk' });
  await ada.call('POST /v1/uphold', { project, id: push });
  await expect.poll(async () => (await desk.json('inbox')).map(({ id }) => id)).not.toContain(push);
  await expect.poll(async () => (await atHub()).map(({ id }) => id)).not.toContain(push);
});
