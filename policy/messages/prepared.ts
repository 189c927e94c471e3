// A PostgreSQL connection's prepared statements. Each run of one is an action, and preparing it belongs to its first run.

import { unmarked } from '../programs/sql/tokens.ts';
import type { SqlMessage } from './message.ts';
import { statementsOf } from './statements.ts';

export type SqlText = Pick<SqlMessage, 'text' | 'isEscaping'>;

const NAMES_ONE = /\b(?:prepare|execute|deallocate|discard)\b/i;
/** For a name that is prepared again. The server refuses that if the earlier one succeeded, and keeps the earlier text. */
const MOST_CANDIDATES = 4;

function tokensOf({ text, isEscaping }: SqlText): string[][] {
  return text !== undefined && NAMES_ONE.test(text) ? statementsOf({ text, dialect: 'postgres', isEscaping }) : [];
}

/** A statement's comment may run to the end of its line. */
const joined = (texts: (string | undefined)[]): string => texts.join('\n;');

export class Prepared {
  /** By name in lower case, as SQL's `EXECUTE` is read, and then by the name itself. */
  readonly #byName = new Map<string, Map<string, SqlText[]>>();
  /** The texts that the daemon let be prepared and that have not run since, each with the holds that were open. */
  readonly #allowed = new Map<string | undefined, string>();

  /** `holds` is given if the daemon was asked about it. */
  add(name: string, statement: SqlText, holds: string | undefined): void {
    if (holds !== undefined) this.#allowed.set(statement.text, holds);
    const key = name.toLowerCase();
    const alike = this.#byName.get(key) ?? new Map<string, SqlText[]>();
    const earlier = name === '' ? [] : (alike.get(name) ?? []).filter(({ text }) => text !== statement.text);
    alike.set(name, [...earlier.slice(0, MOST_CANDIDATES - 1), statement]);
    this.#byName.set(key, alike);
  }

  get(name: string): SqlText | undefined {
    const found = this.#byName.get(name.toLowerCase())?.get(name);
    return found && found.length > 1 ? { ...found[0], text: joined(found.map(({ text }) => text)) } : found?.[0];
  }

  close(name: string): void {
    const alike = this.#byName.get(name.toLowerCase());
    if (alike?.delete(name) && alike.size === 0) this.#byName.delete(name.toLowerCase());
  }

  #isAllowed({ text }: SqlText, holds: () => string): boolean {
    return this.#allowed.size > 0 && this.#allowed.get(text) === holds();
  }

  /** The statement, followed by those that it runs with `EXECUTE` and that are still to be judged. Undefined if it is allowed already. */
  unjudged(statement: SqlText, holds: () => string): SqlText | undefined {
    if (this.#isAllowed(statement, holds)) return undefined;
    if (this.#byName.size === 0) return statement;
    const texts = tokensOf(statement)
      .flatMap((tokens) => this.#runBy(tokens))
      .flatMap((each) => (this.#isAllowed(each, holds) ? [] : [each.text]));
    return texts.length === 0 ? statement : { ...statement, text: joined([statement.text, ...texts]) };
  }

  /** The statement runs now. `holds` is given if the daemon was asked about it. */
  noteRun(statement: SqlText, holds: string | undefined): void {
    if (this.#allowed.size > 0) this.#allowed.delete(statement.text);
    for (const tokens of tokensOf(statement)) {
      const [first, second] = tokens;
      for (const { text } of this.#runBy(tokens)) this.#allowed.delete(text);
      if ((first === 'deallocate' || first === 'discard') && tokens.at(-1) === 'all') {
        for (const key of this.#byName.keys()) if (key !== '') this.#byName.delete(key);
      } else if (first === 'deallocate') this.close(unmarked(tokens.at(-1) ?? first));
      else if (first === 'prepare' && second !== undefined && tokens.includes('as')) {
        const words = tokens
          .slice(tokens.indexOf('as') + 1)
          .map((token) => (token.startsWith('"') ? `${token}"` : token));
        this.add(unmarked(second), { text: words.join(' ') }, holds);
      }
    }
  }

  #runBy(tokens: string[]): SqlText[] {
    const names = tokens.flatMap((token, at) => (tokens[at - 1] === 'execute' ? unmarked(token) : []));
    return names.flatMap((name) => [...(this.#byName.get(name)?.values() ?? [])].flat());
  }
}
