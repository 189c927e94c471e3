import { expect, it } from 'vitest';
import { createHub } from '../support.ts';
import { audit, givePassphrase, PHONE, press, see, visit } from './browser.ts';

it("shows a revoked admin's webhook as ended, and asks before it removes one", async () => {
  const hub = await createHub('PostgreSQL');
  const [ada, bob] = [await hub.person('ada', { role: 'admin' }), await hub.person('bob', { role: 'admin' })];
  await bob.call('POST /v1/notices/webhook', { label: 'ops', kind: 'ntfy', url: `${hub.localUrl}/topic` });
  await hub.owner('POST /v1/revoke', { name: 'bob' });
  const page = await visit(`${hub.url}/settings/notices`, PHONE, ada.session);
  await see(page, 'bob, who added it, was revoked');
  await audit(page, 'ended-webhook');
  const left = async () => (await ada.browse('GET /v1/notices')).targets.length;
  await press(page, 'Remove ops');
  await press(page.getByRole('dialog', { name: 'Remove ops?' }), 'Cancel');
  expect(await left()).toBe(1);
  await press(page, 'Remove ops');
  await press(page.getByRole('dialog'), 'Remove');
  await givePassphrase(page);
  await expect.poll(left).toBe(0);
});
