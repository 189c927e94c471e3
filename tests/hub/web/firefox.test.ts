// The main flows in Firefox, with a real hub, daemon and gated agent.
import { expect, it } from 'vitest';
import { processAt, startPuppet } from '../../support/puppet.ts';
import { createTeam, PUSH } from '../machines.ts';
import { createHub, PASSPHRASE } from '../support.ts';
import { visitInFirefox } from './firefox.ts';

it('signs in, answers, holds, releases, lets an attempt run and stops the agent', async () => {
  const hub = await createHub('PostgreSQL');
  const [laptop] = (await createTeam(hub, 'laptop')).machines;
  const [agent] = await Promise.all([startPuppet(laptop), hub.person('ada')]);
  const { page, see, press, type, typedIn, audit } = await visitInFirefox(hub.localUrl);
  await type('Name', 'ada');
  await type('Passphrase', `${PASSPHRASE}\n`);
  await see('Nothing waits for you');

  // The question comes to the open page. A reload keeps the session and the draft, and forgets the sign-in.
  const asking = agent.do('agency-hold clarify "Which database?" --option staging --option production');
  await type('Or in your own words', 'a copy');
  await audit('inbox');
  await page.reload();
  expect(await typedIn('Or in your own words')).toBe('a copy');
  await press('Send');
  await type('Passphrase', `${PASSPHRASE}\n`);
  expect(await asking).toMatchObject({ code: 0, stdout: 'a copy\n' });
  await see('Answered by ada');

  const tagged = async () => {
    await agent.do('git tag v1');
    return (await laptop.sh('git tag')).stdout;
  };
  await press('Holds');
  await type('What must not happen', 'git tag v1');
  await audit('holds');
  await press('Place hold');
  await see('Held on 1 of 1 machine');
  expect(await tagged()).toBe('');
  await press('For good');
  await see('Released by ada');
  expect(await tagged()).toBe('v1\n');

  await press('Inbox');
  await laptop.says('hold', '--ask', 'git push');
  const pushing = agent.do(PUSH);
  await see('Let it run');
  await audit('ask');
  expect(await laptop.pushed()).toBe(false);
  await press('Let it run');
  expect((await pushing).code).toBe(0);
  expect(await laptop.pushed()).toBe(true);

  agent.do('echo $$ > ../pid; exec sleep 777');
  const work = await processAt(laptop, '../pid');
  await press('Agents');
  await press('Running');
  await see('Timeline');
  await press('Stop');
  await page.waitForSelector('dialog[open]');
  await audit('stop');
  expect(work.lives()).toBe(true);
  await press('Stop the agent');
  await see('laptop has stopped it');
  await agent.done;
  expect(work.lives()).toBe(false);
}, 300_000);
