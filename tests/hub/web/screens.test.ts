import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { distFile } from '../../../platform/paths.ts';
import { createHub, PROJECT } from '../support.ts';
import { audit, card, DESKTOP, openTab, PHONE, press, see, visit } from './browser.ts';
import { busyTeam } from './busy-team.ts';

describe.each([PHONE, DESKTOP])('on a $name', (size) => {
  it('has no screen in which axe finds a violation', async () => {
    const hub = await createHub('PostgreSQL');
    const ada = await hub.person('ada', { role: 'admin' });
    const page = await visit(await hub.invite('person', 'grace'), size);
    const at = async (name, text) => {
      await see(page, text);
      await audit(page, name);
    };
    await at('join', 'Create a passkey');
    await page.goto(hub.url);
    await at('sign-in', 'Use a passkey');
    await page.evaluate((token) => localStorage.setItem('session', token), ada.session);
    await page.reload();
    await at('empty', 'No machine has joined yet');

    const team = await busyTeam(hub);
    await card(page, 'migrations/**').waitFor();
    await at('inbox', 'git push origin HEAD:main');
    await press(page, 'Release once');
    await at('sign-in-again', 'Sign in to release once');
    await page.keyboard.press('Escape');
    await page.getByRole('link', { name: 'codex objects' }).click();
    await at('item', 'Held on 1 of 1 machine');
    await openTab(page, 'Holds');
    await at('holds', 'The schema is frozen.');
    if (size === PHONE) {
      await page.getByRole('link', { name: 'Place a hold' }).click();
      await at('place', 'What must not happen');
    }
    await openTab(page, 'Agents');
    await at('agents', 'pi · invoices');
    await page.getByRole('link', { name: 'pi · invoices' }).click();
    await at('agent', 'paused the work');
    await openTab(page, 'History');
    await at('history', 'released 1 hold on laptop alone');
    await openTab(page, 'Settings');
    await at('account', 'Add a passkey');
    const sections = {
      Notices: 'Add webhook',
      People: 'Admin of all projects',
      Machines: 'build-box',
      Invitations: 'grace',
    };
    for (const [name, text] of Object.entries(sections)) {
      await openTab(page, name);
      await at(name.toLowerCase(), text);
    }
    await page.goto(`${hub.url}/item/none?project=${PROJECT}`);
    await at('missing', 'Not found');
    await openTab(page, 'Inbox');
    await card(page, team.question.text).waitFor();
    await hub.close();
    await at('offline', 'The hub has not answered');
  }, 300_000);
});

it('is under 100 KB as it is sent, under a policy that admits only its own files', async () => {
  const { localUrl } = await createHub('PostgreSQL');
  let bytes = 0;
  for (const name of fs.readdirSync(distFile('web'))) {
    const { headers } = await fetch(`${localUrl}/${name}`);
    expect(headers.get('content-encoding'), name).toBe('gzip');
    expect(headers.get('content-security-policy')).toMatch(/^default-src 'none'(; [a-z-]+ '(self|none)')+$/);
    expect((await fetch(`${localUrl}/${name}`, { headers: { 'if-none-match': headers.get('etag') } })).status).toBe(
      304,
    );
    bytes += Number(headers.get('content-length'));
  }
  expect(bytes).toBeGreaterThan(10_000);
  expect(bytes).toBeLessThan(100_000);
  for (const path of ['/v1/none', '/..%2fagency-hold.cjs']) expect((await fetch(localUrl + path)).status).toBe(404);
});
