// What a statement does, and to what.
import type { Target } from '../../grammar/action.ts';
import { EVERY, named, unknownFact } from '../../grammar/targets.ts';
import { splitSql } from './tokens.ts';

export interface Statement {
  /** For example `drop table` or `delete`. */
  does: string;
  objects: string[];
  /** What the rest of it says. */
  detail: Target[];
  rows: Target[];
  cascades?: boolean;
}

const NOISE = new Set(
  `if not exists only or replace temp temporary unlogged unique materialized concurrently low_priority quick ignore delayed
  abort fail rollback from into`.split(/\s+/),
);
/** After these, a statement may stand inside another: in a `WITH`, or in the body of a `DO`. */
const OPENERS = new Set(['(', ')', 'begin', 'then', 'else', 'loop']);
const CHANGES = new Set(['insert', 'update', 'delete', 'truncate', 'drop', 'alter', 'create']);
const MOST_NESTED = 16;

/** Reads `a.b, c` at `start`. A table is known by its own name, whichever schema the words put before it. */
function namesAt(tokens: string[], start: number): { names: string[]; next: number } {
  const names: string[] = [];
  let at = start;
  do {
    while (NOISE.has(tokens[at] ?? '')) at++;
    const from = at;
    while (tokens[at + 1] === '.') at += 2;
    const name = tokens.slice(from, ++at).join('');
    if (name) names.push(name.replace(/^'|'$/g, '').replace(/^(?:public|main)\./, ''));
  } while (tokens[at++] === ',');
  return { names, next: at - 1 };
}

function said(tokens: string[]): Target[] {
  return tokens.length > 0 ? [named(tokens.join(' '))] : [];
}

function rowsOf(condition: string[], isHold: boolean): Target[] {
  const text = condition.join(' ');
  if (['', 'true', '1', '1 = 1'].includes(text)) return isHold ? [] : [EVERY];
  const isOneValue = condition.length === 3 && condition[1] === '=';
  return isHold || isOneValue
    ? [named(text)]
    : [named(text), unknownFact('only the database knows which rows it reaches')];
}

function changesRows(does: string, tokens: string[], isHold: boolean): Statement[] {
  const { names: objects, next } = namesAt(tokens, tokens[1] === 'table' ? 2 : 1);
  const returning = tokens.indexOf('returning');
  const rest = tokens.slice(next, returning < 0 ? undefined : returning);
  const where = rest.includes('where') ? rest.indexOf('where') : rest.length;
  const rows = rowsOf(rest.slice(where + 1), isHold);
  const statement = { does, objects, rows, detail: does === 'update' ? said(rest.slice(0, where)) : [] };
  if (does === 'update' || isHold || rows[0] !== EVERY) return [statement];
  // Emptying a table is one step under two names.
  return ['delete', 'truncate'].map((name) => ({ ...statement, does: name }));
}

function changesSchema(tokens: string[]): Statement {
  const at = tokens.findIndex((token, index) => index > 0 && !NOISE.has(token));
  const { names: objects, next } = namesAt(tokens, at + 1);
  const rest = tokens.slice(next).filter((token) => !['column', 'if', 'not', 'exists', 'cascade'].includes(token));
  const does = `${tokens[0]} ${tokens[at] ?? ''}`.trim();
  const detail = tokens[0] === 'alter' ? said(rest) : [];
  return { does, objects: at < 0 ? [] : objects, rows: [], detail, cascades: tokens.includes('cascade') };
}

/** The tokens from `start` to the bracket that closes around them. */
function enclosed(tokens: string[], start: number): string[] {
  let depth = 0;
  const end = tokens.findIndex((token, at) => {
    if (at >= start && (token === '(' || token === ')')) depth += token === '(' ? 1 : -1;
    return depth < 0;
  });
  return tokens.slice(start, end < 0 ? undefined : end);
}

function readPlain(tokens: string[], isHold: boolean): Statement[] {
  const [first = ''] = tokens;
  if (first === 'delete' || first === 'update' || first === 'truncate') return changesRows(first, tokens, isHold);
  if (first === 'drop' || first === 'alter' || first === 'create') return [changesSchema(tokens)];
  if (first !== 'insert') return [{ does: first, objects: [], rows: [], detail: said(tokens.slice(1)) }];
  const { names: objects, next } = namesAt(tokens, 1);
  return [{ does: first, objects, rows: [], detail: said(tokens.slice(next)) }];
}

function readNested(tokens: string[], isHold: boolean): Statement[] {
  const starts = tokens.flatMap((token, at) => (CHANGES.has(token) && OPENERS.has(tokens[at - 1] ?? '(') ? at : []));
  return starts.slice(0, MOST_NESTED).flatMap((at) => readPlain(enclosed(tokens, at), isHold));
}

export function readStatement(given: string[], isHold: boolean): Statement[] {
  // `EXPLAIN ANALYZE` runs its statement, and `PREPARE` is there to run it.
  const runsRest = given[0] === 'prepare' || given.slice(0, 6).some((token) => /^analy[sz]e$/.test(token));
  const start =
    runsRest && /^(?:explain|analyze|prepare)$/.test(given[0] ?? '')
      ? given.findIndex((token) => CHANGES.has(token) || token === 'with')
      : 0;
  const tokens = given.slice(Math.max(start, 0));
  const body = tokens[0] === 'do' ? tokens.find((token) => /^[$']/.test(token)) : undefined;
  const inner = body ? splitSql(body.replace(/^\$\w*\$|\$\w*\$$|^'|'$/g, ''), 'postgres') : [{ tokens }];
  const nests = body !== undefined || tokens[0] === 'with';
  const nested = nests ? inner.flatMap((piece) => ('tokens' in piece ? readNested(piece.tokens, isHold) : [])) : [];
  return nested.length > 0 ? nested : readPlain(tokens, isHold);
}
