// Placing holds and typing, from the first start of `web` on.
import fs from 'node:fs';
import { basename, join } from 'node:path';
import { expect, it } from 'vitest';
import { createMachine, createTeam, PUSH } from '../machines.ts';
import { createHub, emptyDatabase, PASSPHRASE } from '../support.ts';
import { audit, button, card, DESKTOP, givePassphrase, openTab, PHONE, press, see, visit } from './browser.ts';

const link = (page, name) => page.getByRole('link', { name });
const focused = (page) => page.evaluate('document.activeElement.textContent');

it('goes from `web` in a new repository to holds of each kind that bind', { timeout: 200_000 }, async () => {
  const machine = await createMachine();
  await machine.sh(
    `mkdir -p ${machine.state}/hub; git remote remove origin; echo a >a.pem; echo b >b.pem; git init -q ../other`,
  );
  await emptyDatabase('PGlite', join(machine.state, 'hub'));
  const { uid, gid } = fs.statSync(machine.state);
  for (const name of fs.readdirSync(join(machine.state, 'hub'), { recursive: true }))
    fs.chownSync(join(machine.state, 'hub', name), uid, gid);
  const web = machine.start(['agency-hold', 'web', '--listen', '127.0.0.1:0']);
  await expect.poll(() => web.output.stdout + web.output.stderr, { timeout: 100_000 }).toContain('Ctrl-C');
  const [{ name: project }] = (await machine.hub('status')).hubs;
  const page = await visit(/http:\S+/.exec(web.output.stdout)[0], DESKTOP);
  page.setDefaultTimeout(30_000);
  await page.getByLabel('New passphrase').fill(PASSPHRASE);
  await press(page, 'Use this passphrase');
  await see(page, basename(project));
  await link(page, 'Place a hold').click();
  await see(page.locator('form'), basename(project));

  const place = async (kind, value, more = async () => {}) => {
    await openTab(page, 'Holds');
    await press(page, kind);
    await page.getByLabel('What must not happen').fill(value);
    await more();
    await press(page, 'Place hold');
  };
  const exceptions = async () => {
    await page.getByText('Exceptions').click();
    await page.getByLabel('Except these commands').fill('wc -c a.pem');
    await page.getByLabel('Except these paths').fill('\n b.pem \n');
    await page.getByLabel('Except these hosts').fill('example.com');
  };
  await place('Read', '*.pem', async () => {
    await exceptions();
    await audit(page, 'place-with-terms');
  });
  await see(page, 'Held on 1 of 1 machine');
  await see(page, /example.com.* is left out/);
  expect((await machine.agent('cat a.pem; cat b.pem; wc -c a.pem')).stdout).toBe('b\n2 a.pem\n');
  await place('Read', '*.pem', exceptions);
  await see(page, 'This project already has that hold');
  await page.keyboard.press('Escape');
  await expect.poll(() => focused(page)).toBe('Place hold');
  await page.getByLabel('Except these commands').fill('mysql -phunter2');
  await press(page, 'Place hold');
  await see(page.getByRole('alert'), /secret/);
  for (const kind of ['commands', 'paths', 'hosts']) await page.getByLabel(`Except these ${kind}`).fill('');
  await place('Command', 'git tag', () => press(page, 'Ask a person'));
  await see(page, 'Held on 1 of 1 machine');
  expect(await machine.json('list')).toMatchObject([{ kind: 'read' }, { value: 'git tag', ask: true }]);

  await machine.says('hold', '--everywhere', 'npm publish');
  await openTab(page, 'Holds');
  await link(page, 'npm publish').waitFor();
  await page.getByLabel('Command to try').fill('npm publish');
  await press(page, 'Try it');
  await link(page.getByRole('status'), 'npm publish').click();
  await see(page, 'it is for every project of this machine');
  await audit(page, 'kept-hold');

  await machine.sh('cd ../other && agency-hold hold "git gc"');
  await openTab(page, 'Holds');
  await page.getByLabel('In project').first().waitFor();
  expect(await page.getByLabel('In project').first().inputValue()).toBe('');
  await page.getByLabel('What must not happen').fill('git prune');
  await press(page, 'Place hold');
  expect(await page.evaluate('document.activeElement.tagName')).toBe('SELECT');
  await page.getByLabel('In project').first().selectOption(project);
  await page.reload();
  await press(page, 'Place hold');
  await see(page, 'Held on 1 of 1 machine');
  expect((await machine.cli('check', 'git prune')).code).not.toBe(0);
  web.child.kill('SIGINT');
  await web.done;
});

