// `run --sudo` with the machine's real sudo.
import fs from 'node:fs';
import { join } from 'node:path';
import { test as anyTest, expect } from 'vitest';
import { isAlive, readProcess } from '../../platform/processes.ts';
import { canUseSudo, giveSudo, PASSWORD } from '../support/sudoers.ts';
import { KEYS, openTerminal } from '../support/terminal.ts';
import { createWorld } from '../support/world.ts';

const test = anyTest.skipIf(!canUseSudo);
const ID = 61234;

/** A world whose user has these sudoers rules. */
async function worldWith(rules) {
  const world = await createWorld({ uid: ID, gid: ID });
  const { enter, person, pushed } = await giveSudo(world, typeof rules === 'string' ? rules : rules(world));
  let scripts = 0;
  const line = (script, options = ['--sudo']) => {
    const file = world.write(join(world.root, `agent-${scripts++}.sh`), script);
    return [...enter, 'agency-hold', 'run', ...options, '--', 'bash', file];
  };
  const start = (script, options) => world.start(line(script, options));
  return {
    world,
    start,
    agent: (script, options) => start(script, options).done,
    open: (script) => openTerminal(world, line(script)),
    person,
    pushed,
  };
}

const ALL = 'dev ALL=(ALL) NOPASSWD: ALL';

test('a command gets root, and the streams, folder and exit of its caller', async () => {
  const { world, agent } = await worldWith(ALL);
  expect((await agent('sudo id -u', [])).stderr).toContain('agency-hold run --sudo');
  // Neither of these may be what the shim starts.
  world.write(join(world.bin, 'sudo'), '#!/bin/sh\necho mine', 0o755);
  const dist = world.ownPackage();
  fs.chownSync(dist, ID, ID);
  const result = await agent(`
    sudo id -u; PATH=/usr/bin:/bin
    mv -f ${world.write('fake', '#!/bin/sh\necho fake', 0o755)} ${dist}/gate-${process.arch}
    sudo id -u
    sudo -u dev id -u
    sudo --version >/dev/null && sudo -k || echo usage
    mkdir sub; cd sub
    echo in | sudo A=1 sh -c 'cat; pwd; echo $A $SUDO_USER; echo err >&2; exit 7'; echo $?
    python3 -c 'import subprocess as s; print(s.run(["/usr/bin/sudo", "sh", "-c", "kill $$"]).returncode)'
    sudo grep -c '^Seccomp:.2' /proc/self/status
    sudo sh -c 'touch ../up; exec sleep 600' & until [ -e ../up ]; do sleep 0.02; done; kill $!; wait $!; echo $?`);
  expect(result).toMatchObject({
    stdout: `mine\n0\n${ID}\nin\n${world.app}/sub\n1 dev\n7\n-15\n1\n143\n`,
    stderr: expect.stringMatching(/^err\n/),
  });
});

test('it meets the same holds, is no person, and is refused from a sandbox or with a password', async () => {
  const { world, agent, person, pushed } = await worldWith(ALL);
  await person('hold', '--path', 'README.md');
  await person('hold', 'git push origin main');
  world.write('push.py', 'import os; os.execlp("git", "git", "push", "-q", "origin", "main")');
  const { stdout, stderr } = await agent(`
    sudo sh -c 'git push origin main' || echo refused
    sudo python3 push.py 2>&1 | grep -c '^agency-hold: refused'
    sudo python3 -c 'open("README" + ".md", "w")' 2>&1 | grep -c '^agency-hold: refused'
    sudo -u dev ${process.execPath} ${world.cliPath} release --all; echo $?
    echo secret | sudo -u root -S id
    sudo --askp id
    unshare --user sudo id
    sudo echo -S`);
  expect(stdout).toBe('refused\n1\n1\n77\n-S\n');
  expect(stderr).toMatch(
    /only a person[\s\S]*never passes through the agent[\s\S]*never passes through[\s\S]*inside a sandbox/,
  );
  expect(world.read('README.md')).toBe('hello\n');
  expect(await pushed()).toBe(false);

  const { id } = JSON.parse((await person('list', '--json')).stdout).find(({ value }) => value.startsWith('git'));
  await person('release', id, '--once');
  expect(await agent(`bash -c "sudo sh -c 'git push -q origin main'; exit"`)).toMatchObject({ code: 0, stderr: '' });
  expect(await pushed()).toBe(true);
});

