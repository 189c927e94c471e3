import { expect, test } from 'vitest';
import { createTeam, PUSH } from './machines.ts';
import { codeOf, createHub } from './support.ts';

const SLOW = { timeout: 120_000 };

test('no secret reaches the team, from a run, a terminal or the web, and the holds bind', SLOW, async () => {
  const hub = await createHub('PGlite');
  const { machines, project } = await createTeam(hub, 'laptop', 'build');
  const [laptop, build] = machines;
  const grace = await hub.person('grace');
  await laptop.logIn(await hub.invite('person', 'ada'));

  await laptop.sh(
    'DEPLOY_TOKEN=hunter2ofrun agency-hold run --task t --unattended -- agency-hold clarify "Is hunter2ofrun it?"',
  );
  expect(await laptop.says('answer', 'use hunter2ofrun or https://bot:hunter2@git.example/x')).toContain(
    'reaches the agent masked',
  );

  const hold = { project, kind: 'command', value: PUSH, reason: 'it has password = hunter2' };
  expect((await grace.call('POST /v1/holds', hold)).reason).toBe('it has password = ***');
  expect(await codeOf(grace.call('POST /v1/holds', { ...hold, value: 'mysql -phunter2' }))).toBe('bad-request');
  await expect.poll(() => build.says('list'), SLOW).toContain(PUSH);
  const { id } = await grace.call('POST /v1/orders', { project, kind: 'check', text: `API_TOKEN=hunter2 ${PUSH}` });
  const order = () => grace.call('GET /v1/order', { project, id });
  await expect.poll(async () => (await order()).outcome?.tried.verdict, SLOW).toBe('held');
  expect(await build.pushes()).toBe(false);

  const seen = JSON.stringify([await grace.call('GET /v1/history', { project }), await order(), build.journal()]);
  expect(seen).toContain('use *** or https://bot:***@');
  expect(seen).not.toContain('hunter2');
});
