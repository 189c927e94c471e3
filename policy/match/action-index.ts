// Finds the few held commands that an attempt's actions could be, among thousands on one program.
// It only leaves out what `compareActions` would call different, which it learns by asking that about a stand-in.
import type { Action, Target } from '../grammar/action.ts';
import { compareActions } from '../grammar/compare.ts';
import { containerOf } from '../grammar/containers.ts';
import { Multimap } from './multimap.ts';

/** The held actions that have one verb, and only plain names in the same roles. */
interface Group<T> {
  /** It requires nothing but the verb, so whatever differs from it differs from each of them. */
  widest: Action;
  all: T[];
  byRole: Map<string, Multimap<string, T>>;
}

/** No argument has a NUL in it, so this stands for each name that an attempt does not give. */
const OTHER_NAME: Target = { kind: 'name', value: '\0' };

const plainName = (target: Target): string | undefined =>
  target.kind === 'name' && !target.glob && !target.deep ? target.value : undefined;

/** Whether it may match some held names that it does not spell, and not others. */
const isPattern = (target: Target): boolean =>
  target.kind === 'unknown word' || (target.kind === 'name' && plainName(target) === undefined);

function concerned<T>({ widest, all, byRole }: Group<T>, attempt: Action): readonly T[] {
  if (compareActions(widest, attempt).result === 'different') return [];
  const targets = Object.values(attempt.targets).flat();
  const isDirect = attempt.family === widest.family && attempt.verb === widest.verb && !containerOf(widest, attempt);
  if (!isDirect || targets.some(isPattern)) return all;
  let fewest: readonly T[] = all;
  for (const [role, byName] of byRole) {
    if (compareActions({ ...widest, targets: { [role]: [OTHER_NAME] } }, attempt).result !== 'different') continue;
    const lists = targets.map((target) => byName.get(plainName(target)));
    if (lists.reduce((sum, { length }) => sum + length, 0) < fewest.length) fewest = lists.flat();
  }
  return fewest;
}

export class ActionIndex<T extends { actions?: Action[] }> {
  readonly #groups = new Map<string, Group<T>>();

  constructor(commands: readonly T[]) {
    for (const held of commands) this.#add(held);
  }

  #add(held: T): void {
    for (const { family, verb, targets, losesTables } of held.actions ?? []) {
      const named = Object.entries(targets).filter(
        ([, list]) => list.length > 0 && list.every((target) => plainName(target) !== undefined),
      );
      const key = JSON.stringify([family, verb, losesTables, named.map(([role]) => role)]);
      const group: Group<T> = this.#groups.get(key) ?? {
        widest: { family, verb, losesTables, targets: {}, qualifiers: [], inert: true, summary: verb },
        all: [],
        byRole: new Map(named.map(([role]) => [role, new Multimap()])),
      };
      this.#groups.set(key, group);
      group.all.push(held);
      for (const [role, list] of named)
        for (const name of list.flatMap((target) => plainName(target) ?? [])) group.byRole.get(role)?.add(name, held);
    }
  }

  /** Every action of the others is different from each of these. */
  find(attempts: Action[]): Set<T> {
    const found = new Set<T>();
    for (const attempt of attempts.map((each) => ({ ...each, onlyForRole: undefined })))
      for (const group of this.#groups.values()) for (const held of concerned(group, attempt)) found.add(held);
    return found;
  }
}
