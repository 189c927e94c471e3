// What the app says while machines and other people act. The machines are simulated, so that each confirms on cue.
import { once } from 'node:events';
import { createServer } from 'node:http';
import pg from 'pg';
import { expect, it, onTestFinished } from 'vitest';
import { createHub, PROJECT } from '../support.ts';
import { audit, button, card, DESKTOP, givePassphrase, openTab, PHONE, press, see, visit } from './browser.ts';
import { busyTeam, makeMove, online, readHold } from './busy-team.ts';

const project = PROJECT;

async function open(path, size, fill) {
  const hub = await createHub('PostgreSQL');
  const ada = await hub.person('ada', { role: 'admin' });
  const filled = await fill(hub);
  return { hub, ada, ...filled, page: await visit(hub.url + path, size, ada.session) };
}

it('calls a choice done only once the machine has confirmed it, and shows the loser of a race who won', async () => {
  const { hub, page, laptop, runner, question, push, claimed, dormant } = await open('/', DESKTOP, busyTeam);
  const grace = await hub.person('grace');
  const asked = card(page, question.text);
  await press(asked, 'Drop it now');
  await page.getByRole('dialog').waitFor();
  await grace.call('POST /v1/let-go', { project, id: question.id, action: 'answer', option: 1 });
  await givePassphrase(page);
  await see(asked, 'grace has answered it already');
  await see(asked, 'Waiting for laptop to confirm.');
  expect(await asked.innerText()).not.toContain('Answered by');
  await laptop.confirm();
  await see(asked, 'Answered by grace');
  expect(laptop.seen.moves[question.id].resolution.text).toBe('Keep it for one release');

  const objection = card(page, 'codex objects');
  await press(objection, 'Release for 15 min');
  await see(objection, 'ada chose to release for a time. It is not confirmed yet.');
  await expect.poll(() => laptop.seen.holds[push.id].lifted?.by).toBe('ada');
  await press(objection, 'Release for good');
  await see(objection, 'ada chose to release for good. It is not confirmed yet.');
  await laptop.confirm();
  await see(objection, 'Released by ada');
  await button(objection, 'Clear').waitFor();

  runner.seen.stop();
  const pause = card(page, 'pi paused the work');
  await press(pause, 'Resume');
  await see(pause, 'build-box is unreachable');
  await see(pause, 'It is not confirmed yet.');
  await audit(page, 'results');
  await runner.confirm();
  await see(pause, 'Resumed by ada');
  await press(card(page, 'declined the task'), 'Unlock');
  await see(page, 'ada chose to unlock');

  const second = readHold('npm publish');
  await laptop.report(
    { kind: 'hold', holds: [second] },
    { kind: 'release', holds: [second.id], by: { kind: 'person', name: 'grace' } },
  );
  await press(page, 'Confirm all 2');
  await expect
    .poll(() => [claimed, second].map(({ id }) => laptop.seen.holds[id]?.released?.by))
    .toEqual(['ada', 'ada']);
  await press(page, 'Hold terraform apply instead');
  await see(page, 'No machine has said yet how it reads this.');
  await expect.poll(() => laptop.seen.holds[dormant.id].replacedBy).toHaveLength(1);
}, 300_000);

it("shows an agent's text as text, upholds by keyboard with only a session, and keeps a draft over a sign-in", async () => {
  const text = `<img src=x onerror=alert(1)> \u202eevil\u001b[2J 👩‍💻 ${'x'.repeat(3000)} the end`;
  const { hub, ada, page, laptop, objection } = await open('/', PHONE, async (hub) => {
    const laptop = await online(hub, 'laptop');
    const objection = await makeMove(laptop, 'dissent', {
      text,
      agent: '\u2066pi',
      holds: [readHold('rm\u200b -rf <b>')],
    });
    return { laptop, objection };
  });
  await page.getByRole('link', { name: '⟨U+2066⟩pi objects' }).click();
  await page.getByRole('button', { name: /more characters/ }).click();
  const shown = await page.getByRole('article').innerText();
  for (const part of ['<img src=x onerror=alert(1)> ⟨U+202E⟩evil⟨U+001B⟩[2J 👩‍💻', 'the end', 'rm⟨U+200B⟩ -rf <b>'])
    expect(shown).toContain(part);
  await see(page, 'objects: <img');
  expect(await page.locator('body').textContent()).not.toMatch(/[\p{Cc}\p{Bidi_Control}](?<!\n)/u);
  await audit(page, 'odd-text');
  // A history of one page stays in the document, however far down the long text has pushed it.
  await page.evaluate(async () => {
    document.querySelector('article').style.minHeight = '5000px';
    scrollTo(0, 0);
    for (let frame = 0; frame < 5; frame++) await new Promise(requestAnimationFrame);
  });
  expect(await page.locator('.timeline').textContent()).toContain('objects: <img');

  await page.getByText('Say why you uphold it').click();
  await page.getByLabel('Note to the agent').fill('You are right.');
  await ada.browse('POST /v1/sign-out');
  await page.reload();
  await page.getByLabel('Name').fill('ada');
  await givePassphrase(page);
  await page.getByLabel('Note to the agent').waitFor();
  await page.reload();
  await button(page, 'Uphold').waitFor();
  while ((await page.evaluate('document.activeElement.textContent')) !== 'Uphold') await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await expect.poll(() => laptop.seen.moves[objection.id]?.resolution?.text).toBe('You are right.');

  const viewer = await visit(page.url(), PHONE, (await hub.person('vera', { role: 'viewer' })).session);
  await see(viewer, 'You are a viewer');
  expect(await button(viewer, 'Release once').count()).toBe(0);
}, 300_000);

