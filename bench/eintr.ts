// How often a signal makes a trapped call fail with EINTR, which it can until the gate has picked the call up.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gateBinary } from '../platform/paths.ts';
import { ScriptedGate } from '../tests/gate/scripted-gate.ts';

const OPENS = 100_000;
const ROUNDS = 3_000;
const cwd = mkdtempSync(join(tmpdir(), 'ah-bench-'));
const env = { PATH: '/usr/bin:/bin' };

async function compare(name: string, argv: string[]): Promise<void> {
  const bare = spawnSync(argv[0] ?? '', argv.slice(1), { cwd, env, encoding: 'utf8' });
  const gated = await new ScriptedGate({ gate: gateBinary(), home: join(cwd, 'state'), cwd, env, argv }).done;
  if (gated.ending !== 'exited 0') throw new Error(`${name}: ${gated.ending} ${gated.stderr}`);
  console.log(`${name}: ${gated.stdout.trim()} failed (unsupervised ${bare.stdout.trim()})`);
}

const repeated = (step: string): string =>
  `i=0 failed=0; while [ $((i += 1)) -le ${ROUNDS} ]; do ${step} || failed=$((failed + 1)); wait; done; echo $failed`;

try {
  const program = join(cwd, 'interrupted');
  execFileSync('cc', ['-O2', '-o', program, join(import.meta.dirname, '../tests/gate/programs/interrupted.c')]);
  await compare(`${OPENS} opens, 1 kHz timer, no SA_RESTART`, [program, 'interrupt', String(OPENS)]);
  await compare(`${OPENS} opens, 1 kHz timer, SA_RESTART`, [program, 'restart', String(OPENS)]);
  for (const shell of ['/bin/dash', '/bin/bash']) {
    await compare(`${ROUNDS} redirects racing SIGCHLD in ${shell}`, [shell, '-c', repeated('true & echo >file')]);
    await compare(`${ROUNDS} redirects racing eight in ${shell}`, [
      shell,
      '-c',
      repeated(`${'true & '.repeat(8)}echo >file`),
    ]);
  }
} finally {
  rmSync(cwd, { recursive: true, force: true });
}
