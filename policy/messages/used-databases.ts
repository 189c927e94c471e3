import { splitSql, unmarked } from '../programs/sql/tokens.ts';

/** The databases that MySQL's `USE` statements in the text enter, in their order. */
export function databasesUsedIn(text: string): string[] {
  if (!/(?:^|[;/\n\d])\s*use\b/i.test(text)) return [];
  return [...splitSql(text, 'mysql')].flatMap((piece) => {
    return 'tokens' in piece && piece.tokens[0] === 'use' ? piece.tokens.slice(1, 2).map(unmarked) : [];
  });
}
