// The held statements that follow from a hold on one database, or on a framework's command that loses tables.
// They are worked out whenever holds are bound and never stored, so that a client's words and a driver's bytes both meet them.
import type { Action, Target } from '../grammar/action.ts';
import { withTargets } from '../grammar/engine.ts';
import { hostName, named } from '../grammar/targets.ts';
import { LOSES_TABLES } from '../programs/sql/project-tables.ts';
import { REACH } from '../programs/sql/reach.ts';
import type { HeldCommand, HeldHost, StoredHold } from './stored-hold.ts';

const SCHEMES = { psql: 'postgres', mysql: 'mysql' };

function heldAction(family: string, summary: string, roles: Record<string, Target | Target[] | undefined>): Action {
  return withTargets({ family, verb: '', targets: {}, qualifiers: [], inert: false, summary }, roles);
}

function onDatabase({ host, port, database }: HeldHost): HeldCommand[] {
  if (!database) return [];
  const { client, name } = database;
  const text = `${SCHEMES[client]}://${host}:${port}/${name}`;
  const server = { host: named(hostName(host)), port: named(String(port)) };
  const statement = ['drop database', 'alter database', REACH].map(named);
  const actions = [
    // The reader of statements gives names in lower case.
    heldAction(client, text, { ...server, database: [...new Set([name, name.toLowerCase()])].map(named) }),
    heldAction(client, text, { ...server, statement, object: named(name.toLowerCase()) }),
  ];
  return [{ text, name: client, words: [name], actions }];
}

function onTables({ text, actions = [], step, on, under, variables }: HeldCommand): HeldCommand[] {
  if (on !== undefined || under !== undefined) return [];
  return actions
    .filter(({ losesTables, inert }) => losesTables && !inert)
    .slice(0, 1)
    .flatMap(({ summary }) =>
      Object.keys(SCHEMES).map((name) => {
        const loss = { ...heldAction(name, summary, {}), qualifiers: [LOSES_TABLES] };
        return { text, name, words: [text], actions: [loss], step, variables };
      }),
    );
}

export function heldStatements({ hosts, commands }: StoredHold): HeldCommand[] {
  return [...hosts.flatMap(onDatabase), ...commands.flatMap(onTables)];
}
