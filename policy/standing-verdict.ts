// Whether a verdict on an exec may be repeated. It is worked out afresh for that, by `examine` alone, so that it rests on
// no release, exception, exemption or caller, and holds wherever the command acts.
import { examine } from './examine.ts';
import { type FreeWords, freeWordsOf } from './match/free-words.ts';
import { isHandOffProgram } from './match/hand-offs.ts';
import type { HoldSet } from './match/hold-set.ts';
import { linkNames } from './match/program-files.ts';
import type { ExamineOptions, Layer, World } from './types.ts';

const BUDGET_MS = 25;

/** A world that tells which of its facts some work has read. */
interface FactRecorder<Fact> {
  world: World;
  /** Undefined if the work gives false, or has read something that the gate cannot check. */
  factsBehind(work: () => boolean): Fact[] | undefined;
}

interface StandingVerdict<Fact> {
  fixed: number;
  rest: FreeWords['rest'] | 'nothing';
  facts: Fact[];
}

/** Undefined unless the exec is clear of every set for reasons that the gate can check. */
export function standingVerdict<Fact>(
  exec: Layer<'exec'>,
  sets: HoldSet[],
  recorder: FactRecorder<Fact>,
  options: ExamineOptions,
  mayWiden: () => boolean,
): StandingVerdict<Fact> | undefined {
  const { world } = recorder;
  const deadline = options.deadline ?? performance.now() + BUDGET_MS;
  let free: FreeWords | undefined;
  const facts = recorder.factsBehind(() => {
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
