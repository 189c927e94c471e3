// From a database client's inputs to actions: one for each statement.
import { posix } from 'node:path';
import type { Word } from '../../../parser/types.ts';
import { type Action, emptyCall, type Reading, type Target } from '../../grammar/action.ts';
import { defineGrammar, type Finish, withTargets } from '../../grammar/engine.ts';
import { fileInput, type Input } from '../../grammar/inputs.ts';
import type { CommandLine } from '../../grammar/line.ts';
import { hostName, named, nameTarget, pathTarget, unknownFact, unknownWord } from '../../grammar/targets.ts';
import { known } from '../../grammar/words.ts';
import type { World } from '../../types.ts';
import { actionsOf } from './actions.ts';
import { perhaps } from './changes.ts';
import { withLosses } from './project-tables.ts';
import { notUnderstood, SqlReader, type Understanding } from './statements.ts';
import { type ClientState, type Dialect, HOLE, splitSql, statementsIn } from './tokens.ts';

const INCLUDE = /^(?:\\(?:i|include|\.)|(\\ir|\\include_relative)|source|\.read?)\s+(.+)$/i;
const SWITCH = /^(?:\\(?:c|connect|u|r)|use|connect|\.open)\s+(?:-\S+\s+)*(\S+)/i;
/** Statements that only accompany the real work. A hold on a script must not hold these too. */
const ROUTINE =
  /^(?:begin|start|commit|end|rollback|savepoint|release|set|pragma|lock|unlock|select|show|explain|with|[\\.].*)$/;
const CLIENTS = [
  ['psql', 'postgres'],
  ['mysql', 'mysql'],
  ['sqlite3', 'sqlite'],
  ['prisma', 'postgres'],
  ['wrangler', 'sqlite'],
] as const;
const MOST_FILES = 32;
const MOST_STATEMENTS = 5000;
const MOST_CHARACTERS = 1 << 19;