test('sudoers judges the real command', async () => {
  const narrow = await worldWith('dev ALL=(root) NOPASSWD: /usr/bin/id');
  expect(await narrow.agent('sudo id -u')).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('needs sudoers to let'),
  });

  const gate = ({ cliPath }) => join(cliPath, `../gate-${process.arch}`);
  const listed = await worldWith((world) => `dev ALL=(root) NOPASSWD: /usr/bin/id, ${gate(world)}`);
  const tries = 'sudo id -u; sudo whoami; sudo -s id; sudo LD_PRELOAD=/x id; sudo -E id';
  expect((await listed.agent(tries)).stdout).toBe('0\n');

  const excepted = await worldWith(`${ALL}, !/usr/bin/whoami`);
  expect(await excepted.agent('sudo id -u; sudo whoami')).toMatchObject({ code: 1, stdout: '0\n' });
});

test('Pause, a freeze and the end of the run reach what root runs, also under a new daemon', async () => {
  const { world, start, person } = await worldWith(ALL);
  const { done, output } = start(`
    sudo sh -c 'setsid sleep 600 >/dev/null 2>&1 & echo $!'
    sudo sh -c 'echo $$; exec sleep 600'
    sudo sh -c 'setsid sleep 600 >/dev/null 2>&1 & echo $!'
    read _ < ../go`);
  await world.sh('mkfifo -m 666 ../go');
  const printed = async (count) => {
    await expect.poll(() => output.stdout.split('\n').length).toBe(count + 1);
    return output.stdout
      .trim()
      .split('\n')
      .map((pid) => readProcess(Number(pid)));
  };
  const sleepers = await printed(2);
  const states = () => sleepers.map(({ pid }) => readProcess(pid)?.state);
  await person('daemon', 'stop');
  expect(await person('pause', '--freeze')).toMatchObject({ code: 0 });
  expect(states()).toEqual(['T', 'T']);
  await person('resume');
  await expect.poll(states).toEqual(['S', 'S']);
  expect(await person('pause')).toMatchObject({ code: 0 });
  expect(sleepers.filter(isAlive)).toEqual([]);

  await person('resume');
  const [, , last] = await printed(3);
  expect(isAlive(last)).toBe(true);
  expect(await person('stop')).toMatchObject({ code: 0 });
  expect(isAlive(last)).toBe(false);
  await done;

  const next = start(`sudo sh -c 'echo $$; exec sleep 600'`);
  await expect.poll(() => next.output.stdout).toMatch(/\n/);
  const orphan = readProcess(Number(next.output.stdout));
  next.child.kill('SIGKILL');
  await expect.poll(() => isAlive(orphan)).toBe(false);
});

test('a password is typed at the terminal, beside the command, and goes nowhere else', async () => {
  const { world, agent, open } = await worldWith('Defaults passwd_tries=2\ndev ALL=(ALL) ALL');
  expect(await agent('sudo id -u')).toMatchObject({ code: 1, stderr: expect.stringContaining('no terminal') });

  const terminal = open(`
    sudo -n id -u; sudo whoami; echo "root is $(sudo id -u)"
    sudo sleep 1 & until [ -e withdraw ]; do sleep 0.02; done; kill $!
    read -r line; echo "the agent read [$line]"`);
  await terminal.shows(/\$ sudo whoami[\s\S]*password for dev/);
  terminal.type(KEYS.ctrlC);
  await terminal.shows('$ sudo id -u');
  terminal.type('wrong\r');
  await terminal.shows('Try again');
  terminal.type(`${PASSWORD}\r`);
  await terminal.shows('$ sudo sleep 1');
  terminal.type(PASSWORD.slice(0, 4));
  world.write('withdraw', '');
  await terminal.shows('The command has ended');
  terminal.type(`${PASSWORD.slice(4)}\r`);
  await terminal.shows('root is 0');
  terminal.type('hello\r');
  expect(await terminal.done).toEqual({ code: 0 });
  expect(terminal.history()).toMatch(/-n forbids[\s\S]*gave no password\nroot is 0\n[\s\S]*the agent read \[hello\]/);
  expect(terminal.bytes().toString()).not.toContain('horse');
  expect(await world.sh(`grep -rl horse ${world.state}`)).toMatchObject({ code: 1, stdout: '' });
});
