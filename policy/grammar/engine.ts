// Turns a grammar's data into a Grammar. What data cannot say, a built-in grammar adds through hooks.

import type { Word } from '../../parser/types.ts';
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';
import type { World } from '../types.ts';
import type { Action, Grammar, PlainEffect, ProgramCall, Reading, Target } from './action.ts';
import { describeTarget } from './compare.ts';
import { CommandTree, type Line, type VerbFinder, variable } from './line.ts';
import { isOn, meets, type Option, optionValue, optionValues } from './options.ts';
import { optionNames, withPointedOptions } from './pointed-options.ts';
import type { GrammarData, Role } from './schema.ts';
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

export interface Hooks {
  /** Rewrites the call first. Undefined leaves it to the general rule. */
  prepare?: (call: ProgramCall, world: World) => ProgramCall | undefined;
  findVerb?: VerbFinder;
  /** By role: what the program's own settings say when an attempt gives no value. */
  settings?: Record<string, (line: Line) => Word | undefined>;
  /** Completes or replaces what the data made of the line. */
  finish?: (line: Line, action: Action) => Partial<Reading> | undefined;
  /** Whether options that the table lacks are plain words, with no conventional meaning and no second reading. */
  literal?: boolean;
}

const MOST_READINGS = 16;

const NORMALISERS: Record<string, (text: string) => string> = {
  lowercase: (text) => text.toLowerCase(),
  url: normaliseUrl,
  image: normaliseImage,
};

function meetsAny(line: Line, conditions: boolean | string | string[] | undefined): boolean {
  if (typeof conditions === 'boolean') return conditions;
  return asList(conditions).some((condition) => meets(line.options, condition));
}

function givenWords({ options }: Line, role: Role): Word[] {
  const names = asList(role.option);
  const values = role.repeats ? optionValues(options, ...names) : asList(optionValue(options, ...names));
  if (role.operandsFrom) return values.concat(options.operands.slice(role.operandsFrom - 1));
  if (!role.operand || values.length > 0) return values;
  // An earlier word that splits may move any word to this place.
  const shifting = options.operands.slice(0, role.operand).find((word) => !word.known && word.splits);
  return asList(shifting ?? options.operands[role.operand - 1]);
}

