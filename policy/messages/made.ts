// Which databases, schemas and tables a statement makes or takes away, and whether an action concerns only such things.

import type { Action, Target } from '../grammar/action.ts';
import { isName, unmarked } from '../programs/sql/tokens.ts';
import type { Made, SqlMessage } from './message.ts';
import { statementsOf } from './statements.ts';

/** Stands for the open holds in `madeUnder`, for what is made and used by one message. */
const EVERY_HOLD = '*';

interface NameChange {
  /** What is new if the statement succeeds. `IF NOT EXISTS` succeeds without that. */
  makes?: Omit<Made, 'holdIds'>;
  /** After it, the names among these words may stand for something else. */
  frees?: { kind: 'database' | 'table'; words: string[] } | 'tables';
  /** Whether it takes back what its transaction has made. */
  undoes?: boolean;
}

export const isDatabase = ({ schema, table }: Made): boolean => (schema ?? table) === undefined;

const MAKING =
  /^create (?:(?:global|local) )?(?:(temp|temporary) |unlogged )?(database|schema|table) (?!if not |authorization )/;
/** These change what names stand for in ways that the text does not show. */
const FREES_TABLE_NAMES =
  /^(?:do|call|discard (?:all|temp\w*)|drop (?:schema|owned)|alter schema|set (?:\w+ )?(?:role|schema|authorization)) /;

/**
 * Tokens are in lower case, but a server tells `"Users"` from `users`. Gives the name as the server takes it, if the text
 * has it in one way only.
 */
function spelling(name: string, { text = '', dialect }: SqlMessage): string | undefined {
  const pattern = new RegExp(`("?)(?<![\\w$])(${name.replace(/[^\w\u0080-\uffff]/g, '\\$&')})(?![\\w$])`, 'gi');
  const found = new Set<string | undefined>();
  for (const [, quote, word] of text.matchAll(pattern))
    found.add(quote || dialect !== 'postgres' ? word : word?.replace(/[A-Z]/g, (letter) => letter.toLowerCase()));
  return found.size === 1 ? [...found][0] : undefined;
}

function madeBy(tokens: string[], [words, temporary, kind]: RegExpExecArray, message: SqlMessage): NameChange['makes'] {
  const at = words.split(' ').length - 1;
  const parts = tokens[at + 1] === '.' ? [tokens[at], tokens[at + 2]] : [tokens[at]];
  const names = parts.flatMap((part) => (part && isName(part) && spelling(unmarked(part), message)) || []);
  const [name, owner] = names.reverse();
  // `ON COMMIT DROP` does not last.
  const isUnsure = names.length < parts.length || tokens[at + 3] === '.' || (temporary && tokens.includes('drop'));
  if (name === undefined || isUnsure) return undefined;
  const isMysql = message.dialect === 'mysql';
  if (kind === 'database' || (isMysql && kind === 'schema')) return { database: name };
  const database = isMysql ? (owner ?? message.database) : message.database;
  if (database === undefined) return undefined;
  if (kind === 'schema') return { database, schema: name };
  const schema = isMysql || owner === 'public' ? undefined : owner;
  return { database, schema, table: name, isTemporary: temporary !== undefined };
}

/** `tokens` are those of one statement of the message. */
function changeOf(tokens: string[], message: SqlMessage): NameChange {
  const start = `${tokens.slice(0, 7).join(' ')} `;
  const making = MAKING.exec(start);
  if (making) return { makes: madeBy(tokens, making, message) };
  if (/^(?:rollback|abort|prepare transaction) /.test(start)) return { undoes: true };
  const isOnDatabase = tokens[1] === 'database' || (message.dialect === 'mysql' && tokens[1] === 'schema');
  const isRename =
    /^(?:alter|rename) /.test(start) &&
    tokens.some(
      (token, at) => (token === 'rename' && !/^(?:column|constraint)$/.test(`${tokens[at + 1]}`)) || token === 'schema',
    );
  const frees = { kind: isOnDatabase ? 'database' : 'table', words: tokens.map(unmarked) } as const;
  if (isOnDatabase && (isRename || tokens[0] === 'drop')) return { frees };
  if (FREES_TABLE_NAMES.test(start)) return { frees: 'tables' };
  return isRename || /^drop (?:temporary )?tables? /.test(start) ? { frees } : {};
}

