// An ID may be a unique prefix, and may be left out when only one thing in the project fits.

import type { Hold, Instance, Move, State } from '../../model/state.ts';
import { EXIT, Failure } from '../../platform/failure.ts';
import { shortId } from '../../platform/short-id.ts';
import { brief, moveName, quoted } from '../words/phrases.ts';

const NAMED_IN_ERROR = 5;

export interface Candidate<Thing> {
  thing: Thing;
  project: string;
  /** Its own id first, then those of the things that lead to it. */
  ids: string[];
  taskName?: string;
  label(): string;
}

export function ofHold(hold: Hold): Candidate<Hold> {
  const { id, value } = hold.placed;
  return { thing: hold, project: hold.project, ids: [id], label: () => `${shortId(id)} (${brief(value, 40)})` };
}

/** Only its own id leads to it. */
export function ofMoveItself(move: Move): Candidate<Move> {
  const { id, project, text } = move.made;
  return { thing: move, project, ids: [id], label: () => `${moveName(move)}${quoted(text, 40)}` };
}

/** Its task's name and instances lead to it too. */
export function ofMove(state: State, move: Move): Candidate<Move> {
  const task = state.tasks.get(move.task);
  return { ...ofMoveItself(move), ids: [move.made.id, ...(task?.instances ?? [])], taskName: task?.name };
}

export function ofInstance(instance: Instance): Candidate<Instance> {
  const { id, launch } = instance;
  return {
    thing: instance,
    project: launch.project,
    ids: [id],
    taskName: launch.taskName,
    label: () => `instance ${shortId(id)} (${brief(launch.argv.join(' '), 40)})`,
  };
}

export function fitting<Thing>(
  candidates: Candidate<Thing>[],
  project: string,
  id: string | undefined,
): Candidate<Thing>[] {
  if (id === undefined) return candidates.filter((each) => each.project === project);
  if (id === '') throw new Failure('the ID is empty; give one, or leave it out', EXIT.usage);
  const exact = candidates.filter((each) => each.ids[0] === id);
  if (exact.length > 0) return exact;
  const named = candidates.filter((each) => each.taskName === id && each.project === project);
  return named.length > 0 ? named : candidates.filter(({ ids }) => ids.some((each) => each.startsWith(id)));
}

export interface Wanted<Thing> {
  /** As in "no open hold". */
  what: string;
  /** The command that lists them. */
  lister: string;
  /** Things of one group count as one, and are all returned. */
  group?(thing: Thing): unknown;
}

export function choose<Thing>(
  candidates: Candidate<Thing>[],
  project: string,
  id: string | undefined,
  wanted: Wanted<Thing>,
): [Thing, ...Thing[]] {
  const { what, lister, group = (thing: Thing): unknown => thing } = wanted;
  const fit = fitting(candidates, project, id);
  const [first] = fit;
  if (!first) {
    const where = id === undefined ? 'in this project' : `with the ID '${brief(id, 40)}'`;
    throw new Failure(`there is no ${what} ${where}; \`agency-hold ${lister}\` shows what there is`, 'not-found');
  }
  if (fit.some(({ thing }) => group(thing) !== group(first.thing))) {
    const labels = fit.slice(0, NAMED_IN_ERROR).map((each) => each.label());
    const more = fit.length > labels.length ? `, and ${fit.length - labels.length} more` : '';
    throw new Failure(
      `more than one ${what} fits; give ${id ? 'more of the' : 'an'} ID: ${labels.join(', ')}${more}`,
      'ambiguous',
    );
  }
  const others = candidates.filter((each) => each !== first && group(each.thing) === group(first.thing));
  return [first.thing, ...others.map(({ thing }) => thing)];
}
