// What a tool's arguments ask of a server or a shell. A remote MCP server is beyond the gate, so only the hook sees this.
// No server is known by its name: a value counts by its key, by its own form, and by the words in the tool's name.
import { shellWord } from '../../../platform/pure/quote.ts';
import { plainWords } from '../../grammar/inputs.ts';
import { written } from '../../grammar/words.ts';
import type { Dialect } from '../../programs/sql/tokens.ts';
import type { Message } from '../message.ts';
import { fieldsIn, pick, type ToolFields, textAt, wordsOfName } from './fields.ts';

/** A tool with one of these in its name keeps, finds or discusses text, and does not run it. */
const MENTIONS =
  /\b(?:search|find|grep|lookup|docs?|documentation|ask|notes?|memory|memories|remember|issues?|comments?|messages?|todo|explain|lint|format|validate|save|think|thinking|translate|suggest|generate)\b/;
const RUNS_FOR_SURE = /\b(?:exec|execute|run) (?:\w+ )?(?:sql|statements?|commands?|cmd|shell)\b/;
const RUNS_SQL = /\b(?:exec|execute|run|sql|query|transaction|migrate)\b/;
const DIALECTS: [Dialect, RegExp][] = [
  ['postgres', /\b(?:postgres\w*|pg|psql|supabase|neon)\b/],
  ['mysql', /\b(?:mysql|mariadb)\b/],
  ['sqlite', /\b(?:sqlite3?|libsql|turso|d1)\b/],
];
const SQL_KEY = /sql|quer(?:y|ies)$|statements?$|^(?:stmt|ddl|migration|script|commands?|input|code)$/;
/** Whatever the tool, these only accompany what it runs. */
const ASIDE_KEY =
  /(?:name|title|description|comment|reason|explanation|note|message|prompt|params|parameters|values|bindings)$/;
const SQL_START =
  /^(?:--|\/\*|(?:alter|begin|call|copy|create|delete|do|drop|exec|execute|explain|grant|insert|lock|merge|pragma|prepare|reindex|rename|replace|revoke|select|set|start|truncate|update|use|vacuum|with)\b)/i;
const COMMAND_KEY = /^(?:shell|bash|cli|redis)?(?:commands?|cmd|commandline|script|argv)$/;
/** What a request carries is for its server to keep, and is not the tool's to run. */
const CARRIED_KEY =
  /^(?:body|data|json|payload|headers|files|rows|records?|documents?|params|parameters|values|bindings)$/;

const textsOf = (value: unknown): string[] => [value].flat().filter((each) => typeof each === 'string');

/** The arguments themselves, and each object inside them, as in a batch. */
function levelsOf(input: unknown): ToolFields[] {
  const levels = [fieldsIn(input)];
  for (const level of levels)
    for (const [key, value] of level) {
      const isWrapper = level.size === 1 && !Array.isArray(value);
      for (const each of CARRIED_KEY.test(key) && !isWrapper ? [] : [value].flat())
        if (typeof each === 'object' && each !== null) levels.push(fieldsIn(each));
    }
  return levels;
}

function statementsIn(fields: ToolFields, name: string, database: string | undefined): Message[] {
  const named = DIALECTS.filter(([, pattern]) => pattern.test(name));
  const isAnyKey = named.length > 0 || RUNS_SQL.test(name);
  const texts = [...fields]
    .filter(([key]) => SQL_KEY.test(key) || (isAnyKey && !ASIDE_KEY.test(key)))
    .flatMap(([key, value]) => textsOf(value).filter((text) => key === 'sql' || SQL_START.test(text.trimStart())));
  return (named.length > 0 ? named : DIALECTS).flatMap(([dialect]) =>
    // SQLite's database is a file, which a name does not give.
    texts.map(
      (text): Message => ({ kind: 'sql', dialect, text, database: dialect === 'sqlite' ? undefined : database }),
    ),
  );
}

/** Each command as one text. A list under a singular key is one command's words, and so is `args` beside it. */
function commandsIn(fields: ToolFields): string[] {
  const args = textsOf(pick(fields, 'args', 'arguments'));
  const rest = Array.isArray(pick(fields, 'args', 'arguments')) ? args.map(shellWord) : args;
  return [...fields].flatMap(([key, value]) => {
    const texts = COMMAND_KEY.test(key) ? textsOf(value) : [];
    if (texts.length === 0 || key.endsWith('commands')) return texts;
    return [...(Array.isArray(value) ? texts.map(shellWord) : texts), ...rest].join(' ');
  });
}

/** A Redis server's tools are often its commands, each under its own name. */
function redisCommandsIn(fields: ToolFields, name: string, commands: string[]): Message[] {
  const spelled = commands.map((text) => plainWords(text)?.map(written) ?? text.trim().split(/\s+/));
  const [, tool] = /\b(?:redis|valkey) (?:\S+ )*?(flush \w+|\w+)$/.exec(name.replace(/ keys?$/, '')) ?? [];
  const keys = textsOf(pick(fields, 'key', 'keys', 'name'));
  const own = tool && commands.length === 0 ? [[tool.replace(' ', '').replace(/^delete$/, 'del'), ...keys]] : [];
  const database = Number(textAt(fields, 'db', 'database')) || 0;
  return [...spelled, ...own].map((words) => ({ kind: 'redis', database, words }));
}

function requestsIn(fields: ToolFields, name: string): Message[] {
  const url = textAt(fields, 'url', 'uri', 'endpoint');
  const method =
    textAt(fields, 'method', 'httpmethod', 'verb') ?? /\b(?:post|put|patch|delete)(?= request$|$)/.exec(name)?.[0];
  if (!method || !url || !/^https?:\/\//i.test(url) || !URL.canParse(url)) return [];
  const body = pick(fields, 'body', 'data', 'json', 'payload') ?? '';
  const text = typeof body === 'string' ? body : JSON.stringify(body);
  return [{ kind: 'http', method: method.toUpperCase(), url, headers: {}, body: { text, isWhole: true } }];
}

/** `tool` is the host's own name for it. `commands` are shell text. */
export function readArguments(tool: string, input: unknown): { messages: Message[]; commands: string[] } {
  const name = wordsOfName(tool);
  const own = wordsOfName(tool.replace(/^mcp__.+?__/, ''));
  const levels = levelsOf(input);
  const messages = levels.flatMap((fields) => requestsIn(fields, own));
  if (pick(fieldsIn(input), 'repo', 'projectid')) messages.push({ kind: 'forge tool', name: tool, input });
  // `EXPLAIN ANALYZE` runs its statement.
  const runs = RUNS_FOR_SURE.test(own) || !MENTIONS.test(own) || levels[0]?.get('analyze') === true;
  const commands = runs ? levels.flatMap(commandsIn) : [];
  const database = levels[0] && textAt(levels[0], 'database', 'databasename', 'dbname', 'db');
  const asked = (runs ? levels : []).flatMap((fields) => [
    ...statementsIn(fields, name, database),
    ...redisCommandsIn(fields, name, commandsIn(fields)),
  ]);
  return { messages: [...messages, ...asked], commands };
}
