import { describe, expect, test } from 'vitest';
import { setDeadlines } from '../support/deadlines.ts';
import { openAgent } from '../support/terminal.ts';
import { createWorld, users } from '../support/world.ts';

const TOKEN = `ghp_${'A'.repeat(36)}`;
const DIRTY = `for name in clean dirty gone edited restored stashed doomed; do echo 1 > $name; done; echo built > .gitignore
git add -A; git commit -qm files; for name in dirty edited restored stashed loose scrap; do echo 2 >> $name; done; rm gone`;

const BASELINE = 'until grep -qs baseline $AGENCY_HOLD_HOME/instances/*/traces.json; do sleep 0.05; done';
/** A git that lists nothing until the file `go` is there. */
const STALLED_GIT = `#!/bin/sh
[ $1 = status ] && while [ -d "$WORLD" ] && [ ! -e "$WORLD/go" ]; do sleep 0.05; done
exec /usr/bin/git "$@"`;

async function stalledWorld(patienceMs) {
  const world = await patientWorld(patienceMs);
  world.write(`${world.bin}/git`, STALLED_GIT.replaceAll('$WORLD', world.root), 0o755);
  return world;
}

async function atTerminal(world, script, runOptions = [], options = {}) {
  const terminal = openAgent(world, script, runOptions, { columns: 200, ...options });
  await terminal.done;
  return terminal.history();
}

/** A run waits only a moment for git, which a busy machine may outlast. */
async function patientWorld(ms = 10_000) {
  const world = await createWorld();
  setDeadlines(world, {
    'daemon/requests/shim.ts GIT_PATIENCE_MS': { least: ms, most: ms },
  });
  return world;
}

const summaryOf = async (world, ...id) => (await world.json('show', ...id)).summary;
const changes = ({ files }) => files.listed.map(({ change, path }) => `${change} ${path}`);

describe.each(users)('as $name', (user) => {
  test('the files are those that changed during the run, committed or not', async () => {
    const world = await createWorld(user);
    await world.sh(DIRTY);
    const { stderr } = await world.agent(`${BASELINE}; touch built
rm scrap doomed; git checkout -q restored; git stash -q; git stash pop -q; echo 3 >> edited; touch clean
mkdir new; echo 1 > new/committed; git add new dirty; git commit -qm work; echo 1 > 'new/a b'; echo 1 > brief; rm brief`);
    expect((await summaryOf(world)).files.isRough).toBeUndefined();
    await world.sh('echo later > later');
    expect(stderr).toBe('');
    expect(changes(await summaryOf(world))).toEqual([
      'deleted doomed',
      'modified edited',
      'added new/a b',
      'added new/committed',
      'modified restored',
      'deleted scrap',
    ]);
  });
});

test.each([[[]], [['--enforce', 'text']]])('`run %s` at a terminal says each thing once, as text', async (options) => {
  const world = await patientWorld();
  await world.sh(DIRTY);
  const script = `echo 1 > $'a\\e[2J\\nb'; echo 1 > ${TOKEN}; echo 1 > $'caf\\xe9'
agency-hold dissent 'too early' --hold 'git push' >/dev/null; git push 2>/dev/null`;
  const said = (await atTerminal(world, script, options)).split('what run')[1];
  const [{ id }] = (await world.json('status')).instances;
  for (const text of [said, (await world.cli('show', id)).stdout]) {
    expect(text).toMatch(/\d files changed.*:\n\s+added \*{3}\n\s+added a\\x1b\[2J\S+b\n\s+added caf/);
    expect(text).toMatch(/1 refusal:\n\s+git push/);
    expect(text).toMatch(/1 open move:\n\s+Dissent \w+: "too early"/);
    expect(text).not.toContain(TOKEN);
    expect(text).not.toContain('dirty');
  }
});

test('a run in which nothing happened says nothing, and an unattended one has only its own summary', async () => {
  const world = await patientWorld();
  await world.sh(DIRTY);
  expect(await atTerminal(world, 'git status >/dev/null')).not.toContain('what run');
  expect((await summaryOf(world)).files).toMatchObject({ count: 0 });
  expect(await atTerminal(world, 'touch new', ['--unattended'])).not.toContain('changed');
});

test('says that another instance shared the worktree, also after a restart of the daemon', async () => {
  const world = await patientWorld();
  const other = world.startAgent('touch theirs; read', [], { keepStdin: true });
  await expect.poll(() => world.read('theirs')).toBe('');
  const [{ id }] = (await world.json('status')).instances;
  expect(await atTerminal(world, 'touch mine')).toMatch(/1 file changed, perhaps also by instance \w+, which shared/);
  other.child.stdin.end();
  await other.done;
  await summaryOf(world, id);
  await world.cli('daemon', 'stop');
  const summary = await summaryOf(world, id);
  expect([changes(summary), summary.sharedWith.length]).toEqual([['added mine', 'added theirs'], 1]);
});

test('without a repository, or with a slow git, the files are unknown and the agent goes on', async () => {
  const world = await stalledWorld(300);
  expect(await atTerminal(world, 'touch new', [], { cwd: world.home })).toContain('unknown, because this is no git');
  expect(await atTerminal(world, 'touch new')).toContain('unknown, because git is slow');
  expect(world.read('new')).toBe('');
});

test('a run without a terminal ends before git answers, and its list says that it may be inexact', async () => {
  const world = await stalledWorld(600_000);
  expect(await world.agent('touch early')).toMatchObject({ code: 0, stderr: '' });
  await world.sh('echo later > later');
  world.write(`${world.root}/go`, '');
  await expect
    .poll(async () => (await summaryOf(world)).files)
    .toEqual({ count: 1, listed: [{ path: 'early', change: 'added' }], isRough: true });
});

test('without effects or a terminal, a run is never said to have changed nothing', async () => {
  const world = await createWorld();
  world.write('scrap', '');
  await world.agent('rm scrap', ['--no-effects']);
  const { files } = await summaryOf(world);
  // On a slow machine the run lasts until git is asked.
  expect(files.unknown === 'not-recorded' || files.isRough).toBe(true);
});
