import { expect, it } from 'vitest';
import { createTeam, PUSH } from '../machines.ts';
import { codeOf, createHub } from '../support.ts';
import { audit, givePassphrase, PHONE, press, see, visit } from './browser.ts';

it('refuses one waiting attempt from a phone, and lets the next run only after a sign-in', async () => {
  const hub = await createHub('PGlite');
  const { machines, project } = await createTeam(hub, 'laptop');
  const [laptop] = machines;
  const ada = await hub.person('ada');
  await laptop.says('hold', '--ask', 'git push');
  const agent = laptop.startAgent(`git push origin main:first; ${PUSH}; sleep 777`);
  const inbox = async () => (await ada.call('GET /v1/inbox')).items;
  await expect.poll(inbox).toMatchObject([{ instance: { asks: [{ attempt: 'git push origin main:first' }] } }]);
  const [{ instance }] = await inbox();
  const first = { project, instance: instance.id };
  expect(await codeOf(ada.browse('POST /v1/orders', { ...first, kind: 'release', text: instance.asks[0].id }))).toBe(
    'bad-request',
  );

  const page = await visit(hub.url, PHONE, ada.session);
  page.setDefaultTimeout(30_000);
  await see(page, 'git push origin main:first');
  await audit(page, 'a waiting attempt');
  await press(page, 'Refuse it');
  await expect.poll(() => agent.output.stderr).toContain('said no');
  await expect.poll(inbox).toMatchObject([{ instance: { asks: [{ attempt: expect.not.stringContaining('first') }] } }]);
  expect(await codeOf(ada.call('POST /v1/let-run', { ...first, attempt: instance.asks[0].id }))).toBe('not-found');
  await see(page, (await inbox())[0].instance.asks[0].attempt);
  await expect.poll(() => page.getByRole('main').innerText(), { timeout: 5000 }).not.toContain('main:first');
  await press(page, 'Let it run');
  await givePassphrase(page);
  await see(page, 'It went on');
  await expect.poll(laptop.pushed).toBe(true);
  await expect.poll(inbox).toEqual([]);
});
