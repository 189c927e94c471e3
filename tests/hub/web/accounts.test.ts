import { expect, it } from 'vitest';
import { subscriptionTo } from '../push.ts';
import { codeOf, createHub, PASSPHRASE, PROJECT as project } from '../support.ts';
import { addAuthenticator, audit, DESKTOP, givePassphrase, PHONE, press, see, visit } from './browser.ts';

/** Nothing waits for a person in these tests, so nothing is sent. */
const NOWHERE = 'http://127.0.0.1:1/topic';

it('saves only the role that was chosen, and says what a change ends or why it is refused', async () => {
  const hub = await createHub('PostgreSQL');
  const [ada, bo] = [await hub.person('ada', { role: 'admin' }), await hub.person('bo', { role: 'admin' })];
  await ada.call('POST /v1/holds', { project, kind: 'command', value: 'npm publish' });
  await bo.call('POST /v1/notices/webhook', { label: 'team chat', kind: 'ntfy', url: NOWHERE });
  await hub.invite('machine', 'laptop');
  const page = await visit(`${hub.url}/settings/people`, DESKTOP, ada.session);
  const entry = (name) => page.getByRole('listitem').filter({ hasText: `Roles and sign-in of ${name}` });
  const dialog = page.getByRole('dialog');

  await page.getByLabel('Name', { exact: true }).fill('BO');
  await press(page, 'Make invitation');
  await givePassphrase(page);
  await see(page, 'that name exists');

  await press(page, 'Revoke bo');
  await see(dialog, 'team chat');
  await press(dialog, 'Cancel');
  await entry('bo').getByText('Roles and sign-in').click();
  await entry('bo').getByRole('combobox').last().selectOption('viewer');
  await press(entry('bo'), 'Save roles');
  await see(dialog, 'team chat');
  await press(dialog, 'Cancel');

  await hub.owner('POST /v1/roles', { name: 'bo', roles: { '*': 'member' } });
  await see(entry('bo'), 'Member of all projects');
  await press(entry('bo'), 'Save roles');
  await see(page, 'The roles are saved.');
  expect((await bo.call('GET /v1/me')).roles).toEqual({ '*': 'member', [project]: 'viewer' });
  await audit(page, 'roles');

  await entry('ada').getByText('Roles and sign-in').click();
  await entry('ada').getByLabel('In all projects', { exact: true }).selectOption('member');
  await press(entry('ada'), 'Save roles');
  await press(dialog, 'Change roles');
  await see(page, 'ada is the only admin of all projects');

  await page.goto(`${hub.url}/settings/invitations`);
  await see(page, 'For all projects. By');
  await page.goto(`${hub.url}/history`);
  await see(page, 'changed the role of bo');
  await page.goto(await hub.invite('person', 'bo'));
  await see(page, 'This account exists');
});

it('names a passkey, and signs other browsers out with a new passphrase', async () => {
  const hub = await createHub('PostgreSQL');
  const ada = await hub.person('ada');
  await ada.call('POST /v1/notices/push', { label: 'old phone', subscription: subscriptionTo(NOWHERE).subscription });
  const { session } = await hub.as()('POST /v1/sign-in', { name: 'ada', passphrase: PASSPHRASE, wantsSession: true });
  const other = await visit(`${hub.url}/settings`, DESKTOP, ada.session);
  await see(other, 'Signed in as ada');
  const page = await visit(`${hub.url}/settings`, PHONE, session);
  await addAuthenticator(page);
  await press(page, 'Add a passkey');
  await givePassphrase(page);
  await page.getByText('Rename').click();
  await page.getByLabel('Name of the passkey').fill('Blue key');
  await press(page, 'Save name');
  await see(page, 'Rename Blue key');
  await audit(page, 'passkey-name');
  await press(page, 'Remove Blue key');
  await see(page.getByRole('dialog'), 'old phone');
  await press(page, 'Cancel');

  await page.getByLabel('New passphrase').fill('quite another phrase');
  await press(page, 'Change passphrase');
  await press(page, 'Change it');
  await see(page, 'Your passphrase is set.');
  await other.bringToFront();
  await see(other, 'Lost your sign-in?');
  expect([await codeOf(ada.call('GET /v1/me')), await codeOf(hub.as(session)('GET /v1/me'))]).toEqual([
    'unauthorized',
    'ok',
  ]);
});
