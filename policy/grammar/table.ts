import { git } from '../programs/git/grammar.ts';
import { builtInGrammars } from '../programs/index.ts';
import type { Grammar } from './action.ts';

/** Finds a program's grammar. A user's own comes before a built-in one. */
export class GrammarTable {
  readonly #byProgram = new Map<string, Grammar>();

  constructor(userGrammars: readonly Grammar[]) {
    for (const grammar of [git, ...builtInGrammars, ...userGrammars]) {
      for (const program of grammar.programs) this.#byProgram.set(program, grammar);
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

  programsOf(family: string): string[] {
    return [...this.#byProgram].filter(([, grammar]) => grammar.family === family).map(([program]) => program);
  }
}
