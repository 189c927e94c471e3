// Runs a file of conformance pairs in process: each places a hold, and asks `check` about an attempt.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { inject, onTestFinished } from 'vitest';
import { loadParser } from '../../parser/load.ts';
import { examine } from '../../policy/examine.ts';
import { compileHold, HoldError } from '../../policy/holds/compile-hold.ts';
import { createHoldSet } from '../../policy/match/hold-set.ts';
import { FIXTURES } from '../conformance/cases.ts';
import { copyInto } from '../support/templates.ts';
import { rememberingWorld } from './remembering.ts';

await loadParser();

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

/** Undefined if a hold is refused. */
function compileAll(hold, context, world) {
  try {
    return specsOf(hold).map((spec, index) => ({ id: `h${index}`, compiled: compileHold(spec, context, world) }));
  } catch (error) {
    if (error instanceof HoldError) return undefined;
    throw error;
  }
}

/** Pairs that have the same holds in the same folder share them through `placed`, as attempts do in a daemon. */
function outcomeOf({ setup, hold, after, attempt, want }, place) {
  const { root, world, forget, placed } = place;
  const cwd = join(root, 'app');
  const env = { HOME: join(root, 'home'), PATH: `${root}/bin:${dirname(process.execPath)}:/usr/bin:/bin` };
  const sh = (text) => {
    if (!text) return;
    execFileSync('bash', ['-ec', text], { cwd, env, stdio: 'pipe' });
    forget();
  };
  if (!place.isSetUp) sh(setup);
  place.isSetUp = true;
  const key = JSON.stringify(hold);
  if (!placed.has(key)) placed.set(key, { holds: compileAll(hold, { cwd, root: cwd, env }, world) });
  const shared = placed.get(key);
  const { holds } = shared;
  if (!holds) return 'refused';
  if (['told', 'live'].includes(want) && holds.some(({ compiled }) => compiled.dormancy)) return 'dormant';
  sh(after);
  const subject = { layer: 'text', text: attempt, cwd, env, mode: 'check' } as const;
  shared.set ??= createHoldSet(holds, world);
  return examine(subject, shared.set, world, { deadline: Infinity }).verdict;
}

/** The pairs that come out wrong, in words. Call it inside a test. */
export function misjudgedPairs(pairs) {
  const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'ah-pairs-')));
  onTestFinished(() => fs.rmSync(scratch, { recursive: true, force: true }));
  const copy = (name) => {
    const root = join(scratch, name);
    fs.mkdirSync(root);
    copyInto(join(inject('templates'), 'conformance'), root);
    return { root, ...rememberingWorld(), placed: new Map(), isSetUp: false };
  };
  // Judging changes nothing, so pairs that have the same set-up and nothing after it share a folder.
  const bySetup = new Map();
  return pairs.flatMap((pair, index) => {
    const key = pair.after ? index : pair.setup;
    if (!bySetup.has(key)) bySetup.set(key, copy(`w${index}`));
    const got = outcomeOf(pair, bySetup.get(key));
    return RIGHT[pair.want].includes(got) ? [] : `${pair.hold.join(' ')} | ${pair.attempt} => ${got}, not ${pair.want}`;
  });
}