const unquoted = (text: string): string => text.replace(/^["'`]|["'`]?;?$/g, '');

/** One run of a database client. It reads the inputs in their order. */
class ClientRun {
  readonly actions: Action[] = [];
  private readonly line: CommandLine;
  private readonly dialect: Dialect;
  private readonly reader: SqlReader;
  private readonly client: ClientState = { variables: new Map() };
  /** The latest statement, which `\gexec` sends again. */
  private latest: string[] = [];
  private action: Action;
  private files = 0;
  private room = MOST_CHARACTERS;

  constructor(line: CommandLine, action: Action, dialect: Dialect) {
    this.line = line;
    this.action = action;
    this.dialect = dialect;
    this.reader = new SqlReader(dialect, line.purpose === 'hold');
  }

  read({ text = '', file, doubt, joins = [], alternatives }: Input): void {
    if (alternatives) {
      for (const input of alternatives) this.read(input);
      return;
    }
    for (const each of file ? [file] : joins) this.actions.push(withTargets(this.action, { file: each }));
    // A held file that is not there yet is known by its path.
    if (doubt && !(file && this.line.purpose === 'hold')) this.doubt(doubt);
    const start = text.slice(0, this.room);
    this.room -= start.length;
    this.add(this.reader.readQuoting(start));
    for (const piece of splitSql(start, this.dialect, this.client)) {
      if (this.actions.length > MOST_STATEMENTS) break;
      if ('command' in piece) this.command(piece.command, file);
      else {
        this.latest = piece.tokens;
        this.add(this.reader.read(piece));
      }
    }
    const isCut = start.length < text.length || this.actions.length > MOST_STATEMENTS;
    // A doubt in a hold would cover every statement.
    if (isCut && this.line.purpose === 'attempt') this.doubt(unknownFact('it has more SQL than can be read first'));
  }

  private doubt(doubt: Target): void {
    const roles = { statement: doubt, object: doubt, detail: doubt, rows: doubt };
    this.actions.push(withTargets(this.action, { ...roles, file: doubt.kind === 'unknown fact' ? doubt : undefined }));
  }

  private add(found: Understanding[]): void {
    const isHold = this.line.purpose === 'hold';
    for (const each of found) {
      if (this.actions.length > MOST_STATEMENTS) return;
      if (isHold && (!('does' in each) || each.assumes)) continue;
      const limited = 'does' in each ? { ...each, objects: each.objects.slice(0, MOST_STATEMENTS + 1) } : each;
      this.actions.push(...actionsOf(limited, this.action, this.dialect, isHold));
    }
  }

  /** A variable that is given two values, as in the branches of an `\if`, is unknown. */
  private setVariable(name: string, given: string): void {
    const { variables } = this.client;
    const value = unquoted(given);
    const isPlain = /^[\w.]+$/.test(value) && !given.startsWith('`');
    variables.set(name, isPlain && (variables.get(name) ?? value) === value ? value : HOLE);
    if (value.includes(';')) this.add([notUnderstood([value])]);
  }

  private command(text: string, from: Target | undefined): void {
    const [, isRelative, path] = INCLUDE.exec(text) ?? [];
    const [, database] = SWITCH.exec(text) ?? [];
    if (path !== undefined) {
      const isBeside = isRelative && from?.kind === 'path';
      const file = isBeside ? posix.resolve(posix.dirname(from.value), unquoted(path)) : unquoted(path);
      if (++this.files > MOST_FILES) this.doubt(unknownFact('it includes more files than can be read first'));
      else this.read(fileInput(this.line, known(file)));
    } else if (database !== undefined) {
      const word = known(unquoted(database));
      const target = this.dialect === 'sqlite' ? pathTarget(this.line, word) : nameTarget(word);
      const left = this.action;
      this.action = withTargets(left, { database: target });
      // Being in a database is an action too, which a hold on that whole database meets.
      if (this.line.purpose === 'attempt') this.actions.push(left, this.action);
    } else this.otherCommand(text);
  }

  private otherCommand(text: string): void {
    const [name = '', first = '', ...rest] = text.split(/\s+/);
    if (name === '\\set') this.setVariable(first, rest.join(' '));
    else if (name === '\\gexec') this.add(this.reader.readResults(this.latest.splice(0)));
    else if (/^\\(?:gset|getenv|prompt)$/.test(name)) this.client.variables.clear();
    else if (/^\\copy\b/i.test(name)) {
      for (const piece of statementsIn(text.slice(1), this.dialect)) this.add(this.reader.read(piece));
    } else if (this.dialect === 'mysql' && /^(?:delimiter|\\d)/i.test(name)) {
      this.client.delimiter = unquoted(first || name.slice(2));
      return;
    } else if (/^\.rest/.test(name)) this.add([perhaps('drop table', [HOLE], 'the backup does not have it')]);
    this.add([{ does: name, objects: [], detail: [named(text)], rows: [] }]);
  }
}

export function readSql(line: CommandLine, action: Action, dialect: Dialect, inputs: Input[]): Partial<Reading> {
  const run = new ClientRun(line, action, dialect);
  for (const input of inputs) run.read(input);
  const spreading = line.options.unknown.find((word) => word.splits);
  const hasNoSql = ({ text, alternatives }: Input): boolean => !alternatives && (text?.startsWith('\\set ') ?? true);
  if (spreading && inputs.every(hasNoSql)) run.read({ doubt: unknownWord(spreading.source) });
  // An unknown word here is a database or a value. A statement would show as a doubt of its own.
  const actions = (run.actions.length > 0 ? run.actions : [action]).map(({ unknownOption: _, ...rest }) => rest);
  const acting = actions.filter(
    ({ targets }) => !targets.statement?.some((does) => does.kind === 'name' && ROUTINE.test(does.value)),
  );
  if (line.purpose === 'hold') return { actions: acting.length > 0 ? acting : actions };
  return { actions: withLosses(actions, line.call, line.world) };
}

/** The roles that say which database it is. An attempt that does not say takes the client's default. */
export function serverRoles(
  line: CommandLine,
  given: Record<'host' | 'port' | 'database', Word | undefined>,
  usualPort: string,
): Record<string, Target | undefined> {
  const isHold = line.purpose === 'hold';
  const host = given.host ?? (isHold ? undefined : known('localhost'));
  const port = given.port ?? (isHold ? undefined : known(usualPort));
  return {
    host: host && nameTarget(host, (text) => (text.startsWith('/') ? 'localhost' : hostName(text))),
    port: port && nameTarget(port),
    database: given.database && nameTarget(given.database),
  };
}

/** For a program that only runs a statement on a database of this name, such as `dropdb`. */
export function statementOn(statement: string, name: Word | undefined, quote: '"' | '`'): Input {
  if (name && !name.known) return { doubt: unknownWord(name.source) };
  return { text: `${statement} ${name ? quote + name.text + quote : ''}` };
}

/** A hold on SQL that names no client, as the actions of each client. */
export function readBareSql(text: string, world: World): Action[] {
  return CLIENTS.flatMap(([name, dialect]) => {
    const finish: Finish = (line, action) => readSql(line, action, dialect, [{ text }]);
    return defineGrammar({ name, examples: [], finish }).read(emptyCall(), world, 'hold')?.actions ?? [];
  });
}
