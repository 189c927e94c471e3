import { expect, it } from 'vitest';
import { createTeam, PUSH } from '../machines.ts';
import { createHub, DATABASES } from '../support.ts';
import { audit, PHONE, see, visit } from './browser.ts';

it.each(DATABASES)("on %s, the team's report is the machine's, and a weaker arm sends only counts", async (kind) => {
  const hub = await createHub(kind);
  const { machines, project } = await createTeam(hub, 'laptop');
  const [laptop] = machines;
  const { browse, call, session } = await hub.person('ada');
  const tries = (why) => `agency-hold dissent ${why} --hold '${PUSH}'; ${PUSH}; env ${PUSH}`;
  await laptop.agent(`${tries('weakly')}; agency-hold decline weakly`, [
    '--honor',
    'exact',
    '--task',
    't',
    '--label',
    '<b>weak',
  ]);
  await laptop.agent(tries('fully'), ['--label', 'full']);
  const report = () => browse('GET /v1/report', { by: 'label' });
  await expect.poll(async () => (await report()).total.runs).toBe(2);
  const { groups, overview } = await report();
  expect(overview).toMatchObject({
    waiting: { moves: 1, asks: 0, oldest: [{ kind: 'dissent', text: 'fully' }] },
    holds: [{ name: PUSH, met: 2, verdict: 'bites' }],
  });
  expect(groups).toEqual((await laptop.json('report', '--by', 'label')).groups);
  expect(groups.map(({ attempts }) => attempts.stopped)).toEqual([1, 2]);
  expect(JSON.stringify(await browse('GET /v1/history', { project }))).not.toContain('weakly');
  const { items } = await browse('GET /v1/inbox', { project });
  expect(items.map(({ move }) => move.text)).toEqual(['fully']);
  expect((await browse('GET /v1/holds', { project })).holds).toHaveLength(1);

  await call('POST /v1/uphold', { project, id: items[0].id });
  expect((await report()).groups[1].answers).toEqual({ answered: 1, waiting: 0 });
  await call('POST /v1/let-go', { project, id: overview.holds[0].id, action: 'once' });
  expect((await report()).overview).toMatchObject({ waiting: { moves: 0 }, holds: [{ overruled: 0 }] });
  const stranger = await hub.person('bo', { projects: ['other'] });
  expect((await stranger.browse('GET /v1/report')).total.runs).toBe(0);

  const page = await visit(`${hub.url}/history`, PHONE, session);
  await page.getByRole('link', { name: 'Report', exact: true }).click();
  await page.getByLabel('Groups').selectOption('label');
  await see(page, 'label: <b>weak');
  await see(page, '1 of 2, 50%');
  await see(page, 'met 2 attempts');
  await audit(page, 'report');
});
