// What the user has set up stays as it was, and what we add cannot be lost without a word.
import { createHash } from 'node:crypto';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { INSTRUCTIONS } from '../../hosts/instructions.ts';
import { HOSTS } from './rig/hosts.ts';
import { createStage, processesWhere } from './rig/stage.ts';

const { pi, codex, codexCodeMode, claude, gemini, opencode } = HOSTS;
const ALL = [pi, codex, claude, gemini, opencode];
const THEIRS = 'Always write British English.';

const marking = (name) => [{ hooks: [{ type: 'command', command: `touch "$WORLD/${name}"`, timeout: 60_000 }] }];
const marked = (world, name) => world.read(join(world.root, name)) !== undefined;

/** The user's instructions are there beside ours, and our hook refuses a held tool. */
async function expectBoth({ person, sent }, agent) {
  await person('hold', '--tool', 'mcp__other__send', '--reason', 'not today');
  const { everything } = await agent.request();
  for (const text of [THEIRS, INSTRUCTIONS]) expect(everything).toContain(text);
  expect(await agent.tool('status')).toContain('not today');
  expect(await agent.send()).toContain('not today');
  expect(sent()).toEqual([]);
  await agent.shell('true');
}

test("Claude Code keeps the user's --settings, prompt and allowed tools, and its sandbox", async () => {
  const stage = await createStage(claude, { hooks: { PreToolUse: marking('file-hook') }, permissions: { allow: [] } });
  const settings = JSON.stringify({ hooks: { PreToolUse: marking('flag-hook') } });
  const args = ['--allowedTools', 'Bash', '--settings', settings, '--append-system-prompt', THEIRS];
  const agent = stage.start({ args });
  await expectBoth(stage, agent);
  await agent.shell('touch ~/outside inside');
  await agent.finish();
  const names = ['file-hook', 'flag-hook', 'app/inside', 'home/outside'];
  expect(names.map((name) => marked(stage.world, name))).toEqual([true, true, true, false]);
});

test('Claude Code gets new instructions in a conversation that it continues', async () => {
  const { world, start } = await createStage(claude);
  await start({ prefix: [] }).finish();
  const agent = start({ run: ['--instructions', world.write('mine.txt', THEIRS)], args: ['--continue'] });
  expect((await agent.request()).everything).toContain(THEIRS);
  await agent.finish();
});

test("Codex keeps the user's instructions and -c, runs only the hooks that they trust, and keeps its sandbox", async () => {
  const stage = await createStage(codex);
  const { world } = stage;
  const [trusted] = marking('trusted');
  const [{ command, timeout, type }] = trusted.hooks;
  const identity = JSON.stringify({ event_name: 'pre_tool_use', hooks: [{ async: false, command, timeout, type }] });
  const trusted_hash = `sha256:${createHash('sha256').update(identity).digest('hex')}`;
  const state = { [`${world.home}/.codex/config.toml:pre_tool_use:0:0`]: { trusted_hash } };
  stage.configure({ hooks: { PreToolUse: [trusted, ...marking('unreviewed')], state } });
  const flagHook = 'hooks.PreToolUse=[{hooks=[{type="command",command="touch $WORLD/flag-hook"}]}]';
  const agent = stage.start({ mode: ['exec', '-c', flagHook, '-c', `developer_instructions="${THEIRS}"`, 'go'] });
  await expectBoth(stage, agent);
  await agent.shell('touch inside .git/outside');
  await agent.finish();
  const names = ['trusted', 'unreviewed', 'flag-hook', 'app/inside', 'app/.git/outside'];
  expect(names.map((name) => marked(world, name))).toEqual([true, false, false, true, false]);
  expect(await stage.person('log', '--commands')).not.toContain('trusted');
});

test("Gemini CLI keeps the user's hooks and context, and needs no approval for our tools", async () => {
  const stage = await createStage(gemini, { hooks: { BeforeTool: marking('hook') } });
  stage.world.write('GEMINI.md', THEIRS);
  const agent = stage.start({ args: ['-e', 'theirs', '--allowed-mcp-server-names', 'other'], mode: ['-p', 'go'] });
  await expectBoth(stage, agent);
  expect((await agent.finish()).stderr).not.toMatch(/policy file warning/i);
  expect(marked(stage.world, 'hook')).toBe(true);
});

