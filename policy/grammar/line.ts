// Finds the command that a call names, and reads its options with that command's table.
import type { Word } from '../../parser/types.ts';
import type { World } from '../types.ts';
import type { ProgramCall, Target } from './action.ts';
import { optionKind } from './option-kinds.ts';
import { type Option, type Options, type OptionTable, optionTable, optionValues, readOptions } from './options.ts';
import type { GrammarData, Rule } from './schema.ts';
import { pathOf, pathTarget } from './targets.ts';
import { asList, known, unknown, written } from './words.ts';

/** One call, split into its command, options and operands by a grammar's tables. */
export interface CommandLine {
  call: ProgramCall;
  world: World;
  purpose: 'hold' | 'attempt';
  /** The working folder, after the program's own option for it. */
  cwd: string | undefined;
  verb: string;
  unknownVerb?: string;
  /** The grammar's own rule, then those of the command's groups, then the command's. */
  rules: Rule[];
  /** Whether the grammar describes this command. */
  listed: boolean;
  /** Its operands are those after the verb. */
  options: Options;
  /** Options that the table lacks, where it matters whether the next word is their value. */
  uncertain: Option[];
  /** Options that the table lacks and that were given the next word, which may be an operand instead. */
  greedy: Option[];
  /** As much of the verb as stands before the first of those. */
  certainVerb?: string;
}

/** Names a command that the table does not spell out: an abbreviation, or one of an open set. */
export type VerbFinder = (verb: string, word: string, spellings: ReadonlyMap<string, string>) => string | undefined;

function startsOf(verb: string): string[] {
  const words = verb.split(' ');
  return words.map((_, index) => words.slice(0, index + 1).join(' '));
}

/** An option that is called after a thing takes that thing as its value. */
const NAMES_A_THING =
  /-(?:image|name|file|ids?|tags?|network|source|type|path|url|account|cluster|instance|service|key)$/;

function mayTakeNext({ name, declared, next }: Option): boolean {
  if (declared || !next) return false;
  const kind = optionKind(name);
  const isFlag = kind.kind === 'override' || (kind.kind === 'incidental' && !kind.takesValue);
  return !isFlag || !/^(?:--|-[qy]$)/.test(name);
}

export class CommandTree {
  private readonly data: GrammarData;
  private readonly findVerb: VerbFinder | undefined;
  private readonly rules = new Map<string, Rule>();
  private readonly spellings = new Map<string, string>();
  private readonly groups = new Set<string>();
  private readonly tables = new Map<string, OptionTable>();

  constructor(data: GrammarData, findVerb?: VerbFinder) {
    this.data = data;
    this.findVerb = findVerb;
    for (const [key, rule] of Object.entries(data.commands ?? {})) {
      const spellings = key.split('|').map((spelling) => spelling.trim().replace(/\s+/g, ' '));
      const [verb = ''] = spellings;
      this.rules.set(verb, rule);
      for (const spelling of spellings) {
        this.spellings.set(spelling, verb);
        for (const group of ['', ...startsOf(spelling).slice(0, -1)]) this.groups.add(group);
      }
    }
  }

  private rulesOf(verb: string): Rule[] {
    return [this.data, ...startsOf(verb).flatMap((start) => this.rules.get(start) ?? [])];
  }

  tableOf(verb: string): OptionTable {
    // A verb that is not listed, and is in no listed group, has the options of the program itself.
    const key = startsOf(verb).findLast((start) => this.rules.has(start)) ?? '';
    let table = this.tables.get(key);
    if (!table) {
      const rules = this.rulesOf(key);
      const stopAtOperand = rules.findLast((rule) => rule.stopAtOperand !== undefined)?.stopAtOperand;
      const spec = ['--help --version', ...rules.flatMap((rule) => asList(rule.options))].join(' ');
      table = optionTable(spec, { ...this.data.syntax, stopAtOperand });
      this.tables.set(key, table);
    }
    return table;
  }

  private next(verb: string, word: string): string | undefined {
    const longer = `${verb} ${word}`.trim();
    const found = this.spellings.get(longer) ?? this.findVerb?.(verb, word, this.spellings);
    // An unlisted word under a group is a command too, unless the group takes operands of its own.
    const takesOperands = Object.values(this.rulesOf(verb).at(-1)?.targets ?? {}).some(
      (role) => role.operand ?? role.operandsFrom,
    );
    return found ?? (this.groups.has(longer) || (this.groups.has(verb) && !takesOperands) ? longer : undefined);
  }

  read(call: ProgramCall, world: World, purpose: CommandLine['purpose']): CommandLine {
    const before: Options = { found: [], operands: [], unknown: [] };
    let [verb, rest] = ['', call.args];
    let unknownVerb: string | undefined;
    let certainVerb: string | undefined;
    while (this.groups.has(verb) || this.findVerb) {
      const step = readOptions(rest, { ...this.tableOf(verb), stopAtOperand: true });
      const [word, ...more] = step.operands;
      if (word && !word.known && this.next(verb, 'any') !== undefined) unknownVerb = written(word);
      const longer = word?.known && word.text !== '' ? this.next(verb, word.text) : undefined;
      if (longer === undefined) break;
      if (step.found.some(mayTakeNext)) certainVerb ??= verb;
      before.found = before.found.concat(step.found);
      before.unknown = before.unknown.concat(step.unknown);
      [verb, rest] = [longer, step.dashesAt === undefined ? more : [known('--'), ...more]];
    }
    const last = readOptions(rest, this.tableOf(verb));
    const options = { ...last, found: before.found.concat(last.found), unknown: before.unknown.concat(last.unknown) };
    let { cwd } = call;
    for (const folder of optionValues(options, ...asList(this.data.chdir))) cwd = pathOf({ cwd, world }, folder);
    const listed = this.rules.has(verb) || (verb === '' && this.rules.size === 0);
    const isUnfinished = this.next(verb, 'any') !== undefined;
    // Whether the operands would be others if this option took just the next word as its value.
    const shifts = ({ position, values }: Option): boolean =>
      values.length === 0 ? last.operands.length > position + (listed ? 0 : 1) : listed && values.length > 1;
    const uncertain = [...before.found, ...last.found.filter((option) => isUnfinished || shifts(option))].filter(
      mayTakeNext,
    );
    const mayLackOperand = listed || last.operands.length === 0;
    const greedy = last.found
      .filter((option) => option.values.length > 0 && mayTakeNext(option) && !uncertain.includes(option))
      .filter(({ name }) => mayLackOperand || !NAMES_A_THING.test(name));
    const rules = this.rulesOf(verb);
    return { call, world, purpose, cwd, verb, unknownVerb, certainVerb, rules, listed, options, uncertain, greedy };
  }
}

/** The first of these variables that is set. A hold sees only those that its own text sets. */
export function variable({ call, purpose }: CommandLine, ...names: string[]): Word | undefined {
  for (const name of names) {
    if (call.unknownEnv.includes(name)) return unknown(`$${name}`);
    const value = call.env[name];
    if (value && (purpose === 'attempt' || call.namedEnv?.includes(name))) return known(value);
  }
  return undefined;
}

/** Whether the working folder is part of the action: always for an attempt, and for a hold that chose it. */
export function namesFolder(line: CommandLine): boolean {
  return line.purpose === 'attempt' || line.call.namedCwd === true || line.cwd !== line.call.cwd;
}

/** The working folder as a target, where it is part of the action. */
export const folderOf = (line: CommandLine): Target[] => (namesFolder(line) ? [pathTarget(line, known('.'))] : []);
