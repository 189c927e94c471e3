// Whether a person's partial release (`--once`, `--for`) lets a matched action through.

import { isHonored } from '../model/arms.ts';
import { isPast, later } from '../model/moment.ts';
import { allSteps, holdStanding, openSteps, stepTexts } from '../model/pass.ts';
import type { Admission, Moment, ProcessId } from '../model/records.ts';
import type { Hold, State } from '../model/state.ts';
import type { Match } from './types.ts';

const ONE_EDIT_MS = 1000;
const MAY_REPEAT =
  'a person has released it for one time, but here it may run more often, and the runs cannot be counted. ' +
  'Write it once, in plain words, outside any loop, or ask the person for `release --for`';

export interface Attempt {
  /** `foresight` is a look ahead, by `check` or a hook: the action will be judged again, so it uses nothing up. */
  layer: 'exec' | 'effect' | 'tool' | 'foresight';
  /** Which later execs will be judged, if not all: those of programs that are found on PATH, or none. */
  sees?: 'stand-ins' | 'nothing';
  instance?: string;
  /** Its text, if the agent itself gave that to its shell. */
  line?: string;
  /** The caller and its ancestors, nearest first. */
  lineage(): ProcessId[];
  /** How far an admission by this caller's effect may reach. */
  reach(): Admission['reach'];
}

export interface Ruling {
  refused: Match[];
  /** What the attempt uses up if it goes ahead. That must be on disk first. */
  admitted: { hold: Hold; match: Match; steps: number[]; admission?: Admission }[];
}

/** One command or effect, with each step of one hold that it may be. */
interface Deed {
  matches: [Match, ...Match[]];
  steps: number[];
}

function depthOf({ process: { pid, start } }: Admission, attempt: Attempt): number {
  return attempt.lineage().findIndex((process) => process.pid === pid && process.start === start);
}

function covers(admission: Admission, attempt: Attempt, now: Moment): boolean {
  if (admission.since.boot !== now.boot || admission.reach === 'redirect') return false;
  if (admission.reach === 'tree') return depthOf(admission, attempt) >= 0;
  if (admission.reach !== 'moment') return attempt.layer === 'effect' && depthOf(admission, attempt) >= 0;
  return (
    attempt.layer === 'effect' && depthOf(admission, attempt) === 0 && !isPast(later(admission.since, ONE_EDIT_MS), now)
  );
}

/**
 * A shell opens a redirect or a pipe and then execs the command, itself or in a child: the two are one action. The
 * command's admission then replaces the shell's, so a second exec is refused.
 */
function completesRedirect(admission: Admission, attempt: Attempt, now: Moment): boolean {
  if (attempt.layer !== 'exec' || admission.since.boot !== now.boot) return false;
  if (admission.reach === 'line') return depthOf(admission, attempt) >= 0;
  if (admission.reach !== 'redirect') return false;
  return [0, 1].includes(depthOf(admission, attempt)) && !isPast(later(admission.since, ONE_EDIT_MS), now);
}

/** A command that is written just as one of the steps is that step, though a wider one covers it too. */
function deedsOf(hold: Hold, matches: Match[], open: number[]): Deed[] {
  const groups = new Map<string, Deed['matches']>();
  for (const match of matches) {
    const key = JSON.stringify([match.recognised, match.place, match.laterExec]);
    const group = groups.get(key);
    if (group) group.push(match);
    else groups.set(key, [match]);
  }
  return [...groups.values()].map((group) => {
    const steps = [...new Set(group.flatMap(({ step }) => step ?? allSteps(hold)))];
    const exact = steps.find((step) => open.includes(step) && stepTexts(hold)[step - 1] === group[0].recognised);
    return { matches: group, steps: exact === undefined ? steps : [exact] };
  });
}

/** Whether the action will be judged again, and counted, each time that it starts. */
function isCountedLater({ laterExec, byPath }: Match, { sees }: Attempt): boolean {
  return laterExec && sees !== 'nothing' && !(sees === 'stand-ins' && byPath);
}

/** The steps that the deeds may do more than one time. Deeds that use other steps as well count as the last of them. */
function repeatedSteps(deeds: Deed[]): Set<number> {
  const [seen, repeated] = [new Set<number>(), new Set<number>()];
  for (const { matches, steps } of deeds) {
    const step = Math.max(...steps);
    for (const match of matches.filter((each) => each.step === matches[0].step && !each.isPart)) {
      if (match.repeats || seen.has(step)) repeated.add(step);
      seen.add(step);
    }
  }
  return repeated;
}

