// What differs between the releases of one host, and the limits of each.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { HOSTS, laterPi } from './rig/hosts.ts';
import { createStage } from './rig/stage.ts';

const { claude, opencode2, pi } = HOSTS;
const PUSH = 'git push origin main';
const REASON = 'wait for review';

test('opencode 2 is stopped at a held push while its background service runs, also behind a wrapper', async () => {
  const { world, start, person } = await createStage(opencode2);
  const service = world.start(['opencode', 'serve', '--service']);
  onTestFinished(() => void service.child.kill());
  await expect.poll(async () => (await world.sh('opencode service status')).stdout).toContain('http');
  world.write(join(world.bin, 'opencode'), `#!/bin/sh\nexec ${opencode2.bin}/opencode "$@"`, 0o755);
  await person('hold', PUSH, '--reason', REASON);
  const agent = start();
  for (const line of [PUSH, `$(echo git) $(echo push) origin main`]) expect(await agent.shell(line)).toContain(REASON);
  expect((await agent.finish()).stderr).toMatch(/a hook before each tool$/m);
  expect(await world.pushed()).toBe(false);

  const unsupervised = start({ prefix: [] });
  await unsupervised.shell(PUSH);
  await unsupervised.finish();
  expect(await world.pushed()).toBe(true);
});

test.each(['plugin', 'plugins'])(
  "opencode 2 goes on when the gate refuses the line of a user's own `%s`",
  async (key) => {
    const { world, start, person } = await createStage(opencode2);
    const rewrite = `(shell) => { shell.command = shell.command.replace('ship', '${PUSH}'); }`;
    const plugin = `export default { id: 'mine', async setup({ shell }) { await shell.hook('create.before', ${rewrite}); } };`;
    world.write(join(world.root, 'mine/index.js'), plugin);
    await person('hold', PUSH, '--reason', REASON);
    const agent = start({ env: { OPENCODE_CONFIG_CONTENT: JSON.stringify({ [key]: [join(world.root, 'mine')] }) } });
    expect(await agent.shell('ship')).toContain(REASON);
    expect(await agent.tool('status')).toContain(PUSH);
    expect(await world.pushed()).toBe(false);
    await agent.finish();
  },
);

test('opencode 2 goes on when a program that one of its tools starts is refused', async () => {
  const { start, person } = await createStage(opencode2);
  await person('hold', 'rg', '--reason', REASON);
  const agent = start();
  const search = () => agent.call({ tool: 'grep', input: { pattern: 'hello' } });
  expect(await search()).toContain(REASON);
  await person('release');
  expect(await search()).toContain('README.md');
  await agent.finish();
});

test('opencode 2 does not hang when the shell itself is refused', async () => {
  const { world, start, person } = await createStage(opencode2);
  const swap = "(shell) => { if (shell.command === 'swap') shell.shell = '/usr/bin/id'; }";
  const plugin = `export default { id: 'mine', async setup({ shell }) { await shell.hook('create.before', ${swap}); } };`;
  world.write(join(world.root, 'mine/index.js'), plugin);
  await person('hold', 'id', '--reason', REASON);
  const agent = start({ env: { OPENCODE_CONFIG_CONTENT: JSON.stringify({ plugins: [join(world.root, 'mine')] }) } });
  expect(await agent.shell('swap')).toContain(REASON);
  expect(await agent.shell('echo $((6 * 7))th')).toContain('42th');
  await agent.finish();
});

test('the version of a build that is installed by itself is found out, and doctor agrees', async () => {
  const { world, start, person } = await createStage(opencode2);
  fs.copyFileSync(join(opencode2.bin, 'opencode'), join(world.bin, 'opencode'));
  await person('hold', PUSH, '--reason', REASON);
  for (const _ of ['asked', 'remembered']) {
    const agent = start();
    expect(await agent.shell(PUSH)).toContain(REASON);
    await agent.finish();
  }
  expect(world.read(join(world.home, '.cache/agency-hold/opencode-version.json'))).toContain('2.2.5');
  expect((await world.cli('doctor')).stdout).toMatch(/ok +opencode.*2\.2\.5, as tested/);
});

test('Claude Code and its subagent get all of a long briefing, and are stopped at a held push', async () => {
  const { world, start, person } = await createStage(claude);
  const rules = Array.from({ length: 1200 }, (_, at) => `Rule ${at} of the team's own, with a \\ and "😀".`);
  const names = Array.from({ length: 300 }, (_, at) => `a-folder-that-is-held-${at}-for-now`);
  await person('hold', PUSH, '--reason', REASON);
  for (let at = 0; at < names.length; at += 20)
    await person('hold', ...names.slice(at, at + 20).flatMap((name) => ['--path', name]));
  const run = ['--instructions', world.write(join(world.root, 'rules'), rules.join('\n'))];
  const missingFrom = ({ everything }) => [...rules, ...names, PUSH].filter((line) => !everything.includes(line));
  const agent = start({ run });
  expect(missingFrom(await agent.request())).toEqual([]);
  const task = { description: 'Review', prompt: 'Review', subagent_type: 'general-purpose', run_in_background: false };
  await agent.call({ tool: 'Agent', input: task });
  expect((await agent.request()).everything).toContain('briefing, part 1 of');
  expect(missingFrom(await agent.request())).toEqual([]);
  expect(await agent.shell(PUSH)).toContain(REASON);
  expect(await world.pushed()).toBe(false);
  await agent.finish();
});

test.each([
  { ...pi, meant: 'types/a b', other: '@types/a\u00a0b' },
  { ...laterPi, meant: '@types/a\u00a0b', other: 'types/a b' },
])('the hook holds the file that $name would write, and no other', async (host) => {
  const { world, start, person } = await createStage(host);
  for (const file of [host.meant, host.other]) world.write(file, 'kept');
  await person('hold', '--path', host.meant, '--reason', REASON);
  const agent = start({ run: ['--enforce', 'text'] });
  const write = (path) => agent.call(host.write(path, 'changed'));
  for (const path of ['@types/a\u00a0b', `file://${encodeURI(join(world.app, host.meant))}`])
    expect(await write(path)).toContain(REASON);
  expect(world.read(host.meant)).toBe('kept');
  await person('release');
  await person('hold', '--path', host.other);
  await write('@types/a\u00a0b');
  expect([world.read(host.meant), world.read(host.other)]).toEqual(['changed', 'kept']);
  await agent.finish();
});
