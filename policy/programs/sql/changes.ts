// What one statement that changes rows or the schema does, and to what.
import type { Target } from '../../grammar/action.ts';
import { EVERY, named, unknownFact } from '../../grammar/targets.ts';
import { HOLE, isName, unmarked, wordSet } from './tokens.ts';

export interface Statement {
  /** For example `drop table` or `delete`. */
  does: string;
  /** A name may have a `HOLE`. */
  objects: string[];
  /** What the rest of it says. */
  detail: Target[];
  rows: Target[];
  cascades?: boolean;
  /** It does this only if this is true, which its text does not tell. */
  assumes?: string;
}

const NOISE =
  wordSet(`if not exists only or replace temp temporary unlogged unique materialized concurrently low_priority
  high_priority quick ignore delayed abort fail rollback from into`);
const AFTER_A_NAME = new Set([undefined, ',', '.', 'where', 'set', 'values', 'cascade']);
const BEFORE_A_TABLE = wordSet('update from join straight_join using , ( ignore low_priority');
/** What may follow the names in a `DROP` or `TRUNCATE`. */
const ENDING = /^(?:cascade|restrict|restart|continue|identity|with|force|nowait|wait|\d+|[()])$/;
const CATALOGUE = /^(?:pg_catalog\.|pg_class$|sqlite_(?:master|schema)$)/;
export const SOME_ROWS = unknownFact('only the database knows which rows it reaches');
export const SOME_VALUES = unknownFact('only the database knows which values it sets');

/** The name that starts at `from`. A table of the default schema is known without that schema. */
function nameAt(tokens: string[], from: number): { name: string; next: number } {
  let next = from + 1;
  while (tokens[next] === '.' && isName(tokens[next + 1])) next += 2;
  const parts = tokens.slice(Math.max(from, next - 3), next).map((part) => unmarked(part).replace(/^'|'$/g, ''));
  return { name: parts.join('').replace(/^(?:public|main|\uffff)\./, ''), next };
}

/** Reads `a.b, c` at `start`. */
function namesAt(tokens: string[], start: number): { names: string[]; next: number } {
  const names: string[] = [];
  let at = start;
  do {
    while (NOISE.has(tokens[at]) && !AFTER_A_NAME.has(tokens[at + 1])) at++;
    const isBracketed = tokens[at] === '(' && tokens[at - 1] === 'only';
    if (isBracketed || tokens[at] === '.') at++;
    // In a hold, `*` is a pattern.
    if (!isName(tokens[at]) && tokens[at] !== '*') return { names, next: at };
    const { name, next } = nameAt(tokens, at);
    if (!(name === 'from' && at === tokens.length - 1)) names.push(name);
    at = next + (isBracketed ? 1 : 0);
    if (tokens[at] === '.') at++;
    if (tokens[at] === '*') at++;
  } while (tokens[at++] === ',');
  return { names, next: at - 1 };
}

function said(tokens: string[]): Target[] {
  return tokens.length > 0 ? [named(tokens.map(unmarked).join(' '))] : [];
}

/** Where `word` stands outside all brackets, or else the end. */
function outerIndex(tokens: string[], word: string, from = 0): number {
  let depth = 0;
  for (let at = from; at < tokens.length; at++) {
    if (depth === 0 && tokens[at] === word) return at;
    if (tokens[at] === '(') depth++;
    else if (tokens[at] === ')') depth--;
  }
  return tokens.length;
}

function commaParts(tokens: string[]): string[][] {
  const parts: string[][] = [];
  for (let from = 0; from < tokens.length; from += (parts.at(-1)?.length ?? 0) + 1)
    parts.push(tokens.slice(from, outerIndex(tokens, ',', from)));
  return parts;
}

const hasPair = (tokens: string[], first: string, second: string): boolean =>
  tokens.some((token, at) => token === first && tokens[at + 1] === second);

function rowsOf(condition: string[], isHold: boolean): Target[] {
  const text = condition.map(unmarked).join(' ');
  if (['', 'true', '1', '1 = 1'].includes(text)) return isHold ? [] : [EVERY];
  const isOneValue = condition.length === 3 && condition[1] === '=' && !condition[2]?.match(/^(?:\?|\$\d+|\uffff)$/);
  return isHold || isOneValue ? [named(text)] : [named(text), SOME_ROWS];
}

