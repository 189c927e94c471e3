// How a launch that names no task is recognised as a retry of work that waits for a person.
import { hash } from 'node:crypto';
import { homedir } from 'node:os';
import { basename } from 'node:path';
import { isFinalDecline, standstillOf } from '../model/move-rules.ts';
import { pathsOf } from '../model/projects.ts';
import { strandedMoves } from '../model/standing.ts';
import type { Move, State } from '../model/state.ts';
import { isFromElsewhere } from '../model/team.ts';
import { escapeRegExp } from '../platform/pure/text.ts';
import { recordedWords } from './masking.ts';
import type { WorkingTree } from './project.ts';

export interface Retried {
  move: Move;
  /** What the launch has in common with the one that made the move. */
  same: 'worktree' | 'command line';
}

/**
 * The same for one command line in every clone. `words` have their secrets masked, so that none can be guessed from
 * the digest, and a job's fresh token makes no difference.
 */
function digestOf(state: State, [program = '', ...words]: string[], { project, root }: WorkingTree): string {
  const trees = [root, ...pathsOf(state, project)].sort((a, b) => b.length - a.length);
  const anyOf = (folders: string[]): RegExp =>
    new RegExp(`(?<![\\w.~-])(?:${folders.map(escapeRegExp).join('|')})(?![\\w-]|\\.\\w)`, 'g');
  const [tree, home] = [anyOf(trees), anyOf([homedir()])];
  const portable = words.map((word) => word.replace(tree, '.').replace(home, '~'));
  return hash('sha256', JSON.stringify([basename(program), ...portable]));
}

/** For a final Decline, the digest of the command line that was declined. */
export function declinedLine(state: State, move: Move): string | undefined {
  const launch = isFinalDecline(move) ? state.instances.get(move.made.instance)?.launch : undefined;
  return move.made.line ?? (launch && digestOf(state, launch.argv, launch));
}

export function retriedBy(
  state: State,
  place: WorkingTree,
  launch: { argv: string[]; unattended?: boolean },
): Retried[] {
  const moves = strandedMoves(state, place.project);
  const isCompared = launch.unattended && moves.some((move) => standstillOf(move) === 'locked');
  const line = isCompared ? digestOf(state, recordedWords(launch.argv), place) : undefined;
  return moves.flatMap((move): Retried[] => {
    if (line !== undefined && declinedLine(state, move) === line) return [{ move, same: 'command line' }];
    const isHere = !isFromElsewhere(move) && state.instances.get(move.made.instance)?.launch.root === place.root;
    return isHere ? [{ move, same: 'worktree' }] : [];
  });
}
