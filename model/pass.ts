// A pass is what `release --once` gives: each released step of a hold may happen one time.
import { isPast } from './moment.ts';
import type { Admission, Moment, PlacedHold, RecordOf } from './records.ts';

export interface Pass {
  /** The steps that were released, counted from 1. */
  steps: number[];
  /** The attempts that have used steps up, by the id of their `admit` record. */
  uses: { id: string; steps: number[] }[];
}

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
  placed: Pick<PlacedHold, 'value' | 'compiled'>;
  released?: object;
  pass?: Pass;
  liftedUntil?: Moment;
  admitted?: Admitted[];
  /** The team's choice behind `pass` or `liftedUntil`. An offer must be taken at the hub before it is used. */
  fromTeam?: { id: string; isOffer?: boolean };
  /** The team's choices that have been applied, each of which counts once. */
  choices?: string[];
}

/** A hold that lists no steps is one step. */
export function stepTexts({ placed }: Releasable): string[] {
  return placed.compiled.steps ?? [placed.value];
}

export function allSteps(hold: Releasable): number[] {
  return stepTexts(hold).map((_, index) => index + 1);
}

export function unusedSteps(pass: Pass | undefined): number[] {
  return pass?.steps.filter((step) => !pass.uses.some(({ steps }) => steps.includes(step))) ?? [];
}

/** Steps that are released one by one add up, unless a time limit would then cover more than it was given for. */
export function grantPass(
  hold: Releasable,
  { once, step, until, choice }: Pick<RecordOf<'release'>, 'once' | 'step' | 'until' | 'choice'>,
): void {
  const earlier = step !== undefined && !until && !hold.liftedUntil && !hold.fromTeam?.isOffer ? hold.pass : undefined;
  const steps = step === undefined ? allSteps(hold) : [...new Set([...(earlier?.steps ?? []), step])];
  const uses = (earlier?.uses ?? []).map((use) => ({ ...use, steps: use.steps.filter((each) => each !== step) }));
  hold.pass = once ? { steps, uses } : undefined;
  hold.liftedUntil = until;
  hold.fromTeam = choice === undefined ? undefined : { id: choice };
  if (choice !== undefined) hold.choices = [...(hold.choices ?? []), choice];
}

export function usePass(
  hold: Releasable,
  { id, instance, steps = allSteps(hold), admission }: RecordOf<'admit'>,
): void {
  hold.pass?.uses.push({ id, steps });
  const others = (hold.admitted ?? []).filter((each) => !each.steps.every((step) => steps.includes(step)));
  const released = hold.pass?.steps ?? steps;
  hold.admitted = admission ? [...others, { ...admission, id, instance, steps, released }] : others;
}

/** A pass that a person has since replaced or withdrawn gets nothing back. */
export function refundPass(hold: Releasable, { admit }: RecordOf<'refund'>): void {
  if (hold.pass) hold.pass.uses = hold.pass.uses.filter(({ id }) => id !== admit);
  hold.admitted = hold.admitted?.filter(({ id }) => id !== admit);
}

export function holdStanding(hold: Releasable, now: Moment): 'held' | 'once' | 'lifted' | 'released' {
  if (hold.released) return 'released';
  if (hold.liftedUntil && isPast(hold.liftedUntil, now)) return 'held';
  if (hold.pass) return unusedSteps(hold.pass).length > 0 ? 'once' : 'held';
  return hold.liftedUntil ? 'lifted' : 'held';
}

/** The steps that may each happen one time now. */
export function openSteps(hold: Releasable, now: Moment): number[] {
  return holdStanding(hold, now) === 'once' ? unusedSteps(hold.pass) : [];
}