/** The tables of a list such as `a x JOIN b AS y`, by the names that the statement calls them. */
function tablesIn(tokens: string[]): Map<string, string> {
  const tables = new Map<string, string>();
  for (const [at, token] of tokens.entries()) {
    if (!BEFORE_A_TABLE.has(tokens[at - 1]) || !isName(token)) continue;
    const { name, next } = nameAt(tokens, at);
    const alias = tokens[next + (tokens[next] === 'as' ? 1 : 0)];
    if (alias !== undefined && isName(alias)) tables.set(unmarked(alias), name);
    if (!tables.has(name)) tables.set(name, name);
  }
  return tables;
}

/** A statement that is known only by its words. */
export function byWords([does = '', ...rest]: string[]): Statement {
  return { does, objects: [], rows: [], detail: said(rest) };
}

/** What a statement may do besides what its first word says. */
export function perhaps(does: string, objects: string[], assumes: string): Statement {
  return { does, objects, rows: [SOME_ROWS], detail: [SOME_VALUES], cascades: true, assumes };
}

const replacing = (objects: string[]): Statement[] =>
  ['delete', 'update'].map((does) => perhaps(does, objects, 'a row with the same key is there'));

function readDelete(tokens: string[], isHold: boolean): Statement[] | undefined {
  const isTruncate = tokens[0] === 'truncate';
  const { names, next } = namesAt(tokens, tokens[1] === 'table' ? 2 : 1);
  if (!isHold && isTruncate && !tokens.slice(next).every((token) => ENDING.test(token))) return undefined;
  const where = outerIndex(tokens, 'where', next);
  const tables = tablesIn(tokens.slice(next, where));
  const objects = names.map((name) => tables.get(name) ?? name);
  const rows = rowsOf(tokens.slice(where + 1, outerIndex(tokens, 'returning', where)), isHold);
  // Emptying a table is one step under two names.
  const verbs = isHold || rows[0] !== EVERY ? [isTruncate ? 'truncate' : 'delete'] : ['delete', 'truncate'];
  return verbs.map((does) => ({ does, objects, rows, detail: [] }));
}