it('keeps few of 10,000 history rows in the document, and comes Back to the same one', async () => {
  const { page } = await open('/history', DESKTOP, async (hub) => {
    const laptop = await online(hub, 'laptop');
    const { instance, at } = await makeMove(laptop, 'clarify', { text: 'the oldest' });
    const database = new pg.Client(hub.options.database);
    await database.connect();
    await database.query(
      `insert into events (project, position, body, at, kind, who, instance, items, summary)
       select $1, 100 + n, '{"fact":{"recognised":"attempt"}}', $2, 'refusal', 'laptop', $3, '{}', 'attempt ' || n || '.' from generate_series(0, 9999) n`,
      [project, at, instance],
    );
    await database.end();
  });
  await see(page, 'attempt 9999.');
  await page.evaluate(async () => {
    while (document.querySelector('.older')) {
      scrollTo(0, document.body.scrollHeight);
      await new Promise(requestAnimationFrame);
    }
  });
  await see(page, 'the oldest');
  await expect.poll(() => page.locator('.entry').count()).toBeLessThan(400);
  await page.getByRole('link', { name: 'attempt 3.' }).click();
  await see(page, 'Timeline');
  await page.goBack();
  await expect.poll(async () => Math.abs((await page.getByText('attempt 3.').boundingBox()).y - 400)).toBeLessThan(400);
  await page.evaluate('scrollTo(0, document.body.scrollHeight / 2)');
  await see(page, 'attempt 5000.');
  await page.getByLabel('Search history').fill('attempt 1234');
  await expect.poll(() => page.locator('.entry').allInnerTexts()).toEqual([expect.stringContaining('attempt 1234.')]);
}, 300_000);

it('invites, changes roles, revokes, tests a webhook, and shows a push', async () => {
  const { hub, page } = await open('/settings/people', PHONE, async () => ({}));
  await page.getByLabel('Name').fill('grace');
  await press(page, 'Make invitation');
  await givePassphrase(page);
  const link = await page.locator('.copyable').innerText();
  await audit(page, 'invited');
  const { session } = await hub.as()('POST /v1/sign-up', {
    invitation: link.split('#')[1],
    passphrase: 'twelve letters',
    wantsSession: true,
  });
  const roles = () =>
    hub
      .as(session)('GET /v1/me')
      .then(
        (me) => me.roles,
        (error) => error.code,
      );
  await openTab(page, 'Machines');
  await openTab(page, 'People');
  const row = page.getByRole('listitem').filter({ hasText: 'grace' });
  await row.getByText('Roles and sign-in').click();
  await row.getByLabel('In all projects').selectOption('viewer');
  await press(row, 'Save roles');
  await expect.poll(roles).toEqual({ '*': 'viewer' });
  await see(row, 'Viewer of all projects');
  await press(row, 'Revoke grace');
  await press(page.getByRole('dialog'), 'Revoke');
  await expect.poll(roles).toBe('unauthorized');

  const statuses = [500, 200];
  const service = createServer((_, response) => response.writeHead(statuses.shift()).end()).listen(0, '127.0.0.1');
  onTestFinished(() => service.close());
  await once(service, 'listening');
  await openTab(page, 'Notices');
  await page.getByLabel('Name').fill('ops');
  await page.getByLabel('Address').fill(`http://127.0.0.1:${service.address().port}/hook`);
  await press(page, 'Add webhook');
  await press(page, 'Send a test to ops');
  await see(page, /Failed.*500/);
  await audit(page, 'failed-notice');
  await press(page, 'Send a test to ops');
  await see(page, 'The test was accepted');

  await page.context().grantPermissions(['notifications']);
  const devTools = await page.context().newCDPSession(page);
  const registered = once(devTools, 'ServiceWorker.workerRegistrationUpdated');
  await page.evaluate('navigator.serviceWorker.ready');
  await devTools.send('ServiceWorker.enable');
  const [{ registrationId }] = (await registered)[0].registrations;
  const data = JSON.stringify({ title: 'pi asks', body: 'Go on?', url: `${hub.url}/holds` });
  await devTools.send('ServiceWorker.deliverPushMessage', { origin: hub.url, registrationId, data });
  const shown = () =>
    page.evaluate(async () =>
      (await (await navigator.serviceWorker.ready).getNotifications()).map((each) => [
        each.title,
        each.body,
        each.actions,
      ]),
    );
  await expect.poll(shown).toEqual([['pi asks', 'Go on?', []]]);

  // From a home screen, the app opens while the hub is away.
  await hub.close();
  await page.goto(`${hub.url}/holds`);
  await see(page, 'Waiting for the hub');
  await audit(page, 'opened-offline');
}, 300_000);
