import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { hookCommand } from '../../hosts/hook-script.ts';
import { journalOf, processAt, startPuppet } from '../support/puppet.ts';
import { openAgent } from '../support/terminal.ts';
import { warmWorld } from '../support/warm-world.ts';
import { createWorld } from '../support/world.ts';

async function worldAsking(hold = ['acme deploy'], world = undefined) {
  world ??= await warmWorld();
  world.write(`${world.bin}/acme`, '#!/bin/sh\necho "$*" >> "$WORLD/runs"\n', 0o755);
  expect(await world.cli('hold', '--ask', ...hold)).toMatchObject({ code: 0 });
  const asks = async () => (await world.person.inbox()).filter(({ ask }) => ask);
  return Object.assign(world, {
    runs: () => world.read(`${world.root}/runs`),
    asked: () => journalOf(world).filter(({ kind }) => kind === 'ask').length,
    async waiting(count = 1) {
      await expect.poll(asks).toHaveLength(count);
      return asks();
    },
    say: async (choice) => world.person[choice]((await world.waiting())[0].id),
  });
}

test('one key in the prompt lets the attempt run, and another refuses the next', async () => {
  const world = await worldAsking(['git push']);
  const terminal = openAgent(
    world,
    'git push -q origin main; echo first $?; git push -q origin main:b; echo second $?',
  );
  await terminal.shows(/│ git push -q origin main\n.*y let this attempt run/s);
  expect(await world.pushed()).toBe(false);
  terminal.type('y');
  await terminal.shows(/│ git push -q origin main:b\n.*n refuse it/s);
  expect(await world.pushed()).toBe(true);
  terminal.type('n');
  await terminal.done;
  expect(terminal.history()).toMatch(/first 0.*said no.*second 126/s);
  expect((await world.sh('git -C ../remote.git branch --list b')).stdout).toBe('');
  expect(await world.person.inbox()).toEqual([]);
  const kinds = journalOf(world).flatMap(({ kind, how }) => (kind === 'admit' ? kind : (how ?? [])));
  expect(kinds).toEqual(['released', 'admit', 'upheld']);
});

test('other work goes on, the yes goes to the attempt that it names, and the hold stays', async () => {
  const world = await worldAsking();
  const run = world.startAgent('acme deploy a & acme deploy b & acme other; wait');
  const items = await world.waiting(2);
  await expect.poll(world.runs).toBe('other\n');
  expect(await world.cli('release')).toMatchObject({ code: 2, stderr: expect.stringMatching(/more than one/) });
  const { id } = items.find(({ ask }) => ask.attempt === 'acme deploy b');
  expect((await world.cli('inbox')).stdout).toContain(`agency-hold release ${id.slice(0, 8)}`);
  expect((await world.cli('release', id)).stdout).toMatch(/goes on: acme deploy b\nHold \w+ stays/);
  expect((await world.cli('uphold')).stdout).toMatch(/refused: acme deploy a/);
  expect((await run.done).stderr).toContain('an attempt waits for a person');
  expect(world.runs()).toBe('other\ndeploy b\n');
});

describe.each([[[]], [['--enforce', 'text']]])('a host with %j', (runOptions) => {
  test('is asked once for a line that its hook, its shell and the program all show', async () => {
    const world = await worldAsking();
    const call = JSON.stringify({
      hook_event_name: 'PreToolUse',
      tool_name: 'Bash',
      tool_input: { command: 'cd . && acme deploy' },
    });
    const script = `#!/bin/bash
for try in 1 2; do echo '${call}' | /bin/sh -c '${hookCommand('claude', 'judge')}' && setsid -w bash -c 'cd . && acme deploy'; done`;
    world.write(`${world.bin}/claude`, script, 0o755);
    const run = world.start(['agency-hold', 'run', ...runOptions, '--', 'claude']);
    await world.say('release');
    await expect.poll(world.runs).toBe('deploy\n');
    await world.say('uphold');
    expect((await run.done).stderr).toContain('said no');
    expect([world.runs(), world.asked()]).toEqual(['deploy\n', 2]);
  });
});

test('a read waits, the notify command hears of it, and a search goes on past the file', async () => {
  const world = await worldAsking(['--read', '.env'], await createWorld());
  world.write('.env', 'plum\n');
  await world.cli('config', 'notify', '{ cat; env; } >> "$HOME/heard"');
  const run = world.startAgent('grep -r plum .; cat .env; echo then; cat .env');
  const [{ id }] = await world.waiting();
  await expect.poll(() => world.read(`${world.home}/heard`)).toContain(id.slice(0, 8));
  await world.say('release');
  await expect.poll(() => run.output.stdout).toContain('then');
  await world.say('uphold');
  expect([(await run.done).stdout, world.asked()]).toEqual(['plum\nthen\n', 2]);
});