function readUpdate(given: string[], isHold: boolean): Statement[] {
  const tokens = given.slice(0, outerIndex(given, 'returning'));
  const { names, next } = namesAt(tokens, 1);
  const where = outerIndex(tokens, 'where', next);
  const set = outerIndex(tokens, 'set');
  const rows = rowsOf(tokens.slice(where + 1), isHold);
  const detail = said(tokens.slice(next, where));
  if (isHold) return [{ does: 'update', objects: names, rows, detail }];
  const assignments = commaParts(tokens.slice(set + 1, Math.min(where, outerIndex(tokens, 'from', set))));
  const head = tokens.slice(0, set);
  let objects = names;
  if (head.some((token) => /^(?:,|\(|(?:straight_)?join)$/.test(token))) {
    const tables = tablesIn(head);
    const owners = assignments.map(([owner = '', dot]) => (dot === '.' ? tables.get(unmarked(owner)) : undefined));
    objects = [...new Set(owners.every((owner) => owner !== undefined) ? owners : tables.values())];
  }
  for (const part of assignments) detail.push(...said(['set', ...part.slice(part[1] === '.' ? 2 : 0)]));
  return [{ does: 'update', objects, rows, detail }, ...(tokens[2] === 'replace' ? replacing(objects) : [])];
}

function readInsert(tokens: string[]): Statement[] {
  const { names: objects, next } = namesAt(tokens, 1);
  const insert = { does: 'insert', objects, rows: [], detail: said(tokens.slice(next)) };
  if (tokens[0] === 'replace' || hasPair(tokens, 'or', 'replace')) return [insert, ...replacing(objects)];
  const isUpsert = hasPair(tokens, 'do', 'update') || hasPair(tokens, 'key', 'update');
  return isUpsert ? [insert, ...replacing(objects).slice(1)] : [insert];
}

function readMerge(tokens: string[], isHold: boolean): Statement[] {
  const { names: objects } = namesAt(tokens, 1);
  const verbs = isHold ? [] : ['delete', 'update', 'insert'].filter((does) => hasPair(tokens, 'then', does));
  return [byWords(tokens), ...verbs.map((does) => perhaps(does, objects, 'a row meets its condition'))];
}

/** What a rename assumes when it counts as a drop: under another name, a held object could be dropped freely. */
export const IF_DROPPED_LATER = 'it is dropped under its new name';

const renaming = (kind: string, objects: string[]): Statement => perhaps(`drop ${kind}`, objects, IF_DROPPED_LATER);

function readRename(tokens: string[]): Statement[] {
  const objects = commaParts(tokens.slice(2)).flatMap((part) => namesAt(part, 0).names);
  const rename = byWords(tokens);
  return tokens[1]?.match(/^tables?$/) ? [rename, renaming('table', objects)] : [rename];
}

function readAlter(statement: Statement, kind: string, clauses: string[][]): Statement[] | undefined {
  const statements = [statement];
  for (const clause of clauses) {
    const start = clause.slice(0, 4).join(' ');
    if (/^(?:exchange partition|convert table)/.test(start)) return undefined;
    const isRename = clause[0] === 'rename' && clause.lastIndexOf('to') <= 1 && !/^rename (?:index|key) /.test(start);
    if (statements.length > 2) continue;
    if (isRename || start.startsWith('set schema ')) statements.push(renaming(kind, statement.objects));
    else if (/^(?:(?:drop|truncate|discard) (?:partition|tablespace)|engine (?:= )?\W?blackhole)/i.test(start))
      statements.push(...['delete', 'truncate'].map((does) => perhaps(does, statement.objects, 'it loses rows')));
  }
  if (clauses.length > 1) statement.detail = [...statement.detail, ...clauses.flatMap(said)];
  return statements;
}

function readSchemaChange(tokens: string[], isHold: boolean): Statement[] | undefined {
  const [verb] = tokens;
  const at = tokens.findIndex((token, index) => index > 0 && !NOISE.has(token) && token !== 'online');
  const kind = tokens[at] === 'tables' ? 'table' : tokens[at];
  const { names, next } = namesAt(tokens, at + 1);
  const objects = at < 0 ? [] : names;
  const rest = tokens.slice(next).filter((token) => !['column', 'if', 'not', 'exists', 'cascade'].includes(token));
  const detail = verb === 'alter' ? said(rest) : [];
  const does = [verb, kind].join(' ').trim();
  const statement = { does, objects, rows: [], detail, cascades: tokens.includes('cascade') };
  if (isHold) return [statement];
  if (verb === 'drop' && kind === 'owned')
    return [statement, ...['drop table', 'drop schema'].map((drop) => perhaps(drop, [HOLE], 'that role owns it'))];
  if (!kind?.match(/^(?:table|schema|database|foreign)$/)) return [statement];
  if (verb === 'alter') return readAlter(statement, kind, commaParts(rest));
  if (verb === 'drop') return rest.every((token) => ENDING.test(token)) ? [statement] : undefined;
  return tokens[2] === 'replace' ? [statement, { ...statement, does: `drop ${kind}` }] : [statement];
}

/** `COPY … FROM` and `LOAD DATA` add rows. */
function readLoad(tokens: string[]): Statement[] | undefined {
  if (tokens.includes('program')) return undefined;
  const isCopy = tokens[0] === 'copy';
  const load = byWords(tokens);
  if (outerIndex(tokens, isCopy ? 'from' : 'table') === tokens.length) return [load];
  const { names } = namesAt(tokens, isCopy ? 1 : tokens.indexOf('table') + 1);
  return [load, perhaps('insert', names, 'it is given rows'), ...(tokens.includes('replace') ? replacing(names) : [])];
}

type ChangeReader = (tokens: string[], isHold: boolean) => Statement[] | undefined;

const READERS = new Map<string | undefined, ChangeReader>([
  ['delete', readDelete],
  ['truncate', readDelete],
  ['update', readUpdate],
  ['insert', readInsert],
  ['replace', readInsert],
  ['merge', readMerge],
  ['rename', readRename],
  ['drop', readSchemaChange],
  ['alter', readSchemaChange],
  ['create', readSchemaChange],
  ['copy', readLoad],
  ['load', readLoad],
]);

export const isChange = (word: string | undefined): boolean => READERS.has(word);

/** Undefined when the statement is not fully understood. */
export function readChange(tokens: string[], isHold: boolean): Statement[] | undefined {
  const statements = READERS.get(tokens[0])?.(tokens, isHold);
  const [first] = statements ?? [];
  if (isHold || !first) return statements;
  if (first.objects.length === 0 && /^(?:delete|update|insert|drop table)$/.test(first.does)) return undefined;
  // A row of the catalogue is a whole table.
  return first.objects.some((name) => CATALOGUE.test(name)) ? undefined : statements;
}
