import * as programs from '../programs/index.ts';
import type { Grammar } from './action.ts';

export const builtInGrammars: Grammar[] = Object.values(programs);

const tables = new WeakMap<readonly Grammar[], GrammarTable>();

const PHRASES = builtInGrammars.flatMap(({ phrases }) => phrases ?? []);

/** The command that a hold's name in words means. Any other text stays as it is. */
export const asCommand = (text: string): string => PHRASES.reduce((name, each) => each.asCommand(name), text);

/** Whether a command's last words are a phrase that its grammar understands. */
export const endsInPhrase = (words: string[]): boolean => PHRASES.some((each) => each.endsInOne(words));

/** Finds a program's grammar. A user's own comes before a built-in one. */
export class GrammarTable {
  readonly #byProgram = new Map<string, Grammar>();
  readonly #byFamily = new Map<string, string[]>();

  /** One for each list, which must not change. */
  static of(userGrammars: readonly Grammar[]): GrammarTable {
    const table = tables.get(userGrammars) ?? new GrammarTable(userGrammars);
    tables.set(userGrammars, table);
    return table;
  }

  private constructor(userGrammars: readonly Grammar[]) {
    for (const grammar of [...builtInGrammars, ...userGrammars]) {
      for (const program of grammar.programs) this.#byProgram.set(program, grammar);
      this.#byFamily.set(grammar.family, [...new Set([...this.programsOf(grammar.family), ...grammar.programs])]);
    }
  }

  /** The first of the names that has one, as its grammar spells it: `pip3.12` is `pip`. */
  find(names: readonly string[]): { grammar: Grammar; program: string } | undefined {
    for (const program of names.flatMap((name) => [name, name.replace(/[-_]?v?\d[\d.]*$/, '')])) {
      const grammar = this.#byProgram.get(program);
      if (grammar) return { grammar, program };
    }
    return undefined;
  }

  programsOf(family: string): readonly string[] {
    return this.#byFamily.get(family) ?? [];
  }
}
