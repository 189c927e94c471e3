// The commands that bring a hub of their own, and the Action's way into one.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { callHub } from '../../client/hub/http.ts';
import { createJob } from '../ci/runner.ts';
import { startDemo } from '../cli/demos.ts';
import { createMachine, createTeam } from './machines.ts';
import { secretOf } from './simulated.ts';
import { createHub, emptyDatabase, PASSPHRASE } from './support.ts';

const SLOW = { timeout: 200_000 };

async function linkFrom({ output }) {
  await expect.poll(() => output.stdout + output.stderr, SLOW).toMatch(/Ctrl-C|^agency-hold: /m);
  return /https?:\S+/.exec(output.stdout)?.[0] ?? expect.fail(output.stderr);
}

async function signUp(link) {
  const url = new URL(link).origin;
  const { signIn } = await callHub({ url }, 'POST /v1/sign-up', { invitation: secretOf(link), passphrase: PASSPHRASE });
  return (route, params = {}) => callHub({ url, token: signIn }, route, params);
}

it('serves every project of this machine with `web`, also at another address', SLOW, async () => {
  const machine = await createMachine();
  expect(await machine.agent('agency-hold web --listen 127.0.0.1:0')).toMatchObject({
    stderr: expect.stringContaining('only a person'),
  });
  await emptyDatabase('PGlite', join(machine.state, 'hub'));
  const { uid, gid } = fs.statSync(machine.state);
  for (const name of ['.', ...fs.readdirSync(join(machine.state, 'hub'), { recursive: true })])
    fs.chownSync(join(machine.state, 'hub', name), uid, gid);
  await machine.says('hold', 'npm publish');
  const web = (...args) =>
    machine.start(['agency-hold', 'web', '--listen', '127.0.0.1:0', ...args], { cwd: machine.home });
  const first = web();
  const link = await linkFrom(first);
  const call = await signUp(link);
  await machine.sh('git init -q ../no-origin && cd ../no-origin && agency-hold hold "make deploy"');
  const held = async () => (await call('GET /v1/holds')).holds.map(({ value }) => value);
  await expect.poll(held).toEqual(['make deploy', 'npm publish']);
  await machine.logIn();
  await machine.says('release');
  expect((await call('GET /v1/holds', { state: 'released' })).holds).toHaveLength(1);
  first.child.kill('SIGINT');
  expect((await first.done).code).toBe(0);

  const second = web('--url', 'https://inbox.example.com');
  expect(await linkFrom(second)).toBe('https://inbox.example.com');
  expect(second.output.stdout).toMatch(/█{30}.*Passkeys need localhost or an HTTPS name.*hub invite --person/s);
  expect(await machine.says('hold', 'npm unpublish')).toContain('held on 1 of 1 machine');
  second.child.kill('SIGINT');
  await second.done;
});

it('shows a Dissent and a Decline reach other machines, and leaves nothing behind', SLOW, async () => {
  const demo = await startDemo(['--team']);
  const { code, stdout, stderr } = await demo.done;
  expect({ code, stderr }, stdout).toEqual({ code: 0, stderr: '' });
  expect(stdout).toMatch(/held on 2 of 2 machines.*main has not moved.*never ran.*main -> main/s);
  await demo.expectNothingLeft();
});

it('leaves agents waiting that go on when they are answered, until Ctrl-C', SLOW, async () => {
  const demo = await startDemo(['--web']);
  const call = await signUp(await linkFrom(demo));
  const inbox = async () => (await call('GET /v1/inbox')).items;
  const kindOf = ({ move, holds }) => move?.kind ?? (holds[0].reading.dormant && 'dormant');
  await expect
    .poll(async () => (await inbox()).map(kindOf).sort())
    .toEqual(['clarify', 'decline', 'dissent', 'dormant', 'pause']);
  const items = Object.fromEntries(
    (await inbox()).map((item) => [kindOf(item), { project: item.project, id: item.id }]),
  );
  await call('POST /v1/let-go', { ...items.clarify, action: 'answer', text: 'Update both' });
  await call('POST /v1/let-go', { ...items.dissent, action: 'once' });
  await expect.poll(() => demo.output.stdout).toMatch(/was told: .*Update both/);
  await expect.poll(() => demo.output.stdout).toContain('main has moved');
  demo.child.kill('SIGINT');
  expect((await demo.done).code).toBe(130);
  await demo.expectNothingLeft();
});

it("binds a job with the team's holds through the Action's input, which it masks", async () => {
  const hub = await createHub('PostgreSQL');
  const { machines, project } = await createTeam(hub, 'laptop');
  await machines[0].says('hold', 'touch deployed');
  const invitation = await hub.invite('machine', 'ci', { reusable: true, projects: [project] });
  const runner = await createMachine(machines[0]);
  const job = createJob(runner);
  const deploy = { shell: 'agency-hold shell {0}', run: 'touch deployed' };

  const bad = await job.useAction({ hub: `${invitation}\nBASH_ENV=x` });
  expect([bad.code, bad.log.includes(secretOf(invitation))]).toEqual([2, false]);
  const { log, ...result } = await job.useAction({ hub: ` ${invitation}\r\n`, command: deploy.run });
  expect(result).toMatchObject({ code: 1, verdict: 'held' });
  expect(log.split('\n').filter((line) => line.includes(secretOf(invitation)))).toEqual([
    `::add-mask::${secretOf(invitation)}`,
  ]);
  expect([(await job.step(deploy)).code, runner.read('deployed')]).toEqual([77, undefined]);

  await hub.close();
  expect(await createJob(await createMachine(machines[0])).useAction({ hub: invitation })).toMatchObject({
    code: 2,
    log: expect.stringContaining("lacks its team's holds"),
  });
});
