// A hold's actions are in the terms of the grammar that it was placed with, so that grammar goes on reading attempts
// for the hold after a user has edited, deleted or overridden it.
import { known } from '../../parser/words.ts';
import type { Action, Grammar, ProgramCall } from '../grammar/action.ts';
import { GrammarTable } from '../grammar/table.ts';
import { restoreGrammar } from '../grammar/user-grammar.ts';
import type { World } from '../types.ts';
import { BUILT_IN_TABLE, type CommandIndex, type Held } from './command-index.ts';

export type FoundGrammar = NonNullable<ReturnType<GrammarTable['find']>>;

/** Gives the grammars for a program, other than `current`, that holds may have been placed with. */
export type FormerGrammars = (names: readonly string[], current: Grammar | undefined) => FoundGrammar[];

export function formerGrammarsOf(commands: CommandIndex, userGrammars: readonly Grammar[]): FormerGrammars {
  const tables = [...new Set(commands.all.flatMap(({ grammar }) => grammar ?? []))].map((source) =>
    GrammarTable.of([userGrammars.find((each) => each.source === source) ?? restoreGrammar(source)]),
  );
  if (userGrammars.length > 0) tables.push(BUILT_IN_TABLE);
  return (names, current) =>
    tables
      .flatMap((table) => table.find(names) ?? [])
      .filter(({ grammar }) => grammar !== current && commands.byFamily.has(grammar.family));
}

/** Whether a hold has no copy of its user's grammar, and `current` is absent or no longer has the terms of its actions. */
export function hasLostGrammar(held: Held, current: FoundGrammar | undefined, world: World): boolean {
  const { actions: [action] = [], grammar, words } = held;
  if (!action || grammar !== undefined) return false;
  if (!current) return true;
  if (BUILT_IN_TABLE.programsOf(action.family).length > 0) return false;
  const call: ProgramCall = {
    program: current.program,
    args: words.map(known),
    cwd: '/',
    env: {},
    unknownEnv: [],
    stdin: { from: 'inherited' },
  };
  const hasTerms = ({ family, verb, targets, qualifiers }: Action): boolean =>
    family === action.family &&
    verb === action.verb &&
    Object.keys(action.targets).every((role) => role in targets) &&
    action.qualifiers.every((qualifier) => qualifiers.includes(qualifier));
  return !current.grammar.read(call, world, 'attempt')?.actions.some(hasTerms);
}
