// git's grammar: its global options and aliases, then the command that they lead to.

import type { Word } from '../../../parser/types.ts';
import { singleQuote } from '../../../platform/pure/quote.ts';
import type {
  Action,
  Delegation,
  Grammar,
  GrammarSession,
  Minded,
  ProgramCall,
  Reading,
} from '../../grammar/action.ts';
import { isOn, type Options, optionTable, optionValue, optionValues, readOptions } from '../../grammar/options.ts';
import { optionNames, withPointedOptions } from '../../grammar/pointed-options.ts';
import { pathOf } from '../../grammar/targets.ts';
import { known, lookUp, spells, splitPair, startOf, textOf, written } from '../../grammar/words.ts';
import type { World } from '../../types.ts';
import { asGitCommand, endsInBranchPhrase, onCurrentBranch, readOnBranches } from './branch-phrase.ts';
import { type GitCommand, gitAction, withArgs } from './command.ts';
import { remotesOf } from './connections.ts';
import { examples } from './examples.ts';
import { withHooksProtected } from './hooks.ts';
import { LOCAL_READERS } from './local.ts';
import { GLOBAL_OPTIONS, withoutUnknownValues } from './option-tables.ts';
import { processes } from './own-steps.ts';
import { HAS_SUBCOMMANDS, plainAction } from './plain.ts';
import { mayPartlyFail, readPush } from './push.ts';
import { deletionsByPush, REF_READERS } from './refs.ts';
import { isUnminded } from './self-contained.ts';
import { GitSession, GitView } from './session.ts';
import { track } from './track.ts';
import { UPKEEP_READERS } from './upkeep.ts';
import { workTreeEffects } from './work-tree.ts';

const MAX_ALIAS_DEPTH = 16;
const PUSH_READERS = { push: readPush, 'send-pack': readPush, 'http-push': readPush };
const READERS = { ...PUSH_READERS, ...LOCAL_READERS, ...REF_READERS, ...UPKEEP_READERS };
/** No alias can replace one of git's own commands. */
const OWN_COMMANDS = new Set([
  ...Object.keys(READERS),
  ...`add am apply archive bisect blame bundle cat-file check-attr check-ignore cherry cherry-pick clone config
  count-objects credential describe diff diff-files diff-index diff-tree fetch fetch-pack for-each-ref format-patch fsck
  gc grep hash-object help index-pack init log ls-files ls-remote ls-tree maintenance merge-base mv name-rev notes
  pack-objects pack-refs prune range-diff receive-pack reflog remote repack rerere rev-list rev-parse revert rm
  shortlog show show-ref sparse-checkout stash status submodule symbolic-ref unpack-objects update-index upload-pack
  var version worktree write-tree`.split(/\s+/),
]);
/** Commands that their reader describes in full. Any other is also matched by its plain words. */
const FULLY_READ = /^(reset|clean|restore|commit|merge|rebase)$/;
const SUBTREE_OPTIONS = optionTable('--prefix|-P= --message|-m= --branch|-b= --onto= --annotate=');
const CHOOSES_REPOSITORY = /^GIT_(DIR|COMMON_DIR|WORK_TREE|CONFIG.*)$/;
const STEERING_SECTIONS = /^(alias|remote|url|push|branch|include|includeif)\b|^[^.]*$/i;

function viewAfter(options: Options, outer: GitView): GitView {
  const { session } = outer;
  let { cwd } = outer;
  const env = { ...outer.env };
  for (const folder of optionValues(options, '-C')) {
    if (textOf(folder) !== '') cwd = pathOf({ cwd, world: session.world }, folder);
  }
  if (isOn(options, '--bare')) env.GIT_DIR = '.';
  for (const [option, variable] of Object.entries({ '--git-dir': 'GIT_DIR', '--work-tree': 'GIT_WORK_TREE' })) {
    const value = optionValue(options, option);
    if (value?.known) env[variable] = value.text;
    else if (value) cwd = undefined;
  }
  for (const { name, values } of options.found) {
    const [word] = values;
    if (!word || (name !== '-c' && name !== '--config-env')) continue;
    const [key, given] = splitPair(word) ?? [startOf(word), word.known ? known('true') : word];
    const value = name === '-c' ? textOf(given) : env[written(given)];
    if (value === undefined && STEERING_SECTIONS.test(key)) session.changedSections.add('*');
    if (value === undefined || !/^[\w-]+\.(.*\.)?[a-z][\w-]*$/i.test(key)) continue;
    env.GIT_CONFIG_PARAMETERS = [env.GIT_CONFIG_PARAMETERS, singleQuote(`${key}=${value}`)].join(' ').trim();
  }
  return new GitView(session, cwd, env);
}

