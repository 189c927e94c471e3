// Lets the gate repeat a verdict on an exec. It is worked out afresh for that, by `examine` alone, so that it rests on no
// release, exception, exemption or caller, and holds wherever the command acts.
import { BoundedMap } from '../../platform/pure/bounded-map.ts';
import { examine } from '../../policy/examine.ts';
import { type FreeWords, freeWordsOf } from '../../policy/match/free-words.ts';
import { isHandOffProgram } from '../../policy/match/hand-offs.ts';
import type { HoldSet } from '../../policy/match/hold-set.ts';
import { linkNames } from '../../policy/match/program-files.ts';
import type { ExamineOptions, Layer, World } from '../../policy/types.ts';
import type { Supervision } from '../instances/supervision.ts';
import { isPushing } from './refunds.ts';
import type { Fact, Witness } from './witness.ts';

const BUDGET_MS = 25;
const LONGEST_ARGV = 8192;
const MOST_COUNTED = 256;
/** A count starts again after this long. */
const COUNT_MS = 1000;

interface Standing {
  fixed: number;
  rest: FreeWords['rest'] | 'nothing';
  facts: Fact[];
}

/** Undefined unless the exec is clear of every set for reasons that the gate can check. */
export function standingVerdict(
  exec: Layer<'exec'>,
  sets: HoldSet[],
  witness: Witness<World>,
  options: ExamineOptions,
  mayWiden: () => boolean,
): Standing | undefined {
  const { world } = witness;
  const deadline = options.deadline ?? performance.now() + BUDGET_MS;
  let free: FreeWords | undefined;
  const facts = witness.factsBehind(() => {
    // The daemon follows a hand-off from its exec.
    if (linkNames(exec.path, world).some(isHandOffProgram)) return false;
    const each = sets.map((set) => freeWordsOf(exec, set, world));
    free = each.every(Boolean) && mayWiden() ? each[0] : undefined;
    const subject = { ...exec, argv: exec.argv.slice(0, free?.fixed), callers: undefined };
    return sets.every((set) => {
      const { matches, watched, timedOut, exceptedFrom } = examine(subject, set, world, { ...options, deadline });
      return matches.length === 0 && !watched?.length && !timedOut && !exceptedFrom?.length;
    });
  });
  return facts && { fixed: exec.argv.length, rest: 'nothing', ...free, facts };
}

const counts = new WeakMap<Supervision, BoundedMap<string, { since: number; times: number }>>();

/** True the 2nd, 4th, 8th… time, so that a call which comes once, or cannot be remembered, costs little more. */
function isDue(supervision: Supervision, key: string): boolean {
  const known = counts.get(supervision) ?? new BoundedMap(MOST_COUNTED);
  counts.set(supervision, known);
  const [last, now] = [known.get(key), performance.now()];
  const count = last && now - last.since < COUNT_MS ? last : { since: now, times: last ? 1 : 0 };
  known.set(key, count);
  count.times++;
  return count.times > 1 && Number.isInteger(Math.log2(count.times));
}

/** The terms of `allow … remember` for a command's exec that has just been allowed, if the gate may repeat that. */
export function termsFor(supervision: Supervision, exec: Layer<'exec'>, session: number): string[] | undefined {
  const { services, where, instance, profile, backend } = supervision;
  const { file, cwd, argv, stdinFile, isPiped } = exec;
  const isShort = argv.reduce((sum, word) => sum + word.length + 1, 0) <= LONGEST_ARGV;
  if (!backend.hasGate || !isShort) return undefined;
  // The words after these are mostly a file's name or a message, and may be free.
  const start = /^-?[a-z-]*$/.test(argv[1] ?? '') ? argv[1] : '';
  if (!isDue(supervision, [file, cwd, start].join('\0'))) return undefined;
  const { holdSets } = services.binding;
  const { own, others } = holdSets.bindingOn(where);
  const sets = [own, ...others.values()].map(({ set }) => set);
  // An exception needs the environment and the children of each exec that it covers, and a refund each exec below a push.
  if (sets.some(({ excepted }) => excepted.all.length > 0) || isPushing(supervision)) return undefined;
  const { terminal, trapsReads, effects } = instance.launch;
  const options = { inside: terminal, missesReads: !trapsReads, hasWire: backend.seesEffects && effects };
  // The gate is not told of all the paths that other projects hold.
  const watchesAll = (): boolean => {
    const watched = others.size > 0 ? new Set(holdSets.watchOf(where).paths) : undefined;
    return !watched || sets.every(({ watch }) => watch.paths.every((path) => watched.has(path)));
  };
  const verdict = standingVerdict(exec, sets, services.judge.witness, options, watchesAll);
  if (!verdict) return undefined;
  const input: Fact = ['input', '', stdinFile !== undefined ? 'file' : isPiped ? 'pipe' : 'other'];
  // In a known host, the same exec in another session may be a line of the model's, which is judged as text.
  const role: Fact[] = profile ? [['session', '', String(session)]] : [];
  return [String(verdict.fixed), verdict.rest, ...[input, ...role, ...verdict.facts].flat()];
}
