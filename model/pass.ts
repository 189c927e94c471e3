// A pass is what `release --once` gives: each released step of a hold may happen one time.

import { isPast } from './moment.ts';
import { besideNew, type OwnPass, type RefusedInstances, served } from './own-pass.ts';
import type { Admission, Moment, PlacedHold, RecordOf } from './records.ts';

const MOST_SIDE_BY_SIDE = 100;

interface Pass {
  /** The steps that were released, counted from 1. */
  steps: number[];
  /** The attempts that have used steps up, by the id of their `admit` record. */
  uses: { id: string; steps: number[] }[];
}

/** `choice` is the team's, if a signed-in person gave it. */
type KeptOwnPass = OwnPass & Pass & { until?: Moment; choice?: string };

/** An admitted process. It outlasts its pass, so that an action under way is not cut in half. */
export interface Admitted extends Admission {
  id: string;
  instance: string;
  /** The steps that it used up, and all that its pass released. */
  steps: number[];
  released: number[];
}

/** The part of a hold's state that partial releases change. */
export interface Releasable {
  placed: Pick<PlacedHold, 'value' | 'compiled' | 'ask'>;
  released?: object;
  /** The pass for the first attempt, whoever makes it. */
  pass?: Pass;
  ownPasses?: KeptOwnPass[];
  refusedInstances?: RefusedInstances;
  liftedUntil?: Moment;
  admitted?: Admitted[];
  /** The team's choice behind `pass` or `liftedUntil`. An offer must be taken at the hub before it is used. */
  fromTeam?: {
    id: string;
    isOffer?: boolean;
    /** Those still on offer, which may stand beside steps that are released or taken here. */
    steps?: number[];
  };
  /** The team's offer or time limit that this machine's own release took the place of, until that release is over. */
  setAside?: Releasable['fromTeam'];
  /** The team's choices that this machine has heard of, and its own upholds, in order. Each counts once. */
  choices?: string[];
  /** Those of `choices` that gave one instance its own pass, and those of these whose instance is not in this clone. */
  ownChoices?: string[];
  choicesElsewhere?: string[];
}

/** A hold that lists no steps is one step. */
export function stepTexts({ placed }: Releasable): string[] {
  return placed.compiled.steps ?? [placed.value];
}

export function allSteps(hold: Releasable): number[] {
  return stepTexts(hold).map((_, index) => index + 1);
}

function unusedSteps(pass: Pass | undefined): number[] {
  return pass?.steps.filter((step) => !pass.uses.some(({ steps }) => steps.includes(step))) ?? [];
}

interface Extent {
  step?: number;
  until?: unknown;
}

/** Steps that are released one by one add up, unless a time limit would then cover more than it was given for. */
export function addsUp({ step, until }: Extent): boolean {
  return step !== undefined && !until;
}

/** Whether an earlier pass outlasts a release. Any other release takes its place. */
export function staysBeside(earlier: Extent | undefined, release: Extent): boolean {
  return addsUp(release) && !earlier?.until;
}

/** The steps of the pass that a release gives, after an earlier pass. Undefined stands for all of them. */
export function stepsAfter(
  earlier: { steps: number[] | undefined; until?: unknown } | undefined,
  release: Extent,
): number[] | undefined {
  if (release.step === undefined) return undefined;
  if (!earlier || !staysBeside(earlier, release)) return [release.step];
  return earlier.steps && [...new Set([...earlier.steps, release.step])];
}

export function hear(hold: Releasable, choice: string | undefined): void {
  if (choice !== undefined && !hold.choices?.includes(choice)) hold.choices = [...(hold.choices ?? []), choice];
}

export function choicesBefore({ choices = [] }: Releasable, choice: string): string[] {
  return choices.slice(0, Math.max(0, choices.indexOf(choice)));
}

export function grantPass(
  hold: Releasable,
  { once, step, until, choice }: Pick<RecordOf<'release'>, 'once' | 'step' | 'until' | 'choice'>,
): void {
  const earlier = staysBeside({ until: hold.liftedUntil }, { step, until }) ? hold.pass : undefined;
  const steps = stepsAfter(earlier, { step, until }) ?? allSteps(hold);
  const uses = (earlier?.uses ?? []).map((use) => ({ ...use, steps: use.steps.filter((each) => each !== step) }));
  const offer = earlier && hold.fromTeam?.isOffer ? hold.fromTeam : undefined;
  // A pass that was taken is this machine's, and the hub offers it no longer.
  const displaced = !offer && (hold.fromTeam?.isOffer || !hold.pass) ? hold.fromTeam : undefined;
  hold.setAside = choice === undefined ? (displaced ?? hold.setAside) : undefined;
  hold.pass = once ? { steps, uses } : undefined;
  if (until && !once) hold.ownPasses = undefined;
  hold.liftedUntil = until;
  hold.fromTeam =
    choice === undefined ? offer && { ...offer, steps: offer.steps?.filter((each) => each !== step) } : { id: choice };
  hear(hold, choice);
}

