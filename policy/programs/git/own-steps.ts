// What git does as part of a command that has been judged. It is known by the processes, never by the step's words.
import { basename } from 'node:path';
import { readOptions } from '../../grammar/options.ts';
import { known, textOf } from '../../grammar/words.ts';
import { GLOBAL_OPTIONS } from './option-tables.ts';

/** A process: the file that it runs, free of links, and its arguments. */
export interface RunningProgram {
  file: string;
  argv: string[];
}

/** These start git directly only for steps of their own. A hook, an editor or an `--exec` line is another program. */
const HAS_OWN_STEPS = /^(stash|worktree|merge|rebase|cherry-pick|revert|am)$/;
const TRANSPORTS = /^(send-pack|http-push)$/;
/** What these take out of the work tree is in a commit or a stash, or is put back at once. */
const MOVES_TREE =
  /^(switch|checkout|checkout--worker|checkout-index|read-tree|restore|reset|merge|rebase|cherry-pick|revert|am|stash|sparse-checkout)$/;

export const isGitProgram = (file: string): boolean => /^git(-|$)/.test(basename(file));

function verbOf({ file, argv: [name = '', ...args] }: RunningProgram): string {
  if (!isGitProgram(file)) return '';
  const dashed = /^git-(.*)/.exec(basename(name))?.[1];
  return dashed ?? textOf(readOptions(args.map(known), GLOBAL_OPTIONS).operands[0]) ?? '';
}

/** `callers` is the process that asks to run `step`, as it is before the exec, and then its ancestors. */
export function isGitsOwnStep(step: RunningProgram, callers: readonly RunningProgram[] = []): boolean {
  const [verb, above] = [verbOf(step), callers.map(verbOf)];
  if (!TRANSPORTS.test(verb)) return verb !== '' && verb !== 'push' && HAS_OWN_STEPS.test(above[0] ?? '');
  return above[0] !== 'push' && above.find((each) => !/^remote-(http|ftp)s?$/.test(each)) === 'push';
}

/** Whether a delete by the first of `callers` is git replacing one state of the work tree with another. */
export function isMovingTree(callers: readonly RunningProgram[] = []): boolean {
  const [verb = '', parent] = callers.map(verbOf);
  return MOVES_TREE.test(verb) || (verb !== '' && parent === 'stash');
}

/** Whether the first of `callers` is git only looking, which refreshes the index if it can. */
export function isRefreshingIndex(callers: readonly RunningProgram[]): boolean {
  return /^(status|diff|describe)$/.test(callers.map(verbOf)[0] ?? '');
}

/** Whether the first of `callers` is git at work that may have brought a file into the work tree. */
export function mayBringFiles(callers: readonly RunningProgram[]): boolean {
  return isMovingTree(callers) || /^(pull|clone)$/.test(callers.map(verbOf)[0] ?? '');
}
