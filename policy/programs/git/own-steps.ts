// What git does as part of a command that has been judged. It is known by the processes, never by the step's words.
import { basename } from 'node:path';
import { readOptions } from '../../grammar/options.ts';
import { known, textOf } from '../../grammar/words.ts';
import type { ProcessReader, RunningProgram, Work } from '../../types.ts';
import { GLOBAL_OPTIONS } from './option-tables.ts';

/** These start git directly only for steps of their own. A hook, an editor or an `--exec` line is another program. */
const HAS_OWN_STEPS = /^(stash|worktree|merge|rebase|cherry-pick|revert|am)$/;
const TRANSPORTS = /^(send-pack|http-push)$/;
/** What these take out of the work tree is in a commit or a stash, or is put back at once. */
const MOVES_TREE =
  /^(switch|checkout|checkout--worker|checkout-index|read-tree|restore|reset|merge|rebase|cherry-pick|revert|am|stash|sparse-checkout)$/;

/** The verb and the words after it, or nothing for a process that is not git. */
function commandOf({ file, argv: [name = file, ...args] }: RunningProgram): (string | undefined)[] {
  if (!/^git(-|$)/.test(basename(file))) return [];
  const dashed = /^git-(.*)/.exec(basename(name))?.[1];
  return dashed === undefined ? readOptions(args.map(known), GLOBAL_OPTIONS).operands.map(textOf) : [dashed, ...args];
}

const isOneOf = (verbs: RegExp, verb: string | undefined): boolean => verb !== undefined && verbs.test(verb);

function isOwnStep(step: RunningProgram, callers: readonly RunningProgram[]): boolean {
  const [[verb], above] = [commandOf(step), callers.map((each) => commandOf(each)[0])];
  if (!isOneOf(TRANSPORTS, verb)) return verb !== undefined && verb !== 'push' && isOneOf(HAS_OWN_STEPS, above[0]);
  return above[0] !== 'push' && above.find((each) => !isOneOf(/^remote-(http|ftp)s?$/, each)) === 'push';
}

function workOf(callers: readonly RunningProgram[]): Work | undefined {
  const [[verb, next] = [], [parent] = []] = callers.map(commandOf);
  if (isOneOf(MOVES_TREE, verb) || (verb !== undefined && parent === 'stash')) return 'moves tree';
  if (verb === 'pull' || verb === 'clone') return 'brings files';
  if (verb === 'worktree' && (next === 'remove' || next === 'move')) return 'moves worktree';
  return isOneOf(/^(status|diff|describe)$/, verb) ? 'looks' : undefined;
}

export const processes: ProcessReader = { isOwnStep, workOf };
