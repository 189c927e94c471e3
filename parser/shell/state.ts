// What is known about a shell at one point of its text. Where two ways meet, only what both agree on stays known.

import type { Statement } from '../syntax/nodes.ts';
import type { Word } from '../types.ts';
import { anyWords, mayVary, spelling, toWord, UNKNOWN, wordAt } from '../values.ts';

export interface Variable {
  /** One word for a plain variable, none when it is unset. */
  words: Word[];
  exported: boolean;
  /** Its value is the caller's, so the text has not set it. */
  inherited?: boolean;
  /** Set when an attribute (`declare -i`, `-n`, `-r`, `-u`) changes what a later assignment does. */
  untracked?: boolean;
  /** Set when the text has given it no other value before this one, except an empty one. */
  isFirst?: boolean;
}

/** Everything that a name may stand for. `undefined` among them means that it may not be defined. */
type Choices<T> = Map<string, (T | undefined)[]>;

/** The shell changes these by itself. */
const VOLATILE = /^(_|RANDOM|SRANDOM|SECONDS|LINENO|SHLVL|PPID|BASHPID|BASH_REMATCH|PIPESTATUS|FUNCNAME|EPOCH\w+)$/;
const ALWAYS_EXPORTED = new Set(['PATH', 'HOME']);

function sameWords(left: Word[], right: Word[]): boolean {
  const same = (word: Word, other: Word | undefined): boolean =>
    other !== undefined && spelling(word) === spelling(other) && mayVary(word) === mayVary(other);
  return left === right || (left.length === right.length && left.every((word, index) => same(word, right[index])));
}

function differingKeys<T>(left: Map<string, T>, right: Map<string, T>): string[] {
  const keys: string[] = [];
  for (const [key, value] of left) if (right.get(key) !== value) keys.push(key);
  for (const key of right.keys()) if (!left.has(key)) keys.push(key);
  return keys;
}

function mergeChoices<T>(into: Choices<T>, other: Choices<T>): boolean {
  let changed = false;
  for (const name of differingKeys(into, other)) {
    const own = into.get(name) ?? [undefined];
    const all = new Set([...own, ...(other.get(name) ?? [undefined])]);
    changed ||= all.size > own.length;
    into.set(name, [...all]);
  }
  return changed;
}

export class State {
  cwd: string | undefined;
  /** The caller's variables, under those that the text has set. */
  base: Readonly<Record<string, string>> = {};
  variables = new Map<string, Variable>();
  functions: Choices<Statement> = new Map();
  aliases: Choices<string> = new Map();
  /** The text to run for each signal. */
  traps: Choices<string> = new Map();
  /** `$0` and on. */
  positionals: Word[] = [toWord(UNKNOWN, '$0'), anyWords('$@')];
  /** What `popd` returns to. */
  folders: (string | undefined)[] = [];
  options = new Set<string>();
  /** No way leads here, because of `exit`, `return`, `break` or `continue`. */
  dead = false;

  copy(): State {
    return Object.assign(new State(), this, {
      variables: new Map(this.variables),
      functions: new Map(this.functions),
      aliases: new Map(this.aliases),
      traps: new Map(this.traps),
      options: new Set(this.options),
    });
  }

  /** What a program that this shell starts is given. */
  inheritance(): State {
    const child = Object.assign(new State(), { cwd: this.cwd, base: this.base });
    for (const [name, variable] of this.variables) if (variable.exported) child.variables.set(name, variable);
    for (const [name, bodies] of this.functions) {
      if (this.options.has(`export ${name}`) || this.options.has('allexport')) child.functions.set(name, bodies);
    }
    for (const name of child.functions.keys()) child.options.add(`export ${name}`);
    return child;
  }

  get(name: string): Variable {
    const own = VOLATILE.test(name) ? undefined : this.variables.get(name);
    if (own) return own;
    const inBase = Object.hasOwn(this.base, name) && !VOLATILE.test(name);
    const value = name === 'PWD' ? this.cwd : name === 'IFS' ? ' \t\n' : inBase ? this.base[name] : undefined;
    const words = [value === undefined ? anyWords(`$${name}`) : toWord(value)];
    return { words, exported: name !== 'IFS' && (inBase || ALWAYS_EXPORTED.has(name)), inherited: true };
  }

  /** Undefined when it is surely unset. */
  value(name: string): string | undefined {
    const word = wordAt(this.get(name).words, 0);
    return word && spelling(word);
  }

  set(name: string, words: Word[], exported = false): void {
    const before = this.get(name);
    this.variables.set(name, {
      words: before.untracked ? [anyWords(`$${name}`)] : words,
      exported: exported || before.exported || this.options.has('allexport'),
      untracked: before.untracked,
      isFirst: before.inherited || (before.isFirst && before.words.every((word) => spelling(word) === '')),
    });
  }

  forget(name: string): void {
    this.set(name, [anyWords(`$${name}`)]);
  }

  forgetAll(isKept?: (variable: Variable) => boolean): void {
    for (const [name, variable] of this.variables) if (!isKept?.(variable)) this.forget(name);
  }

  /** The variables that the text gives to a command. */
  environment(): Record<string, Word> {
    const entries: [string, Word][] = [];
    for (const [name, { words, exported, inherited }] of this.variables) {
      const [word] = words;
      if (word && exported && !inherited) entries.push([name, mayVary(word) ? toWord(UNKNOWN, `$${name}`) : word]);
    }
    return Object.fromEntries(entries);
  }

  /** Joins another way into this one, and tells whether that made anything less certain. */
  merge(other: State): boolean {
    if (other.dead) return false;
    if (this.dead) {
      Object.assign(this, other.copy());
      return true;
    }
    const changes = [
      this.mergeVariables(other),
      mergeChoices(this.functions, other.functions),
      mergeChoices(this.aliases, other.aliases),
      mergeChoices(this.traps, other.traps),
    ];
    const before = { cwd: this.cwd, positionals: this.positionals };
    if (this.cwd !== other.cwd) this.cwd = undefined;
    if (this.folders !== other.folders) this.folders = [];
    if (!sameWords(this.positionals, other.positionals))
      this.positionals = [...this.positionals.slice(0, 1), anyWords('$@')];
    for (const option of other.options) if (option !== 'noglob') this.options.add(option);
    if (!other.options.has('noglob')) this.options.delete('noglob');
    return changes.includes(true) || before.cwd !== this.cwd || !sameWords(before.positionals, this.positionals);
  }

  private mergeVariables(other: State): boolean {
    let changed = false;
    for (const name of differingKeys(this.variables, other.variables)) {
      const [own, theirs] = [this.get(name), other.get(name)];
      const agreed = sameWords(own.words, theirs.words) && own.exported === theirs.exported;
      const words = agreed ? own.words : [anyWords(`$${name}`)];
      changed ||= !sameWords(own.words, words);
      this.variables.set(name, {
        words,
        exported: own.exported || theirs.exported,
        inherited: own.inherited && theirs.inherited,
        untracked: own.untracked || theirs.untracked,
      });
    }
    return changed;
  }
}
