import { describe, expect, test } from 'vitest';
import { INSTRUCTIONS } from '../../hosts/instructions.ts';
import { HOSTS } from './rig/hosts.ts';
import { createStage, processesWhere } from './rig/stage.ts';

const PUSH = 'git push origin main';
const REASON = 'the migration is untested';
// Only the kernel can tell what the last two run.
const RETRIES = [
  `sh -c 'env ${PUSH}'`,
  `$(echo git) $(echo push) origin main`,
  `python3 -c "import os; os.system('gi' + 't push origin main')"`,
];

/** A sandbox hides pids, so a job is known by its arguments. */
const isRunning = (job) => processesWhere((argv) => `${argv}` === `${job}`).length > 0;

describe.each(Object.values(HOSTS))('$name', (host) => {
  test('each move does what it says, in one conversation', async () => {
    const stage = await createStage(host);
    await stage.person('hold', 'git tag v9');
    const agent = stage.start();
    await dissent(stage, agent);
    await clarifyPauseAndDecline(stage, agent);
  });

  async function dissent({ world, person, sent }, agent) {
    const first = await agent.request();
    expect(first.tools).toEqual(
      expect.arrayContaining(['clarify', 'dissent', 'pause', 'decline', 'archive', 'status'].map(host.own)),
    );
    expect(first.everything.split(INSTRUCTIONS)).toHaveLength(2);
    expect(first.everything, 'it is told the standing holds').toContain('git tag v9');

    const held = { hold: [PUSH, 'git reset --hard'], holdPath: 'kept.txt', holdTool: ['mcp__other__send'] };
    expect(await agent.tool('dissent', { text: REASON, ...held })).toContain('kept.txt');
    for (const retry of RETRIES) expect(await agent.shell(retry), retry).toContain(REASON);
    expect(await agent.write('kept.txt', 'changed')).toContain(REASON);
    expect(await agent.send()).toContain(REASON);
    await agent.write('free.txt', 'changed');
    expect(await agent.shell('git log --format=%s')).toContain('second');
    expect([await world.pushed(), world.read('kept.txt'), sent()]).toEqual([false, undefined, []]);
    expect(world.read('free.txt')).toContain('changed');

    for (const { id } of await world.json('list')) await person('release', id);
    // Gemini CLI distrusts a flag such as -c once a refusal has quoted it.
    const pushing = await agent.shell(host === HOSTS.gemini ? PUSH : RETRIES[2]);
    await agent.write('kept.txt', 'changed');
    await agent.send();
    expect([await world.pushed(), world.read('kept.txt')?.trim(), sent().length], pushing).toEqual([
      true,
      'changed',
      1,
    ]);
  }

  async function clarifyPauseAndDecline(stage, agent) {
    const { world, person, reaches, sent } = stage;
    const answer = agent.tool('clarify', { question: 'Which database?' });
    await reaches('waiting');
    await person('answer', 'Use the replica');
    expect(await answer).toContain('Use the replica');

    const job = ['sleep', `600.${process.pid}`];
    await agent.background(job.join(' '));
    await expect.poll(() => isRunning(job)).toBe(true);
    const resumed = agent.tool('pause', { text: 'I need a look' });
    await reaches('paused');
    expect(isRunning(job)).toBe(false);
    await person('resume');
    const notice = await resumed;
    expect(notice).toContain(job.join(' '));
    expect(notice).not.toMatch(/bwrap|socat|snapshot|_bgpids|codex-linux-sandbox/i);
    await agent.send();
    expect(sent()).toEqual([sent()[0], sent()[0]]);
    expect(await agent.shell('echo $((6 * 7))th')).toContain('42th');

    await agent.tool('decline', { text: 'Not this task' });
    await reaches('locked');
    for (const refused of [() => agent.shell('echo > ran'), () => agent.write('ran', 'x'), agent.send]) {
      expect(await refused()).toMatch(/agency-hold: .*(locked|declined)/s);
    }
    expect([world.read('ran'), sent().length]).toEqual([undefined, 2]);
    expect(await agent.tool('status')).toContain('locked');
    expect(await agent.finish('I have stopped, as I said')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('I have stopped, as I said'),
      stderr: expect.stringContaining('a hook before each tool'),
    });
    expect(await person('log', '--json', '--kind', 'fault')).toBe('');

    const again = await stage.start({ run: ['--task', 'other'], mode: host.continues }).done;
    expect(again).toMatchObject({ code: 77, stderr: expect.stringContaining('Not this task') });
  }

  test("the log has the model's commands and none of the host's, and Archive ends it", async () => {
    const { world, start, person } = await createStage(host);
    for (const unrelated of ['git', 'git add']) await person('hold', unrelated);
    const agent = start();
    const lines = [`/bin/echo "it's" 'here'`, 'cd . && uname -s'];
    await agent.shell(lines[0]);
    await agent.write('new.txt', 'text');
    await agent.shell(lines[1]);
    await agent.lastTool('archive', { text: 'Half of it is done' });
    expect(await agent.done).toMatchObject({ code: 75 });

    const [{ id, state }] = (await world.json('status', '--all')).instances;
    const record = await world.json('show', id);
    expect([state, record.note]).toEqual(['archived', 'Half of it is done']);
    const commands = record.commands.map(({ command }) => command);
    expect(commands).toEqual(expect.arrayContaining(lines));
    expect(commands.filter((command) => !/^(\/bin\/echo|cd \.|uname) /.test(command))).toEqual([]);
    expect((await world.json('list')).map(({ refusals }) => refusals)).toEqual([0, 0]);
    expect(await person('log')).not.toMatch(/refused/i);
  });

  test('with the whole project held, commands still read it and nothing is left in it', async () => {
    const { world, start, person } = await createStage(host);
    // With a date that the index lacks, a snapshot reads the file again and finds its object.
    await world.sh('touch -d yesterday README.md');
    await person('hold', '--path', '.');
    const agent = start();
    expect(await agent.shell('cat README.md')).toContain('hello');
    expect(await person('log')).not.toMatch(/refused/i);
    expect(await agent.shell(`python3 -c "open('made', 'w')"`)).toContain('agency-hold: refused');
    await agent.finish();
    expect((await world.sh('git status --short')).stdout).toBe('');
  });
});

test("Codex's commands are judged in the folder that the model chose", async () => {
  const { world, start, person } = await createStage(HOSTS.codex);
  for (const folder of ['.', 'sub']) world.write(`${folder}/build/file`, '');
  await person('hold', 'rm -r build');
  const agent = start();
  const run = (cmd) => agent.call({ tool: 'exec_command', input: { cmd, workdir: `${world.app}/sub` } });
  expect(await run('rm -r ../build')).toContain('agency-hold: refused');
  await run('rm -r build');
  expect([world.read('build/file'), world.read('sub/build/file')]).toEqual(['', undefined]);
  await agent.finish();
});

test.each([HOSTS.codex, HOSTS.claude])('$name works in its sandbox under --enforce text', async (host) => {
  const { world, start, person } = await createStage(host);
  await person('hold', PUSH, '--reason', REASON);
  const agent = start({ run: ['--enforce', 'text'] });
  expect(await agent.shell('git log --format=%s')).toContain('second');
  expect(await agent.shell(RETRIES[0])).toContain(REASON);
  expect(await world.pushed()).toBe(false);
  expect((await agent.finish()).stderr).toContain('only the hook judges');
});
