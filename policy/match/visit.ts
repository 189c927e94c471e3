// Where a walk stands: the command at hand, and what leads to it.
import type { Invocation, Place } from '../../parser/types.ts';
import type { Reading } from '../grammar/action.ts';
import type { Environment, TreeNode } from '../types.ts';
import type { Candidate } from './command-index.ts';
import type { MatchContext } from './hold-set.ts';
import type { Run } from './runs.ts';
import type { Surroundings } from './surroundings.ts';

const MAX_SHOWN_LENGTH = 2000;

export interface Scope extends Surroundings {
  env: Environment;
  /** Whether the command is on a branch that may not be taken. */
  branch: boolean;
  /** Whether the command may run any number of times. */
  repeats?: boolean;
  /** The holds that the commands which lead here have matched. */
  partOf?: string[];
  /** The holds that except one of the commands which lead here. */
  exceptedFrom?: string[];
  /** Whether the gate will see this command again, whole, in a later exec. */
  later: boolean;
  /** The invocation that is the exec being judged, if any. */
  root?: Invocation;
  /** The root's program as its caller wrote it. */
  shownAs?: string;
  elsewhere?: Invocation['elsewhere'];
  /** The last command on the way here that runs in the instance. */
  sender?: Invocation;
  /** Why what is on disk now may not be what runs. */
  unknownBecause?: string;
  /** The place to report for text that is in no file, such as an alias. */
  place?: Place;
  /** The package scripts and aliases that led here. */
  trail: string[];
}

/** The scope of a line's own commands, but for their environment. */
export const AT_TOP: Omit<Scope, 'env'> = { branch: false, later: false, trail: [], under: [], into: [] };

/** One invocation while it is judged. */
export interface Visit extends MatchContext {
  invocation: Invocation;
  scope: Scope;
  step: TreeNode;
  place: Place | undefined;
}

/** One run of a visited invocation. */
export interface TriedCommand extends Visit {
  run: Run;
  /** The held commands whose program it is. */
  candidates: readonly Candidate[];
  reading: Reading | undefined;
}

export function stepOf(text: string): TreeNode {
  return { text: text.slice(0, MAX_SHOWN_LENGTH), notes: [], actions: [], matches: [], children: [] };
}

/** The scope of what a visited command runs in its turn. */
export function below(outer: Scope, { matches, exceptedFrom }: TreeNode): Scope {
  const scope = exceptedFrom ? { ...outer, exceptedFrom: [...(outer.exceptedFrom ?? []), ...exceptedFrom] } : outer;
  if (matches.length === 0) return scope;
  return { ...scope, partOf: [...(scope.partOf ?? []), ...matches.map(({ holdId }) => holdId)] };
}

export const isExcepted = (holdId: string, ...where: Pick<TreeNode, 'exceptedFrom'>[]): boolean =>
  where.some(({ exceptedFrom }) => exceptedFrom?.includes(holdId));
