// What is left of an attempt's actions once a hold's excepted commands are taken out. A hold stops an action that
// overlaps it, but an exception frees only what lies wholly inside it.
import type { Action, Target } from '../grammar/action.ts';
import { compareActions } from '../grammar/compare.ts';
import type { Exceptions, HeldCommand } from '../holds/stored-hold.ts';

/** In this role, an attempt's names are all names of one thing. */
const SYNONYMS = 'remote';

function isInside(target: Target, free: Target, role: string, exception: Action): boolean {
  if (free.kind === 'every') return true;
  if (!('value' in free) || !('value' in target)) return false;
  if (target.glob ? target.value !== free.value : target.deep && !free.deep) return false;
  const only = (each: Target): Action => ({ ...exception, targets: { [role]: [each] } });
  return compareActions(only(free), only({ ...target, deep: false })).result === 'same';
}

function without(attempt: Action, exception: Action): Action[] {
  // An unknown option may change what is acted on, which is nothing to an exception that names only a verb.
  const namesTargets = Object.values(exception.targets).some((targets) => targets.length > 0);
  if (attempt.unknownVerb ?? (namesTargets && attempt.unknownOption)) return [attempt];
  // Each way to read such an option is an action of its own, and stays unless it is excepted too.
  const assumes = namesTargets ? attempt.assumes : undefined;
  if (compareActions(exception, { ...attempt, assumes, onlyForRole: undefined }).result !== 'same') return [attempt];
  const outside = Object.entries(exception.targets).flatMap(([role, free]) => {
    const isFree = (target: Target): boolean =>
      (role === SYNONYMS && target.kind === 'name') || free.some((each) => isInside(target, each, role, exception));
    const rest = free.length > 0 ? attempt.targets[role]?.filter((target) => !isFree(target)) : undefined;
    return rest?.length ? [{ [role]: rest }] : [];
  });
  // With targets outside it in two roles, every target is in some pair that is not free.
  if (outside.length > 1) return [attempt];
  return outside.map((rest) => ({ ...attempt, targets: { ...attempt.targets, ...rest } }));
}

export function withoutActions(
  attempts: Action[],
  excepted: Action[],
  asComparable: (attempt: Action, exception: Action) => Action = (attempt) => attempt,
): Action[] {
  return excepted.reduce(
    (left, each) => left.flatMap((attempt) => without(asComparable(attempt, each), each)),
    attempts,
  );
}

/** A hold or exception that names a wrapper, pipe, machine, option or variable is about a way to run a command. */
export const isOnActions = ({ under, into, on, options, variables }: HeldCommand): boolean =>
  (under ?? into ?? on ?? options ?? variables) === undefined;

/** The actions that are free by whatever means they are done. */
export const exceptedActions = ({ exceptions }: { exceptions?: Exceptions }): Action[] =>
  exceptions?.commands.filter(isOnActions).flatMap(({ actions = [] }) => actions) ?? [];
