// What a command's rules say that it comes to: the other commands that it runs, and whether tables are lost.
import type { Action } from './action.ts';
import type { Line } from './line.ts';
import { meets } from './options.ts';

/** The action and, for an attempt, those of the commands that it includes. A hold on the whole leaves its parts free. */
export function withConsequences({ rules, options, purpose }: Line, action: Action): Action[] {
  const applies = (condition: true | string | undefined): boolean =>
    typeof condition === 'string' ? meets(options, condition) : condition === true;
  const own: Action = rules.some((rule) => applies(rule.losesTables)) ? { ...action, losesTables: true } : action;
  const included = purpose === 'hold' ? [] : rules.flatMap((rule) => Object.entries(rule.includes ?? {}));
  return [own, ...included.flatMap(([verb, condition]) => (applies(condition) ? { ...action, verb } : []))];
}
