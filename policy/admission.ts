// Whether a person's release (`--once`, `--for`) lets a matched action through. Only `decide` asks.

import { isHonored } from '../model/arms.ts';
import { isPast, later } from '../model/moment.ts';
import { allSteps, holdStanding, openOwnPasses, openStepsFor, stepsOfInstance, stepTexts } from '../model/pass.ts';
import type { Admission, Moment } from '../model/records.ts';
import type { Hold } from '../model/state.ts';
import type { Attempt, Decision, Releases } from './attempt.ts';
import { Multimap } from './match/multimap.ts';
import type { Examination, Match, Subject, TreeNode } from './types.ts';

const ONE_EDIT_MS = 1000;
const MAY_REPEAT =
  'a person has released it for one time, but here it may run more often, and the runs cannot be counted. ' +
  'Write it once, in plain words, outside any loop, or ask the person for `release --for`';

type Ruling = Pick<Decision, 'refused' | 'uses'>;

/** One command or effect, with each step of one hold that it may be. */
interface MatchedAction {
  first: Match;
  matches: Match[];
  steps: number[];
}

function depthOf({ process: { pid, start } }: Admission, attempt: Attempt): number {
  return attempt.lineage?.().findIndex((process) => process.pid === pid && process.start === start) ?? -1;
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
function actionsOf(hold: Hold, matches: Match[], open: number[]): MatchedAction[] {
  const groups = new Multimap<string, Match>();
  for (const match of matches) groups.add(JSON.stringify([match.recognised, match.place, match.laterExec]), match);
  return [...groups.values()].flatMap((group) => {
    const [first] = group;
    const steps = [...new Set(group.flatMap(({ step }) => step ?? allSteps(hold)))];
    const exact = steps.find((step) => open.includes(step) && stepTexts(hold)[step - 1] === first?.recognised);
    return first ? { first, matches: group, steps: exact === undefined ? steps : [exact] } : [];
  });
}

/** Whether the action will be judged again, and counted, each time that it starts. */
function isCountedLater({ laterExec, byPath }: Match, { sees }: Attempt): boolean {
  return laterExec && sees !== 'nothing' && !(sees === 'stand-ins' && byPath);
}

/** The steps that the actions may do more than one time. Actions that use other steps as well count as the last of them. */
function repeatedSteps(actions: MatchedAction[]): Set<number> {
  const [seen, repeated] = [new Set<number>(), new Set<number>()];
  for (const { first, matches, steps } of actions) {
    const step = Math.max(...steps);
    for (const match of matches.filter((each) => each.step === first.step && !each.isPart)) {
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
  const ruling: Ruling = { refused: [], uses: [] };
  // One process may launch several instances, so an admission counts only in the instance that it was made for.
  const admitted = (hold.admitted ?? []).filter(({ instance }) => instance === (attempt.instance ?? instance));
  const around = admitted.filter((each) => covers(each, attempt, now));
  const redirected = admitted.filter((each) => completesRedirect(each, attempt, now));
  const answered = attempt.answered?.(hold) ?? [];
  const begun = redirected.flatMap(({ steps }) => steps);
  const open = [...openStepsFor(hold, now, attempt.instance), ...answered, ...begun];
  const givenToIt = stepsOfInstance(hold.ownPasses, attempt.instance);
  const given = [...(hold.pass?.steps ?? []), ...givenToIt];
  const used = new Set<number>();
  const direct: Match[] = [];
  const actions = actionsOf(hold, matches, open);
  // A later step may repeat an earlier one, as `git push --tags` is also a `git push`.
  const isOpen = (steps: number[]): boolean =>
    open.includes(Math.max(...steps)) && steps.every((step) => open.includes(step) || given.includes(step));
  const opening = actions.flatMap(({ steps }) => (isOpen(steps) ? steps : []));
  // One file call may have several matches, such as both ends of a rename.
  const mayRepeat = attempt.layer === 'exec' || attempt.layer === 'foresight' || attempt.isOneRequest;
  const repeated = repeatedSteps(mayRepeat ? actions : []);
  for (const { first: match, matches: own, steps } of actions) {
    if (around.some((each) => steps.some((step) => each.steps.includes(step)))) continue;
    const isCounted = isCountedLater(match, attempt);
    // If this exec is part of an admitted line, that line was already checked for repeats. A person who was asked saw them.
    const isForeseen =
      steps.every((step) => answered.includes(step)) ||
      redirected.some((each) => each.reach === 'line' && steps.every((step) => each.steps.includes(step)));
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
  const process = attempt.isOneRequest ? undefined : attempt.lineage?.()[0];
  const admission = process && {
    process: { pid: process.pid, start: process.start },
    reach: attempt.layer === 'exec' ? reachOfExec(direct) : (attempt.reach?.() ?? 'tree'),
    since: now,
    retriable: (attempt.layer === 'exec' && direct.every(({ retriable }) => retriable)) || undefined,
  };
  const leftToIt = stepsOfInstance(openOwnPasses(hold, now), attempt.instance);
  const steps = [...used];
  const ownSteps = steps.filter(
    (step) => leftToIt.includes(step) || (givenToIt.includes(step) && begun.includes(step)),
  );
  const sharedSteps = steps.filter((step) => !ownSteps.includes(step));
  ruling.uses.push({ hold, match: direct[0], steps, ownSteps, sharedSteps, admission });
  return ruling;
}

function rule(matches: Match[], attempt: Attempt, { state, now }: Releases): Ruling & Pick<Decision, 'letThrough'> {
  const rulings = [...new Set(matches.map(({ holdId }) => holdId))].flatMap((holdId): Ruling[] => {
    const own = matches.filter((match) => match.holdId === holdId);
    const hold = state.holds.get(holdId);
    const standing = hold && holdStanding(hold, now());
    if (standing === 'released' || standing === 'lifted') return [];
    // A built-in hold has no pass, and no pass is for work that began before its hold.
    return [hold && attempt.layer !== 'running' ? ruleOnHold(hold, own, attempt, now()) : { refused: own, uses: [] }];
  });
  const held = rulings.flatMap(({ refused }) => refused);
  const stops = ({ holdId }: Match): boolean => {
    const placed = state.holds.get(holdId)?.placed;
    return !placed?.arm || isHonored(placed, attempt.line?.());
  };
  const uses = rulings.flatMap((ruling) => ruling.uses);
  return { refused: held.filter(stops), letThrough: held.filter((match) => !stops(match)), uses };
}

/** The holds that a hand-off would escape. A pass is for one action, so it lets no hand-off through. */
export function escapedHolds(holdIds: string[], recognised: string, releases: Releases): Match[] {
  const why = 'it starts work elsewhere';
  const matches = holdIds.map((holdId) => ({ holdId, recognised, why, certain: false, laterExec: false }));
  return rule(matches, { layer: 'running', subjects: () => [] }, releases).refused;
}

/** For `check` and `explain`: the doubts and the tree without the holds that a person has lifted. */
function stillShown(found: Examination[], refused: Match[], attempt: Attempt, releases: Releases): Partial<Decision> {
  const doubts = found.flatMap((each) => each.doubts);
  const anyAction = { recognised: 'anything', why: 'doubt', certain: false, laterExec: true, repeats: true };
  const doubted = [...new Set(doubts.flatMap(({ holdIds }) => holdIds))].map((holdId) => ({ holdId, ...anyAction }));
  const standing = new Set([...refused, ...rule(doubted, attempt, releases).refused].map(({ holdId }) => holdId));
  // A ruling may reword why a match is refused, so matches are compared without that.
  const isRefused = ({ holdId, step, recognised }: Match): boolean =>
    refused.some((each) => each.holdId === holdId && each.step === step && each.recognised === recognised);
  const pruned = (step: TreeNode): TreeNode => ({
    ...step,
    matches: step.matches.filter(isRefused),
    children: step.children.map(pruned),
  });
  return {
    doubts: doubts.filter(({ holdIds }) => holdIds.some((holdId) => standing.has(holdId))),
    tree: found.flatMap(({ tree }) => tree.map(pruned)),
  };
}

export function applyReleases(
  found: Map<Subject, Examination>,
  attempt: Attempt,
  releases: Releases,
): Partial<Decision> {
  let matches = [...found.values()].flatMap((each) => each.matches);
  let ruling = rule(matches, attempt.layer === 'tool' ? { ...attempt, layer: 'foresight' } : attempt, releases);
  if (attempt.layer === 'foresight')
    return { ...ruling, matched: matches, ...stillShown([...found.values()], ruling.refused, attempt, releases) };
  // What a later layer will judge again was only looked at. The rest of a tool call uses up its pass now.
  if (attempt.layer === 'tool' && ruling.refused.length === 0) {
    const last = [...found].flatMap(([{ layer }, each]) => (attempt.lastSeen?.includes(layer) ? each.matches : []));
    matches = last.map((match) => ({ ...match, laterExec: false }));
    ruling = rule(matches, attempt, releases);
  }
  return { ...ruling, matched: matches };
}
