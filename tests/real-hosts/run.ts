// Installs the pinned hosts, then runs this folder's tests in a network namespace that has only loopback.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { installHosts } from './rig/install.ts';

const NEEDED = { unshare: 'util-linux', ip: 'iproute2', bwrap: 'bubblewrap', socat: 'socat', rg: 'ripgrep' };

const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin:/sbin` };
const missing = Object.keys(NEEDED).filter((name) => spawnSync('sh', ['-c', `command -v ${name}`], { env }).status);
if (missing.length > 0) {
  console.error(`The real-host suite needs these packages: ${missing.map((name) => NEEDED[name]).join(' ')}`);
  process.exit(1);
}
installHosts();

const root = join(import.meta.dirname, '..', '..');
const config = join(import.meta.dirname, 'vitest.config.ts');
const vitest = [join(root, 'node_modules/.bin/vitest'), 'run', '--config', config, ...process.argv.slice(2)];
// Another user is root only while loopback is brought up.
const [asRoot, asSelf] =
  process.getuid() === 0
    ? [[], []]
    : [['--map-root-user'], ['unshare', `--map-user=${process.getuid()}`, `--map-group=${process.getgid()}`]];
const inside = ['sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...asSelf, ...vitest];
process.exit(spawnSync('unshare', [...asRoot, '--net', ...inside], { cwd: root, env, stdio: 'inherit' }).status ?? 1);
