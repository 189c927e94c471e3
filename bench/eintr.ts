// How often a signal makes a trapped call fail with EINTR, which it can until the gate has picked the call up.
import { join } from 'node:path';
import { gateBinary } from '../platform/paths.ts';
import { ScriptedGate } from '../tests/gate/scripted-gate.ts';
import { REPOSITORY, Stage } from './stage.ts';

const OPENS = 100_000;
const ROUNDS = 3_000;

async function compare(stage: Stage, name: string, argv: string[]): Promise<void> {
  const { cwd, env, home } = stage;
  const bare = stage.exec(argv);
  const gated = await new ScriptedGate({ gate: gateBinary(), home, cwd, env, argv }).done;
  if (gated.ending !== 'exited 0') throw new Error(`${name}: ${gated.ending} ${gated.stderr}`);
  console.log(`${name}: ${gated.stdout.trim()} failed (unsupervised ${bare.trim()})`);
}

function racing(children: number): string {
  const step = `${'true & '.repeat(children)}echo >file`;
  return `i=0 failed=0; while [ $((i += 1)) -le ${ROUNDS} ]; do ${step} || failed=$((failed + 1)); wait; done; echo $failed`;
}

await Stage.using(async (stage) => {
  const program = join(stage.root, 'interrupted');
  stage.exec(['cc', '-O2', '-o', program, join(REPOSITORY, 'tests/gate/programs/interrupted.c')]);
  await compare(stage, `${OPENS} opens, 1 kHz timer, no SA_RESTART`, [program, 'interrupt', String(OPENS)]);
  await compare(stage, `${OPENS} opens, 1 kHz timer, SA_RESTART`, [program, 'restart', String(OPENS)]);
  for (const shell of ['/bin/dash', '/bin/bash']) {
    await compare(stage, `${ROUNDS} redirects racing SIGCHLD in ${shell}`, [shell, '-c', racing(1)]);
    await compare(stage, `${ROUNDS} redirects racing eight in ${shell}`, [shell, '-c', racing(8)]);
  }
});
