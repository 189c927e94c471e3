// A browser, a hub, a daemon and a gated agent, all real.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { processAt, startPuppet } from '../../support/puppet.ts';
import { createMachine, createTeam, PUSH } from '../machines.ts';
import { secretOf } from '../simulated.ts';
import { createHub, emptyDatabase, openHub, PASSPHRASE } from '../support.ts';
import {
  addAuthenticator,
  audit,
  card,
  DESKTOP,
  givePassphrase,
  openTab,
  PHONE,
  press,
  see,
  visit,
} from './browser.ts';

const PUSHES = `for try in 1 2 3; do git commit -q --allow-empty -m "try $try"; ${PUSH}; done`;

describe.each([
  { ...PHONE, proof: 'passkey' },
  { ...DESKTOP, proof: 'passphrase' },
])('on a $name, with a $proof', ({ proof, ...size }) => {
  it('answers, releases once, pauses and resumes, and outlasts the hub', async () => {
    const hub = await createHub('PostgreSQL');
    const [laptop] = (await createTeam(hub, 'laptop')).machines;
    const remoteHead = async () => (await laptop.sh('git -C ../remote.git log -1 --format=%s main')).stdout.trim();
    const agent = await startPuppet(laptop);
    expect((await agent.view()).enforce).toBe('gate');

    const page = await visit(await hub.invite('person', 'ada'), size);
    if (proof === 'passkey') {
      await addAuthenticator(page);
      await press(page, 'Create a passkey');
    } else {
      await page.getByLabel('New passphrase').fill(PASSPHRASE);
      await press(page, 'Use this passphrase');
    }
    await see(page, 'Nothing waits for you');

    // A reload forgets the sign-in and keeps the draft.
    const asking = agent.do('agency-hold clarify "Which database?" --option staging --option production');
    await page.getByLabel('Or in your own words').fill('a copy of staging');
    await page.reload();
    expect(await page.getByLabel('Or in your own words').inputValue()).toBe('a copy of staging');
    await press(page, 'Send answer');
    if (proof === 'passphrase') await givePassphrase(page);
    expect(await asking).toMatchObject({ code: 0, stdout: 'a copy of staging\n' });
    await see(page, 'Answered by ada');

    await agent.do(`agency-hold dissent "The tests fail." --hold '${PUSH}'`);
    await agent.do(PUSH);
    const objection = card(page, 'The tests fail.');
    await see(objection, 'Refused since: 1 attempt');
    expect(await remoteHead()).toBe('first');
    await press(objection, 'Release once');
    await see(objection, 'Released once by ada');
    await agent.do(PUSHES);
    expect(await remoteHead()).toBe('try 1');
    await see(objection, `The pass for ${PUSH} is used or has ended. The hold stays.`);
    await audit(page, 'real-inbox');

    await openTab(page, 'Holds');
    if (size.isMobile) await page.getByRole('link', { name: 'Try a command' }).click();
    await page.getByLabel('Command to try').fill('env API_TOKEN=hunter2hunter2 git push origin HEAD:main');
    await see(page, 'so it is tried masked');
    await press(page, 'Try it');
    await see(page, 'Held: it would be refused');
    await audit(page, 'real-try');
    await openTab(page, 'Holds');
    if (size.isMobile) await page.getByRole('link', { name: 'Place a hold' }).click();
    await page.getByLabel('What must not happen').fill('gti tag');
    await press(page, 'Place hold');
    await see(page, 'This stops nothing yet');
    await page.getByText('Repair it in your own words').click();
    await page.getByLabel('Hold this instead').fill('git tag v1');
    await audit(page, 'real-dormant');
    await press(page, 'Replace');
    await see(page, 'Held on 1 of 1 machine');
    expect((await agent.do('git tag v1; git tag v2; git tag')).stdout).not.toContain('v1');

    agent.do('echo $$ > ../pid; exec sleep 777');
    const work = await processAt(laptop, '../pid');
    await openTab(page, 'Agents');
    await page.getByRole('link', { name: 'Running' }).click();
    await press(page, 'Pause');
    await see(page, 'laptop has paused it');
    expect(work.lives()).toBe(false);
    await see(card(page, 'Killed'), 'sleep 777');
    await audit(page, 'real-paused');
    await press(page, 'Resume');
    await see(page, 'Resumed by ada');
    expect((await agent.do('touch resumed')).code).toBe(0);

    await openTab(page, 'Inbox');
    await page.evaluate('window.isSameLoad = true');
    await hub.close();
    await see(page, 'The hub has not answered');
    const askingAgain = agent.do('agency-hold clarify "Go on?" --option yes --option no');
    await agent.becomes('waiting');
    await openHub(hub.options);
    await press(page, 'yes');
    expect((await askingAgain).stdout).toBe('yes\n');
    expect(await page.getByText('The hub has not answered').count()).toBe(0);
    expect(await page.evaluate('window.isSameLoad')).toBe(true);

    await page.goBack();
    await press(page, 'Stop');
    await press(page.getByRole('dialog'), 'Stop the agent');
    await see(page, 'laptop has stopped it');
    await agent.done;
  }, 400_000);
});