test('a change to a file waits, and is judged by where its path leads when it goes on', async () => {
  const world = await worldAsking(['--path', 'asked']);
  await world.cli('hold', '--path', 'kept');
  await world.sh('echo old | tee asked > kept; ln -s asked link');
  const write = `python3 -c 'open("li" + "nk", "a").write("new")'`;
  const run = world.startAgent(`${write}; ${write}`);
  await world.say('release');
  await world.waiting();
  await world.sh('ln -sfn kept link');
  await run.done;
  expect([world.read('asked'), world.read('kept')]).toEqual(['old\nnew', 'old\n']);
});

test('a request of a library waits, and is not sent once its client has hung up', async () => {
  const got = [];
  const server = createServer((request, response) => response.end(`${got.push(request.url)}`));
  onTestFinished(() => server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/things`;
  const world = await worldAsking([`curl -X DELETE ${url}`]);
  const agent = await startPuppet(world);
  const send = `void (globalThis.sent = require('node:http').request('${url}', { method: 'DELETE', agent: false }).on('error', () => {}).end())`;
  await agent.inProcess(send);
  await world.say('release');
  await expect.poll(() => got).toEqual(['/things']);
  await agent.inProcess(send);
  await world.waiting();
  await agent.inProcess('void sent.destroy()');
  await world.waiting(0);
  expect([got, world.asked()]).toEqual([['/things'], 2]);
});

test.for([
  ['its caller is killed', async (world) => process.kill((await processAt(world, 'pid')).pid, 'SIGKILL')],
  ['a Pause', (world) => world.cli('pause')],
  ['a Pause that freezes', (world) => world.cli('pause', '--freeze').then(() => world.cli('resume'))],
  ['a stop', (world) => world.cli('stop')],
  ['a restart of the daemon', (world) => process.kill(world.daemonPid(), 'SIGKILL')],
  ['a hold that does not ask', (world) => world.cli('hold', 'acme')],
])('nothing runs after %s', async ([name, happen]) => {
  const world = await worldAsking();
  const run = world.startAgent('acme deploy & echo $! > pid; wait');
  const [{ id }] = await world.waiting();
  await happen(world);
  expect((await world.cli('release', id)).code).not.toBe(0);
  if (name === 'a Pause') await world.cli('resume');
  await run.done;
  await world.waiting(0);
  expect([world.runs(), world.asked()]).toEqual([undefined, 1]);
});

test('a caller that would handle the signal to give up waits no longer', async () => {
  const world = await worldAsking(['--path', 'asked']);
  const script = 'import signal, sys; signal.signal(15, lambda *_: sys.exit()); open("as" + "ked", "w")';
  const run = world.startAgent(`python3 -c '${script}' & echo $! > pid; wait`);
  await world.waiting();
  process.kill((await processAt(world, 'pid')).pid, 'SIGTERM');
  await run.done;
  expect(world.read('asked')).toBeUndefined();
});

test("it outwaits the gate's own deadline, and is refused when nobody answers", async () => {
  const world = await createWorld();
  world.env.AGENCY_HOLD_ASK_MS = '5500';
  await worldAsking(undefined, world);
  expect((await world.agent('acme deploy')).stderr).toContain('nobody answered in time');
  expect(world.runs()).toBeUndefined();
  await world.waiting(0);
});

test('nothing is asked by `check`, under --unattended, or while a Dissent holds it too', async () => {
  const world = await worldAsking();
  expect((await world.json('check', 'acme deploy')).verdict).toBe('held');
  await world.agent('acme deploy', ['--unattended']);
  await world.agent("agency-hold dissent no --hold 'acme deploy'; acme deploy");
  expect([world.runs(), world.asked()]).toEqual([undefined, 0]);
});

test.for([
  [['shell', '-c', 'acme deploy']],
  [['shell', 'step.sh']],
  [['run', '--', 'acme', 'deploy']],
  [['run', '--', 'sh', '-c', 'true; acme deploy']],
  [['run', '--', 'agency-hold', 'shell', '-c', 'acme deploy']],
])('%j asks once each time', async ([words]) => {
  const world = await worldAsking();
  world.write('step.sh', 'acme deploy\n');
  for (const choice of ['release', 'uphold']) {
    const run = world.start(['agency-hold', ...words]);
    await world.say(choice);
    expect([(await run.done).code === 0, world.runs()]).toEqual([choice === 'release', 'deploy\n']);
  }
  expect(world.asked()).toBe(2);
});
