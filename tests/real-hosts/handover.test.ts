// What the next agent's model is sent after an Archive with no note.
import { expect, test } from 'vitest';
import { HOSTS } from './rig/hosts.ts';
import { createStage } from './rig/stage.ts';

const TASK = 'Migrate billing to ZEBRA v2';
const SAID = 'The invoices are done, and refunds are next.';
const TOKEN = `ghp_${'a1B2'.repeat(9)}`;

const asking = (mode, prompt) => mode.map((word) => (word === 'go' ? prompt : word));
const ended = async (stage) => (await stage.world.json('status')).instances.filter(({ state }) => state !== 'running');

test('from Codex to Claude Code and back, both in their sandboxes', async () => {
  const host = { ...HOSTS.codexCodeMode };
  const stage = await createStage(host);
  function takeOver(next, id) {
    Object.assign(host, next);
    stage.configure({});
    return stage.start({ run: ['--from', id], mode: asking(next.headless, 'go on') });
  }
  stage.world.write('AGENTS.md', 'Prefer OKAPI tabs.');
  const codex = stage.open({ mode: [] });
  await codex.terminal.shows(/gpt-6-sol/i);
  codex.terminal.paste(`${TASK}, with the token ${TOKEN}`);
  await codex.terminal.shows(/ZEBRA/);
  codex.terminal.type('\r');
  await codex.shell('echo half > invoices.txt && cat invoices.txt');
  await codex.say(SAID);
  await codex.terminal.shows(/refunds are next/);
  codex.terminal.paste('Leave the ledger alone');
  await codex.terminal.shows(/ledger alone/);
  codex.terminal.type('\r');
  await codex.lastTool('archive');
  await codex.terminal.done;
  const [first] = await ended(stage);
  expect(first.state).toBe('archived');

  const claude = takeOver(HOSTS.claude, first.id);
  const { everything } = await claude.request();
  expect(everything).toContain(`prompt to instance ${first.id.slice(0, 8)}:\n  > ${TASK}, with the token `);
  expect(everything).toContain(`The agent:\n  > ${SAID}\n  The person:\n  > Leave the ledger alone`);
  expect(everything).toContain('Its commands:\n  > echo half > invoices.txt && cat invoices.txt\nGit was');
  expect(everything).toContain('?? invoices.txt');
  expect(everything).toMatch(/with: codex resume [0-9a-f-]{36}/);
  expect(everything).not.toContain(TOKEN);
  const handover = await claude.shell('cat "$AGENCY_HOLD_HANDOVER"');
  expect(handover).toContain(TASK);
  expect(handover).not.toMatch(/OKAPI|environment_context/);
  const [, file] = /their results, is in (.*)/.exec(handover);
  expect(await claude.shell(`grep -q 'refunds are next' ${file} && echo fo''und`)).toContain('found');
  await claude.lastTool('archive');
  await claude.done;
  const second = (await ended(stage)).find(({ id }) => id !== first.id);
  expect(second.state).toBe('archived');

  const third = takeOver(HOSTS.codexCodeMode, second.id);
  expect((await third.request()).everything).toMatch(/> Migrate billing[\s\S]*> go on[\s\S]*claude --resume/);
  expect(await third.shell('cat "$AGENCY_HOLD_HANDOVER"')).toContain(TASK);
  await third.finish();
});

test.for(['codex', 'claude', 'gemini', 'pi', 'opencode', 'opencode2'])(
  '%s hands on a prompt from stdin, its last words, and a command that resumes it',
  async (name) => {
    const host = HOSTS[name];
    const stage = await createStage(host);
    const mode = asking(host.headless, undefined).filter((word) => word && !(name === 'gemini' && word === '-p'));
    const agent = stage.playFor(
      stage.world.start(['sh', '-c', `echo ${TASK} | agency-hold run -- "$@"`, 'sh', host.program, ...mode]),
    );
    await agent.shell('true && ls');
    await agent.finish(SAID);
    const [{ id }] = await ended(stage);
    const read = async (from) => (await stage.world.agent('cat "$AGENCY_HOLD_HANDOVER"', ['--from', from])).stdout;

    const handover = await read(id);
    expect(handover).toContain(`prompt to instance ${id.slice(0, 8)}:\n  > ${TASK}\n`);
    expect(handover).toContain('Its commands:\n  > true && ls\n');
    expect(handover).toMatch(
      host.program === 'opencode'
        ? 'Its conversation is not included'
        : new RegExp(`is in .*\n  The person:\n  > ${TASK}\n  The agent:\n  > ${SAID}\nIts host`),
    );

    const [, ...resume] = /resume it in .* with: (.*)/.exec(handover)[1].split(' ');
    const [verb, ...rest] = asking(host.headless, 'carry on');
    const resumed = stage.start({
      mode: verb.startsWith('-') ? [...resume, verb, ...rest] : [verb, ...resume, ...rest],
    });
    expect((await resumed.request()).everything).toContain(SAID);
    await resumed.finish();
    const later = (await ended(stage)).find((each) => each.id !== id && each.host);
    expect(await read(later.id)).toMatch(new RegExp(`prompt to .*\n  > ${TASK}\n.*prompt to .*\n  > "?carry on`));
  },
);
