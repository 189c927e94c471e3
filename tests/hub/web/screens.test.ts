import fs from 'node:fs';
import { expect, it } from 'vitest';
import { distFile } from '../../../platform/paths.ts';
import { randomId } from '../simulated.ts';
import { createHub, PROJECT } from '../support.ts';
import { audit, card, DESKTOP, openTab, PHONE, press, see, visit } from './browser.ts';
import { busyTeam, readHold } from './busy-team.ts';
import { faultsOfLayout } from './layout.ts';

const WIDTHS = [360, 900, 1280];

it('has no screen with a violation or a control that cannot be used, at any width', async () => {
  const hub = await createHub('PostgreSQL');
  const ada = await hub.person('ada', { role: 'admin' });
  const page = await visit(await hub.invite('person', 'grace'), DESKTOP);
  /** `atOnce` are texts that must be on the screen without scrolling. */
  const at = async (name, text, atOnce = []) => {
    await see(page, text);
    for (const width of WIDTHS) {
      await page.setViewportSize({ width, height: 800 });
      await audit(page, name);
      const faults = await page.evaluate(faultsOfLayout);
      expect.soft(faults, `${name} at ${width} px`).toEqual([]);
      for (const each of atOnce) {
        const { y } = await page.getByText(each).filter({ visible: true }).first().boundingBox();
        expect.soft(y, `${each} at ${width} px`).toBeLessThan(700);
      }
    }
  };
  await at('join', 'Create a passkey');
  await page.goto(hub.url);
  await at('sign-in', 'Use a passkey');
  await page.evaluate((token) => localStorage.setItem('session', token), ada.session);
  await page.reload();
  await at('empty', 'No machine has joined yet');

  const team = await busyTeam(hub);
  const asking = readHold('npm publish', 'npm publish', {
    ask: true,
    except: [{ kind: 'command', value: 'npm publish --dry-run' }],
  });
  const asks = [{ id: randomId(), attempt: 'npm publish --access public', holds: [asking.id], at: asking.at }];
  const states = [{ instance: team.objection.instance, state: 'running', asks }];
  await team.laptop.send(team.laptop.event({ kind: 'hold', holds: [asking] }, { states }));
  const kept = { id: randomId(), at: asking.at, title: 'rm -rf ~', why: 'it was placed for every project' };
  await team.laptop.confirm({ kept: [kept] });
  await see(page, 'Let it run');
  await card(page, 'migrations/**').waitFor();
  await at('inbox', 'git push origin HEAD:main');
  await press(card(page, 'codex objects'), 'Release once');
  await at('sign-in-again', 'Sign in to release once');
  await page.keyboard.press('Escape');
  await page.getByRole('link', { name: 'codex objects' }).click();
  await at('item', 'Held on 1 of 1 machine');
  await page.goto(`${hub.url}/item/${asking.id}?project=${PROJECT}`);
  await at('ask', 'Let it run');
  await openTab(page, 'Holds');
  await at('holds', 'The schema is frozen.', ['Place a hold', 'Try a command']);
  await page.getByRole('link', { name: kept.title }).click();
  await at('kept', kept.why);
  await page.goto(`${hub.url}/holds/new`);
  await at('place', 'What must not happen');
  await page.goto(`${hub.url}/holds/try`);
  await at('try', 'Command to try');
  await openTab(page, 'Agents');
  await at('agents', 'pi · invoices');
  await page.getByRole('link', { name: 'pi · invoices' }).click();
  await at('agent', 'paused the work');
  await press(page, 'Stop');
  await at('stop', 'Every hold stays.');
  await page.keyboard.press('Escape');
  await openTab(page, 'History');
  await at('history', /released .* on laptop alone/);
  await page.getByRole('link', { name: 'Report' }).click();
  await at('report', 'What this cannot see');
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
  await page.goto(`${hub.url}/item/${team.question.id}?project=${PROJECT}`);
  await card(page, team.question.text).waitFor();
  await hub.close();
  await at('offline', 'The hub has not answered');
}, 600_000);

it('finds each fault of layout in a page that has it', async () => {
  const page = await visit('about:blank', { viewport: PHONE.viewport });
  await page.setContent(`
    <style>button { display: block; width: 90px; height: 44px }</style>
    <button>good</button>
    <button style="display: none">gone</button>
    <button style="height: 32px">low</button>
    <details><summary style="height: 44px">more</summary><button style="height: 32px">folded</button></details>
    <div style="width: 50px; overflow: hidden"><button>cut</button></div>
    <button style="white-space: nowrap">far too many words to fit</button>
    <button>under</button><p style="position: relative; margin: -15px 0 0; height: 15px"></p>
    <button style="margin-left: 100vw">beyond</button>`);
  expect(await page.evaluate(faultsOfLayout)).toEqual([
    'the page scrolls sideways',
    'gone: hidden',
    'low: 32 px tall',
    'folded: 32 px tall',
    'cut: clipped or overlapped',
    'far too many words to fit: its text does not fit',
    'under: clipped or overlapped',
  ]);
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
