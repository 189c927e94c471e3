// Turns a grammar's data into a Grammar. What data cannot say, a built-in grammar adds through hooks.

import type { Word } from '../../parser/types.ts';
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';
import type { World } from '../types.ts';
import type { Action, Grammar, PlainEffect, ProgramCall, Reading, Target } from './action.ts';
import { describeTarget } from './compare.ts';
import { type CommandLine, CommandTree, type VerbFinder, variable } from './line.ts';
import { commandAt, isOn, meets, type Option, optionValue, optionValues } from './options.ts';
import { optionNames, withPointedOptions } from './pointed-options.ts';
import type { GrammarData, Role, Rule } from './schema.ts';
import { actionsOf } from './summary.ts';
import {
  EVERY,
  nameTarget,
  normaliseImage,
  normaliseUrl,
  pathTarget,
  treeTarget,
  unknownFact,
  unknownWord,
} from './targets.ts';
import { addUndescribed } from './undescribed.ts';
import { asList, known, lookUp, splitWords, written } from './words.ts';

export { addPairs, addWords } from './undescribed.ts';

/** Rewrites the call first. Undefined leaves it to the general rule. `commandAt` finds the command among words. */
export type Prepare = (call: ProgramCall, world: World, commandAt: (args: Word[]) => number) => ProgramCall | undefined;

/** Completes or replaces what the data made of the line. It may change `action`. */
export type Finish = (line: CommandLine, action: Action) => Partial<Reading> | undefined;

export interface Definition extends GrammarData {
  prepare?: Prepare;
  findVerb?: VerbFinder;
  /** By role: what the program's own settings say when an attempt gives no value. */
  settings?: Record<string, (line: CommandLine) => Word | string | undefined>;
  finish?: Finish;
  runsProjectCode?: true;
  /** Whether options that the table lacks are plain words, with no conventional meaning and no second reading. */
  literal?: boolean;
}

const MOST_READINGS = 16;
const UNKNOWN_OPTIONS = 'options that are not known here';
const ANYTHING = { unknownVerb: UNKNOWN_OPTIONS, unknownOption: UNKNOWN_OPTIONS };

const NORMALISERS: Record<string, (text: string) => string> = {
  lowercase: (text) => text.toLowerCase(),
  url: normaliseUrl,
  image: normaliseImage,
};

function meetsAny(line: CommandLine, conditions: boolean | string | string[] | undefined): boolean {
  if (typeof conditions === 'boolean') return conditions;
  return asList(conditions).some((condition) => meets(line.options, condition));
}

function givenWords({ options }: CommandLine, role: Role): Word[] {
  const names = asList(role.option);
  const values = role.repeats ? optionValues(options, ...names) : asList(optionValue(options, ...names));
  if (role.operandsFrom) return values.concat(options.operands.slice(role.operandsFrom - 1));
  if (!role.operand || values.length > 0) return values;
  // An earlier word that splits may move any word to this place.
  const shifting = options.operands.slice(0, role.operand).find((word) => !word.known && word.splits);
  return asList(shifting ?? options.operands[role.operand - 1]);
}

function toTargets(line: CommandLine, role: Role, words: Word[]): Target[] {
  const { split, aliases, as = 'name' } = role;
  const deep = meetsAny(line, role.deep);
  const normalise = NORMALISERS[as];
  const respell = (text: string): string => {
    const plain = normalise?.(text) ?? text;
    return lookUp(aliases, plain) ?? plain;
  };
  return (split ? splitWords(words, split) : words).map((word) => {
    if (as === 'path' || as === 'entry') return pathTarget(line, word, { follow: as === 'path', deep });
    if (!word.known) return normalise || aliases || split ? unknownWord(word.source) : nameTarget(word);
    return deep ? treeTarget(known(respell(word.text)), true) : nameTarget(word, respell);
  });
}

function readRole(line: CommandLine, name: string, role: Role, settings: Definition['settings']): Target[] {
  if (meetsAny(line, role.every)) return [EVERY];
  const given = givenWords(line, role);
  const words = given.length > 0 ? given : asList(variable(line, ...asList(role.env)));
  if (line.purpose === 'hold') return toTargets(line, role, words).slice(role.layered ? -1 : 0);
  if (words.length > 0) return toTargets(line, role, words);
  const usual = lookUp(settings, name)?.(line) ?? role.default;
  const fallback = typeof usual === 'string' ? known(usual) : usual;
  const targets = toTargets(line, role, asList(fallback));
  if (!fallback && role.otherwise) {
    targets.push(role.otherwise === 'every' ? EVERY : unknownFact(`the command does not say which ${name} it acts on`));
  }
  const spreading = role.option && line.options.unknown.find((word) => word.splits);
  return spreading ? [...targets, unknownWord(spreading.source)] : targets;
}

