import type { World } from '../types.ts';
import type { Grammar, GrammarSession, Minded, ProgramCall, Reading } from './action.ts';

/** Reads the calls of one line, each in its grammar's session if that has one. */
export class Sessions {
  readonly #open = new Map<Grammar, GrammarSession>();
  readonly #written = new Set<string>();
  readonly #world: World;
  readonly #minded: ((family: string) => Minded) | undefined;

  /** Without `minded`, the line is a hold's name. */
  constructor(world: World, minded?: (family: string) => Minded) {
    this.#world = world;
    this.#minded = minded;
  }

  /** `world` is for a grammar without a session. */
  read(grammar: Grammar, call: ProgramCall, world = this.#world, mayBeSkipped = false): Reading | undefined {
    const purpose = this.#minded ? 'attempt' : 'hold';
    const session = this.#open.get(grammar) ?? this.#start(grammar);
    return session ? session.read(call, purpose, mayBeSkipped) : grammar.read(call, world, purpose);
  }

  noteWritten(path: string): void {
    this.#written.add(path);
    for (const session of this.#open.values()) session.noteWritten(path);
  }

  get waitedMs(): number {
    return [...this.#open.values()].reduce((sum, session) => sum + session.waitedMs(), 0);
  }

  #start(grammar: Grammar): GrammarSession | undefined {
    const session = grammar.openSession?.(this.#world, this.#minded?.(grammar.family));
    if (!session) return undefined;
    for (const path of this.#written) session.noteWritten(path);
    this.#open.set(grammar, session);
    return session;
  }
}
