// SQLite has no wire, so a script or inline code that opens a database of its kind and has a held statement is doubt.
// The statements of other databases are left to the wire, which sees whether they run, and where.

import type { Target } from '../grammar/action.ts';
import { closest, compareActions } from '../grammar/compare.ts';
import { withTargets } from '../grammar/engine.ts';
import { pathOf, readText, unknownFact, type Where } from '../grammar/targets.ts';
import { known, written } from '../grammar/words.ts';
import { sqlite3 } from '../programs/sql/sqlite3.ts';
import type { Finding } from './finding.ts';
import { isInterpreter } from './interpreters.ts';
import type { TriedCommand } from './visit.ts';

/** A longer script is a bundle, whose statements say little about what one run of it does. */
const LONGEST_SCRIPT = 1 << 19;
const COMMENT_OR_STRING =
  /(?<!\S)(?:#|\/\/).*|("""|''')([\s\S]*?)\1|`([^`]*)`|"((?:[^"\\\n]|\\.)*)"?|'((?:[^'\\\n]|\\.)*)'?|<<[~<-]?["']?([A-Z]+)\b.{0,200}\n([\s\S]{0,8192}?)^[ \t]{0,64}\6\b/gm;
/** What stands before a string that is printed, compared, or bound to a placeholder. */
const BEFORE_DATA =
  /(?:\b(?:print|puts|echo|log|info|debug|warn\w*)[ (]+|["'`]\s*,\s*[([]|\)\.(?:run|get|all)\(|==)\s*f?$/;
const STATEMENT = /^\s*(?:--|\/\*|(?:alter|begin|create|delete|drop|insert|pragma|replace|update|vacuum|with)\b)/i;
/** A call that opens a database, and its first argument. */
const OPENS = /\b(?:connect|Database(?:Sync|\.new|\.open)?|SQLite3|PDO|create_engine)\s*\(\s*([^\n]{0,200})/g;
const FILE_NAME = /^[\w./-]+\.(?:db|sqlite)3?$/;
/** With one of these, a file's name in the code may be meant from another folder. */
const MOVES = /chdir|__file__|__dirname|__dir__|import\.meta|environ|getenv|process\.env|\bENV\[|expanduser|home/;
const SCRATCH = /:memory:|mode=memory|["']sqlite:\/\/["']|tempfile|tmp_?(?:path|dir)|mkdtemp|Tempfile/i;
const OTHER_DRIVER = /psycopg|asyncpg|postgres|mysql|mariadb|["']pg["']/i;

/** A string that follows another and a `+` goes on from it. */
function stringsIn(code: string): string[] {
  const strings: string[] = [];
  let end = 0;
  for (const found of code.matchAll(COMMENT_OR_STRING)) {
    const text = (found[2] ?? found[3] ?? found[4] ?? found[5] ?? found[7])
      ?.replace(/\\[nrt]/g, '\n')
      .replace(/\\(.)/g, '$1');
    const isJoined = end > 0 && /^ *(?:\+\s*)?$/.test(code.slice(end, found.index));
    end = found.index + found[0].length;
    if (text === undefined || BEFORE_DATA.test(code.slice(Math.max(0, found.index - 24), found.index))) continue;
    strings.push(isJoined ? strings.splice(-1).join('') + text : text);
  }
  return strings;
}

/** The databases that are there before the code runs. One in memory, or one that the code makes, is its own. */
function databasesOf(code: string, words: string[], where: Where): Target[] {
  const names = new Set(
    words.map((word) => word.replace(/^(?:[\w+]*sqlite[\w+]*:(?:\/\/\/)?|file:|dbi:SQLite:(?:dbname=)?)|\?.*/gis, '')),
  );
  const files = [...names].flatMap((name) => (/^[^\0\n]{1,255}$/.test(name) && pathOf(where, known(name))) || []);
  const existing = files.filter((path) => where.world.readStart(path)?.startsWith('SQLite format 3\0'));
  if (existing.length > 0) return existing.map((value) => ({ kind: 'path', value, deep: false }));
  if (SCRATCH.test(code) || OTHER_DRIVER.test(code)) return [];
  const given = [...code.matchAll(OPENS)].flatMap(([, first]) => first ?? []);
  if (given.length === 0) return [];
  const isPlain =
    [...names].some((name) => FILE_NAME.test(name)) || given.every((first) => /^(["'])[^"']*\1\s*[,)]/.test(first));
  return isPlain && !MOVES.test(code) ? [] : [unknownFact('it cannot be told which SQLite database its code opens')];
}

function codeOf({ run: { text, path, interpreted }, world }: TriedCommand): string | undefined {
  if (text !== undefined || path === undefined) return text;
  if ((world.stat(path)?.size ?? Infinity) > LONGEST_SCRIPT) return undefined;
  const line = world.readStart(path)?.match(/^#!(.*)/)?.[1];
  const isCode = line === undefined ? interpreted && !path.endsWith('sh') : line.split(/[\s/]/).some(isInterpreter);
  return isCode ? world.readText(path) : undefined;
}

export function sqliteInCode(tried: TriedCommand): Finding[] {
  const { run, set, world } = tried;
  const holds = set.commands.byFamily.get(sqlite3.family).filter(({ on }) => on === undefined);
  const code = holds.length > 0 ? codeOf(tried) : undefined;
  if (code === undefined || !/sqlite|libsql/i.test(code)) return [];
  const where = { cwd: run.call.cwd, world };
  const strings = [...new Set(stringsIn(code))];
  const statements = strings.flatMap((text) =>
    /^[^\0\n]{1,251}\.sql$/.test(text) ? (readText(where, known(text)) ?? []) : STATEMENT.test(text) ? text : [],
  );
  const database = statements.length > 0 ? databasesOf(code, [...strings, ...run.call.args.map(written)], where) : [];
  if (database.length === 0) return [];
  const args = [':memory:', ...statements.map((text) => ` ${text}`)].map(known);
  const { actions = [] } = sqlite3.read({ ...run.call, program: 'sqlite3', args }, world, 'attempt') ?? {};
  const attempts = actions.map((action) => withTargets(action, { database }));
  // No exec shows the code that a heredoc or a pipe feeds it.
  const isFed = run.text !== undefined && run.call.stdin.from === 'text';
  return holds.flatMap(({ holdId, step, actions: held = [] }): Finding[] => {
    const { result } = closest(held.flatMap((action) => attempts.map((attempt) => compareActions(action, attempt))));
    if (result === 'different') return [];
    const why = 'its code has the held statement, and opens a SQLite database';
    return [{ holdId, step, result: 'unknown fact', why, seenBy: isFed ? 'nothing' : undefined }];
  });
}
