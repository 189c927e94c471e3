// The databases that a statement reaches into, besides the one that its connection is in.
import type { Statement } from './changes.ts';
import { type Dialect, isName, isString, stringValue, unmarked } from './tokens.ts';

export const REACH = 'reach database';
/** In MySQL, a name with a dot is a database's table after these, and elsewhere a table's column. */
const BEFORE_A_TABLE = /^(?:from|(?:straight_)?join|into|update|tables?|call|desc(?:ribe)?|exists|like|references|to)$/;
const AFTER_THE_TABLES = /^(?:select|where|set|group|order|having|values?)$/;

function inMysql(tokens: string[]): string[] {
  const found: string[] = [];
  let isAmongTables = false;
  for (const [at, token] of tokens.entries()) {
    const before = tokens[at - 1];
    if (before === undefined) continue;
    if (BEFORE_A_TABLE.test(before)) isAmongTables = true;
    else if (AFTER_THE_TABLES.test(before) || (before === '(' && token !== 'select')) isAmongTables = false;
    const isTable = BEFORE_A_TABLE.test(before) || (before === ',' && isAmongTables) || tokens[at + 3] === '.';
    const isListed =
      tokens[0] === 'show' && /^(?:tables|status|triggers|events) (?:from|in)$/.test(`${tokens[at - 2]} ${before}`);
    if (isName(token) && !isString(token) && (isListed || (isTable && tokens[at + 1] === '.')))
      found.push(unmarked(token));
  }
  return found;
}

function inPostgres(tokens: string[]): string[] {
  const nameOf = (token: string): string => (isString(token) ? stringValue(token, 'postgres') : unmarked(token));
  const start = tokens.slice(0, 2).join(' ');
  const option = start === 'create database' ? 'template' : /^(?:create|alter) server$/.test(start) && 'dbname';
  if (option) {
    const at = tokens.lastIndexOf(option);
    const value = at > 2 ? tokens[at + (tokens[at + 1] === '=' ? 2 : 1)] : undefined;
    return value === undefined ? [] : [nameOf(value)];
  }
  if (start !== 'create subscription' && !tokens.some((token) => token.startsWith('dblink'))) return [];
  return tokens.filter(isString).flatMap((token) => {
    const [, inSettings, inUrl] =
      /\bdbname\s*=\s*'?([^\s']+)|^postgres\w*:\/\/[^/]*\/([^?]+)/.exec(nameOf(token)) ?? [];
    return inSettings ?? inUrl ?? [];
  });
}

export function readReach(tokens: string[], dialect: Dialect): Statement[] {
  const names =
    dialect === 'postgres' ? inPostgres(tokens) : dialect === 'mysql' && tokens.length > 2 ? inMysql(tokens) : [];
  const objects = [...new Set(names.map((name) => name.toLowerCase()))];
  return objects.length === 0 ? [] : [{ does: REACH, objects, rows: [], detail: [] }];
}