function toTargets(line: Line, role: Role, words: Word[]): Target[] {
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

function readRole(line: Line, name: string, role: Role, hooks: Hooks): Target[] {
  if (meetsAny(line, role.every)) return [EVERY];
  const given = givenWords(line, role);
  const words = given.length > 0 ? given : asList(variable(line, ...asList(role.env)));
  if (words.length > 0 || line.purpose === 'hold') return toTargets(line, role, words);
  const fallback =
    lookUp(hooks.settings, name)?.(line) ?? (role.default === undefined ? undefined : known(role.default));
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

/** In `-f base.yml -f prod.yml` every stage shares the first file, so a hold keeps only the last. */
export function keepLastLayer(line: Line, action: Action, role: string): void {
  const layers = action.targets[role];
  if (layers && line.purpose === 'hold') action.targets[role] = layers.slice(-1);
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
export function completed(action: Action, purpose: Line['purpose']): Action {
  return { ...(purpose === 'hold' ? withPatterns(action) : action), summary: summarise(action) };
}

function readLine(line: Line, family: string, hooks: Hooks): Reading {
  const { rules, options } = line;
  const action: Action = { family, verb: line.verb, targets: {}, qualifiers: [], inert: false, summary: '' };
  if (line.unknownVerb !== undefined) action.unknownVerb = line.unknownVerb;
  if (options.unknown[0]) action.unknownOption = options.unknown[0].source;
  const roles = Object.entries<Role>(Object.assign({}, ...rules.map((rule) => rule.targets)));
  let effects: PlainEffect[] = [];
  for (const [name, role] of roles) {
    const targets = readRole(line, name, role, hooks);
    if (targets.length > 0) action.targets[name] = targets;
    if (role.effect) effects = effects.concat(effectsOn(role.effect, targets));
  }
  for (const [name, conditions] of rules.flatMap((rule) => Object.entries(rule.qualifiers ?? {}))) {
    if (meetsAny(line, conditions)) action.qualifiers.push(name);
  }
  addUndescribed(line, action, !hooks.literal);
  const asksForHelp = isOn(options, '--help') || (isOn(options, '--version') && !optionValue(options, '--version'));
  if (asksForHelp) action.qualifiers.push('help');
  action.inert ||= asksForHelp || rules.some((rule) => meetsAny(line, rule.inert));

  const reading = { actions: [action], effects, delegations: [], connections: [], ...hooks.finish?.(line, action) };
  const given = line.purpose === 'attempt' && { options: optionNames(options) };
  const actions = reading.actions.map((each) => completed({ ...each, ...given }, line.purpose));
  if (asksForHelp) return { actions, effects: [], delegations: [], connections: [] };
  return { ...reading, actions, ...(action.inert && { effects: [], possibleEffects: [] }) };
}

/**
 * What stands for an option and its `count` values in another reading. An attempt's option that may name a target
 * stays, with its value attached: without it, the attempt would seem to leave that target unsaid.
 */
function settled({ name, values, next }: Option, count: number, { purpose }: Line): Word[] {
  const value = count === 0 ? known('') : next;
  const stays = purpose === 'attempt' && name.startsWith('--') && (count > 0 || values.length > 0);
  return stays && value?.known ? [known(`${name}=${value.text}`)] : [];
}

/** The call with each of these options settled the other way: as a flag, and with a value. */
function otherCalls(call: ProgramCall, line: Line, options = line.uncertain): { call: ProgramCall; assumes: string }[] {
  return options.slice(0, MOST_READINGS + 1).flatMap((option) => {
    const { name, word, values } = option;
    const at = word ? call.args.indexOf(word) : -1;
    const counts = at < 0 ? [] : [0, 1].filter((count) => count !== values.length);
    return counts.map((count) => ({
      call: { ...call, args: call.args.toSpliced(at, count + 1, ...settled(option, count, line)) },
      assumes: `${name} takes ${count ? 'a' : 'no'} value`,
    }));
  });
}

/** An action that may be anything under `verb`, for a call with too many unknown options to read each way. */
function anyAction(family: string, verb: string): Action {
  const source = 'options that are not known here';
  const summary = `${family} ${verb}`.trim();
  return {
    family,
    verb,
    targets: {},
    qualifiers: [],
    inert: false,
    summary,
    unknownVerb: source,
    unknownOption: source,
  };
}

export function defineGrammar(data: GrammarData, hooks: Hooks = {}): Grammar {
  const family = data.family ?? data.name;
  let tree: CommandTree | undefined;
  return {
    name: data.name,
    programs: data.programs,
    family,
    examples: data.examples,
    read(given, world, purpose): Reading | undefined {
      const lineOf = (each: ProgramCall): Line | undefined => {
        const call = hooks.prepare ? hooks.prepare(each, world) : each;
        tree ??= new CommandTree(data, hooks.findVerb);
        return call && tree.read(call, world, purpose);
      };
      const line = lineOf(given);
      if (!line) {
        // The hook may have taken an option's value for the command, as in `uv --new VALUE pip`.
        const words = purpose === 'attempt' ? given.args.slice(0, MOST_READINGS).map(written) : [];
        for (const [at, name] of words.entries()) {
          const mayHaveValue = /^--[^=]+$/.test(name) && words[at + 1]?.startsWith('-') === false;
          const other = mayHaveValue ? lineOf({ ...given, args: given.args.toSpliced(at, 2) }) : undefined;
          if (!other) continue;
          const found = readLine(other, family, hooks);
          return { ...found, actions: found.actions.map((each) => ({ ...each, assumes: `${name} takes a value` })) };
        }
        return undefined;
      }
      const reading = readLine(line, family, hooks);
      if (hooks.literal) return reading;
      if (purpose === 'hold' && line.listed) {
        return withPointedOptions(
          reading,
          line.call.program,
          { args: line.call.args, options: line.options },
          (args) => {
            const plain = tree?.read({ ...line.call, args }, world, purpose);
            return plain && readLine(plain, family, hooks);
          },
        );
      }
      const others = otherCalls(given, line);
      const seen = new Set<string>();
      const add = ({ actions, delegations }: Reading, assumes: string): void => {
        reading.actions.push(
          ...actions.map((each) => ({ ...each, assumes, summary: `${each.summary}, if ${assumes}` })),
        );
        reading.delegations = reading.delegations.concat(delegations.map((each) => ({ ...each, path: 'branch' })));
      };
      // Most options of such a program do take a value, so these are tried one at a time.
      for (const { call, assumes } of purpose === 'attempt' ? otherCalls(given, line, line.greedy ?? []) : []) {
        const other = lineOf(call);
        if (other) add(readLine(other, family, hooks), assumes);
      }
      for (const { call, assumes } of others) {
        const key = JSON.stringify(call.args);
        const other = seen.has(key) ? undefined : lineOf(call);
        if (!other) continue;
        if (seen.add(key).size > MOST_READINGS) {
          if (purpose === 'hold') break;
          reading.actions.push(anyAction(family, line.certainVerb ?? line.verb));
          break;
        }
        const otherReading = readLine(other, family, hooks);
        if (purpose === 'hold' && other.listed) return { ...reading, actions: otherReading.actions };
        others.push(...otherCalls(call, other));
        if (purpose === 'attempt') add(otherReading, assumes);
      }
      return reading;
    },
  };
}