/** `git subtree push` ends in a `git push`, so it is read as one. */
function subtreePush(command: GitCommand): Action[] {
  const [verb, remote, ref] = readOptions(command.args, SUBTREE_OPTIONS).operands;
  if (textOf(verb) !== 'push' || !remote || !ref?.known || command.purpose === 'hold') return [];
  return readPush(withArgs({ ...command, verb: 'push' }, [remote, known(`HEAD:${ref.text.split(':').at(-1)}`)]));
}

/** An option that the table lacks may take the next word, so the words are read with and without that. */
function readEachWay(command: GitCommand): Action[] {
  const read = lookUp(READERS, command.verb);
  if (!read) return [];
  const args = command.purpose === 'hold' ? command.args : withoutUnknownValues(command.args, command);
  const others = args.length < command.args.length ? read(withArgs(command, args)) : [];
  return [...read(command), ...others.map((each) => ({ ...each, assumes: 'an unknown option takes a value' }))];
}

function asksForHelp({ verb, args }: GitCommand): boolean {
  const isFirst = (at: number): boolean => spells(args[at], /^(-h|--help)$/);
  const afterSubcommand = HAS_SUBCOMMANDS.test(verb) && spells(args[0], /^\w/) && args.length === 2;
  const isLast = textOf(args.at(-1)) === '--help' && !spells(args.at(-2), /^-/);
  return isFirst(0) || (afterSubcommand && isFirst(1)) || isLast;
}

function actionsOf(command: GitCommand): Action[] {
  const { verb, purpose, view } = command;
  if (asksForHelp(command)) return [gitAction(verb, {}, { help: true }, { inert: true })];
  if (!view.session.resolves) return [];
  const actions = verb === 'subtree' ? subtreePush(command) : readEachWay(command);
  if (purpose === 'attempt' && verb === 'push') return [...actions, ...deletionsByPush(actions)];
  if (purpose === 'attempt') return FULLY_READ.test(verb) ? actions : [...actions, plainAction(command)];
  if (actions.length === 0) return [plainAction(command)];
  return /push|send-pack|^(checkout|switch)$/.test(verb) ? actions : actions.slice(0, 1);
}

/** Commands that git hands to a shell. */
function delegationsOf({ verb, args, view }: GitCommand): Delegation[] {
  const texts = args.map(written);
  const each = { label: `git ${verb}`, path: 'branch' } as const;
  if (verb === 'bisect' && texts[0] === 'run') return [{ ...each, cwd: view.cwd, argv: args.slice(1) }];
  if (verb === 'submodule' && texts.includes('foreach')) {
    const text = texts.slice(texts.indexOf('foreach') + 1).join(' ');
    return [{ ...each, cwd: undefined, text: text.replace(/^(--?\w+ )+/, '') }];
  }
  // A program such as git-foo may run the words after it as a git command.
  const own =
    OWN_COMMANDS.has(verb) || HAS_SUBCOMMANDS.test(verb) ? -1 : texts.findIndex((text) => Object.hasOwn(READERS, text));
  if (own >= 0) return [{ ...each, cwd: view.cwd, argv: [known('git'), ...args.slice(own)] }];
  if (verb !== 'rebase') return [];
  const commands = optionValues(readOptions(args, optionTable('--exec|-x=')), '--exec');
  return commands.map((word) => ({ ...each, cwd: view.cwd, text: written(word) }));
}

