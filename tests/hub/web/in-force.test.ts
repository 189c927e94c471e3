// What the page shows is what the machine enforces and what the agent was told. Daemons, gates and agents are real.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { startPuppet } from '../../support/puppet.ts';
import { createTeam, PUSH } from '../machines.ts';
import { createHub } from '../support.ts';
import { audit, button, card, DESKTOP, givePassphrase, openTab, press, see, visit } from './browser.ts';

async function open() {
  const hub = await createHub('PostgreSQL');
  const { machines, project } = await createTeam(hub, 'laptop');
  const ada = await hub.person('ada', { role: 'admin' });
  const page = await visit(hub.url, DESKTOP, ada.session);
  page.setDefaultTimeout(30_000);
  return { hub, project, ada, page, laptop: machines[0] };
}

it('shows the answer that the agent got', async () => {
  const { page, laptop } = await open();
  const agent = await startPuppet(laptop);
  const ask = (question, options = '') => agent.do(`agency-hold clarify "${question}" ${options}`);
  const answerAtTerminal = async (text) => {
    const { id } = laptop.journal().findLast(({ kind }) => kind === 'move');
    await laptop.says('answer', id, text);
  };

  const raced = ask('Which way?');
  const way = card(page, 'Which way?');
  await way.getByLabel('Your answer').fill('left');
  await press(way, 'Send answer');
  await page.getByRole('dialog').waitFor();
  await answerAtTerminal('right');
  expect((await raced).stdout).toBe('right\n');
  await givePassphrase(page);
  await see(way, /already.*answered|answered.*already/i);
  await see(way.locator('.note blockquote'), 'right');
  expect(await way.innerText()).not.toContain('Answered by ada');
  await audit(page, 'answered-first');

  const numbered = ask('How many?', '--option one --option two --option many');
  await card(page, 'How many?').getByLabel('Or in your own words').fill('3');
  await press(card(page, 'How many?'), 'Send answer');
  expect((await numbered).stdout).toBe('3\n');

  const secret = ask('Which key?', '--option none --option API_KEY=from-env');
  await card(page, 'Which key?').getByRole('button', { name: 'API_KEY' }).click();
  expect((await secret).stdout).toBe('API_KEY=from-env\n');
  await see(card(page, 'Which key?'), 'Answered by ada');

  // For a named task, an answer at a terminal is a claim. Turning it down cannot take it back from the agent.
  await agent.quit();
  const named = await startPuppet(laptop, ['--task', 'bills']);
  const asked = named.do('agency-hold clarify "Which side?"');
  const side = card(page, 'Which side?');
  await side.waitFor();
  await answerAtTerminal('right');
  expect((await asked).stdout).toBe('right\n');
  await see(side, 'Answered on laptop alone');
  await press(side, 'Turn down');
  await side.getByLabel('Your answer').fill('left');
  await press(side, 'Send answer');
  await see(side, 'Already answered by');
  await see(side, 'The agent went on with that.');
  expect(await side.innerText()).not.toMatch(/Answered by ada|Upheld|Confirmed by/);
  await audit(page, 'went-on');
}, 300_000);

it('names each pass, shows a release at a terminal as a claim, and keeps a tried command up to date', async () => {
  const { page, laptop, ada, project } = await open();
  const agent = await startPuppet(laptop);
  await agent.do(`agency-hold dissent "Not yet." --hold '${PUSH}' --hold 'git tag v1'`);
  const objection = card(page, 'Not yet.');
  await press(objection, 'Release once');
  await givePassphrase(page);
  await see(objection, "ada's pass for git tag v1 is still open.");
  const hook = join(laptop.root, 'remote.git/hooks/pre-receive');
  await laptop.sh(`mkdir -p $(dirname ${hook}); printf '#!/bin/sh\\nexit 1\\n' > ${hook}; chmod +x ${hook}`);
  expect((await agent.do(`git commit -q --allow-empty -m more; ${PUSH}`)).stderr).toContain('rejected');
  await see(objection, `ada's pass for ${PUSH} is still open, on laptop alone.`);
  fs.rmSync(hook);
  expect((await agent.do(PUSH)).code).toBe(0);
  await see(objection, `The pass for ${PUSH} was used on laptop.`);
  await see(objection, "ada's pass for git tag v1 is still open.");
  await audit(page, 'two-passes');

  await openTab(page, 'Holds');
  await page.getByLabel('Command to try').fill('git tag v2');
  await press(page, 'Try it');
  await see(page, 'Clear: no hold stops it');
  const { id } = await ada.call('POST /v1/holds', { project, kind: 'command', value: 'git tag v2' });
  await see(page, 'Held: it would be refused');
  await ada.call('POST /v1/let-go', { project, id, action: 'once' });
  await see(page, 'Released for now');
  await see(page, "ada's pass for git tag v2 is still open.");
  await audit(page, 'tried-pass');
  await ada.call('POST /v1/let-go', { project, id, action: 'release' });
  await see(page, 'Clear: no hold stops it');

  const placed = await ada.call('POST /v1/holds', { project, kind: 'command', value: 'git tag v3' });
  await page.getByRole('link', { name: 'git tag v3' }).click();
  await see(page, 'Held on 1 of 1 machine');
  await laptop.says('release', placed.id, '--for', '1h');
  expect((await agent.do('git tag v3')).code).toBe(0);
  await see(page, /Released until .* on laptop alone/);
  await see(page, 'Held on 0 of 1 machine');
  await see(page.locator('.timeline'), 'Claim');
  await audit(page, 'claimed');
  await press(page, 'Turn down');
  await see(page, 'Upheld by ada');
  expect((await agent.do('git tag -d v3; git tag v3')).code).not.toBe(0);
}, 300_000);

