// git's everyday commands that are never read as anything but themselves.
import type { Action } from '../../grammar/action.ts';

/** No alias replaces one of these. Whatever its words are, each has only actions of its own verb, and no effects. */
export const SELF_CONTAINED: ReadonlySet<string> = new Set(
  `add blame cat-file check-ignore commit describe diff diff-files diff-index diff-tree for-each-ref grep log ls-files
  ls-tree maintenance merge-base rev-list rev-parse shortlog show show-ref status`.split(/\s+/),
);

/** Whether no call of this command can be one of the actions. */
export function isUnminded(command: string, actions: readonly Action[]): boolean {
  const mayBe = ({ verb }: Action): boolean => verb === '' || verb.includes('*') || verb.split(' ', 1)[0] === command;
  return SELF_CONTAINED.has(command) && !actions.some(mayBe);
}
