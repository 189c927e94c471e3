// The clients whose requests are all in their words and files. Those were judged at the exec, so the wire need not see them.
import { basename } from 'node:path';
import { known } from '../../parser/words.ts';
import type { HeldCommand } from '../holds/stored-hold.ts';
import type { HoldSet } from '../match/hold-set.ts';
import { isText } from '../match/program-files.ts';
import type { RunningProgram, World } from '../types.ts';
import { isSurely } from '../world-failure.ts';
import { isComparable } from './endpoints.ts';
import type { Database, Settings } from './settings.ts';

/** By program: the families of the holds against which its words are judged in full. */
const CLIENTS: [RegExp, string[]][] = [
  [/^psql$/, ['psql']],
  [/^(mysql|mariadb)$/, ['mysql']],
  [/^(redis|valkey)-cli$/, ['redis-cli']],
  [/^(curl|wget)$/, ['http']],
  [/^(git(-remote-https?|-http-push|-lfs)?|ssh)$/, ['git', 'gh', 'glab']],
  [/^gh$/, ['gh']],
  [/^glab$/, ['glab']],
  [/^(npm|pnpm|yarn)$/, ['npm']],
  [/^(twine|poetry|uv|pip[\d.]*)$/, ['pypi']],
  [/^(docker(-compose|-buildx)?|podman(-remote)?)$/, ['docker']],
  [/^(kubectl|helm)$/, ['kubectl', 'helm']],
  [/^aws$/, ['aws']],
];
const SESSIONS: Record<string, Database> = { psql: 'postgres', mysql: 'mysql', 'redis-cli': 'redis' };
const RUNTIME = /^(env|node|python[\d.]*)$/;
/** With these, a client carries other programs' requests. */
const CARRIES = ['proxy', 'dial-stdio'];

/** A client may be a script, which its runtime is given by its path. */
function familiesOf({ file, argv }: RunningProgram): string[] {
  const script = RUNTIME.test(basename(file)) ? argv[1] : undefined;
  const name = basename(script && /\/s?\.?bin\/[^/]+$/.test(script) ? script : file);
  return CLIENTS.find(([pattern]) => pattern.test(name))?.[1] ?? [];
}

/** For a database's own client, which may take statements from a terminal or a pipe for as long as it runs. */
export function databaseOf(program: RunningProgram): Database | undefined {
  return familiesOf(program).map((family) => SESSIONS[family])[0];
}

/** Only the wire shows that another name leads to a database that is held whole, so its clients are always relayed. */
const holdsWholeDatabase = ({ actions = [] }: HeldCommand, database: Database): boolean =>
  database !== 'redis' && actions.some(({ targets }) => !targets.statement);

/**
 * The holds for which the relay will read all that the program at this path sends: `always`, or when it is fed by a pipe.
 * A script with a client's name may send it anywhere, but Debian's `pg_wrapper` only starts the real one.
 */
export function holdsReadOnWire(path: string, set: HoldSet, world: World): { always: string[]; ifPiped: string[] } {
  const file = world.realPath(path) ?? path;
  const isWrapper = basename(file) === 'pg_wrapper' && basename(path) === 'psql';
  const [family] = familiesOf({ file: isWrapper ? path : file, argv: [] });
  const database = family && SESSIONS[family];
  if (!database || !(isWrapper || isSurely(() => !isText(file, world)))) return { always: [], ifPiped: [] };
  const held = set.commands.byFamily.get(family);
  const whose = (isRead: (command: HeldCommand) => boolean): string[] =>
    held.flatMap(({ holdId }) => (held.every((each) => each.holdId !== holdId || isRead(each)) ? holdId : []));
  return {
    always: whose((each) => isComparable(each) && holdsWholeDatabase(each, database)),
    ifPiped: whose(isComparable),
  };
}

/** Whether its reading changes with its standard input. */
function takesInput({ file, argv }: RunningProgram, set: HoldSet, { cwd, env, world }: Settings): boolean {
  const found = set.grammars.find([basename(file)]);
  const read = (from: 'pipe' | 'inherited'): string => {
    const call = { program: basename(file), args: argv.slice(1).map(known), cwd, env, unknownEnv: [], stdin: { from } };
    return JSON.stringify(found?.grammar.read(call, world, 'attempt')?.actions);
  };
  return !found || !isSurely(() => read('pipe') === read('inherited'));
}

/** The holds that could match nothing which the program sends and its exec did not show. */
export function holdsJudgedAtExec(
  program: RunningProgram,
  hasFileInput: boolean,
  set: HoldSet,
  settings: Settings,
): string[] {
  const held = familiesOf(program).flatMap((family) => set.commands.byFamily.get(family));
  if (held.length === 0 || program.argv.some((word) => CARRIES.includes(word))) return [];
  const database = databaseOf(program);
  if (!database) return held.map(({ holdId }) => holdId);
  // Only the relay learns that a database is the instance's own.
  if (program.argv.some((word) => /\bcreate\s+database\b/i.test(word))) return [];
  if (!hasFileInput && takesInput(program, set, settings)) return [];
  return held.flatMap((each) => (holdsWholeDatabase(each, database) ? [] : each.holdId));
}