/** Like any pass, it takes the place of the first attempt's pass or a time limit, unless it is one more step. */
export function grantOwnPass(hold: Releasable, record: RecordOf<'release'>, instance: string, name: string): void {
  const { step, until, choice } = record;
  // The hub itself ends what a team's choice takes the place of.
  if (choice === undefined && !staysBeside({ until: hold.liftedUntil }, record)) grantPass(hold, {});
  const pass = { instance, name, steps: step === undefined ? allSteps(hold) : [step], uses: [], until, choice };
  hold.ownPasses = [...besideNew(hold.ownPasses, pass), pass];
  hold.refusedInstances = served(hold.refusedInstances, instance);
}

/** An uphold on any machine ends the own passes that it has heard of, wherever their instances are. */
export function hearOfOwnPass(hold: Releasable, choice: string, isElsewhere: boolean): void {
  hear(hold, choice);
  hold.ownChoices = [...(hold.ownChoices ?? []), choice];
  if (isElsewhere) hold.choicesElsewhere = [...(hold.choicesElsewhere ?? []), choice];
}

/** Each with the steps that are left of it. */
export function openOwnPasses({ ownPasses = [] }: Releasable, now: Moment): KeptOwnPass[] {
  return ownPasses
    .map((pass) => ({ ...pass, steps: unusedSteps(pass) }))
    .filter(({ steps, until }) => steps.length > 0 && !(until && isPast(until, now)));
}

export function stepsOfInstance(passes: OwnPass[] = [], id: string | undefined): number[] {
  return passes.flatMap(({ instance, steps }) => (instance === id ? steps : []));
}

/** Those of the steps that are only on offer, and so must first be taken at the hub. */
export function untakenSteps({ fromTeam }: Releasable, steps: number[]): number[] {
  return fromTeam?.isOffer ? steps.filter((step) => fromTeam.steps?.includes(step) ?? true) : [];
}

export function endPass(hold: Releasable): void {
  Object.assign(hold, { pass: undefined, liftedUntil: undefined, fromTeam: undefined, setAside: undefined });
}

export function usePass(
  hold: Releasable,
  { id, instance, steps = allSteps(hold), ownSteps = [], admission }: RecordOf<'admit'>,
): void {
  hold.pass?.uses.push({ id, steps: steps.filter((step) => !ownSteps.includes(step)) });
  for (const pass of hold.ownPasses ?? []) if (pass.instance === instance) pass.uses.push({ id, steps: ownSteps });
  hold.refusedInstances = served(hold.refusedInstances, instance);
  // Under a hold that asks, several attempts at one step may be under way. A shell's admission still gives way to its command's.
  const isSideBySide = ({ reach }: Admitted): boolean =>
    hold.placed.ask === true && reach !== 'line' && reach !== 'redirect';
  const others = (hold.admitted ?? [])
    .filter((each) => isSideBySide(each) || !each.steps.every((step) => steps.includes(step)))
    .slice(-MOST_SIDE_BY_SIDE);
  const given = [...(hold.pass?.steps ?? []), ...stepsOfInstance(hold.ownPasses, instance)];
  const released = given.length > 0 ? given : steps;
  hold.admitted = admission ? [...others, { ...admission, id, instance, steps, released }] : others;
}

/** A pass that a person has since replaced or withdrawn gets nothing back. */
export function refundPass(hold: Releasable, { admit }: RecordOf<'refund'>): void {
  for (const pass of [hold.pass ?? [], hold.ownPasses ?? []].flat())
    pass.uses = pass.uses.filter(({ id }) => id !== admit);
  hold.admitted = hold.admitted?.filter(({ id }) => id !== admit);
}

export type HoldStanding = 'held' | 'once' | 'lifted' | 'released';

/** `isGranted`: a pass or a time limit is in force. `hasStepsLeft` is undefined unless that is a pass. */
export function standingOf(hold: { isReleased: boolean; isGranted: boolean; hasStepsLeft?: boolean }): HoldStanding {
  if (hold.isReleased) return 'released';
  if (!hold.isGranted || hold.hasStepsLeft === false) return 'held';
  return hold.hasStepsLeft ? 'once' : 'lifted';
}

/** For every instance alike, so without the passes that are one's own. */
export function holdStanding({ released, pass, liftedUntil }: Releasable, now: Moment): HoldStanding {
  return standingOf({
    isReleased: released !== undefined,
    isGranted: liftedUntil ? !isPast(liftedUntil, now) : pass !== undefined,
    hasStepsLeft: pass && unusedSteps(pass).length > 0,
  });
}

/** The steps that may each happen one time now, whoever comes first. */
export function openSteps(hold: Releasable, now: Moment): number[] {
  return holdStanding(hold, now) === 'once' ? unusedSteps(hold.pass) : [];
}

/** As a screen shows it: `once` also when only some instance has a pass. */
export function shownStanding(hold: Releasable, now: Moment): HoldStanding {
  const standing = holdStanding(hold, now);
  return standing === 'held' && openOwnPasses(hold, now).length > 0 ? 'once' : standing;
}

/** The steps that this instance may each do one time now. */
export function openStepsFor(hold: Releasable, now: Moment, instance: string | undefined): number[] {
  return [...new Set([...openSteps(hold, now), ...stepsOfInstance(openOwnPasses(hold, now), instance)])];
}
