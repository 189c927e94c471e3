import { expect, it } from 'vitest';
import { codeOf, createHub, DATABASES, openHub, PASSPHRASE } from '../support.ts';
import {
  addAuthenticator,
  audit,
  button,
  DESKTOP,
  givePassphrase,
  openTab,
  PHONE,
  press,
  see,
  visit,
} from './browser.ts';

/** A passkey's answer, asked for by the page itself and not by the app. */
const answerTo = (page, challenge, userVerification = 'required') =>
  page.evaluate(
    async (options) =>
      (
        await navigator.credentials.get({ publicKey: PublicKeyCredential.parseRequestOptionsFromJSON(options) })
      ).toJSON(),
    { challenge, userVerification },
  );

it.each(DATABASES)('takes an answer once, from its own address, of a verified person, on %s', async (database) => {
  const hub = await createHub(database);
  const page = await visit(await hub.invite('person', 'ada'), PHONE);
  const device = await addAuthenticator(page);
  await press(page, 'Create a passkey');
  await see(page, 'No machine has joined yet');
  // Hub processes that share a database take each other's challenges.
  const second = database === 'PGlite' ? hub : await openHub({ ...hub.options, listen: '127.0.0.1:0', url: hub.url });
  const challenge = async () => (await hub.as()('POST /v1/passkeys/challenge')).challenge;
  const signIn = (credential) => codeOf(second.as()('POST /v1/passkeys/sign-in', { credential }));

  const [older, answer] = [await answerTo(page, await challenge()), await answerTo(page, await challenge())];
  expect((await Promise.all([signIn(answer), signIn(answer)])).sort()).toEqual(['not-found', 'ok']);
  expect(await signIn(older), 'a counter that went back').toBe('forbidden');
  expect(await signIn(await answerTo(page, 'x'.repeat(40))), 'a challenge of its own').toBe('not-found');
  const sound = await answerTo(page, await challenge());
  expect(await signIn({ ...sound, response: { ...sound.response, signature: answer.response.signature } })).toBe(
    'forbidden',
  );
  await device('setResponseOverrideBits', { isBadUV: true });
  expect(await signIn(await answerTo(page, await challenge(), 'discouraged')), 'nobody verified').toBe('forbidden');
  await device('setResponseOverrideBits', {});

  const restoring = await hub.invite('person', 'ada');
  expect(await signIn(await answerTo(page, await challenge()))).toBe('ok');
  await page.goto(restoring);
  await page.getByLabel('New passphrase').fill(PASSPHRASE);
  await press(page, 'Use this passphrase');
  await see(page, 'No machine has joined yet');
  expect(await signIn(await answerTo(page, await challenge())), 'after a restored sign-in').toBe('unauthorized');
});

it('adds and removes a passkey, keeps a way in, and says where passkeys do not work', async () => {
  const hub = await createHub('PostgreSQL');
  const { session, browse } = await hub.person('ada');
  const page = await visit(`${hub.url}/settings`, DESKTOP, session);
  await addAuthenticator(page);
  await press(page, 'Add a passkey');
  await givePassphrase(page, 'not the passphrase');
  await see(page, 'the name or the passphrase is wrong');
  await givePassphrase(page);
  await page.getByRole('button', { name: /^Remove/ }).waitFor();
  await press(page, 'Add a passkey');
  await see(page, 'this device has one of your passkeys already');
  await audit(page, 'passkeys');

  // To a passkey, every port of localhost is one site.
  const other = await openHub({ ...hub.options, listen: '127.0.0.1:0' });
  const { challenge } = await other.as()('POST /v1/passkeys/challenge');
  const credential = await answerTo(page, challenge);
  expect(await codeOf(other.as()('POST /v1/passkeys/sign-in', { credential }))).toBe('forbidden');

  const elsewhere = await hub.as()('POST /v1/sign-in', { name: 'ada', passphrase: PASSPHRASE, wantsSession: true });
  await press(page, 'Sign out');
  await button(page, 'Use a passkey').waitFor();
  expect(await codeOf(browse('GET /v1/me'))).toBe('unauthorized');
  await press(page, 'Use a passkey');
  await page.getByRole('button', { name: /^Remove/ }).click();
  await press(page, 'Remove the passkey');
  await see(page, 'With a passkey, letting go takes');
  expect(await codeOf(hub.as(elsewhere.session)('GET /v1/me'))).toBe('unauthorized');

  await page.goto(await hub.invite('person', 'grace'));
  await press(page, 'Create a passkey');
  await openTab(page, 'Settings');
  await page.getByRole('button', { name: /^Remove/ }).click();
  await press(page, 'Remove the passkey');
  await see(page, 'this is your only way to sign in');
  await page.getByLabel('New passphrase').fill(PASSPHRASE);
  await press(page, 'Set passphrase');
  await see(page, 'Your passphrase is set.');

  const byAddress = await visit(hub.localUrl, PHONE);
  await see(byAddress, 'never an IP address');
  await byAddress.getByLabel('Name').fill('Grace');
  await givePassphrase(byAddress);
  await see(byAddress, 'No machine has joined yet');
}, 300_000);