/** One for each statement of the message. */
export function changesIn(message: SqlMessage): NameChange[] {
  // After `USE`, the message no longer says where a table is made.
  let isElsewhere = false;
  return statementsOf(message).map((tokens) => {
    isElsewhere ||= tokens[0] === 'use';
    const change = changeOf(tokens, message);
    return isElsewhere ? { ...change, makes: undefined } : change;
  });
}

/** Whether a name that was made in `database` may stand for something else after the change. */
export function mayBeOther(made: Made, { frees }: NameChange, { database, dialect }: SqlMessage): boolean {
  if (frees === undefined) return false;
  if (frees !== 'tables' && frees.kind === 'database') return frees.words.includes(made.database.toLowerCase());
  const name = made.table ?? made.schema;
  if (name === undefined || (dialect === 'postgres' && made.database !== database)) return false;
  return frees === 'tables' || (made.table !== undefined && frees.words.includes(name.toLowerCase()));
}

/** What counts as made for the next statement of a message. A server runs none of them after one that fails. */
export function madeAfter(tokens: string[], made: Made[], message: SqlMessage): Made[] {
  const change = changeOf(tokens, message);
  if (change.makes) return [...made, { ...change.makes, holdIds: [EVERY_HOLD] }];
  const mayResetPath =
    tokens[0] === 'reset' || (/^(?:commit|end)$/.test(`${tokens[0]}`) && message.text?.includes('search_path'));
  if (change.undoes || mayResetPath || tokens.some((token) => token.includes('search_path')))
    return made.filter(isDatabase);
  return change.frees ? made.filter((each) => !mayBeOther(each, change, message)) : made;
}

function onlyName(targets: Target[] = []): string | undefined {
  const [target, other] = targets;
  return !other && target?.kind === 'name' && !target.glob ? target.value : undefined;
}

/** The holds that were open when all that the action concerns was made. `tokens` are those of its statement. */
export function madeUnder(
  { targets }: Action,
  tokens: string[],
  made: Made[],
  message: SqlMessage,
): string[] | undefined {
  // A function such as `dblink_exec` runs its statement in another database.
  if (made.length === 0 || tokens.some((token) => token.includes('dblink'))) return undefined;
  const isOn = (kind: string): boolean | undefined =>
    targets.statement?.some((does) => does.kind === 'name' && does.value.endsWith(` ${kind}`));
  const object = onlyName(targets.object);
  const database = onlyName(isOn('database') ? targets.object : targets.database);
  const isWritten = (name: string): boolean => spelling(name, message) === name;
  const covers = ({ schema, table, isTemporary }: Made): boolean => {
    if (schema === undefined && table === undefined) return true;
    if (isOn('database') || (schema !== undefined && !isWritten(schema))) return false;
    const start = schema === undefined ? '' : `${schema.toLowerCase()}.`;
    if (table === undefined) return isOn('schema') ? `${object}.` === start : !!object?.startsWith(start);
    if (isOn('schema') || object !== start + table.toLowerCase() || !isWritten(table)) return false;
    // The name of a schema leads past a temporary table.
    return !isTemporary || !tokens.some((token, at) => unmarked(token) === object && tokens[at - 1] === '.');
  };
  const isThere = ({ database: name }: Made): boolean =>
    (database === name && name === message.database && !isOn('database')) ||
    (database === name.toLowerCase() && isWritten(name));
  const holdIds = made.flatMap((each) => (covers(each) && isThere(each) ? each.holdIds : []));
  return holdIds.length > 0 ? holdIds : undefined;
}

export function isMadeUnder({ madeUnder: holdIds }: Action, holdId: string): boolean {
  return holdIds !== undefined && (holdIds.includes(holdId) || holdIds.includes(EVERY_HOLD));
}
