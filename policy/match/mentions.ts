// Which holds a text is about, going by its words alone. It serves where the text cannot be parsed, or is not worth it.

import { basename, extname } from 'node:path';
import { EVERY_HOST } from '../effects/hosts.ts';
import type { GrammarTable } from '../grammar/table.ts';
import type { HeldCommand, HeldHost } from '../holds/stored-hold.ts';
import { BUILT_IN_WATCH } from './built-in-holds.ts';
import type { Held } from './command-index.ts';
import { Multimap } from './multimap.ts';

const WORD = /[\w+-]+/g;
const FILE_NAME = /[\w+.-]+/g;
const SOURCES_A_NAME = /(^|[\s;&|({])(source|\.)[ \t]+(?!"?\$\{?\w+\}?"?\s)\S/;
const SOURCES_ANYTHING = /(^|[\s;&|({])(source|\.)[ \t]+\S/;
const INSTALLED = /^\/(usr|opt|nix|s?bin|lib\w*)\/|\/\.\w+\/(shims|libexec|bin|plugins)\//;

const stem = (path: string): string => basename(path, extname(path));
const filesOf = ({ file }: HeldCommand): string[] => [file?.path ?? [], file?.entry ?? []].flat();

function firstOperand({ words }: HeldCommand): string | undefined {
  const operand = words.find((word) => !word.startsWith('-'));
  return operand === undefined ? undefined : basename(operand).match(WORD)?.[0];
}

function programsOf(command: HeldCommand, grammars: GrammarTable): string[] {
  const { name, aliases = [], actions = [] } = command;
  const names = name === undefined ? filesOf(command).map((path) => basename(path)) : [name];
  return [...new Set([...names, ...aliases, ...(actions[0] ? grammars.programsOf(actions[0].family) : [])])];
}

/** A text is about the command when it has all the words of one of these. */
function phrasesOf(command: HeldCommand, grammars: GrammarTable): string[] {
  const { name, actions = [] } = command;
  // A change of branch decides what a later command on the line means.
  if (actions[0]?.family === 'git')
    return [...actions.map(({ verb }) => verb), 'switch', 'checkout'].map((verb) => `git ${verb}`);
  return name === undefined ? filesOf(command).map(stem) : programsOf(command, grammars);
}

export class Mentions {
  /** The held commands by each name that their program may be written with. */
  readonly byProgram = new Multimap<string, Held>();
  /** An argument list that carries a held command has one of these in it. */
  readonly words: string[];
  readonly #phrases: string[][];
  readonly #holdsScripts: boolean;

  constructor(commands: Held[], paths: string[], hosts: HeldHost[], grammars: GrammarTable, holdsEval: boolean) {
    const phrases = [
      ...(holdsEval ? ['eval'] : []),
      ...BUILT_IN_WATCH.words,
      ...commands.flatMap((command) => phrasesOf(command, grammars)),
      ...paths.flatMap((path) => (path === '/' ? [] : basename(path))),
      ...hosts.flatMap(({ host }) => (host === EVERY_HOST ? [] : host)),
    ];
    this.#phrases = [...new Set(phrases)].map((phrase) => phrase.match(WORD) ?? []);
    this.#holdsScripts = commands.some(({ name }) => name === undefined);
    for (const held of commands) for (const name of programsOf(held, grammars)) this.byProgram.add(name, held);
    this.words = [...new Set(commands.flatMap((held) => firstOperand(held) ?? programsOf(held, grammars)))];
  }

  /** The held commands whose program the text names. */
  programsIn(text: string): Held[] {
    return [...new Set(text.match(FILE_NAME))].flatMap((name) => this.byProgram.get(name));
  }

  /** The held commands whose program and first operand are both in the text. */
  commandsIn(text: string): Held[] {
    const isThere = (operand: string | undefined): boolean => operand === undefined || text.includes(operand);
    return this.programsIn(text).filter((held) => isThere(firstOperand(held)));
  }

  scriptsIn(text: string): Held[] {
    return this.programsIn(text).filter(({ name }) => name === undefined);
  }

  /** The held scripts that are named on a line of the text that sources something. */
  sourcedIn(text: string): Held[] {
    if (!this.#holdsScripts) return [];
    return text.split('\n').flatMap((line) => (SOURCES_ANYTHING.test(line) ? this.scriptsIn(line) : []));
  }

  /** No exec shows a sourced script, which may be a held one under any name. */
  maySourceHeld(text: string, path: string): boolean {
    return this.#holdsScripts && (INSTALLED.test(path) ? SOURCES_A_NAME : SOURCES_ANYTHING).test(text);
  }

  /** Whether the script at `path` is worth parsing. `text` ends with its arguments. */
  isWorthReading(text: string, path: string): boolean {
    if (this.maySourceHeld(text, path)) return true;
    const words = new Set(text.match(WORD));
    return this.#phrases.some((phrase) => phrase.every((word) => words.has(word)));
  }
}