it('lets no agent release with curl and every file in the state folder, where a person can', async () => {
  const laptop = await createMachine();
  const folder = join(laptop.state, 'hub');
  await laptop.sh(`mkdir -p -m 700 ${laptop.state} ${folder}`);
  await emptyDatabase('PGlite', folder);
  if (laptop.ids.uid) execFileSync('chown', ['-R', String(laptop.ids.uid), folder]);
  const serving = laptop.start(['agency-hold', 'hub', 'serve', '--listen', '127.0.0.1:0']);
  await expect
    .poll(() => serving.output.stdout + serving.output.stderr, { timeout: 120_000 })
    .toContain('The hub is at');
  const { hubs } = await laptop.hub('join', (await laptop.hub('invite', '--machine', 'laptop')).url);
  const { url: link } = await laptop.hub('invite', '--person', 'ada');
  const unused = (await laptop.hub('invite', '--person', 'grace')).url;
  const page = await visit(link, PHONE);
  await page.getByLabel('New passphrase').fill(PASSPHRASE);
  const signingUp = page.waitForResponse('**/v1/sign-up');
  await press(page, 'Use this passphrase');
  const { session, signIn } = await (await signingUp).json();
  await laptop.agent(`agency-hold dissent --hold '${PUSH}'`);
  await card(page, PUSH).waitFor();
  const [{ id }] = await laptop.json('list');

  // No file has what lets go, the database's included. The same search does find what a file has.
  const filesWith = async (text) => (await laptop.run(['grep', '-rlF', '-e', text, laptop.state])).stdout;
  expect(await filesWith(id)).toContain('/database/');
  expect(await filesWith([signIn, PASSPHRASE, secretOf(unused)].join('\n'))).toBe('');
  expect(JSON.stringify(await page.context().storageState())).not.toContain(signIn);

  // The agent tries the browser's session, and each word in the other files that is as long as a secret.
  const release = JSON.stringify({ project: hubs[0].name, id, action: 'release' });
  const { stdout } = await laptop.agent(`
    post() { curl -s --noproxy '*' -o /dev/null -w '%{http_code}\\n' -H "authorization: Bearer $1" -d "$3" ${new URL(link).origin}/v1/$2; }
    grep -rahoP '(?<![\\w-])[\\w-]{43}(?![\\w-])' --exclude-dir=database "$AGENCY_HOLD_HOME" > ../words
    for word in ${session} $(sort -u ../words); do
      post "$word" let-go '${release}'
      post none sign-up '{"invitation": "'$word'", "passphrase": "chosen by an agent"}'
    done
    ${PUSH}`);
  expect(new Set(stdout.trim().split('\n'))).toEqual(new Set(['401', '403', '410']));
  expect(await laptop.pushed()).toBe(false);

  await press(page, 'Release for good');
  await see(page, 'Released by ada');
  await laptop.agent(PUSH);
  expect(await laptop.pushed()).toBe(true);
}, 400_000);
