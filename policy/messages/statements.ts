// The statements of a message's SQL, for what follows a session.
import { splitSql, unmarked } from '../programs/sql/tokens.ts';
import type { SqlMessage } from './message.ts';

/** The tokens of each. */
export function statementsOf({ text, dialect, isEscaping }: Omit<SqlMessage, 'kind'>): string[][] {
  if (text === undefined) return [];
  return [...splitSql(text, dialect, undefined, isEscaping)].flatMap((each) => ('tokens' in each ? [each.tokens] : []));
}

/** The databases that MySQL's `USE` statements in the text enter, in their order. */
export function databasesUsedIn(text: string): string[] {
  if (!/(?:^|[;/\n\d])\s*use\b/i.test(text)) return [];
  return statementsOf({ text, dialect: 'mysql' }).flatMap(([verb, name]) =>
    verb === 'use' && name ? unmarked(name) : [],
  );
}
