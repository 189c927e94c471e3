// What the readers of git's commands share.

import type { Word } from '../../../parser/types.ts';
import type { Action, ProgramCall } from '../../grammar/action.ts';
import type { Options } from '../../grammar/options.ts';
import { actionsOf } from '../../grammar/summary.ts';
import { optionsOf } from './option-tables.ts';
import type { GitView } from './session.ts';

/** Its options and operands are those of `args`, the words after the verb. */
export interface GitCommand extends Options {
  verb: string;
  args: Word[];
  view: GitView;
  purpose: 'hold' | 'attempt';
  call: ProgramCall;
}

export function withArgs(command: Omit<GitCommand, 'args' | keyof Options>, args: Word[]): GitCommand {
  return { ...command, args, ...optionsOf({ verb: command.verb, args }) };
}

/** The first action is what a hold on the command means; the others are what it does as well. */
export type Reader = (command: GitCommand) => Action[];

export const gitAction = actionsOf('git');
