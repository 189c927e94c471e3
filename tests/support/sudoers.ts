// A user and a sudoers for the machine's real sudo. They exist only in a mount namespace of the test's own.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { expect, onTestFinished } from 'vitest';

export const canUseSudo =
  process.getuid() === 0 && fs.existsSync('/usr/bin/sudo') && spawnSync('unshare', ['--mount', 'true']).status === 0;

export const PASSWORD = 'correct horse ';
const MACHINE = `
set -e
mount -t tmpfs -o mode=755 none /run
mkdir /run/etc /run/work
mount -t overlay -o lowerdir=/etc,upperdir=/run/etc,workdir=/run/work none /etc
[ ! -d /var/lib/sudo ] || mount -t tmpfs -o mode=755 none /var/lib/sudo
echo "dev:x:$1:$1::$HOME:/bin/sh" > /etc/passwd
echo 'root:x:0:0::/run:/bin/sh' >> /etc/passwd
printf 'root:x:0:\\ndev:x:$1:\\n' > /etc/group
printf 'root:*:20000::::::\\ndev:*:20000::::::\\n' > /etc/shadow
echo 'dev:${PASSWORD}' | /usr/sbin/chpasswd -c SHA256
echo "127.0.0.1 localhost $(uname -n)" > /etc/hosts
printf '[safe]\\ndirectory = *\\n' > /etc/gitconfig
printf 'Defaults env_reset, use_pty, !syslog, !mail_no_user, !admin_flag\\nroot ALL=(ALL) ALL\\n%s\\n' "$0" > /etc/sudoers
echo ready; read end`;

/**
 * Makes the world's user `dev`, with these rules. From then on the world starts programs as root, and `enter` goes
 * before each that is dev's.
 */
export async function giveSudo(world, rules) {
  const id = String(world.ids.uid);
  const env = { PATH: '/usr/bin:/bin', HOME: world.home };
  const machine = spawn('unshare', ['--mount', 'sh', '-c', MACHINE, rules, id], {
    env,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  onTestFinished(() => void machine.kill());
  expect(String((await Promise.race([once(machine.stdout, 'data'), once(machine, 'exit')]))[0])).toBe('ready\n');
  const enter = ['nsenter', `--mount=/proc/${machine.pid}/ns/mnt`, `--wdns=${world.app}`, `-S${id}`, `-G${id}`];
  Object.assign(world.ids, { uid: 0, gid: 0 });
  return {
    enter,
    person: (...args) => world.run([...enter, 'agency-hold', ...args]),
    pushed: async () =>
      (await world.run([...enter, 'git', '-C', '../remote.git', 'log', 'main'])).stdout.includes('second'),
  };
}
