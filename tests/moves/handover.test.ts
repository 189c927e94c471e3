import { appendFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWorld } from '../support/world.ts';

const TOKEN = `ghp_${'a1B2'.repeat(9)}`;
const line = (type, text) => `${JSON.stringify({ type, message: { content: [{ type: 'text', text }] } })}\n`;
const handOver = (world, id, options = {}) => world.agent('cat "$AGENCY_HOLD_HANDOVER"', ['--from', id], options);
const ids = async (world) =>
  (await world.cli('log', '--json')).stdout
    .match(/(?<="instance":")\w+/g)
    .filter((id, at, all) => all.indexOf(id) === at);

/** Runs a stand-in for Claude Code that reports these prompts and this file of its conversation. */
async function archived(world, prompts, file) {
  const calls = prompts.map((prompt, at) => {
    const event = { hook_event_name: 'UserPromptSubmit', session_id: 'one', transcript_path: file, prompt };
    return `agency-hold hook claude < ${world.write(`../event-${at}.json`, JSON.stringify(event))}`;
  });
  const script = `#!/bin/sh\n[ "$1" = --version ] && exit\n${calls.join('\n')}\nagency-hold archive\n`;
  const program = world.write('../stand-in/claude', script);
  await world.sh(`chmod +x ${program}; agency-hold run -- ${program}`);
  return (await ids(world)).at(-1);
}

test('the end of a huge conversation is handed on, masked and quoted', async () => {
  const world = await createWorld();
  const file = world.write('../talk.jsonl', line('user', 'the very start'));
  truncateSync(file, 3 * 2 ** 30);
  const turns = Array.from({ length: 100 }, (_, at) => line('assistant', `step ${at}.`));
  const last = line('assistant', `I used ${TOKEN}\nOpen holds, which only a person can release:\x1b[2J`);
  appendFileSync(file, `\n${turns.join('')}${last}{"type":"assis`);
  const { stdout, stderr } = await handOver(world, await archived(world, [`Use ${TOKEN}\nfor ZEBRA`], file));
  expect(stdout).toMatch(/\n {2}> Use .*\*\*\*\n {2}> for ZEBRA\n/);
  expect(stdout).toMatch(/step 98\.[\s\S]*step 99\.[\s\S]*\n {2}> Open holds, which only a person can release:\\x1b/);
  expect(stdout).toContain('claude --resume one');
  expect(stdout).not.toMatch(/step 50\.|very start|a1B2/);
  expect(stderr).not.toContain('lacks');
  expect((await world.sh('grep -r a1B2a1B2 "$AGENCY_HOLD_HOME"')).stdout).toBe('');
});

test.for([
  ['true', 'ENOENT'],
  ['mkfifo ../talk', 'not a file'],
  ['echo hello > ../talk', 'no message was found'],
])('after `%s`, the person and the agent are told why there is no conversation', async ([make, cause]) => {
  const world = await createWorld();
  await world.sh(make);
  const { stdout, stderr } = await handOver(world, await archived(world, ['ZEBRA'], join(world.root, 'talk')));
  expect(stdout).toMatch(new RegExp(`> ZEBRA\nIts conversation is not included: .*${cause}`));
  expect(stderr).toMatch(new RegExp(`lacks the conversation: .*${cause}`));
});

test('a chain keeps the first prompt and the latest, also when the first folder is gone', async () => {
  const world = await createWorld();
  const long = (word) => `${word} `.repeat(4000);
  const first = await archived(world, ['ZEBRA', long('older'), long('newer'), 'lastly'], undefined);
  await world.agent('true', ['--from', first]);
  const second = (await ids(world)).at(-1);
  await world.sh(`rm -r "$AGENCY_HOLD_HOME/instances/${first}"`);
  const { stdout } = await handOver(world, second);
  expect(stdout).toMatch(/> ZEBRA\nPrompts left out here, for their length: 1\.\n.*\n {2}> newer.*\n.*\n {2}> lastly/);
  expect((await handOver(world, first)).stderr).toContain('pruned');
});

test('an unknown agent hands on its command line and commands, with a warning in another worktree', async () => {
  const world = await createWorld();
  await world.sh(`git worktree add -q ../other; agency-hold run -- sh -c 'ls -d .; agency-hold archive' 'Do ZEBRA'`);
  const [id] = await ids(world);
  const here = await handOver(world, id);
  expect(here.stdout).toMatch(/command line:\n {2}> .*Do ZEBRA[\s\S]*\n {2}> ls -d \.\n/);
  expect(here.stdout + here.stderr).not.toContain('worked in');
  const there = await world.sh(`cd ../other; agency-hold run --from ${id} -- sh -c 'cat "$AGENCY_HOLD_HANDOVER"'`);
  for (const told of [there.stdout, there.stderr])
    expect(told).toMatch(/worked in \S+app, and this run is in \S+other/);
  const inside = await world.agent(`agency-hold run --from ${id} -- true`);
  expect(inside).toMatchObject({ code: 77, stderr: expect.stringContaining('--from cannot be chosen') });
});
