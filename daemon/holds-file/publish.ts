// From the journal into a holds file. No entry is ever removed.

import { namesIn, seemsSecret } from '../../model/hold-terms.ts';
import { authorName } from '../../model/phrases.ts';
import { type Hold, lookUp } from '../../model/state.ts';
import { newId } from '../../platform/clock.ts';
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';
import { shortId } from '../../platform/short-id.ts';
import type { Ledger } from '../journal/ledger.ts';
import { repositoryAt } from '../project.ts';
import { dormancyOf } from '../requests/views.ts';
import { withEntry, withRelease } from './edit.ts';
import { holdFinder } from './find.ts';
import type { FileHold, HoldsDocument } from './format.ts';
import { aliasOf } from './identity.ts';
import { portableForm } from './portable.ts';

/** Returns the same document when it has every release already. */
export function withReleases(ledger: Ledger, project: string, document: HoldsDocument): HoldsDocument {
  const find = holdFinder(ledger, project);
  let marked = document;
  for (const entry of document.holds) {
    const released = entry.released ? undefined : find(entry)?.released;
    if (released) marked = withRelease(marked, entry.id, { by: authorName(released.by), at: released.at });
  }
  return marked;
}

function entryFor(hold: Hold, document: HoldsDocument): FileHold {
  const { reason } = hold;
  const { id } = hold.placed;
  const form = portableForm(hold);
  const isFree = (candidate: string): boolean => document.holds.every((entry) => entry.id !== candidate);
  return {
    id: [id, aliasOf(hold.project, { id, ...form })].find(isFree) ?? newId(),
    ...form,
    reason: reason && maskSecrets(reason),
    by: authorName(hold.by),
    at: hold.at,
  };
}

export function withOpenHolds(
  ledger: Ledger,
  project: string,
  document: HoldsDocument,
): { document: HoldsDocument; warnings: string[] } {
  const { state } = ledger;
  const find = holdFinder(ledger, project);
  const listed = new Set(document.holds.filter((entry) => !entry.released).map(find));
  const warnings: string[] = [];
  let result = document;
  for (const hold of lookUp(state.holds, state.openHolds.get(project) ?? [])) {
    if (listed.has(hold)) continue;
    const { id, root, projects } = hold.placed;
    const warn = (text: string): number => warnings.push(`hold ${shortId(id)} ${text}`);
    if (hold.placed.arm) {
      warn(
        `is left out, because it is of a weaker arm (--honor ${hold.placed.arm.honor}); place it yourself to export it`,
      );
    } else if (projects && (!projects.includes(project) || (repositoryAt(root)?.project ?? root) !== project)) {
      warn(
        `is left out, because it was given in ${root} for ${projects.join(' and ')}; place it in its own project to export it`,
      );
    } else if (hold.releasedElsewhere?.seen === false) {
      const choice = `confirm that with \`agency-hold release ${shortId(id)}\`, or \`uphold\` it and export again`;
      warn(`is left out, because ${hold.releasedElsewhere.by} released it; ${choice}`);
    } else if (hold.by.kind !== 'file' && seemsSecret(hold.placed)) {
      warn('is left out, because it seems to contain a secret; place it again without that, and export again');
    } else {
      const entry = entryFor(hold, result);
      if (namesIn(entry).some(({ value }) => value.includes(`${root}/`)))
        warn(`names ${root}, so it may miss in a clone elsewhere; use a relative path`);
      if (dormancyOf(hold)) warn(`stops nothing yet; repair it with \`agency-hold hold --replace ${shortId(id)}\``);
      result = withEntry(result, entry);
    }
  }
  return { document: result, warnings };
}
