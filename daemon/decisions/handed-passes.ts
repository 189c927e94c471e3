// A tool call uses its pass at the hook, since its server may be remote. A local server then does the action under the
// gate, and the pass is handed on to it, so that one release is enough.
import type { ProcessId } from '../../model/records.ts';
import { readProcess, sameProcess } from '../../platform/processes.ts';
import type { Attempt, PassUse } from '../../policy/attempt.ts';
import type { Match } from '../../policy/types.ts';
import { perInstance, type Supervision } from '../instances/supervision.ts';

interface Handed {
  holdId: string;
  steps: number[];
  untilMs: number;
  /** The program that took it. What that starts or sends is the same action. */
  program?: ProcessId;
}

/** The host may ask the person about the tool after the hook has answered. */
const PATIENCE_MS = 10 * 60_000;
const handedIn = perInstance(() => new Set<Handed>());

export function handOn(supervision: Supervision, uses: PassUse[]): void {
  const untilMs = performance.now() + PATIENCE_MS;
  for (const { hold, steps } of uses) handedIn(supervision).add({ holdId: hold.placed.id, steps, untilMs });
}

/** The agent's own commands are no tool's server. Only in a known host can the two be told apart. */
function mayBeServer({ profile, roles }: Supervision, caller: ProcessId): boolean {
  const sid = readProcess(caller.pid)?.sid;
  return !profile || (sid !== undefined && roles.roleOf({ ...caller, sid }) !== 'command');
}

/** Undefined when nothing was handed on to the attempt's process. Call `take` once the attempt may go ahead. */
export function handedTo(
  supervision: Supervision,
  attempt: Attempt,
): { covers(match: Match): boolean; take(): void } | undefined {
  const handed = handedIn(supervision);
  for (const each of handed) if (each.untilMs <= performance.now()) handed.delete(each);
  const family = handed.size > 0 ? (attempt.lineage?.() ?? []) : [];
  const [caller] = family;
  if (!caller) return undefined;
  const open = [...handed].filter(({ program }) =>
    program ? family.some((each) => sameProcess(each, program)) : mayBeServer(supervision, caller),
  );
  if (open.length === 0) return undefined;
  const used = new Set<Handed>();
  return {
    covers({ holdId, step }) {
      // Another attempt may have taken it while this one was examined.
      const left = open.filter((each) => handed.has(each));
      const found = left.find((each) => each.holdId === holdId && (step === undefined || each.steps.includes(step)));
      if (found) used.add(found);
      return found !== undefined;
    },
    take() {
      for (const each of used)
        if (attempt.layer === 'exec') each.program ??= caller;
        else if (!each.program) handed.delete(each);
    },
  };
}
