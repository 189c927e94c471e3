// Lets the gate repeat the verdict on an exec that comes again and again.
import { BoundedMap } from '../../platform/pure/bounded-map.ts';
import { standingVerdict } from '../../policy/standing-verdict.ts';
import type { Layer } from '../../policy/types.ts';
import { perInstance, type Supervision } from '../instances/supervision.ts';
import { isPushing } from './refunds.ts';
import type { Fact } from './witness.ts';

const LONGEST_ARGV = 8192;
const MOST_COUNTED = 256;
/** A count starts again after this long. */
const COUNT_MS = 1000;

const counts = perInstance(() => new BoundedMap<string, { since: number; times: number }>(MOST_COUNTED));

/** True the 2nd, 4th, 8th… time, so that a call which comes once, or cannot be remembered, costs little more. */
function isDue(supervision: Supervision, key: string): boolean {
  const known = counts(supervision);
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
  const start = argv[1]?.match(/^-?[a-z-]*$/)?.[0];
  if (!isDue(supervision, [file, cwd, start].join('\0'))) return undefined;
  const { holdSets } = services.binding;
  const sets = supervision.holdSets;
  // An exception needs the environment and the children of each exec that it covers, and a refund each exec below a push.
  if (sets.some(({ excepted }) => excepted.all.length > 0) || isPushing(supervision)) return undefined;
  const { terminal, trapsReads, effects } = instance.launch;
  const options = { inside: terminal, missesReads: !trapsReads, hasWire: backend.seesEffects && effects };
  // The gate is not told of all the paths that other projects hold.
  const watchesAll = (): boolean => {
    const watched = sets.length > 1 ? new Set(holdSets.watchOf(where).paths) : undefined;
    return !watched || sets.every(({ watch }) => watch.paths.every((path) => watched.has(path)));
  };
  const verdict = standingVerdict(exec, sets, services.judge.witness, options, watchesAll);
  if (!verdict) return undefined;
  const input: Fact = ['input', '', stdinFile !== undefined ? 'file' : isPiped ? 'pipe' : 'other'];
  // In a known host, the same exec in another session may be a line of the model's, which is judged as text.
  const role: Fact[] = profile ? [['session', '', String(session)]] : [];
  return [String(verdict.fixed), verdict.rest, ...[input, ...role, ...verdict.facts].flat()];
}
