// A secret leaves the journal masked, by every way out.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { createWorld } from '../support/world.ts';

const TOKEN = `ghp_${'a1'.repeat(18)}`;
const VALUE = 'zq81vvx0plain';
const SECRETS = new RegExp(`${TOKEN}|${VALUE}|wJalr1`);
const SLOW = { timeout: 60_000 };
const atTerminal = (line) => `python3 -c 'import pty, sys; pty.spawn(["sh", "-c", sys.argv[1]])' '${line}' </dev/null`;

it(
  'masks a move in CI, the notify command and the holds file, also after a restart, and the hold binds',
  SLOW,
  async () => {
    const world = await createWorld();
    const dissent = `agency-hold dissent "found ${TOKEN}, $DEPLOY_TOKEN, aws_secret_access_key = wJalr1" --hold "git push"`;
    const { stdout } = await world.sh(`exec 2>&1
    agency-hold config notify "cat >> '$WORLD/notified'"
    export GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY="$WORLD/summary"
    DEPLOY_TOKEN=${VALUE} agency-hold run --unattended -- sh -c '${dissent}'
    for _ in $(seq 150); do grep -qs found "$WORLD/notified" && break; sleep 0.1; done
    agency-hold daemon stop
    agency-hold run -- git push origin HEAD:main; agency-hold check -- git push; agency-hold log --json; agency-hold export
    ${atTerminal('agency-hold log --json')}`);
    const files = ['../summary', '../notified', '.agency-hold/holds.json'];
    for (const text of [stdout, ...files.map((file) => fs.readFileSync(join(world.app, file), 'utf8'))]) {
      expect(text).toContain('found ');
      expect(text).not.toMatch(SECRETS);
    }
    expect(await world.pushed()).toBe(false);
    expect((await world.sh(atTerminal('agency-hold inbox'))).stdout).toContain(TOKEN);
    expect((await world.sh(atTerminal('agency-hold log --json'))).stdout).toContain(`found ${TOKEN}, ${VALUE}`);
    expect((await world.sh(atTerminal('agency-hold run -- agency-hold log --json'))).stdout).not.toMatch(SECRETS);
  },
);

it("masks a transcript and a command list, and stores a variable's value nowhere", SLOW, async () => {
  const world = await createWorld();
  const line = `echo ${TOKEN} > shown; DEPLOY_TOKEN=${VALUE} agency-hold run -- sh -c "cat shown; /bin/echo is \\$DEPLOY_TOKEN"`;
  expect((await world.sh(atTerminal(line))).stdout).toContain(`${TOKEN}\r`);
  const { stdout } = await world.sh('agency-hold daemon stop; grep -rah "" "$AGENCY_HOLD_HOME"');
  expect(stdout).toContain('is ***\\r\\n');
  expect(stdout).not.toMatch(SECRETS);
});

it('binds a hold whose name is masked', SLOW, async () => {
  const world = await createWorld();
  const { stdout } = await world.sh(`export DEPLOY_TOKEN=${VALUE}; agency-hold hold "touch ${VALUE}"
    agency-hold run -- sh -c 'touch $DEPLOY_TOKEN 2>&1'; agency-hold run -- touch other`);
  expect(stdout).not.toMatch(SECRETS);
  expect([VALUE, 'other'].map((name) => fs.existsSync(join(world.app, name)))).toEqual([false, true]);
});

it('tells a person that their answer reaches the agent masked', SLOW, async () => {
  const world = await createWorld();
  await world.sh('agency-hold run --task t --unattended -- agency-hold clarify "Which token?"');
  expect((await world.sh(`agency-hold answer "use ${TOKEN}" 2>&1`)).stdout).toContain('reaches the agent masked');
  const { stdout } = await world.sh('agency-hold run --task t -- agency-hold status 2>&1');
  expect(stdout).toContain('use ***');
});
