// What the gate costs a program that starts many others.
import { spawnSync } from 'node:child_process';
import { compare, race, ratioRow, row } from './measure.ts';
import type { Shell, Stage } from './stage.ts';

const ROUNDS = 15;
const EXECS = 'for ((i = 0; i < 1000; i++)); do /bin/true; done';
const STRACE = ['strace', '-f', '--seccomp-bpf', '-e', 'trace=execve,execveat', '-o', '/dev/null'];

const INTERCEPT_ROUNDS = 3;
const SUDOERS =
  'Defaults intercept, intercept_type=trace, !syslog, !fqdn\nroot ALL=(ALL) ALL, !/usr/bin/false, !/bin/false\n';

/** sudo judges each exec by a sudoers that exists only in a mount namespace of its own, which takes root. */
async function besideSudo(stage: Stage, gated: Shell): Promise<void> {
  const work = "the same, to sudo's `intercept`";
  if (process.getuid?.() !== 0 || spawnSync('unshare', ['--mount', 'sudo', '--version']).status !== 0)
    return row(work, 'not run: it needs root, sudo and a mount namespace');
  const sudoers = stage.write('../sudoers', SUDOERS, 0o440);
  const script = 'mount --bind "$0" /etc/sudoers; exec sudo "$1"';
  const shell = stage.shell('unshare', '--mount', 'sh', '-ec', script, sudoers);
  if ((await shell.do('/bin/false; echo $?')) === '1') throw new Error('sudo intercepts nothing');
  await compare(work, INTERCEPT_ROUNDS, [() => gated.do(EXECS), () => shell.do(EXECS)], 1);
}

export async function execs(stage: Stage): Promise<void> {
  const gated = stage.supervisedShell();
  const shells = [gated, stage.shell(), stage.shell(stage.floorGate()), stage.shell(...STRACE)];
  const sides = shells.map((shell) => () => shell.do(EXECS));
  const [free, plain, freeFloor] = await race(ROUNDS, sides.slice(0, 3));
  ratioRow('1,000 execs, nothing held, to unsupervised', free, plain, 1.15, freeFloor);

  const kinds = (n: number): string[] => [
    `tool-${n} publish`,
    `git push origin branch-${n}`,
    `kubectl delete pod p${n}`,
    `npm run script-${n}`,
  ];
  await stage.hold(Array.from({ length: 250 }, (_, n) => kinds(n)).flat());
  const [ours, alone, floor, strace] = await race(ROUNDS, sides);
  ratioRow('the same with 1,000 unrelated holds', ours, alone, 1.15, floor);
  ratioRow('the same, to `strace --seccomp-bpf`', ours, strace, 1);
  await besideSudo(stage, gated);
}