export function effectsOn(kind: PlainEffect['kind'], targets: Target[] | undefined): PlainEffect[] {
  return (targets ?? []).flatMap((target) =>
    target.kind === 'path' ? { kind, path: target.value, deep: target.deep } : [],
  );
}

/** A copy of the action with these roles replaced. One without a value is left out. */
export function withTargets(action: Action, roles: Record<string, Target | Target[] | undefined>): Action {
  const entries = Object.entries({ ...action.targets, ...roles }).map(
    ([role, value]) => [role, asList(value)] as const,
  );
  const targets = Object.fromEntries(entries.filter(([, values]) => values.length > 0));
  return { ...action, targets, qualifiers: [...action.qualifiers] };
}

/** The rule of a command that always does these commands too. */
export function including(...verbs: string[]): Rule {
  return { includes: Object.fromEntries(verbs.map((verb) => [verb, true])) };
}

/** In a hold, a value with a wildcard is a pattern. SQL has other uses for `*`. */
function withPatterns(action: Action): Action {
  const mark = (target: Target): Target => {
    if (target.kind === 'name' && target.value === '*') return EVERY;
    const isGlob = 'value' in target && (target.kind === 'path' ? /[*?[]/ : /\*/).test(target.value);
    return isGlob ? { ...target, glob: true } : target;
  };
  const roles = Object.entries(action.targets).filter(([role]) => role !== 'detail' && role !== 'rows');
  return {
    ...action,
    targets: { ...action.targets, ...Object.fromEntries(roles.map(([role, all]) => [role, all.map(mark)])) },
  };
}

function summarise(action: Action): string {
  const roles = Object.entries(action.targets)
    .filter(([, targets]) => targets.length > 0)
    .map(
      ([role, targets]) =>
        `${role} ${targets.slice(0, 8).map(describeTarget).join(', ')}${targets.length > 8 ? ', …' : ''}`,
    );
  const shown = [...roles, ...action.qualifiers];
  const details = [
    ...shown.slice(0, 10),
    ...(shown.length > 10 ? ['…'] : []),
    ...(action.inert ? ['changes nothing'] : []),
  ].join('; ');
  return maskSecrets(`${action.family} ${action.verb}`.trim() + (details && ` (${details})`));
}

/** The action as it is compared and shown. */
export function completed(action: Action, purpose: CommandLine['purpose']): Action {
  return { ...(purpose === 'hold' ? withPatterns(action) : action), summary: summarise(action) };
}

/** Adds what the rules say that the first action comes to. A hold on a command leaves those that it includes free. */
function withConsequences(line: CommandLine, [action, ...others]: Action[]): Action[] {
  if (!action) return [];
  const own = line.rules.some((rule) => meetsAny(line, rule.losesTables)) ? { ...action, losesTables: true } : action;
  const included = line.purpose === 'hold' ? [] : line.rules.flatMap((rule) => Object.entries(rule.includes ?? {}));
  return [own, ...others, ...included.flatMap(([verb, when]) => (meetsAny(line, when) ? { ...action, verb } : []))];
}

function readLine(
  line: CommandLine,
  family: string,
  { settings, literal, finish, runsProjectCode }: Definition,
): Reading {
  const { rules, options } = line;
  const action: Action = { family, verb: line.verb, targets: {}, qualifiers: [], inert: false, summary: '' };
  if (line.unknownVerb !== undefined) action.unknownVerb = line.unknownVerb;
  if (options.unknown[0]) action.unknownOption = options.unknown[0].source;
  const roles = Object.entries<Role>(Object.assign({}, ...rules.map((rule) => rule.targets)));
  let effects: PlainEffect[] = [];
  for (const [name, role] of roles) {
    const targets = readRole(line, name, role, settings);
    if (targets.length > 0) action.targets[name] = targets;
    if (role.effect) effects = effects.concat(effectsOn(role.effect, targets));
  }
  for (const [name, conditions] of rules.flatMap((rule) => Object.entries(rule.qualifiers ?? {}))) {
    if (meetsAny(line, conditions)) action.qualifiers.push(name);
  }
  addUndescribed(line, action, !literal);
  const asksForHelp = isOn(options, '--help') || (isOn(options, '--version') && !optionValue(options, '--version'));
  if (asksForHelp) action.qualifiers.push('help');
  action.inert ||= asksForHelp || rules.some((rule) => meetsAny(line, rule.inert));

  const reading = { actions: [action], effects, delegations: [], connections: [], ...finish?.(line, action) };
  const given = line.purpose === 'attempt' && { options: optionNames(options) };
  const actions = withConsequences(line, reading.actions).map((each) => completed({ ...each, ...given }, line.purpose));
  if (asksForHelp) return { actions, effects: [], delegations: [], connections: [] };
  return { ...reading, actions, runsProjectCode, ...(action.inert && { effects: [], possibleEffects: [] }) };
}

/**
 * What stands for an option and its `count` values in another reading. An attempt's option that may name a target
 * stays, with its value attached: without it, the attempt would seem to leave that target unsaid.
 */
function withCount({ name, values, next }: Option, count: number, { purpose }: CommandLine): Word[] {
  const value = count === 0 ? known('') : next;
  const stays = purpose === 'attempt' && name.startsWith('--') && (count > 0 || values.length > 0);
  return stays && value?.known ? [known(`${name}=${value.text}`)] : [];
}

/** The call with each of these options read the other way: as a flag, and with a value. */
function otherCalls(
  call: ProgramCall,
  line: CommandLine,
  options = line.uncertain,
): { call: ProgramCall; assumes: string }[] {
  return options.slice(0, MOST_READINGS + 1).flatMap((option) => {
    const { name, word, values } = option;
    const at = word ? call.args.indexOf(word) : -1;
    const counts = at < 0 ? [] : [0, 1].filter((count) => count !== values.length);
    return counts.map((count) => ({
      call: { ...call, args: call.args.toSpliced(at, count + 1, ...withCount(option, count, line)) },
      assumes: `${name} takes ${count ? 'a' : 'no'} value`,
    }));
  });
}

/** The line of a call, or undefined if the grammar leaves the call to the general rule. */
type Parse = (call: ProgramCall) => CommandLine | undefined;
type Read = (line: CommandLine) => Reading;

/** For an attempt that `prepare` turned down. It may have taken a value for the command, as in `uv --new VALUE pip`. */
function readWithoutValue(call: ProgramCall, parse: Parse, read: Read): Reading | undefined {
  const words = call.args.slice(0, MOST_READINGS).map(written);
  for (const [at, name] of words.entries()) {
    const mayHaveValue = /^--[^=]+$/.test(name) && words[at + 1]?.startsWith('-') === false;
    const line = mayHaveValue ? parse({ ...call, args: call.args.toSpliced(at, 2) }) : undefined;
    if (!line) continue;
    const found = read(line);
    return { ...found, actions: found.actions.map((each) => ({ ...each, assumes: `${name} takes a value` })) };
  }
  return undefined;
}

/** Reads unknown options with and without a value. An attempt has every reading, and a hold the first of a listed command. */
function readEachWay(given: ProgramCall, line: CommandLine, family: string, parse: Parse, read: Read): Reading {
  const isHold = line.purpose === 'hold';
  const reading = read(line);
  const add = ({ actions, delegations }: Reading, assumes: string): void => {
    reading.actions.push(...actions.map((each) => ({ ...each, assumes, summary: `${each.summary}, if ${assumes}` })));
    reading.delegations = reading.delegations.concat(delegations.map((each) => ({ ...each, path: 'branch' })));
  };
  // Most options of such a program do take a value, so these are tried one at a time.
  for (const { call, assumes } of isHold ? [] : otherCalls(given, line, line.greedy)) {
    const other = parse(call);
    if (other) add(read(other), assumes);
  }
  const others = otherCalls(given, line);
  const seen = new Set<string>();
  for (const { call, assumes } of others) {
    const key = JSON.stringify(call.args);
    const other = seen.has(key) ? undefined : parse(call);
    if (!other) continue;
    if (seen.add(key).size > MOST_READINGS) {
      // With too many unknown options to read each way, an attempt may be anything under its verb.
      if (!isHold) reading.actions.push(actionsOf(family)(line.certainVerb ?? line.verb, {}, {}, ANYTHING));
      break;
    }
    if (isHold && other.listed) return { ...reading, actions: read(other).actions };
    others.push(...otherCalls(call, other));
    if (!isHold) add(read(other), assumes);
  }
  return reading;
}

export function defineGrammar(definition: Definition): Grammar {
  const { name, programs = [name], family = name, examples, prepare, findVerb, literal } = definition;
  const read: Read = (line) => readLine(line, family, definition);
  let built: CommandTree | undefined;
  return {
    name,
    programs,
    family,
    examples,
    read(given, world, purpose): Reading | undefined {
      built ??= new CommandTree(definition, findVerb);
      const tree = built;
      const parse: Parse = (each) => {
        const call = prepare ? prepare(each, world, (args) => commandAt(args, tree.tableOf(''))) : each;
        return call && tree.read(call, world, purpose);
      };
      const line = parse(given);
      if (!line) return purpose === 'attempt' ? readWithoutValue(given, parse, read) : undefined;
      if (literal) return read(line);
      if (purpose === 'attempt' || !line.listed) return readEachWay(given, line, family, parse, read);
      const readWith = (args: Word[]): Reading => read(tree.read({ ...line.call, args }, world, purpose));
      return withPointedOptions(read(line), line.call, line.options, readWith);
    },
  };
}
