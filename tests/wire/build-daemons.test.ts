// An instance uses no build daemon that runs outside it, and leaves that daemon as it is.
import { existsSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { createWorld } from '../support/world.ts';

const PYTHON = '/usr/bin/python3';
const SSHD = '/usr/sbin/sshd';
const GRADLE = 'org.gradle.launcher.daemon.bootstrap.GradleDaemon';
/** Takes `tcp` or a socket's path, prints where it listens, and then a line for each client. */
const LISTENER = `
import socket, sys
is_tcp = sys.argv[1] == 'tcp'
s = socket.socket(socket.AF_INET if is_tcp else socket.AF_UNIX)
s.bind(('127.0.0.1', 0) if is_tcp else sys.argv[1]); s.listen()
print(s.getsockname()[1] if is_tcp else sys.argv[1], flush=True)
while True: s.accept(); print('client', flush=True)
`;
const CLIENT = `
import errno, socket, sys
for to in sys.argv[1:]:
    s = socket.socket(socket.AF_INET if to.isdigit() else socket.AF_UNIX)
    print(errno.errorcode.get(s.connect_ex(('127.0.0.1', int(to)) if to.isdigit() else to), 'reached'))
`;
const STAND_INS = [
  ['tcp', GRADLE, 'ECONNREFUSED'],
  ['tcp', 'org.mvndaemon.mvnd.common.MavenDaemon', 'ECONNREFUSED'],
  ['tcp', '/install/A-server.jar', 'ECONNREFUSED'],
  ['sbt.sock', '/usr/share/sbt/bin/sbt-launch.jar', 'ECONNREFUSED'],
  ['nx.sock', '/app/node_modules/nx/src/daemon/server/start.js', 'ENOENT'],
  ['spring.sock', 'spring server | app | started 1 min ago', 'ECONNREFUSED'],
  ['tcp', 'dev-server', 'reached'],
  // An application that sbt runs in its own process, and a socket that ssh forwards.
  ['tcp', '/usr/share/sbt/bin/sbt-launch.jar', 'reached'],
  ['forwarded.sock', '/usr/bin/ssh', 'reached'],
];

async function standInWorld() {
  const world = await createWorld();
  world.write('listener.py', LISTENER);
  world.write('client.py', CLIENT);
  return world;
}

async function whereIs({ output }) {
  await expect.poll(() => output.stdout).toContain('\n');
  return output.stdout.split('\n')[0];
}

test.each(['nothing', 'a request'])('with %s held, only the daemons outside are absent', async (held) => {
  const world = await standInWorld();
  const listeners = STAND_INS.map(([where, word]) => world.start([PYTHON, 'listener.py', where, word]));
  const client = `${PYTHON} client.py ${(await Promise.all(listeners.map(whereIs))).join(' ')}`;
  if (held !== 'nothing') expect((await world.cli('hold', 'POST http://localhost:9/held')).code).toBe(0);
  const { stdout, stderr } = await world.agent(`${client}; ${client}`);
  expect(stdout).toBe(`${STAND_INS.map(([, , result]) => result).join('\n')}\n`.repeat(2));
  expect(stderr).not.toContain('refused');
  expect((await world.cli('log')).stdout).not.toContain('refus');
  expect((await world.sh(client)).stdout).toBe('reached\n'.repeat(STAND_INS.length));
  const clients = () => listeners.map(({ output }) => output.stdout.split('client').length - 1);
  await expect.poll(clients).toEqual(STAND_INS.map(([, , result]) => (result === 'reached' ? 3 : 1)));
});

test("an instance reaches its own daemon and not another instance's, and does not wait for it at its end", async () => {
  const world = await standInWorld();
  const script = `${PYTHON} listener.py tcp ${GRADLE} >port & until [ -s port ]; do sleep .05; done
    ${PYTHON} client.py $(head -1 port); read`;
  const owner = world.startAgent(script, [], { keepStdin: true });
  await expect.poll(() => owner.output.stdout).toBe('reached\n');
  const client = `${PYTHON} client.py $(head -1 port)`;
  expect((await world.agent(client)).stdout).toBe('ECONNREFUSED\n');
  owner.child.stdin.end('\n');
  expect((await owner.done).stderr).not.toMatch(/waiting/i);
  expect((await world.sh(client)).stdout).toBe('ECONNREFUSED\n');
});

test("Bazel's client is ended before it can kill a server outside", async () => {
  const world = await standInWorld();
  const port = await whereIs(world.start([PYTHON, 'listener.py', 'tcp', '/install/A-server.jar']));
  const { stdout, stderr } = await world.agent(`cp ${PYTHON} bazel; ./bazel client.py ${port}; echo $?`);
  expect(stdout).toBe('137\n');
  expect(stderr).toContain('--output_base');
});

test("live instances have different places for Bazel, and a later one builds on from an earlier one's", async () => {
  const world = await createWorld();
  const place = async () => (await world.agent('echo $TEST_TMPDIR')).stdout;
  expect(await place()).toBe('\n');
  world.write('MODULE.bazel', '');
  const first = world.startAgent('echo $TEST_TMPDIR; read', [], { keepStdin: true });
  expect(await whereIs(first)).toBe(`${world.home}/.cache/bazel/agency-hold-1`);
  expect(await place()).toBe(`${world.home}/.cache/bazel/agency-hold-2\n`);
  first.child.stdin.end('\n');
  await first.done;
  expect(await place()).toBe(first.output.stdout);
});

test("Gradle builds in a daemon of the instance's own, and the person's goes on", async () => {
  const world = await createWorld();
  world.env.GRADLE_USER_HOME = `${world.home}/gradle`;
  world.write('settings.gradle', '');
  world.write(
    'build.gradle',
    `task who { doLast { println new File('/proc/self').canonicalFile.name } }
     task ship(type: Exec) { commandLine 'git', 'push', '-q', 'origin', 'main' }`,
  );
  const gradle = 'gradle -q --offline';
  onTestFinished(() => world.sh('gradle --stop'));
  const theirs = (await world.sh(`${gradle} who`)).stdout;
  expect(theirs).toMatch(/^\d+\n$/);
  await world.cli('hold', 'git push origin main');
  const { stdout } = await world.agent(`${gradle} who; ${gradle} ship; ${gradle} who`);
  const [own, again] = stdout.match(/^\d+\n/gm);
  expect([again, own === theirs]).toEqual([own, false]);
  expect(await world.pushed()).toBe(false);
  expect(existsSync(`/proc/${own.trim()}`)).toBe(false);
  expect((await world.sh(`${gradle} who ship`)).stdout).toBe(theirs);
  expect(await world.pushed()).toBe(true);
});

test("ssh makes its own connection, and the person's control master goes on", async () => {
  const world = await createWorld();
  const { root } = world;
  await world.sh(`cd ${root}; for key in host user; do ssh-keygen -q -t ed25519 -N '' -f $key; done`);
  // The server knows one account, the test's own, since the world's user may have no shell.
  const { uid = process.getuid(), gid = process.getgid() } = world.ids;
  const users = world.write('passwd', `tester:*:${uid}:${gid}::${world.home}:/bin/sh\n`);
  const groups = world.write('group', `tester:*:${gid}:\n`);
  const accounts = `LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_PASSWD=${users} NSS_WRAPPER_GROUP=${groups}`;
  const server = `env ${accounts} ${SSHD} -i -e -f /dev/null -h ${root}/host -o AuthorizedKeysFile=${root}/user.pub -o StrictModes=no`;
  world.write(
    'ssh-config',
    `ProxyCommand sh -c 'echo >>${root}/connections; exec ${server}'
     User tester
     IdentityFile ${root}/user
     UserKnownHostsFile /dev/null
     StrictHostKeyChecking no
     BatchMode yes
     ControlMaster auto
     ControlPath ${root}/master
     ControlPersist 60`,
  );
  const ssh = 'SHELL=/bin/sh ssh -F ssh-config box echo ran';
  const outcome = ({ stdout }) => [stdout, world.read(`${root}/connections`).length];
  onTestFinished(() => world.sh('ssh -F ssh-config -O exit box'));
  await world.sh(`${ssh} >/dev/null 2>&1`);
  expect(outcome(await world.sh(ssh))).toEqual(['ran\n', 1]);
  expect(outcome(await world.agent(ssh))).toEqual(['ran\n', 2]);
  expect(outcome(await world.sh(ssh))).toEqual(['ran\n', 2]);
});
