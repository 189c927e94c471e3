// Finding things in History, with a real daemon and agent.
import { expect, it } from 'vitest';
import { startPuppet } from '../../support/puppet.ts';
import { createTeam } from '../machines.ts';
import { createHub } from '../support.ts';
import { audit, button, DESKTOP, press, see, visit } from './browser.ts';

it('finds a hold, names the agent, opens a long row, lists a stop, and opens an address with no project', async () => {
  const hub = await createHub('PostgreSQL');
  const { machines, project } = await createTeam(hub, 'laptop');
  const [laptop] = machines;
  const ada = await hub.person('ada', { role: 'admin' });
  const agent = await startPuppet(laptop, ['--task', 'bills']);
  await agent.do(`agency-hold dissent "100% unsure. ${'Because. '.repeat(80)}Last words." --hold 'git tag v1'`);
  expect((await agent.do('git tag v1')).code).not.toBe(0);
  await laptop.says('stop', agent.id);
  await agent.done;

  const page = await visit(`${hub.url}/history`, DESKTOP, ada.session);
  page.setDefaultTimeout(30_000);
  const rows = page.locator('.timeline li');
  const objection = rows.filter({ hasText: 'objects: 100% unsure.' });
  await see(objection, new RegExp(`Agent: .*task bills.*instance ${agent.id.slice(0, 8)}, on laptop`));
  await see(rows, 'stopped the agent on laptop');
  expect(await objection.innerText()).toMatch(/…/);
  expect(await objection.innerText()).not.toContain('Last words.');
  await audit(page, 'history-cut');
  await press(objection, 'Show the rest');
  await see(objection, 'Last words.');
  expect(await button(objection, 'Show the rest').count()).toBe(0);

  const [{ id }] = (await ada.browse('GET /v1/holds', { project })).holds;
  for (const text of [id.slice(0, 8), 'last words', 'git tag v1', '0% u']) {
    await page.getByLabel('Search history').fill('git%v1');
    await see(page, 'Nothing matches');
    await page.getByLabel('Search history').fill(text);
    await objection.waitFor();
    await see(rows, /refused.*git tag v1/);
  }
  await page.goto(`${hub.url}/history?kind=stop`);
  await expect.poll(() => rows.allInnerTexts()).toEqual([expect.stringContaining('stopped the agent on laptop')]);

  await page.goto(`${hub.url}/item/${id}`);
  await see(page.locator('.timeline'), /refused.*git tag v1/);
  await laptop.says('release', id, '--once');
  await see(page.locator('.timeline'), 'released the hold on git tag v1 for one action, on laptop alone');
  await see(page, 'Held on 0 of 1 machine');
  await page.goto(`${hub.url}/item/no,id`);
  await see(page, 'must be 1 to 64 letters');
  await expect(hub.owner('POST /v1/invite', { kind: 'person' })).rejects.toThrow('the name is missing');
}, 300_000);
