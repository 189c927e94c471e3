import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readProcess } from '../../platform/processes.ts';
import { KEYS, openAgent, openShell } from '../support/terminal.ts';
import { warmWorld } from '../support/warm-world.ts';
import { AWAIT_TEST, ends, instances, lineIn, PUSH, prepareWait, signalAgent } from './support.ts';

const TEXT = ['--enforce', 'text'];
const ATTEMPTS = `
${PUSH}
env ${PUSH}
sh -c '/usr/bin/${PUSH}'
python3 -c 'import subprocess; subprocess.run("${PUSH}".split())'`;

describe('--enforce text', () => {
  test('holds a step from the moment of the objection until a person releases it', async () => {
    const world = await warmWorld();
    const script = `git status -s; agency-hold dissent no --hold '${PUSH}' > /dev/null; agency-hold release; echo $?${ATTEMPTS}`;
    const { stdout, stderr } = await world.agent(script, TEXT);
    expect(stdout).toBe('77\n');
    expect(stderr).toContain('weaker than the gate');
    expect(await world.pushed()).toBe(false);
    await world.person.release();
    await world.agent(PUSH, TEXT);
    expect(await world.pushed()).toBe(true);
  });
});

describe('--enforce text', () => {
  test('leaves other uses of a held program as they are, and status says how it enforces', async () => {
    const world = await warmWorld();
    await world.person.hold(PUSH);
    const script = 'echo hi | git hash-object --stdin; git nonsense 2>&1; sh -c "exit 6"';
    const [plain, supervised] = [await world.sh(script), await world.agent(script, TEXT)];
    expect(supervised).toMatchObject({ code: 6, stdout: plain.stdout });
    expect((await world.agent('agency-hold status', TEXT)).stdout).toMatch(/weaker/);
  });

  test('needs no gate binary', async () => {
    const world = await warmWorld();
    fs.rmSync(`${world.ownPackage()}/gate-${process.arch}`);
    const { stdout } = await world.agent(`agency-hold dissent --hold '${PUSH}' > /dev/null; ${PUSH}; echo $?`, TEXT);
    expect(stdout).toBe('126\n');
    expect(await world.pushed()).toBe(false);
  });

  test('keeps a step held while the daemon is replaced', async () => {
    const world = await warmWorld();
    await prepareWait(world);
    await world.person.hold(PUSH);
    const agent = world.startAgent(`echo > ready; ${AWAIT_TEST}; ${PUSH}; git log --format=%s -1`, TEXT);
    await lineIn(world, 'ready');
    process.kill(world.daemonPid(), 'SIGKILL');
    signalAgent(world);
    expect((await agent.done).stdout).toBe('second\n');
    expect(await world.pushed()).toBe(false);
  });

  test('pauses at a terminal, kills work in flight, and resumes', async () => {
    const world = await warmWorld();
    const terminal = openAgent(world, 'sleep 300 & echo $! > job; agency-hold pause; stty size; exit 8', TEXT);
    await terminal.shows('paused the work');
    await ends(await lineIn(world, 'job'));
    await terminal.answer('c');
    expect(await terminal.done).toEqual({ code: 8 });
    expect(terminal.screen()).toContain('24 80');
  });

  test('Ctrl-Z stops the agent, and fg does not end a pause that began meanwhile', async () => {
    const world = await warmWorld();
    const shell = await openShell(world);
    shell.type(
      `agency-hold run --enforce text -- sh -c 'echo $$ > agent; echo re""ady; read line; echo "got $line"'\r`,
    );
    await shell.shows('ready');
    const pid = Number(await lineIn(world, 'agent'));
    shell.type(KEYS.ctrlZ);
    await shell.shows(/Stopped.*\$$/s);
    expect(readProcess(pid).state).toBe('T');
    await world.person.pause();
    shell.type('fg\r');
    await shell.shows('paused the work');
    expect(readProcess(pid).state).toBe('T');
    await shell.answer('c');
    await expect.poll(shell.isAlternate).toBe(false);
    shell.type(KEYS.ctrlZ);
    await shell.shows(/Stopped.*Stopped.*\$$/s);
    shell.type('fg\rmore\r');
    await shell.shows('got more');
  });

  test('ends a paused agent on Ctrl-C', async () => {
    const world = await warmWorld();
    const terminal = openAgent(world, 'echo $$ > agent; agency-hold pause', TEXT);
    await terminal.shows('paused the work');
    terminal.type(KEYS.ctrlC);
    expect(await terminal.done).toEqual({ signal: 2 });
    await ends(await lineIn(world, 'agent'));
  });

  test('archives with 75 and nothing left running', async () => {
    const world = await warmWorld();
    const { code } = await world.agent('sleep 300 & echo $! > job; agency-hold archive; echo > after', TEXT);
    expect(code).toBe(75);
    await ends(await lineIn(world, 'job'));
    expect(world.read('after')).toBeUndefined();
    expect(await instances(world)).toMatchObject([{ state: 'archived', enforce: 'text' }]);
  });
});

// Like a desktop's service manager, it adopts orphans, and starts a program of the person's while the agent runs.
const ADOPTER = `
import ctypes, os, subprocess, sys
PR_SET_CHILD_SUBREAPER = 36
ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
run = subprocess.Popen(['agency-hold', 'run', '--enforce', 'text', '--', 'bash', sys.argv[1]], stdin=subprocess.PIPE)
while os.wait()[0] != run.pid and not os.path.exists('../asker'): pass
bystander = subprocess.Popen(['sleep', '600'])
run.communicate()
print('bystander', bystander.poll())
bystander.kill()
`;

test('a stand-in that is killed while it asks does not draw whatever adopts its orphan into the instance', async () => {
  const world = await warmWorld();
  await world.person.hold(PUSH);
  const script = `
git status & stand_in=$!
until read -r asker < /proc/$stand_in/task/$stand_in/children; [ -n "$asker" ]; do :; done
echo $asker > ../asker
kill -KILL $stand_in
read -r _
kill -KILL $$`;
  const { stdout } = await world.run(['python3', '-c', ADOPTER, world.write('../agent.sh', script)]);
  expect(stdout).toBe('bystander None\n');
});
