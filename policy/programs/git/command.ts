// What the readers of git's commands share.
import type { Word } from '../../../parser/types.ts';
import type { Action, ProgramCall, Target } from '../../grammar/action.ts';
import { describeTarget } from '../../grammar/compare.ts';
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

export function gitAction(
  verb: string,
  roles: Record<string, Target[]>,
  flags: Record<string, boolean> = {},
  rest: Partial<Action> = {},
): Action {
  const targets = Object.fromEntries(Object.entries(roles).filter(([, each]) => each.length > 0));
  const qualifiers = Object.keys(flags).filter((name) => flags[name]);
  const details = [
    ...Object.entries(targets).map(([role, each]) => `${role} ${each.slice(0, 8).map(describeTarget).join(' or ')}`),
    ...qualifiers,
    ...(rest.inert ? ['changes nothing'] : []),
  ];
  const summary = `git ${verb}`.trim() + (details.length > 0 ? ` (${details.join('; ')})` : '');
  return { family: 'git', verb, targets, qualifiers, inert: false, summary, ...rest };
}
