// A person's yes is a pass for one attempt alone. It follows that attempt from the layer that asked to the layer that
// uses it up, so that the person is asked once.
import { allSteps } from '../../model/pass.ts';
import type { ProcessId } from '../../model/records.ts';
import type { Hold } from '../../model/state.ts';
import { readProcess, sameProcess } from '../../platform/processes.ts';
import type { Attempt, PassUse } from '../../policy/attempt.ts';
import type { Match } from '../../policy/types.ts';

/** The host may ask the person about the tool after the hook has answered. */
const HOOK_PATIENCE_MS = 10 * 60_000;
const MOST_KEPT = 256;

export interface Yes {
  instance: string;
  /** By hold: the steps that have not been used. */
  steps: Map<string, number[]>;
  /** The process that was let go on. A hook's call has none, until the host starts its line. */
  process?: ProcessId;
  /** What the hook was shown. */
  hooked?: { line?: string; recognised: string[]; paths: string[]; untilMs: number };
}

function pathsOf(attempt: Attempt): string[] {
  return attempt.subjects().flatMap((subject) => (subject.layer === 'file' ? subject.path : []));
}

/** Whether the attempt is the host's carrying out of the tool call that got the yes. */
function carriesOut({ hooked }: Yes, attempt: Attempt, refused: Match[]): boolean {
  if (!hooked || performance.now() > hooked.untilMs || attempt.layer === 'tool') return false;
  if (hooked.line === undefined) {
    if (attempt.layer !== 'effect' || hooked.paths.length === 0) return false;
    // A host's editor may make folders and a temporary file first.
    return attempt.host?.role === 'host'
      ? pathsOf(attempt).length > 0
      : pathsOf(attempt).some((path) => hooked.paths.includes(path));
  }
  if (attempt.layer !== 'exec') return false;
  const line = attempt.line?.();
  if (line === hooked.line) return true;
  // A host may wrap or reword its line. What a command that is already under way starts is no new line.
  const isUnderWay = line === undefined && attempt.host?.role === 'command' && attempt.sees !== 'stand-ins';
  return !isUnderWay && refused.every(({ recognised }) => hooked.recognised.includes(recognised));
}

function isAtOrBelow(process: ProcessId, family: ProcessId[]): boolean {
  // A job in the background may have lost the shell that started it, but not that shell's session.
  return (
    family.some((each) => sameProcess(each, process)) ||
    (family[0] !== undefined && readProcess(family[0].pid)?.sid === process.pid)
  );
}

export function yesTo(instance: string, attempt: Attempt, refused: Match[], holds: Hold[]): Yes {
  const stepsOf = (hold: Hold): number[] =>
    refused.flatMap(({ holdId, step }) => (holdId === hold.placed.id ? (step ?? allSteps(hold)) : []));
  const steps = new Map(holds.map((hold) => [hold.placed.id, stepsOf(hold)]));
  const process = attempt.lineage?.()[0];
  if (process) return { instance, steps, process };
  const recognised = refused.map((match) => match.recognised);
  const untilMs = performance.now() + HOOK_PATIENCE_MS;
  return { instance, steps, hooked: { line: attempt.line?.(), recognised, paths: pathsOf(attempt), untilMs } };
}

/** The yeses whose attempts have gone on, and have yet to meet the layer that counts them. */
export class Yeses {
  private kept: Yes[] = [];

  /** The yeses that an earlier layer got for this attempt. */
  claim(instance: string, attempt: Attempt, refused: Match[]): Yes[] {
    const own = this.kept.filter(
      (yes) => yes.instance === instance && refused.some(({ holdId }) => yes.steps.get(holdId)?.length),
    );
    const family = own.length > 0 ? (attempt.lineage?.() ?? []) : [];
    const above = own.filter(({ process }) => process && isAtOrBelow(process, family));
    const hooked = above.length > 0 ? undefined : own.findLast((yes) => carriesOut(yes, attempt, refused));
    if (!hooked) return above;
    Object.assign(hooked, { hooked: undefined, process: attempt.layer === 'exec' ? family[0] : undefined });
    return [hooked];
  }

  /** For an attempt that goes ahead: takes what it uses off its yeses, and keeps the rest for the later layers. */
  spend(yeses: Yes[], uses: PassUse[], isLastLayer: boolean): void {
    for (const { steps } of yeses)
      for (const use of uses) {
        const { id } = use.hold.placed;
        steps.set(id, steps.get(id)?.filter((step) => !use.steps.includes(step)) ?? []);
      }
    const all = new Set(isLastLayer ? this.kept : [...this.kept, ...yeses]);
    this.kept = [...all].filter(({ steps }) => [...steps.values()].flat().length > 0).slice(-MOST_KEPT);
  }

  withdraw(isWithdrawn: (yes: Yes) => boolean): void {
    for (const yes of this.kept.filter(isWithdrawn)) yes.steps.clear();
  }
}
