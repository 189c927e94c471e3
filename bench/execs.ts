// What the gate costs a program that starts many others.
import { compare, race, ratioRow } from './measure.ts';
import type { Stage } from './stage.ts';

const ROUNDS = 15;
const EXECS = 'for ((i = 0; i < 1000; i++)); do /bin/true; done';
const STRACE = ['strace', '-f', '--seccomp-bpf', '-e', 'trace=execve,execveat', '-o', '/dev/null'];

export async function execs(stage: Stage): Promise<void> {
  const [plain, gated, traced] = [stage.shell(), stage.supervisedShell(), stage.shell(...STRACE)];
  await compare(
    '1,000 execs, nothing held, to unsupervised',
    ROUNDS,
    [() => gated.do(EXECS), () => plain.do(EXECS)],
    1.15,
  );

  const kinds = (n: number): string[] => [
    `tool-${n} publish`,
    `git push origin branch-${n}`,
    `kubectl delete pod p${n}`,
    `npm run script-${n}`,
  ];
  await stage.hold(Array.from({ length: 250 }, (_, n) => kinds(n)).flat());
  const [ours, alone, strace] = await race(
    ROUNDS,
    [gated, plain, traced].map((shell) => () => shell.do(EXECS)),
  );
  ratioRow('the same with 1,000 unrelated holds', ours, alone, 1.25);
  ratioRow('the same, to `strace --seccomp-bpf`', ours, strace, 1);
}
