// Words that no table describes. They narrow a hold as `optionKind` says.

import type { Word } from '../../parser/types.ts';
import type { Action } from './action.ts';
import type { CommandLine } from './line.ts';
import { type OptionKind, optionKind } from './option-kinds.ts';
import type { Option } from './options.ts';
import { nameOf } from './pointed-options.ts';
import { nameTarget } from './targets.ts';
import { asList, known, splitPair, startOf, textOf, written } from './words.ts';

/** An attempt needs all of the hold's words, in any order, and `--a=b` is `--a b`. */
export function addWords(action: Action, words: Word[]): void {
  for (const word of words) {
    if (!word.known) action.unknownOption ??= word.source;
    else if (word.text !== '--') {
      const pair = word.text.startsWith('-') ? splitPair(word) : undefined;
      if (pair) addWords(action, [known(pair[0]), pair[1]]);
      else action.qualifiers.push(word.text);
    }
  }
}

/** Makes `key=value` words roles of their own, so that a hold on one value leaves the others free. */
export function addPairs(action: Action, label: string, words: Word[]): void {
  for (const word of words) {
    const pair = splitPair(word);
    if (pair) action.targets[`${label} ${pair[0]}`] = [nameTarget(pair[1])];
    else if (!word.known) action.unknownOption ??= word.source;
  }
}

function addValues(action: Action, option: string, values: Word[]): void {
  action.targets[option] = (action.targets[option] ?? []).concat(values.map((value) => nameTarget(value)));
}

const isOption = (word: Word): boolean => /^-./.test(startOf(word));

/** The arguments that a command passes on, to a script or into a container. */
export function addArguments({ purpose }: CommandLine, action: Action, words: Word[]): void {
  const command = words.filter((word) => !isOption(word)).map(written);
  let taken: Word | undefined;
  for (const [at, word] of words.entries()) {
    if (purpose === 'attempt') addWords(action, [word]);
    if (!isOption(word) || textOf(word) === '--') {
      if (purpose === 'hold' && word !== taken) addWords(action, [word]);
      continue;
    }
    const [name, attached] = splitPair(word) ?? [written(word)];
    const next = attached ? undefined : words.slice(at + 1, at + 2).find((each) => !isOption(each));
    const kind = optionKind(name, { attached: textOf(attached), next: textOf(next), command });
    const value = kind.kind === 'target' && name.startsWith('--') ? (attached ?? next) : undefined;
    if (value) addValues(action, name, [value]);
    else if (kind.kind === 'override') action.qualifiers.push(`passing ${kind.name}`);
    else if (purpose === 'hold' && kind.kind !== 'incidental') addWords(action, [word]);
    if (value || (kind.kind === 'incidental' && kind.takesValue)) taken = next;
  }
}

/** The program, its command and its operands, which tell whether `--force` only confirms. */
function commandOf({ call, verb, listed, options }: CommandLine): string[] {
  return [call.program, ...verb.split(' '), ...(listed ? [] : options.operands.map(written))];
}

function kindOf(option: Option, command: string[]): OptionKind {
  return optionKind(nameOf(option), { attached: textOf(option.values[0]), next: textOf(option.next), command });
}

/** Adds the options that the command's table lacks, and the operands of a command that has no table. */
export function addUndescribed(line: CommandLine, action: Action, byConvention: boolean): void {
  const { listed, options } = line;
  const isHold = line.purpose === 'hold' && byConvention;
  const keeps = line.rules.some((rule) => rule.keepOptions);
  const command = commandOf(line);
  const taken = new Set<Word | undefined>();
  for (const option of options.found) {
    const { name, values, declared, next } = option;
    // A hold that was stored before the table had this flag needs it as a plain word.
    const isFlag = declared && values.length === 0 && option.word && (keeps || !listed);
    if (isFlag && line.purpose === 'attempt') addWords(action, asList(option.word));
    if (declared && listed) continue;
    const kind: OptionKind = byConvention ? kindOf(option, command) : { kind: 'target' };
    // A letter is too likely to mean something else, as in `make -k`. A kept option narrows by its own name.
    const isOverride = kind.kind === 'override' && (name.length > 2 || !isHold) && (declared || !keeps);
    if (isOverride) action.qualifiers.push(kind.name);
    if (declared || (listed && !keeps) || (isHold && isOverride)) continue;
    if (kind.kind === 'inert' && !listed && name.length > 2) action.inert = true;
    if (kind.kind === 'incidental' && isHold) {
      if (kind.takesValue) taken.add(next);
      continue;
    }
    const given = keeps || values.length > 0 ? values : asList(next);
    const namesTarget = keeps || (byConvention && kind.kind === 'target' && name.startsWith('--'));
    if (namesTarget && given.length > 0) {
      addValues(action, name, given);
      if (isHold && !keeps) taken.add(next);
      if (isHold || keeps) continue;
    }
    addWords(action, [known(name), ...values]);
  }
  const operands = listed ? [] : options.operands.filter((word) => !taken.has(word));
  addWords(action, operands);
  // In a hold that names nothing else, such as `rm --force`, the option is what is held.
  const hasOtherPoint = options.operands.length > 0 || action.qualifiers.length > 1;
  if (isHold && hasOtherPoint && optionKind('--force', { command }).kind === 'incidental') {
    action.qualifiers = action.qualifiers.filter((word) => word !== 'force');
  }
}
