// Under the gate, a script's commands come as execs of their own, so reading it first only buys an earlier refusal, and
// a look at what it sources or feeds to a program. Reading takes tens of milliseconds, and version managers start
// several scripts for each command. So a script is read only if something in it hints at a hold.
import { basename, extname } from 'node:path';
import type { GrammarTable } from '../grammar/table.ts';
import type { HeldCommand, HeldHost } from '../holds/stored-hold.ts';
import { BUILT_IN_WATCH } from './built-in-holds.ts';

const WORD = /[\w+-]+/g;
const SOURCES_A_NAME = /(^|[\s;&|({])(source|\.)[ \t]+(?!"?\$\{?\w+\}?"?\s)\S/;
const SOURCES_ANYTHING = /(^|[\s;&|({])(source|\.)[ \t]+\S/;
const INSTALLED = /^\/(usr|opt|nix|s?bin|lib\w*)\/|\/\.\w+\/(shims|libexec|bin|plugins)\//;

const stem = (path: string): string => basename(path, extname(path));

/** Each hints at the command when a text has all its words. */
function cluesTo({ name, aliases = [], file, actions = [] }: HeldCommand, grammars: GrammarTable): string[] {
  const [action] = actions;
  // A change of branch decides what a later command on the line means.
  if (action?.family === 'git')
    return [...actions.map(({ verb }) => verb), 'switch', 'checkout'].map((verb) => `git ${verb}`);
  const files = name === undefined ? [file?.path ?? [], file?.entry ?? []].flat().map(stem) : [name];
  return [...files, ...aliases, ...(action ? grammars.programsOf(action.family) : [])];
}

export class ScriptFilter {
  readonly #clues: string[][];
  readonly #holdsScripts: boolean;

  constructor(commands: HeldCommand[], paths: string[], hosts: HeldHost[], grammars: GrammarTable) {
    const clues = [
      ...BUILT_IN_WATCH.words,
      ...commands.flatMap((command) => cluesTo(command, grammars)),
      ...paths.map((path) => basename(path)),
      ...hosts.map(({ host }) => host),
    ];
    this.#clues = [...new Set(clues)].map((clue) => clue.match(WORD) ?? []);
    this.#holdsScripts = commands.some(({ name }) => name === undefined);
  }

  /** `text` is the script at `path`, with its arguments. */
  areIn(text: string, path: string): boolean {
    // No exec shows a sourced script, which may be a held one under any name.
    if (this.#holdsScripts && (INSTALLED.test(path) ? SOURCES_A_NAME : SOURCES_ANYTHING).test(text)) return true;
    const words = new Set(text.match(WORD));
    return this.#clues.some((clue) => clue.every((word) => words.has(word)));
  }
}