function splitAlias(text: string): Word[] {
  const words = text.match(/(?:[^\s"'\\]|\\.|"(?:[^"\\]|\\.)*"|'[^']*')+/gs) ?? [];
  const unquote = (word: string): string =>
    word.replace(
      /\\(.)|"((?:[^"\\]|\\.)*)"|'([^']*)'/gs,
      (_, one, double, single) => one ?? single ?? double.replace(/\\(.)/gs, '$1'),
    );
  return words.map((word) => known(unquote(word)));
}

/** With `help.autocorrect`, git runs the command that a slip of one or two letters was meant to be. */
function corrected(verb: string, view: GitView): string {
  if (!view.isEnabled('help.autocorrect')) return verb;
  const lacks = (from: string, other: string): number => [...from].filter((letter) => !other.includes(letter)).length;
  const isNear = (name: string): boolean =>
    Math.abs(name.length - verb.length) < 2 && lacks(name, verb) < 2 && lacks(verb, name) < 2;
  return Object.keys(READERS).find(isNear) ?? verb;
}

function unknownEffects({ verb, view }: GitCommand): Reading['unknownEffects'] {
  const advice = verb === 'apply' || verb === 'am' ? '; save the patch to a file first' : '';
  const why = `it cannot be told beforehand which files \`git ${verb}\` changes${advice}`;
  return { below: view.repository ? `${view.repository.top}/` : '/', why };
}

function heldActions(command: GitCommand): Action[] {
  const read = (args: Word[]): Reading => reading(actionsOf(withArgs(command, args)));
  return withPointedOptions(read(command.args), { program: 'git', args: command.args }, command, read).actions;
}

function attemptedActions(command: GitCommand): Action[] {
  const { minded } = command.view.session;
  // Reading it in full may take a question to git.
  if (!minded.explains && isUnminded(command.verb, minded.actions)) return [];
  const options = optionNames(command);
  const actions = actionsOf(command).map((action) => ({ ...action, options }));
  return command.view.session.mindsBranch ? onCurrentBranch(actions, command) : actions;
}

function readCommand(command: GitCommand): Reading {
  if (asksForHelp(command)) return reading(actionsOf(command));
  if (command.purpose === 'hold')
    return withHooksProtected(reading(readOnBranches(command, heldActions) ?? heldActions(command)), command);
  const actions = attemptedActions(command);
  const effects = workTreeEffects(command);
  return {
    ...reading(actions, delegationsOf(command)),
    effects: effects ?? [],
    unknownEffects: effects ? undefined : unknownEffects(command),
    retriable: command.verb === 'push' && !mayPartlyFail(command, actions),
  };
}

function reading(actions: Action[], delegations: Delegation[] = []): Reading {
  return { actions, effects: [], delegations, connections: [] };
}

function readGit(call: ProgramCall, session: GitSession, purpose: 'hold' | 'attempt', mayBeSkipped = false): Reading {
  const unknownIn = (source: string): Reading => reading([gitAction('', {}, {}, { unknownVerb: source })]);
  const isSteered = call.unknownEnv.some((name) => CHOOSES_REPOSITORY.test(name));
  let view = new GitView(session, isSteered ? undefined : call.cwd, call.env);
  let words = call.program.startsWith('git-') ? [known(call.program.slice(4)), ...call.args] : call.args;

  for (let depth = 0; depth < MAX_ALIAS_DEPTH; depth++) {
    const options = readOptions(words, GLOBAL_OPTIONS);
    const [word, ...args] = options.operands;
    if (isOn(options, '--help', '--version')) return reading([gitAction('', {}, { help: true }, { inert: true })]);
    const unknown = options.found.find(({ declared, values }) => !declared && values.length === 0);
    // It may take a value, and then the command is a later word.
    const [isCommand, next] = [word, args[0]].map((each) => each && OWN_COMMANDS.has(written(each)));
    if (unknown && next !== undefined && (!isCommand || next)) return unknownIn(`what follows ${unknown.name}`);
    if (!word) return reading([gitAction('', {})]);
    if (!word.known) return unknownIn(word.source);
    view = viewAfter(options, view);
    const isOwn = OWN_COMMANDS.has(word.text);
    if (!isOwn && session.mayHaveChanged('alias')) return unknownIn(`what an earlier command makes of ${word.text}`);
    const alias = isOwn ? undefined : view.setting(`alias.${word.text.toLowerCase()}`);
    if (alias === undefined) {
      const command = withArgs({ verb: isOwn ? word.text : corrected(word.text, view), view, purpose, call }, args);
      const found = readCommand(command);
      track(command, mayBeSkipped);
      return found;
    }
    if (alias.startsWith('!')) {
      const argv = [known('sh'), known('-c'), known(alias.slice(1) + (args.length > 0 ? ' "$@"' : '')), word, ...args];
      const cwd = view.repository?.top ?? view.cwd;
      return reading([], [{ label: `the git alias ${word.text}`, cwd, path: 'main', argv }]);
    }
    words = [...splitAlias(alias), ...args];
  }
  return unknownIn('its aliases');
}

function openSession(world: World, minded?: Minded): GrammarSession {
  const session = new GitSession(world, minded);
  return {
    read: (call, purpose, mayBeSkipped) => readGit(call, session, purpose, mayBeSkipped),
    noteWritten: (path) => session.noteWritten(path),
    waitedMs: () => session.waitedMs,
  };
}

export const git: Grammar = {
  name: 'git',
  family: 'git',
  programs: ['git', 'hub', ...[...OWN_COMMANDS].map((verb) => `git-${verb}`)],
  examples,
  processes,
  read: (call, world, purpose) => openSession(world).read(call, purpose),
  openSession,
  mustNotStopHalfway: true,
  isUnminded,
  remotes: remotesOf,
  phrases: { asCommand: asGitCommand, endsInOne: endsInBranchPhrase },
};
