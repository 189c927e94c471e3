// Whether a person's partial release (`--once`, `--for`) lets a matched action through.
import type { Match } from '../types.ts';
import type { Admission, Moment, ProcessId } from './records.ts';
import type { Hold, State } from './state.ts';

const ONE_EDIT_MS = 1000;

export interface Attempt {
  /** `foresight` is a look ahead, by `check` or a hook: the action will be judged again, so it uses nothing up. */
  layer: 'exec' | 'effect' | 'tool' | 'foresight';
  /** The caller and its ancestors, nearest first. */
  lineage(): ProcessId[];
  /** How far an admission by this caller's effect may reach. */
  reach(): Admission['reach'];
}

export interface Ruling {
  refused: Match[];
  /** The releases that the attempt uses up if it goes ahead. They must be on disk first. */
  admitted: { hold: Hold; match: Match; admission?: Admission }[];
}

function isPast(deadline: Moment, now: Moment): boolean {
  // After a reboot only the wall clock is left, and nothing says that it was not set back.
  return now.boot !== deadline.boot || now.uptimeMs >= deadline.uptimeMs || now.at >= deadline.at;
}

export function later(now: Moment, ms: number): Moment {
  return { at: new Date(Date.parse(now.at) + ms).toISOString(), boot: now.boot, uptimeMs: now.uptimeMs + ms };
}

export function holdStanding(hold: Hold, now: Moment): 'held' | 'once' | 'lifted' | 'released' {
  if (hold.released) return 'released';
  if (hold.liftedUntil && isPast(hold.liftedUntil, now)) return 'held';
  if (hold.once) return 'once';
  return hold.liftedUntil ? 'lifted' : 'held';
}

function depthOf(admission: Admission, attempt: Attempt): number {
  const { pid, start } = admission.process;
  return attempt.lineage().findIndex((process) => process.pid === pid && process.start === start);
}

function isCovered({ admission }: Hold, attempt: Attempt, now: Moment): boolean {
  if (!admission || admission.since.boot !== now.boot || admission.reach === 'redirect') return false;
  if (admission.reach === 'tree') return depthOf(admission, attempt) >= 0;
  return (
    attempt.layer === 'effect' && depthOf(admission, attempt) === 0 && !isPast(later(admission.since, ONE_EDIT_MS), now)
  );
}

/** A shell opens a redirect and then execs the command, itself or in a child: the two are one action. */
function completesRedirect({ admission }: Hold, attempt: Attempt, now: Moment): boolean {
  if (admission?.reach !== 'redirect' || attempt.layer !== 'exec') return false;
  return [0, 1].includes(depthOf(admission, attempt)) && !isPast(later(admission.since, ONE_EDIT_MS), now);
}

export function rule(state: State, matches: Match[], attempt: Attempt, now: Moment): Ruling {
  const ruling: Ruling = { refused: [], admitted: [] };
  for (const holdId of new Set(matches.map((match) => match.holdId))) {
    const own = matches.filter((match) => match.holdId === holdId);
    const hold = state.holds.get(holdId);
    const standing = hold ? holdStanding(hold, now) : 'held';
    if (standing === 'released' || standing === 'lifted' || (hold && isCovered(hold, attempt, now))) continue;
    if (!hold || (standing !== 'once' && !completesRedirect(hold, attempt, now))) {
      ruling.refused.push(...own);
      continue;
    }
    const direct = own.filter((match) => !match.laterExec);
    const [match] = direct;
    if (!match || attempt.layer === 'foresight') continue;
    // No later exec would count these, so a line that does the held thing twice is more than was released.
    if (attempt.layer === 'exec' && direct.filter((other) => other.recognised === match.recognised).length > 1) {
      ruling.refused.push(...direct);
      continue;
    }
    const process = attempt.layer === 'tool' ? undefined : attempt.lineage()[0];
    const reach = attempt.layer === 'exec' ? 'tree' : attempt.reach();
    const admission = process && { process: { pid: process.pid, start: process.start }, reach, since: now };
    ruling.admitted.push({ hold, match, admission });
  }
  return ruling;
}