it.each([
  ['Command', 'rm -rf "$DIR"'],
  ['Host', 'the production database'],
  ['Tool', 'anything that merges'],
])('offers to repair a %s that no machine can read', async (kind, name) => {
  const { page } = await open();
  await openTab(page, 'Holds');
  await press(page, kind);
  await page.getByLabel('What must not happen').fill(name);
  await press(page, 'Place hold');
  await see(page, 'This stops nothing yet');
  await see(page, 'Repair it in your own words');
  await audit(page, `unreadable-${kind}`);
  await openTab(page, 'Holds');
  await press(page, 'Dormant');
  await page.getByRole('link', { name }).waitFor();
});

it('names all that a stop ends, and leaves nothing paused or waiting', async () => {
  const { page, laptop, ada, project } = await open();
  const alone = await startPuppet(laptop);
  await openTab(page, 'Agents');
  await page.getByRole('link', { name: 'Running' }).click();
  await press(page, 'Pause');
  await see(page, 'laptop has paused it');
  await press(page, 'Stop');
  await press(page.getByRole('dialog'), 'Stop the agent');
  await alone.done;
  await see(page, 'laptop has stopped it');
  expect((await laptop.agent('true')).code).toBe(0);
  await expect.poll(async () => (await ada.browse('GET /v1/inbox')).items).toEqual([]);

  const twins = [await startPuppet(laptop, ['--task', 'bills']), await startPuppet(laptop, ['--task', 'bills'])];
  await twins[1].do('setsid sleep 777 >/dev/null 2>&1 &');
  twins[0].do('agency-hold clarify "Go on?"');
  await openTab(page, 'Inbox');
  await press(card(page, 'Go on?'), 'Stop the agent');
  const dialog = page.getByRole('dialog', { name: 'Stop these 2 agents?' });
  for (const { id } of twins) await see(dialog, id.slice(0, 8));
  await audit(page, 'stop-two');
  await press(dialog, 'Stop them all');
  await Promise.all(twins.map(({ done }) => done));
  await see(page, 'Stopped by ada');
  for (const { id } of twins) {
    await page.goto(new URL(`/agents/${id}?${new URLSearchParams({ project })}`, page.url()).href);
    await see(page.locator('.timeline'), 'Go on?');
    await see(page.locator('.timeline'), 'ada');
  }
  await see(page.locator('section', { hasText: 'Killed when it ended' }), 'sleep 777');
  await audit(page, 'stopped');
  const { answers } = (await laptop.json('report')).total;
  expect(answers).toEqual({ answered: 1, waiting: 0 });
  await expect.poll(async () => (await ada.browse('GET /v1/report')).total.answers).toEqual(answers);
}, 300_000);

it('keeps a card until its machine has confirmed the choice, and tells the agent the note', async () => {
  const { page, laptop, ada, project } = await open();
  await laptop.agent('agency-hold decline "Not that."', ['--task', 'logs']);
  const lock = card(page, 'Not that.');
  const { id } = await ada.call('POST /v1/holds', { project, kind: 'command', value: 'git tag v1' });
  await ada.call('POST /v1/let-go', { project, id, action: 'release', forMs: 3_600_000 });
  await expect.poll(async () => (await ada.call('GET /v1/item', { project, id })).coverage.confirmed).toBe(1);
  await laptop.says('daemon', 'stop');
  await lock.getByText('Add a note').click();
  await lock.getByLabel('Note to the agent').fill('Only read them.');
  await press(lock, 'Unlock');
  await givePassphrase(page);
  await see(lock, 'It is not confirmed yet.');
  await ada.call('POST /v1/uphold', { project, id });
  await page.reload();
  for (const each of [lock, card(page, 'git tag v1')]) await see(each, 'It is not confirmed yet.');
  await laptop.says('status');
  const agent = await startPuppet(laptop, ['--task', 'logs']);
  await see(lock, 'Unlocked by ada');
  expect(JSON.stringify([await agent.do('agency-hold status'), agent.output])).toContain('Only read them.');
  await see(card(page, 'git tag v1'), 'Upheld by ada');
  expect((await agent.do('git tag v1')).code).not.toBe(0);
}, 300_000);

it.each(['was revoked', 'has left the project'])('puts away what is left of a machine that %s', async (fate) => {
  const { hub, page, laptop } = await open();
  const paused = await startPuppet(laptop);
  paused.do('agency-hold pause "Wrong database."');
  const pause = card(page, 'Wrong database.');
  await button(pause, 'Resume').waitFor();
  if (fate === 'was revoked') await hub.owner('POST /v1/revoke', { name: 'laptop' });
  else await laptop.says('hub', 'leave');
  await see(pause, `laptop ${fate}`);
  await audit(page, 'gone');
  await press(pause, 'Put away all that it left');
  await see(page, /Nothing waits for you|No machine has joined/);
  await openTab(page, 'Agents');
  await see(page, 'No agent is running');
});