it('loses nothing that is typed, and lists each hold for what it is', { timeout: 200_000 }, async () => {
  const hub = await createHub('PGlite');
  const { machines, project } = await createTeam(hub, 'laptop');
  const [laptop] = machines;
  const [ada, grace] = [await hub.person('ada'), await hub.person('grace')];
  const { id } = await ada.call('POST /v1/holds', { project, kind: 'command', value: 'git gc' });
  await grace.call('POST /v1/let-go', { project, id, action: 'release' });
  await laptop.sh('mkdir -p deep/er && touch deep/er/prod.yml && git add deep');
  await laptop.cli('hold', '--path', 'prod.yml');

  const page = await visit(`${hub.url}/holds`, { viewport: { width: 900, height: 600 } }, ada.session);
  page.setDefaultTimeout(30_000);
  await see(page, '1 dormant hold');
  expect(await page.getByText('Nothing is held').count()).toBe(0);
  for (const name of ['Place a hold', 'Try a command']) expect(await link(page, name).isVisible()).toBe(true);
  await audit(page, 'holds-dormant');
  await link(page, 'See what to repair').click();
  await link(page, 'prod.yml').click();
  await page.getByText('Repair it in your own words').click();
  expect(await button(page, 'Path').getAttribute('aria-pressed')).toBe('true');
  await page.getByLabel('Hold this instead').fill('x');
  await page.getByLabel('Hold this instead').fill('');
  expect(await page.getByLabel('Hold this instead').isVisible()).toBe(true);

  await laptop.says('hold', '--everywhere', 'npm publish');
  await openTab(page, 'Holds');
  await see(page, 'A hold that is not shared');
  const { holds, kept } = await ada.call('GET /v1/holds');
  expect(JSON.stringify([holds, kept])).not.toContain('publish');
  await laptop.says('release', kept[0].id);
  await page.getByText('A hold that is not shared').waitFor({ state: 'detached' });
  await press(page, 'Released');
  await see(page, 'Released by grace');

  // Each letter comes just as the one before it reaches the address.
  await page.getByLabel('Search holds').evaluate(async (box) => {
    for (const letter of 'git gc') {
      box.value += letter;
      const searched = new Promise((resolve) => {
        history.replaceState = (...args) => resolve(History.prototype.replaceState.apply(history, args));
      });
      box.dispatchEvent(new Event('input', { bubbles: true }));
      await searched;
      await new Promise((resolve) => setTimeout(resolve));
    }
  });
  expect(new URL(page.url()).searchParams.get('search')).toBe('git gc');

  await laptop.agent(`agency-hold dissent "The tests fail." --hold '${PUSH}'`);
  const asking = laptop.agent('agency-hold clarify "Which one?" --option left --option right');
  await page.setViewportSize(PHONE.viewport);
  await openTab(page, 'Inbox');
  await page.getByLabel('Or in your own words').fill('neither');
  await press(page, 'left');
  await see(page, 'Go on without what you typed?');
  await page.keyboard.press('Escape');
  await expect.poll(() => focused(page)).toBe('left');
  expect(await page.getByLabel('Or in your own words').inputValue()).toBe('neither');
  await press(card(page, 'The tests fail.'), 'Release once');
  await see(page, 'Sign in to release once');
  await page.keyboard.press('Escape');
  await expect.poll(() => focused(page)).toBe('Release once');

  const note = card(page, 'The tests fail.').getByLabel('Note to the agent');
  await card(page, 'The tests fail.').getByText('Say why you uphold it').click();
  for (const text of ['x', '', 'my private draft']) await note.fill(text);
  await page.reload();
  const top = async () => (await note.boundingBox()).y;
  await expect.poll(top).toBeLessThan(PHONE.viewport.height - 100);
  expect(await page.evaluate('scrollY')).toBeGreaterThan(0);
  await press(page, 'right');
  await press(page, 'Go on without it');
  await givePassphrase(page);
  expect((await asking).stdout).toBe('right\n');

  await ada.browse('POST /v1/sign-out');
  await page.reload();
  await page.getByLabel('Name').fill('grace');
  await givePassphrase(page);
  await see(page, 'The tests fail.');
  expect(await note.inputValue()).toBe('');
  expect(await page.evaluate('JSON.stringify(localStorage)')).not.toContain('private');
});
