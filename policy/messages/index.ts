// Gives each message to the table of its kind. The relay loads this too, for `mayConcern`.
import type { Action } from '../grammar/action.ts';
import type { HoldSet } from '../match/hold-set.ts';
import { forgeToolActions } from '../programs/forges/tools.ts';
import type { World } from '../types.ts';
import { httpTable } from './http.ts';
import type { Interest, Message, MessageTable, Origin } from './message.ts';
import { redisTable } from './redis.ts';
import { sqlTable } from './sql.ts';

const TABLES: { [Kind in Message['kind']]?: MessageTable<Message> } = {
  sql: sqlTable,
  redis: redisTable,
  http: httpTable,
};

/** False only if no hold of that interest could match. */
export function mayConcern(message: Message, interest: Interest): boolean {
  if (message.kind === 'naming') return interest.hasHosts;
  return TABLES[message.kind]?.mayConcern(message, interest) ?? true;
}

/** The actions that a command would have if it did the same. */
export function actionsOfMessage(message: Message, origin: Origin, world: World): Action[] {
  if (message.kind === 'forge tool') return forgeToolActions(message.name, message.input, { ...origin, world });
  return TABLES[message.kind]?.describe(message, origin, world) ?? [];
}

/** `sets` are all that bind one instance. */
export function interestOf(sets: readonly HoldSet[]): Interest {
  const held = sets.flatMap(({ commands }) => commands.all);
  const actions = held.flatMap((each) => each.actions ?? []);
  const isSql = ({ family }: Action): boolean => family === 'psql' || family === 'mysql';
  const verbs = new Map<string, Set<string>>();
  for (const { family, verb } of actions) verbs.set(family, (verbs.get(family) ?? new Set<string>()).add(verb));
  return {
    verbs: Object.fromEntries([...verbs].map(([family, own]) => [family, [...own]])),
    hasHosts: sets.some(({ hosts }) => hosts.length > 0),
    statements: actions.filter(isSql),
    statementHoldIds: [...new Set(held.flatMap((each) => (each.actions?.some(isSql) ? each.holdId : [])))],
    requests: actions.flatMap(({ family, targets }) => (family === 'http' ? [targets] : [])),
  };
}
