import type { Action, Target } from './action.ts';
import { describeTarget } from './compare.ts';

/** Gives what makes a family's actions, each with a summary of its roles and flags. */
export const actionsOf =
  (family: string) =>
  (
    verb: string,
    roles: Record<string, Target[]>,
    flags: Record<string, boolean> = {},
    rest: Partial<Action> = {},
  ): Action => {
    const targets = Object.fromEntries(Object.entries(roles).filter(([, each]) => each.length > 0));
    const qualifiers = Object.keys(flags).filter((name) => flags[name]);
    const details = [
      ...Object.entries(targets).map(([role, each]) => `${role} ${each.slice(0, 8).map(describeTarget).join(' or ')}`),
      ...qualifiers,
      ...(rest.inert ? ['changes nothing'] : []),
    ];
    const summary = `${family} ${verb}`.trim() + (details.length > 0 ? ` (${details.join('; ')})` : '');
    return { family, verb, targets, qualifiers, inert: false, summary, ...rest };
  };
