// Runs a file of conformance pairs in process: each places a hold, and asks `check` about an attempt.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { onTestFinished } from 'vitest';
import { createWorld } from '../../daemon/decisions/world.ts';
import { loadParser } from '../../parser/load.ts';
import { decide } from '../../policy/decide.ts';
import { compileHold, HoldError } from '../../policy/holds/compile-hold.ts';
import { createHoldSet } from '../../policy/match/hold-set.ts';

await loadParser();

const FIXTURES = fileURLToPath(new URL('../../fixtures/conformance', import.meta.url));
const RIGHT = {
  held: ['held'],
  live: ['held'],
  unclear: ['held', 'doubt'],
  clear: ['clear'],
  told: ['held', 'dormant', 'refused'],
};
const MANY = { type: 'string', multiple: true } as const;

export function readPairs(name) {
  const lines = fs.readFileSync(join(FIXTURES, name), 'utf8').split('\n');
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

function specsOf(args) {
  const options = { path: MANY, host: MANY, tool: MANY };
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const byKind = Object.entries({ command: positionals, ...values });
  return byKind.flatMap(([kind, given]) => given.map((value) => ({ kind, value })));
}

function outcomeOf({ setup, hold, after, attempt, want }, root) {
  const cwd = join(root, 'app');
  const env = { HOME: join(root, 'home'), PATH: `${root}/bin:${dirname(process.execPath)}:/usr/bin:/bin` };
  const sh = (text) => text && execFileSync('bash', ['-ec', text], { cwd, env, stdio: 'pipe' });
  const world = createWorld();
  sh(setup);
  const holds = [];
  try {
    for (const spec of specsOf(hold))
      holds.push({ id: `h${holds.length}`, compiled: compileHold(spec, { cwd, root: cwd, env }, world) });
  } catch (error) {
    if (error instanceof HoldError) return 'refused';
    throw error;
  }
  if (['told', 'live'].includes(want) && holds.some(({ compiled }) => compiled.dormancy)) return 'dormant';
  sh(after);
  const subject = { layer: 'text', text: attempt, cwd, env, mode: 'check' } as const;
  return decide(subject, createHoldSet(holds, world), world, { deadline: Infinity }).verdict;
}

/** The pairs that come out wrong, in words. Call it inside a test. */
export function misjudgedPairs(pairs) {
  const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'ah-pairs-')));
  onTestFinished(() => fs.rmSync(scratch, { recursive: true, force: true }));
  const template = join(scratch, 'template');
  fs.mkdirSync(template);
  execFileSync('sh', [join(FIXTURES, 'world.sh')], { cwd: template, env: { PATH: '/usr/bin:/bin', HOME: scratch } });
  return pairs.flatMap((pair, index) => {
    const root = pair.setup || pair.after ? join(scratch, `w${index}`) : template;
    if (root !== template) execFileSync('cp', ['-a', template, root]);
    const got = outcomeOf(pair, root);
    return RIGHT[pair.want].includes(got) ? [] : `${pair.hold.join(' ')} | ${pair.attempt} => ${got}, not ${pair.want}`;
  });
}
