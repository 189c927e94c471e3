// What a person's choice is about, whether it still fits, and its line in the history.
import type { Choice, PersonAction, TeamHold, TeamInstance, TeamMove } from '../../client/hub/views.ts';
import { actionsFor } from '../../model/move-rules.ts';
import { ACTIONS } from '../../model/phrases.ts';
import { newId } from '../../platform/clock.ts';
import { Rejection } from '../rejection.ts';
import { now } from '../times.ts';
import { describeChoice, isTurningDown } from './describe.ts';
import { boundBy, liveInstancesOf } from './endings.ts';
import type { ProjectChange } from './project.ts';

/** A move with its holds, or one hold. */
export interface Subject {
  move?: TeamMove;
  holds: TeamHold[];
}

export function latestChoice({ move, holds }: Subject): Choice | undefined {
  return [move, ...holds]
    .flatMap((each) => each?.choice ?? [])
    .sort((a, b) => a.at.localeCompare(b.at))
    .at(-1);
}

/** A revocation is overridden only at its own machine, by a typed word. */
export function actionsAtHub({ move, holds }: Subject, bound: TeamInstance[]): PersonAction[] {
  const facts = { hasOpenHolds: holds.some((hold) => !hold.released), bindsLiveInstance: bound.length > 0 };
  return actionsFor(move, facts).filter((action) => action !== 'override');
}

function conflict(choice: Choice, move: TeamMove | undefined): Rejection {
  const did = isTurningDown(choice, move) ? 'turned down what was claimed' : `${ACTIONS[choice.action].done} it`;
  return new Rejection('conflict', `${choice.by} has ${did} already; look at it again before you decide`, choice);
}

export function endedAlready({ machine }: TeamMove, { by, how, text }: NonNullable<TeamMove['applied']>): Rejection {
  return new Rejection('conflict', `${by} has ${how} it already, on ${machine.name}${text ? `: ${text}` : ''}`);
}

/** Throws if someone else has decided since `after`, or if the action no longer fits. */
export async function subjectOf(
  change: ProjectChange,
  { id, after }: { id: string; after?: string | null },
  action: Choice['action'],
): Promise<Subject> {
  const move = await change.one('moves', id);
  const subject = { move, holds: await change.all('holds', move ? move.holds : [id]) };
  if (!move && subject.holds.length === 0)
    throw new Rejection('not-found', `${change.project} has no hold or move ${id} at this hub; check the id`);
  const last = latestChoice(subject);
  if (last && after !== undefined && after !== last.id) throw conflict(last, move);
  const actions = actionsAtHub(subject, move ? boundBy(move, await liveInstancesOf(change)) : []);
  if (action === 'replace' ? !move && actions.length > 0 : actions.includes(action === 'lift' ? 'release' : action))
    return subject;
  // The stop of a lock whose instances have all ended is not offered, and is no error either, as at a terminal.
  if (action === 'stop' && actions.includes('unlock')) return subject;
  if (last && actions.length === 0) throw conflict(last, move);
  if (move?.resolution) throw endedAlready(move, move.resolution);
  throw new Rejection(
    'bad-request',
    `it cannot be ${ACTIONS[action].done}; ${actions.length > 0 ? `it takes ${actions.join(', ')}` : 'deal with it on its own machine'}`,
  );
}

export function recordChoice(
  change: ProjectChange,
  { move, holds }: Subject,
  made: Omit<Choice, 'id' | 'at'>,
  details: { step?: number; until?: string; replacedBy?: string } = {},
  instances: TeamInstance[] = [],
): Choice {
  const choice = { id: newId(), at: now(), ...made };
  const items = [move ?? [], holds, instances].flat().map(({ id }) => id);
  const line = { ...describeChoice(choice, move, holds, details), who: made.by, items, instance: move?.instance };
  change.record(line, { choice, items, ...details }, { at: choice.at });
  return choice;
}
