// What the readers of git's commands share.
import type { Word } from '../../../parser/types.ts';
import type { Action, ProgramCall } from '../../grammar/action.ts';
import { actionsOf } from '../../grammar/summary.ts';
import type { GitView } from './session.ts';

export interface GitCommand {
  verb: string;
  args: Word[];
  view: GitView;
  purpose: 'hold' | 'attempt';
  call: ProgramCall;
}

/** The first action is what a hold on the command means; the others are what it does as well. */
export type Reader = (command: GitCommand) => Action[];

export const gitAction = actionsOf('git');
