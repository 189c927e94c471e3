// The package is removed while an agent runs. Whatever then fails names that cause, and nothing held happens.
import fs from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { killDaemon } from '../support/daemons.ts';
import { openAgent } from '../support/terminal.ts';
import { createWorld } from '../support/world.ts';

const CAUSE = 'the package was removed or replaced';
const PUSH = 'git push origin main';
const WAIT = 'echo ready; read -r go';

/** Starts `claude` as this script, and removes the package once that waits. */
async function removedUnder(script, { options = [], hold = PUSH } = {}) {
  const world = await createWorld();
  const dist = world.ownPackage();
  world.write(join(world.bin, 'claude'), `#!/bin/bash\n[ "$1" = --version ] && exit\n${WAIT}\n${script}\n`, 0o755);
  expect((await world.cli('hold', hold)).code).toBe(0);
  const agent = world.start(['agency-hold', 'run', ...options, '--', 'claude'], { keepStdin: true });
  await expect.poll(() => agent.output.stdout).toContain('ready');
  fs.rmSync(dirname(dist), { recursive: true });
  const goOn = () => {
    agent.child.stdin.end('\n');
    return agent.done;
  };
  return { world, agent, goOn };
}

test.each(['gate', 'text'])('a hook refuses the tool, and neither drops a prompt nor wakes (%s)', async (enforce) => {
  const hooks = 'for purpose in "" context wake; do /bin/sh "$AGENCY_HOLD_RUN/hook.sh" claude $purpose; echo $?; done';
  const { world, goOn } = await removedUnder(`${hooks}; ${PUSH}`, { options: ['--enforce', enforce] });
  const { stdout, stderr } = await goOn();
  expect(stdout).toBe('ready\n2\n1\n1\n');
  // Without a gate, git's stand-in says it too.
  expect(stderr.split(CAUSE).length - 1).toBe(enforce === 'gate' ? 3 : 4);
  expect(stderr).not.toMatch(/Cannot find module|not found/);
  expect(await world.pushed()).toBe(false);
});

test('under the gate other commands go on, and a bundle that is needed at the end names the cause', async () => {
  const { world, goOn } = await removedUnder(`git log > log; ${PUSH}`, { options: ['--unattended'] });
  const { stderr } = await goOn();
  expect(stderr).not.toContain('Cannot find module');
  expect(stderr).toContain(CAUSE);
  expect([world.read('log'), await world.pushed()]).toEqual([expect.stringContaining('second'), false]);
});

test('a screen that cannot load names the cause, and the agent goes on', async () => {
  const world = await createWorld();
  const dist = world.ownPackage();
  const terminal = openAgent(world, `${WAIT}; echo went on > file`);
  await terminal.shows('ready');
  fs.rmSync(dirname(dist), { recursive: true });
  terminal.type('\x1d');
  await terminal.shows(/screen cannot open[\s\S]*removed/);
  terminal.type('\r');
  await terminal.done;
  expect(world.read('file')).toBe('went on\n');
});

test('a daemon that cannot be started again names the cause', async () => {
  const { world, agent } = await removedUnder('');
  await killDaemon(world.state);
  await expect.poll(() => agent.output.stderr).toContain(CAUSE);
});

test('a connection that needs the relay is refused with the cause', async () => {
  const seen = [];
  const server = createServer((request, response) => response.end(String(seen.push(request.method))));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}/orders`;
  const script = `node -e 'fetch(process.argv[1], { method: "DELETE" }).catch(() => {})' ${url}`;
  const { goOn } = await removedUnder(script, { hold: `curl -X DELETE ${url}` });
  expect((await goOn()).stderr).toContain(CAUSE);
  expect(seen).toEqual([]);
});

test('a shell that remembers where agency-hold was says that it is gone', async () => {
  const world = await createWorld();
  const dist = world.ownPackage();
  world.write(join(world.bin, 'claude'), '#!/bin/sh\necho 2.1.358\n', 0o755);
  expect((await world.cli('setup', 'shell', 'bash')).code).toBe(0);
  const shell = world.start(['bash', '-ic', `claude --version; ${WAIT}; claude --version`], { keepStdin: true });
  await expect.poll(() => shell.output.stdout).toContain('ready');
  fs.rmSync(dirname(dist), { recursive: true });
  shell.child.stdin.end('\n');
  const { stdout, stderr } = await shell.done;
  expect(stdout).toBe('2.1.358\nready\n2.1.358\n');
  expect(stderr).toContain('no longer installed');
});