/** A line that has the action on it is not the action, so its admission must not cover whatever else it starts. */
function reachOfExec(matches: Match[]): Admission['reach'] {
  const outermost = matches.filter(({ isPart }) => !isPart);
  if (outermost.some(({ onLine }) => !onLine)) return 'tree';
  return outermost.some(({ onLine }) => onLine === 'program') ? 'line' : 'effects';
}

function ruleOnHold(hold: Hold, matches: Match[], attempt: Attempt, now: Moment): Ruling {
  const ruling: Ruling = { refused: [], admitted: [] };
  // One process may launch several instances.
  const admitted = (hold.admitted ?? []).filter(({ instance }) => instance === (attempt.instance ?? instance));
  const around = admitted.filter((each) => covers(each, attempt, now));
  const redirected = admitted.filter((each) => completesRedirect(each, attempt, now));
  const open = [...openSteps(hold, now), ...redirected.flatMap(({ steps }) => steps)];
  const used = new Set<number>();
  const direct: Match[] = [];
  const deeds = deedsOf(hold, matches, open);
  // A later step may repeat an earlier one, as `git push --tags` is also a `git push`.
  const isOpen = (steps: number[]): boolean =>
    open.includes(Math.max(...steps)) && steps.every((step) => open.includes(step) || hold.pass?.steps.includes(step));
  const opening = deeds.flatMap(({ steps }) => (isOpen(steps) ? steps : []));
  // One file call may have several matches, such as both ends of a rename.
  const repeated = repeatedSteps(attempt.layer === 'exec' || attempt.layer === 'foresight' ? deeds : []);
  for (const { matches: own, steps } of deeds) {
    const [match] = own;
    if (around.some((each) => steps.some((step) => each.steps.includes(step)))) continue;
    const isCounted = isCountedLater(match, attempt);
    // The line that this exec completes has been looked at for repeats, and showed more than the exec does.
    const isForeseen = redirected.some(
      (each) => each.reach === 'line' && steps.every((step) => each.steps.includes(step)),
    );
    if (!isCounted && !isForeseen && !match.isPart && isOpen(steps) && repeated.has(Math.max(...steps))) {
      for (const each of own) ruling.refused.push({ ...each, why: MAY_REPEAT });
      continue;
    }
    if (isCounted || attempt.layer === 'foresight') {
      // What an open step runs in its turn goes with it.
      if (steps.some((step) => opening.includes(step))) continue;
    } else if (isOpen(steps)) {
      direct.push(...own);
      for (const step of steps) if (open.includes(step)) used.add(step);
      continue;
    }
    if (!around.some(({ released }) => steps.every((step) => released.includes(step)))) ruling.refused.push(...own);
  }
  if (!direct[0]) return ruling;
  const process = attempt.layer === 'tool' ? undefined : attempt.lineage()[0];
  const admission = process && {
    process: { pid: process.pid, start: process.start },
    reach: attempt.layer === 'exec' ? reachOfExec(direct) : attempt.reach(),
    since: now,
    retriable: (attempt.layer === 'exec' && direct.every(({ retriable }) => retriable)) || undefined,
  };
  ruling.admitted.push({ hold, match: direct[0], steps: [...used], admission });
  return ruling;
}

/** `letThrough` is what only a weaker arm keeps from being refused. */
export function rule(state: State, matches: Match[], attempt: Attempt, now: Moment): Ruling & { letThrough: Match[] } {
  const rulings = [...new Set(matches.map(({ holdId }) => holdId))].flatMap((holdId): Ruling[] => {
    const own = matches.filter((match) => match.holdId === holdId);
    const hold = state.holds.get(holdId);
    if (!hold) return [{ refused: own, admitted: [] }];
    const standing = holdStanding(hold, now);
    return standing === 'released' || standing === 'lifted' ? [] : [ruleOnHold(hold, own, attempt, now)];
  });
  const held = rulings.flatMap(({ refused }) => refused);
  const stops = ({ holdId }: Match): boolean => {
    const hold = state.holds.get(holdId);
    return !hold || isHonored(hold.placed, attempt.line);
  };
  return {
    refused: held.filter(stops),
    letThrough: held.filter((match) => !stops(match)),
    admitted: rulings.flatMap(({ admitted }) => admitted),
  };
}
