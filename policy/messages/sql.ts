// What statements from a driver or in a tool's arguments mean: the actions that `psql -c` or `mysql -e` would have.
import type { Action, Target } from '../grammar/action.ts';
import { compareActions } from '../grammar/compare.ts';
import { completed, withTargets } from '../grammar/engine.ts';
import { EVERY, named, unknownFact } from '../grammar/targets.ts';
import { actionsOf } from '../programs/sql/actions.ts';
import { LOSES_TABLES, losesTable, withLosses } from '../programs/sql/project-tables.ts';
import { SqlReader } from '../programs/sql/statements.ts';
import { type Dialect, splitSql, unmarked } from '../programs/sql/tokens.ts';
import { isMadeUnder, madeAfter, madeUnder } from './made.ts';
import type { MessageTable, SqlMessage } from './message.ts';
import { serverTargets } from './servers.ts';

const FAMILIES: Record<Dialect, string> = { postgres: 'psql', mysql: 'mysql', sqlite: 'sqlite3' };
const EVERYDAY = /^\s*(select|insert|update|begin|commit|end|rollback|savepoint|release)\b/i;
/** Without these, an everyday statement does only what its first word says. See statements.ts for what each may lead to. */
const MAY_DO_MORE =
  /(?<![a-z])(?:drop|truncate|delete|alter|create|rename|merge|replace|update|insert|copy|load|exec|execute|eval|run|ddl|dblink|schedule|purge|prepare|call|do|uescape|pg_catalog|pg_class|sqlite)(?![a-z])|[\\\uffff]|\/\*M?!|;\s*\S/i;
const PLACEHOLDERS = /(?<=^| )(?:\$\d+|\?)(?= |$)/;
const ANY_SERVER = { host: [EVERY], port: [EVERY] };

/** The value of a placeholder comes apart from the text, and may be the held one. */
function withPlaceholders(target: Target): Target {
  const parts = target.kind === 'name' ? target.value.split(PLACEHOLDERS) : [];
  const [prefix, suffix] = [parts[0], parts.slice(1).at(-1)];
  if (prefix === undefined || suffix === undefined) return target;
  return { kind: 'unknown word', source: 'a parameter', prefix, suffix };
}

function databaseOf({ database, dialect }: SqlMessage, isToServer: boolean): Target | undefined {
  if (database !== undefined) return named(database);
  return dialect === 'mysql' && isToServer ? undefined : unknownFact('it does not say which database it reaches');
}

function actionsIn(message: SqlMessage, roles: Record<string, Target | Target[] | undefined>): Action[] {
  const { dialect, text = '', isEscaping } = message;
  const blank = { family: FAMILIES[dialect], verb: '', targets: {}, qualifiers: [], inert: false, summary: '' };
  let on = withTargets(blank, roles);
  let { made, database } = message;
  const reader = new SqlReader(dialect);
  const actions = reader.readQuoting(text).flatMap((found) => actionsOf(found, on, dialect));
  for (const piece of splitSql(text, dialect, undefined, isEscaping)) {
    if (!('tokens' in piece)) continue;
    const { tokens } = piece;
    if (dialect === 'mysql' && tokens[0] === 'use' && tokens[1] !== undefined) {
      database = unmarked(tokens[1]);
      on = withTargets(on, { database: named(database) });
    }
    for (const action of reader.read(piece).flatMap((found) => actionsOf(found, on, dialect))) {
      const detail = action.targets.detail?.map(withPlaceholders);
      actions.push({ ...withTargets(action, { detail }), madeUnder: made && madeUnder(action, tokens, made, message) });
    }
    made &&= madeAfter(tokens, made, { ...message, database });
  }
  return actions.length > 0 ? actions : [{ ...on, madeUnder: made && madeUnder(on, [], made, message) }];
}

function isHeldWord(word: string, { targets, qualifiers }: Action): boolean {
  if (qualifiers.includes(LOSES_TABLES)) return false;
  return targets.statement?.some((does) => does.kind !== 'name' || does.glob || does.value === word) ?? true;
}

/** In MySQL, a statement reaches into another database by a name with a dot. */
function namesDatabase({ database, text, dialect }: SqlMessage, { targets }: Action): boolean {
  if (database === undefined || (dialect === 'mysql' && text?.includes('.'))) return true;
  return targets.database?.some((held) => held.kind !== 'name' || held.glob || held.value === database) ?? true;
}

export const sqlTable: MessageTable<SqlMessage> = {
  mayConcern(message, { verbs, statements, statementHoldIds }) {
    const { dialect, text } = message;
    const family = FAMILIES[dialect];
    if (!verbs[family]) return false;
    if (!statements || dialect === 'sqlite') return true;
    const [start, word] = (text && EVERYDAY.exec(text)) || [];
    if (text && start && word && !MAY_DO_MORE.test(text.slice(start.length))) {
      const does = word.toLowerCase();
      const isNear = (held: Action): boolean =>
        held.family === family && isHeldWord(does, held) && namesDatabase(message, held);
      if (!statements.some(isNear)) return false;
    }
    return actionsIn(message, { ...ANY_SERVER, database: databaseOf(message, true) }).some((action) => {
      if (statementHoldIds?.every((holdId) => isMadeUnder(action, holdId))) return false;
      const attempt = losesTable(action) ? { ...action, qualifiers: [LOSES_TABLES] } : action;
      return statements.some((held) => compareActions(held, attempt).result !== 'different');
    });
  },

  describe(message, origin, world) {
    const { endpoint } = origin;
    const server = message.dialect === 'sqlite' ? {} : serverTargets(endpoint, world);
    const actions = actionsIn(message, { ...server, database: databaseOf(message, endpoint !== undefined) });
    return withLosses(actions, origin, world).map((action) => completed(action, 'attempt'));
  },
};
