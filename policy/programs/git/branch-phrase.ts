// A hold such as `git commit on main` or `git push to main` ends in a phrase that names its branches.
import type { Action, Target } from '../../grammar/action.ts';
import { named, unknownWord } from '../../grammar/targets.ts';
import { known, written } from '../../grammar/words.ts';
import { type GitCommand, gitAction, type Reader, withArgs } from './command.ts';

const VERBS = 'commit|push|merge|rebase|reset|pull|cherry-pick|revert';
const NAME = String.raw`[\w*][\w./*-]*`;
const PHRASE = `(?:directly |straight )?((?:(?:while|when|if) )?(?:on|in)|to|into|onto|from) (?:the )?(?:branch )?(${NAME}(?:(?:,|,? or|,? and)? ${NAME}){0,8}?)(?: branch(?:es)?)?(?: directly)?`;
const AT_END = new RegExp(`(?:^| )${PHRASE}$`);
const IN_WORDS = new RegExp(
  `^(?:(?:never|do not|don['’]t|no) )?(?:git |directly |direct )?(force[ -])?(${VERBS})(?:e?s|t?ing)?((?: -[\\w-]+)* ${PHRASE})$`,
  'i',
);
const HAS_BRANCH = new RegExp(`^(?:${VERBS})$`);
/** A rule may name these in a repository that has none of them yet. */
const USUAL_BRANCH = /^(?:main|master|trunk|develop)$|\*/;

/** `Never force-push to main` as `git push --force to main`. Any other text stays as it is. */
export function asGitCommand(text: string): string {
  const [, force, verb, rest, , names = ''] = IN_WORDS.exec(text.replace(/`|\.$/g, '')) ?? [];
  if (verb === undefined || !names.split(/[ ,/]/).some((name) => USUAL_BRANCH.test(name))) return text;
  return `git ${verb.toLowerCase()}${force ? ' --force' : ''}${rest}`;
}

export function endsInBranchPhrase([program, verb = '', ...rest]: string[]): boolean {
  return program === 'git' && HAS_BRANCH.test(verb) && AT_END.test(rest.join(' '));
}

function withBranches(action: Action, branches: Target[]): Action {
  const { summary } = gitAction(action.verb, { ...action.targets, on: branches }, flagsOf(action));
  return { ...action, targets: { ...action.targets, on: branches }, summary };
}

const flagsOf = ({ qualifiers }: Action): Record<string, boolean> =>
  Object.fromEntries(qualifiers.map((name) => [name, true]));

/** Gives an attempt's actions the branch that it runs on. */
export function onCurrentBranch(actions: Action[], command: GitCommand): Action[] {
  if (!HAS_BRANCH.test(command.verb)) return actions;
  // `git rebase UPSTREAM BRANCH` switches to the branch first.
  const given = command.verb === 'rebase' ? command.operands[1] : undefined;
  const head = given ? (given.known ? { branch: given.text } : 'unknown') : command.view.head;
  if (head === 'detached') return actions;
  const branch = head === 'unknown' ? unknownWord('the current branch') : named(head.branch);
  return actions.map((action) => ({ ...action, targets: { ...action.targets, on: [branch] } }));
}

/** Undefined for a hold without the phrase, or with one that names no branch. `read` reads the rest of the command. */
export function readOnBranches(command: GitCommand, read: Reader): Action[] | undefined {
  const { verb, args, view } = command;
  const match = HAS_BRANCH.test(verb) ? AT_END.exec(command.operands.map(written).join(' ')) : null;
  if (!match) return undefined;
  const [whole, preposition = '', list = ''] = match;
  const phrase = command.operands.slice(-whole.trim().split(' ').length);
  const before = args.filter((word) => !phrase.includes(word));
  const readWith = (...words: string[]): Action[] => read(withArgs(command, [...before, ...words.map(known)]));
  const isRemote = (name: string | undefined): boolean => !!name && view.config.has(`remote.${name}.url`);
  const isBranch = (name: string): boolean => USUAL_BRANCH.test(name) || view.refs.has(`refs/heads/${name}`);
  const words = list.split(/,? (?:or |and )?/);
  if (/^(?:push|pull)$/.test(verb) && isRemote(words[0])) return readWith(...words);
  const branches = words.flatMap((word) => {
    const parts = word.split('/');
    if (parts.length > 1 && isRemote(parts[0])) return parts.slice(1).join('/');
    return parts.every((part) => !part.includes('*') && isBranch(part)) ? parts : word;
  });
  if (!branches.some(isBranch)) return undefined;
  const whileOn = (): Action[] => readWith().map((action) => withBranches(action, branches.map(named)));
  const asOperand = (): Action[] => words.flatMap((word) => readWith(word));
  if (preposition.includes(' ')) return whileOn();
  if (verb === 'push' && preposition !== 'from') {
    const hasRemote = withArgs(command, before).operands.length > 0;
    return readWith(...(hasRemote ? [] : ['origin']), ...branches).map((action) => {
      const targets = { ...action.targets, remote: hasRemote ? (action.targets.remote ?? []) : [] };
      return gitAction('push', targets, flagsOf(action));
    });
  }
  if (verb === 'rebase') return preposition === 'on' ? [...asOperand(), ...whileOn()] : asOperand();
  if (verb === 'pull' && preposition === 'from') return undefined;
  const isSource = verb === 'reset' ? preposition === 'to' : verb === 'merge' && preposition === 'from';
  return isSource ? asOperand() : whileOn();
}