test("opencode keeps the user's own OPENCODE_CONFIG_CONTENT", async () => {
  const stage = await createStage(opencode);
  const content = `{"instructions": ["${stage.world.write('style.md', THEIRS)}"], /* theirs */}`;
  const agent = stage.start({ env: { OPENCODE_CONFIG_CONTENT: content } });
  await expectBoth(stage, agent);
  await agent.finish();
});

test("Pi takes the package with `pi install`, loads it once, and keeps the user's prompt and tool list", async () => {
  const stage = await createStage(pi);
  const { world } = stage;
  await world.sh(`cp -r ${dirname(dirname(world.cliPath))} ../copy`);
  expect(await world.run(['pi', 'install', '../copy'])).toMatchObject({ code: 0 });
  const outside = stage.open({ prefix: [] });
  await outside.terminal.shows('agency-hold: off');
  expect((await outside.request()).tools).not.toContain('hold_dissent');
  await outside.say('done');
  outside.terminal.close();

  const agent = stage.start({ args: ['--append-system-prompt', THEIRS, '--tools', 'bash,mcp__other__send'] });
  const { tools, everything } = await agent.request();
  expect([tools.includes('write'), everything.split(INSTRUCTIONS).length]).toEqual([false, 2]);
  await expectBoth(stage, agent);
  expect(await agent.finish()).toMatchObject({ code: 0 });
});

test("Gemini CLI's extension does nothing outside a run", async () => {
  const { start } = await createStage(gemini);
  const agent = start({ prefix: [] });
  const { tools, everything } = await agent.request();
  expect([tools.includes('mcp_hold_dissent'), everything.includes(INSTRUCTIONS)]).toEqual([false, false]);
  expect(await agent.shell('echo $((6 * 7))th')).toContain('42th');
  await agent.finish();
});

test.each(ALL)(
  '$name gets a long --instructions file whole, and runs no tool while the daemon is silent',
  async (host) => {
    const { world, start, sent } = await createStage(host);
    const long = Array.from({ length: 1200 }, (_, line) => `Rule ${line} applies.`).join('\n');
    const agent = start({ run: ['--instructions', world.write('long.txt', long)] });
    const { everything } = await agent.request();
    expect([everything.includes(long), everything.includes(INSTRUCTIONS)]).toEqual([true, false]);
    // With a command held the hook's own shell needs the daemon too. opencode has no such shell, and needs its git.
    if (host !== opencode) await world.cli('hold', 'git push');
    const daemon = world.daemonPid();
    process.kill(daemon, 'SIGSTOP');
    expect(await agent.send()).toContain('agency-hold');
    expect(sent()).toEqual([]);
    if (world.daemonPid() === daemon) process.kill(daemon, 'SIGCONT');
    await agent.send();
    expect(sent()).toHaveLength(1);
    await agent.finish();
  },
);

test('doctor finds all five as tested', async () => {
  const { world } = await createStage(gemini);
  const { checks } = await world.json('doctor');
  expect(checks.filter(({ status }) => status !== 'ok')).toEqual([]);
  expect(checks.filter(({ detail }) => detail.endsWith('as tested'))).toHaveLength(ALL.length);
});

test("Codex's shared daemon is not used, though it is up", async () => {
  const { world, start, open, person } = await createStage(codexCodeMode);
  const shared = (verb) => world.run(['codex', 'app-server', 'daemon', verb]);
  onTestFinished(async () => {
    await shared('stop');
    // Its updater outlives it, running from this world's HOME.
    for (const pid of processesWhere(([program]) => program?.startsWith(`${world.home}/`)))
      process.kill(pid, 'SIGKILL');
  });
  expect(await shared('start')).toMatchObject({ code: 0 });
  await person('hold', 'git push');
  for (const launch of [start, open]) {
    const agent = launch();
    // No hook could tell what this runs.
    expect(await agent.shell(`python3 -c "import os; os.system('gi' + 't push')"`)).toContain('agency-hold: refused');
    await (launch === start ? agent.finish() : agent.say('done'));
  }
  expect(await world.pushed()).toBe(false);
});
