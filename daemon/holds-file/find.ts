import { pathsOf } from '../../model/projects.ts';
import type { Hold } from '../../model/state.ts';
import { withAlias } from '../journal/keys.ts';
import type { Ledger } from '../journal/ledger.ts';
import type { FileHold } from './format.ts';
import { aliasesOf, aliasOf, isHoldFor } from './identity.ts';

/** Gives the hold that an entry stands for. Take a new one after the state has changed. */
export function holdFinder({ state, history }: Ledger, project: string): (entry: FileHold) => Hold | undefined {
  let keptByAlias: Map<string, Hold> | undefined;
  return (entry) => {
    const fitting = (hold: Hold | undefined): Hold | undefined =>
      hold && isHoldFor(hold, project, entry) ? hold : undefined;
    const exported = (): Hold | undefined => {
      keptByAlias ??= new Map(
        [...state.holds.kept.values()].flatMap((hold) => aliasesOf(state, hold).map((alias) => [alias, hold] as const)),
      );
      const putAway = [...history.searchArchive('holds', [withAlias(entry.id)])].map(([, hold]) => hold);
      const named = putAway.filter((hold) => aliasesOf(state, hold).includes(entry.id));
      return [keptByAlias.get(entry.id), ...named].find(fitting);
    };
    const adopted = (): Hold | undefined =>
      pathsOf(state, project)
        .map((path) => state.holds.get(aliasOf(path, entry)))
        .find(fitting);
    return fitting(state.holds.get(entry.id)) ?? exported() ?? adopted();
  };
}
