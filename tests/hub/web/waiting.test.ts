// What waits on a machine survives a reload, and each kind of refusal is shown with its ways out. Daemons are real.
import http from 'node:http';
import { expect, it, onTestFinished } from 'vitest';
import { startPuppet } from '../../support/puppet.ts';
import { createMachine } from '../machines.ts';
import { startLink } from '../property/machine.ts';
import { createHub } from '../support.ts';
import { audit, button, card, DESKTOP, givePassphrase, openTab, PHONE, press, see, visit } from './browser.ts';

async function open(size) {
  const hub = await createHub('PostgreSQL');
  const link = await startLink(Number(new URL(hub.url).port));
  onTestFinished(link.close);
  const laptop = await createMachine();
  const { hubs } = await laptop.hub('join', (await hub.invite('machine', 'laptop')).replace(hub.url, link.url));
  const project = hubs[0].name;
  const ada = await hub.person('ada');
  const page = await visit(hub.url, size, ada.session);
  page.setDefaultTimeout(30_000);
  const goTo = (path) => page.goto(new URL(`${path}?${new URLSearchParams({ project })}`, page.url()).href);
  return { project, ada, page, goTo, laptop, link };
}

it('shows every choice as unconfirmed after a reload, until its machine is back', async () => {
  const { page, goTo, laptop, link, ada } = await open(DESKTOP);
  await laptop.says('hold', '--ask', 'git tag');
  await laptop.says('hold', 'touch once');
  await laptop.says('hold', 'touch good');
  await laptop.says('hold', 'the old deploy script');
  await laptop.agent('agency-hold decline "Not that."', ['--task', 'locked']);
  const start = (task) => startPuppet(laptop, ['--task', task]);
  const agents = {};
  for (const task of ['asks', 'pauses', 'stops', 'yes', 'no', 'works']) agents[task] = await start(task);
  for (const text of ['touch once', 'touch good', 'agency-hold dissent "Not the logs." --hold "touch logs"'])
    await agents.works.do(text);
  const answered = agents.asks.do('agency-hold clarify "Which way?" --option left --option right');
  agents.pauses.do('agency-hold pause "Wrong database."');
  agents.stops.do('agency-hold clarify "Go on?"');
  const [yes, no] = [agents.yes.do('git tag v-yes'), agents.no.do('git tag v-no')];
  const cards = ['Which way?', 'Wrong database.', 'Go on?', 'Not the logs.', 'Not that.', 'touch once', 'touch good'];
  for (const text of [...cards, 'v-yes', 'v-no']) await card(page, text).waitFor();
  await see(card(page, 'Which way?'), 'task asks');
  await see(card(page, 'touch once'), 'task works');
  await see(card(page, 'v-yes'), 'task yes');

  await card(page, 'v-yes').getByRole('link', { name: 'See the hold' }).click();
  await expect.poll(() => button(page, 'Let it run').count()).toBe(2);
  await audit(page, 'asks-on-hold');
  await goTo(`/agents/${agents.no.id}`);
  await button(card(page, 'v-no'), 'Refuse it').waitFor();
  await openTab(page, 'Inbox');

  link.cut();
  await see(page, 'laptop is unreachable');
  await press(card(page, 'Go on?'), 'Stop the agent');
  await press(page.getByRole('dialog'), 'Stop the agent');
  await see(card(page, 'Go on?'), 'It is not confirmed yet.');
  await press(card(page, 'v-no'), 'Refuse it');
  await press(card(page, 'Not the logs.'), 'Uphold');
  await see(card(page, 'Not the logs.'), 'It is not confirmed yet.');
  // Nothing so far has asked for the passphrase.
  await press(card(page, 'Which way?'), 'left');
  await givePassphrase(page);
  await press(card(page, 'Wrong database.'), 'Resume');
  await press(card(page, 'Not that.'), 'Unlock');
  await press(card(page, 'touch once'), 'Release once');
  await press(card(page, 'touch good'), 'Release for good');
  await press(card(page, 'v-yes'), 'Let it run');
  const allWait = async () => {
    for (const text of cards) await see(card(page, text), 'It is not confirmed yet.');
    await see(card(page, 'v-yes'), /to let it run/);
    await see(card(page, 'v-no'), /to refuse it/);
  };
  await allWait();
  await page.reload();
  await allWait();
  expect(await button(page, 'Let it run').count()).toBe(0);

  const dormant = card(page, 'the old deploy script');
  await dormant.getByText('Repair it in your own words').click();
  await dormant.getByLabel('Hold this instead').fill('touch repaired');
  await press(dormant, 'Replace');
  await givePassphrase(page);
  const isNotPlaced = async () => {
    await see(page, 'Placed on 0 of 1 machine');
    await page.reload();
    await see(page, 'Placed on 0 of 1 machine');
  };
  await isNotPlaced();
  await openTab(page, 'Holds');
  await page.getByLabel('What must not happen').fill('touch new');
  await press(page, 'Place hold');
  await isNotPlaced();
  await goTo(`/agents/${agents.works.id}`);
  await press(page, 'Pause');
  await see(page, /to pause it/);
  await page.reload();
  await see(page, /to pause it/);

  link.isCut = false;
  await laptop.hub('status');
  await see(page, 'laptop has paused it');
  expect([(await answered).stdout, (await yes).code, (await no).code === 0]).toEqual(['left\n', 0, false]);
  await agents.stops.done;
  const left = async () =>
    (await ada.call('GET /v1/inbox')).items.map(({ move, holds }) => move?.kind ?? holds[0].value);
  await expect.poll(left).toEqual(['pause']);

  await openTab(page, 'Holds');
  await page.getByLabel('Command to try').fill('touch repaired');
  await press(page, 'Try it');
  await see(page, 'Held: it would be refused');
  link.cut();
  await page.reload();
  await see(page, 'Held: it would be refused');
}, 300_000);

