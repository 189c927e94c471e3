// Where a hold on reading falls short of keeping a file from every program, in words for whoever places it.
import { join } from 'node:path';
import type { PlacedHold } from '../../model/records.ts';
import { isWithin } from '../../platform/pure/paths.ts';
import { shortId } from '../../platform/short-id.ts';
import { sieveOf } from '../../policy/effects/held-globs.ts';
import { showPath } from '../../policy/effects/held-paths.ts';
import { isAtOrBelow } from '../../policy/exceptions/paths.ts';
import type { StoredHold } from '../../policy/holds/stored-hold.ts';
import { WorldFailure } from '../../policy/world-failure.ts';
import type { Judge } from '../decisions/judge.ts';
import type { Supervision } from '../instances/supervision.ts';

const readPaths = ({ compiled }: PlacedHold): StoredHold['paths'] =>
  ((compiled as Partial<StoredHold>).paths ?? []).filter(({ kind }) => kind === 'read');

function trackedFiles(judge: Judge, hold: PlacedHold): string[] {
  const { root } = hold;
  const inside = readPaths(hold).flatMap(({ path }) => (isWithin(path, root) ? path : []));
  if (inside.length === 0) return [];
  const listed = judge.world.git(['ls-files', '-z', '--', ...inside.map((path) => `:(literal)${path}`)], root, {});
  const files = listed?.split('\0').flatMap((name) => (name ? join(root, name) : [])) ?? [];
  const [held, sieve] = [readPaths(hold), sieveOf(readPaths(hold))];
  const { paths } = judge.index([hold]).set;
  // `hits` looks at the disk, which is too slow for every file of a large repository.
  return files
    .filter((path) => sieve.test(path) && held.some((each) => isAtOrBelow(path, each)))
    .filter((path) => paths.hits({ operation: 'read', path, deep: false }).length > 0);
}

function trackedGaps(judge: Judge, hold: PlacedHold): string[] {
  try {
    const [path, ...others] = trackedFiles(judge, hold);
    if (path === undefined) return [];
    const more = others.length > 0 ? ` and ${others.length} more of the held files` : '';
    const shown = showPath({ kind: 'read', path }, hold.root);
    return [`git tracks ${shown}${more}, and its own copies are not held: \`git show\` and \`git log -p\` print them`];
  } catch (error) {
    if (!(error instanceof WorldFailure)) throw error;
    return [`it cannot be told whether git has copies of the held files: ${error.message}`];
  }
}

/** An instance that sees no files at all is reported with the other holds on files. */
export function readGaps(judge: Judge, holds: PlacedHold[], bound: Supervision[]): string[] {
  const reading = holds.filter((hold) => readPaths(hold).length > 0);
  if (reading.length === 0) return [];
  const late = bound.filter(
    ({ backend, instance: { launch } }) => backend.seesEffects && launch.effects && !launch.trapsReads,
  );
  const inInstances = late.map(({ host, instance: { id } }) => {
    const ways = `${host.lacksHook ? '' : 'by its hook, and '}where a command names the file`;
    return `instance ${shortId(id)} began before any reading was held, so it enforces this only ${ways}; any other program there can still read it until the agent is started again`;
  });
  return [...inInstances, ...reading.flatMap((hold) => trackedGaps(judge, hold))];
}
