// The held statements that follow from a hold on one database, or on a framework's command that loses tables.
// They are worked out whenever holds are bound and never stored, so that a client's words and a driver's bytes both meet them.
import type { Action, Target } from '../grammar/action.ts';
import { withTargets } from '../grammar/engine.ts';
import { hostName, named, parseUrl } from '../grammar/targets.ts';
import { LOSES_TABLES } from '../programs/sql/project-tables.ts';
import { REACH } from '../programs/sql/reach.ts';
import type { HeldCommand, HeldHost, StoredHold } from './stored-hold.ts';

const SCHEMES = { psql: 'postgres', mysql: 'mysql' };
/** With another value than the usual one for these roles, only the framework's own settings tell which database is meant. */
const CHOOSES_DATABASE = ['environment', 'settings', 'database', 'place', 'project'];
const USUAL = /^(?:development|default|primary|local)$/;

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

function valuesOf({ targets }: Action, role: string): string[] {
  return targets[role]?.flatMap((target) => (target.kind === 'name' ? target.value : [])) ?? [];
}

function lossesBy(action: Action): Action[] {
  const [address] = valuesOf(action, 'address');
  const { summary } = action;
  if (address !== undefined) {
    // A held address has no scheme.
    const url = parseUrl(address);
    if (!url || url.pathname === '/') return [];
    const statement = ['drop table', 'truncate'].map(named);
    const server = { host: named(hostName(url.hostname)), port: url.port ? named(url.port) : [] };
    const roles = { ...server, database: named(url.pathname.slice(1)), statement };
    return Object.keys(SCHEMES).map((family) => heldAction(family, summary, roles));
  }
  if (CHOOSES_DATABASE.some((role) => valuesOf(action, role).some((value) => !USUAL.test(value)))) return [];
  return Object.keys(SCHEMES).map((family) => ({ ...heldAction(family, summary, {}), qualifiers: [LOSES_TABLES] }));
}

function onTables({ text, actions = [], step, on, under, variables }: HeldCommand): HeldCommand[] {
  const losing = actions.find(({ losesTables, inert }) => losesTables && !inert);
  if (!losing || on !== undefined || under !== undefined) return [];
  return lossesBy(losing).map((loss) => ({ text, name: loss.family, words: [text], actions: [loss], step, variables }));
}

export function heldStatements({ hosts, commands }: StoredHold): HeldCommand[] {
  return [...hosts.flatMap(onDatabase), ...commands.flatMap(onTables)];
}