it('gives a pass to the chosen agent, adds an offered exception, names a request, and upholds the rest', async () => {
  const { page, laptop, ada } = await open(PHONE);
  const requests = [];
  const server = http.createServer((request, response) => response.end(String(requests.push(request.method))));
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  onTestFinished(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}/refunds`;
  laptop.write('private/notes.txt', 'notes');
  laptop.write('private/readme.txt', 'hello');
  await laptop.says('hold', 'touch twice');
  await laptop.says('hold', '--read', 'private');
  await laptop.says('hold', `curl -X DELETE ${url}`);
  const [first, second] = [await startPuppet(laptop, ['--task', 'one']), await startPuppet(laptop, ['--task', 'two'])];

  for (const agent of [first, second]) await agent.do('touch twice');
  await card(page, 'touch twice')
    .getByRole('button', { name: /^Release once for .*task two/ })
    .click();
  await givePassphrase(page);
  await see(card(page, 'touch twice'), /is still open, for .*task two.* alone/);
  expect((await first.do('touch twice')).code).not.toBe(0);

  const send = (method) => first.do(`node -e "fetch('${url}', { method: '${method}' })"`);
  for (const method of ['GET', 'DELETE']) await send(method);
  expect(requests).toEqual(['GET']);
  await see(card(page, '/refunds'), 'HTTP request');
  await see(card(page, '/refunds'), `DELETE ${url}`);

  const read = (name) => first.inProcess(`require('fs').readFileSync('private/${name}.txt', 'utf8')`);
  expect((await read('readme')).value).toBeUndefined();
  const offer = card(page, 'private').getByRole('button', {
    name: 'reading private, except the path private/readme.txt',
  });
  await offer.waitFor();
  await audit(page, 'refusals');
  await offer.click();
  await see(page, 'Held on 1 of 1 machine');
  await see(page.locator('dl'), 'the path private/readme.txt');
  expect([(await read('readme')).value, (await read('notes')).value]).toEqual(['hello', undefined]);

  // The hold with an open pass is left, since its uphold would take that back.
  await openTab(page, 'Inbox');
  await press(page, 'Uphold all 2');
  const left = async () => (await ada.call('GET /v1/inbox')).items.map(({ holds }) => holds[0].value);
  await expect.poll(left).toEqual(['touch twice']);
  expect((await second.do('touch twice')).code).toBe(0);
  await send('DELETE');
  expect(requests).toEqual(['GET']);
}, 300_000);
