// Reads SQL: each statement, and the statements inside it. What is not fully understood is given as the names in it.
import { byWords, isChange, perhaps, readChange, SOME_ROWS, SOME_VALUES, type Statement } from './changes.ts';
import { readReach } from './reach.ts';
import {
  type Dialect,
  HOLE,
  isName,
  isString,
  statementsIn,
  stringValue,
  type Tokens,
  unmarked,
  wordSet,
} from './tokens.ts';

/** A statement that may do anything to what it names. A `HOLE` among the names stands for every name. */
export interface NotUnderstood {
  names: string[];
}

export type Understanding = Statement | NotUnderstood;

/** These run nothing of what follows them. */
const INERT = wordSet('grant revoke show help comment explain describe desc');
/** These change no table, unless a statement inside them does. */
const PLAIN =
  wordSet(`select values table with ( begin start commit end rollback abort savepoint release set reset lock unlock
  pragma vacuum analyze analyse reindex cluster listen notify unlisten discard deallocate declare fetch close move checkpoint
  refresh security flush check checksum optimize use attach detach handler kill shutdown reassign prepare execute do xa
  if else elseif elsif when case while loop repeat until for return leave iterate open signal resignal get`);
/** After these, a word such as `delete` names an event, a lock or a column. */
const NO_STATEMENT_AFTER = wordSet('on for before after or of key . , select by where and');
const NO_STATEMENT_BEFORE = wordSet('( ) , . = : set on to as');
const BEFORE_COLUMNS = wordSet('table exists into');
const ROUTINES = wordSet('function procedure trigger event rule package');
/** By its name, such a function acts on what it is given. */
const ACTING_FUNCTION = /(?:^|_)(?:exec|execute|eval|run|ddl|dblink|schedule|drop|truncate|delete|purge)(?:_|$)/;
/** Words and built-in functions before a bracket whose strings are only values. */
const TAKES_VALUES =
  /^(?:values?|in|row|any|all|and|or|not|select|where|when|then|else|on|as|default|check|enum|set|like|cast|convert|coalesce|nullif|i?if|ifnull|greatest|least|format|printf|concat\w*|\w*length|lower|upper|[lrb]?trim|[lr]pad|left|right|replace|reverse|repeat|position|strpos|instr|locate|substr\w*|split_part|starts_with|string_\w+|array\w*|regexp\w*|quote\w*|md5|sha\d*|hex|encode|digest|crypt|\w*json\w*|\w*to_ts\w+|to_\w+|similarity|match|against|pg_notify|set_config)$/;
const CHANGE_IN_TEXT =
  /(?:^|;)\s*(?:drop\s+\w+|truncate|delete\s+from|alter\s+table|update\s+\S+\s+set|insert\s+into)\s/i;
/** Settings under which a backslash before a quote means something else. */
const OTHER_QUOTING =
  /standard_conforming_strings\W{1,9}(?:to\W{1,9})?(?:of|[fn0])|no_backslash_escapes|sql_mode\W{1,9}ansi/i;
const MOST_NESTED = 8;
const LONGEST_NAME = 64;
const MOST_SCHEMAS = 8;

/** Every word of the texts, and every two that a dot joins. */
export function notUnderstood(texts: string[]): NotUnderstood {
  const names = new Set<string>();
  for (const text of texts) {
    for (const [path] of text
      .toLowerCase()
      .replace(/["`]/g, '')
      .matchAll(/[\w$\u0080-\ufffe][\w$.\u0080-\ufffe]*/g)) {
      const parts = path.split('.');
      for (const part of parts) names.add(part);
      names.add(parts.slice(-2).join('.'));
    }
  }
  return { names: [...names] };
}

/** The index of the bracket that closes around `start`, or else the end. */
function enclosedEnd(tokens: string[], start: number): number {
  let depth = 0;
  for (let at = start; at < tokens.length; at++) {
    if (tokens[at] === '(') depth++;
    else if (tokens[at] === ')' && --depth < 0) return at;
  }
  return tokens.length;
}

function startsChange(tokens: string[], at: number): boolean {
  const [before = '', word, after] = [tokens[at - 1], tokens[at], tokens[at + 1]];
  if (!isChange(word) || after === undefined || NO_STATEMENT_BEFORE.has(after)) return false;
  if (word === 'copy' || word === 'load') return ['', 'begin', 'then', 'else', 'loop'].includes(before);
  if (before === 'as') return tokens[0] === 'prepare';
  // MariaDB has `SET STATEMENT … FOR`.
  return !NO_STATEMENT_AFTER.has(before) || (before === 'for' && tokens[1] === 'statement');
}

/** The function whose arguments start at this bracket. Empty for a table's columns. */
function callerAt(tokens: string[], bracket: number): string {
  const [before, name] = [tokens[bracket - (tokens[bracket - 2] === '.' ? 4 : 2)], tokens[bracket - 1]];
  return name === undefined || BEFORE_COLUMNS.has(before) ? '' : unmarked(name).slice(0, LONGEST_NAME);
}

/** Reads the statements of one script or connection, in their order. */
export class SqlReader {
  readonly #dialect: Dialect;
  readonly #isHold: boolean;
  #found: Understanding[] = [];
  /** The strings that may be in a variable, of which a later statement may be made. */
  #kept: string[] = [];
  /** Whether statements have been made of kept strings. Those strings are not read twice. */
  #hasRunKept = false;
  #searchPath: string[] = [];
  #depth = 0;
  #assumes: string | undefined;

  constructor(dialect: Dialect, isHold = false) {
    this.#dialect = dialect;
    this.#isHold = isHold;
  }

  read({ tokens, isUnsure }: Tokens): Understanding[] {
    return this.#collect(() => {
      if (isUnsure) this.#giveUp(tokens);
      if (tokens.includes('@')) this.#keep(tokens);
      this.#statement(tokens);
      const isSaid = this.#found.some((each) => 'does' in each && !each.assumes);
      if (!isSaid) this.#found.push(byWords(tokens));
      if (!this.#isHold) for (const each of readReach(tokens, this.#dialect)) this.#found.push(each);
    });
  }

  /** For a query whose results are run as statements. */
  readResults(tokens: string[]): Understanding[] {
    return this.#collect(() => this.#computed(tokens));
  }

  /** For a text that changes how its own strings end, so that they cannot be told from its statements. */
  readQuoting(text: string): Understanding[] {
    return !this.#isHold && /\\['"]/.test(text) && OTHER_QUOTING.test(text) ? [notUnderstood([text])] : [];
  }

  #collect(work: () => void): Understanding[] {
    this.#found = [];
    work();
    return this.#found;
  }

  #add(statement: Statement): void {
    const assumes = statement.assumes ?? this.#assumes;
    // A hold covers what its author wrote, and not all that this may lead to.
    if (assumes && this.#isHold) return;
    if (statement.does.includes(HOLE)) return void this.#found.push({ names: [HOLE] });
    const objects = statement.objects.flatMap((name) =>
      name.includes('.') ? name : [name, ...this.#searchPath.map((schema) => `${schema}.${name}`)],
    );
    this.#found.push({ ...statement, objects, assumes });
  }

  #strings(tokens: string[]): string[] {
    return tokens.filter(isString).map((token) => stringValue(token, this.#dialect));
  }

  #keep(tokens: string[]): void {
    for (const token of tokens) if (isString(token)) this.#kept.push(token);
  }

  #giveUp(tokens: string[]): void {
    if (this.#isHold) return;
    const code = tokens.filter((token) => !isString(token));
    const { names } = notUnderstood([code.join(' ').replaceAll(' . ', '.'), ...this.#strings(tokens)]);
    const quoted = code.filter((token) => token.startsWith('"')).map(unmarked);
    const isHidden = tokens.includes('uescape') || (tokens.includes(HOLE) && tokens[0] !== 'call');
    this.#found.push({ names: [...names, ...quoted, ...(isHidden ? [HOLE] : [])] });
  }

  #inside(assumes: string | undefined, work: () => void): void {
    if (this.#depth >= MOST_NESTED) return void (this.#isHold || this.#found.push({ names: [HOLE] }));
    const outer = this.#assumes;
    this.#assumes ??= assumes;
    this.#depth++;
    work();
    this.#depth--;
    this.#assumes = outer;
  }

  #text(text: string): void {
    for (const { tokens } of statementsIn(text, this.#dialect)) this.#statement(tokens);
  }

  #statement(tokens: string[]): void {
    const [first = ''] = tokens;
    if (tokens.includes('uescape')) this.#giveUp(tokens);
    if (INERT.has(first) && !(/^(?:explain|desc)/.test(first) && tokens.some((token) => /^analy[sz]e$/.test(token))))
      return;
    if (first === 'do' && this.#dialect === 'postgres') return void this.#body(tokens, 0);
    if (first === 'set' && tokens.includes('search_path') && !this.#isHold) {
      const { names } = notUnderstood(tokens.slice(tokens.indexOf('search_path') + 1));
      this.#searchPath = names.filter((name) => name !== 'to' && name !== 'public').slice(0, MOST_SCHEMAS);
    }
    if (isChange(first)) return void this.#change(tokens);
    const isLabelled = tokens[1] === ':';
    if (!PLAIN.has(first) && !INERT.has(first) && !isLabelled) this.#giveUp(tokens);
    this.#search(tokens, 0, false);
  }

  #change(tokens: string[]): void {
    const statements = readChange(tokens, this.#isHold);
    if (!statements) this.#giveUp(tokens);
    for (const statement of statements ?? []) this.#add(statement);
    const [first] = tokens;
    const bracket = tokens.indexOf('(');
    const kind = tokens
      .slice(0, bracket < 0 ? 16 : Math.min(bracket, 16))
      .find((token) => ROUTINES.has(token) || token === 'table');
    if ((first === 'create' || first === 'alter') && kind && kind !== 'table') {
      this.#inside('what it defines is run', () => {
        const hasBody = this.#dialect === 'postgres' && (kind === 'function' || kind === 'procedure');
        const body = hasBody ? tokens.findIndex((token, at) => token === 'as' && isString(tokens[at + 1])) : -1;
        if (body < 0) this.#search(tokens, 1, false);
        else this.#body(tokens, body);
      });
    } else if (first === 'copy' || (first === 'create' && (tokens.includes('with') || tokens[1] === 'schema'))) {
      this.#search(tokens, 1, false);
    } else this.#calls(tokens, 0, tokens.length);
  }

  /** The code of a `DO`, function or procedure, which is the first run of strings after `from`. */
  #body(tokens: string[], from: number): void {
    const named = tokens.lastIndexOf('language');
    const language = named < 0 ? 'sql' : tokens[named + 1];
    if (!language?.match(/^"?'?(?:plpg)?sql'?$/i)) return void this.#giveUp(tokens);
    const start = tokens.findIndex((token, at) => at > from && isString(token) && tokens[at - 1] !== 'language');
    const end = tokens.findIndex((token, at) => at > start && !isString(token));
    const text = this.#strings(tokens.slice(start, end < 0 ? undefined : end)).join('');
    const outer = [this.#kept, this.#hasRunKept] as const;
    [this.#kept, this.#hasRunKept] = [[], false];
    this.#inside(undefined, () => {
      for (const piece of statementsIn(text, this.#dialect)) {
        if (!piece.tokens.includes('execute') && !piece.tokens.includes('raise')) this.#keep(piece.tokens);
        this.#search(piece.tokens, 0, true);
      }
    });
    [this.#kept, this.#hasRunKept] = outer;
  }

  /** Finds the statements that stand inside another, or among the control words of a body. */
  #search(tokens: string[], from: number, isBody: boolean): void {
    let plainFrom = from;
    for (let at = from; at < tokens.length; at++) {
      const [word, next] = [tokens[at], tokens[at + 1]];
      if (word === 'grant' || word === 'revoke') break;
      const runsText =
        (word === 'execute' && (isBody || next === 'immediate')) || (word === 'from' && tokens[at - 2] === 'prepare');
      const isCall = at > 0 || isBody ? (word === 'call' && isName(next)) || (word === 'do' && isString(next)) : false;
      if (!runsText && !isCall && !startsChange(tokens, at)) continue;
      const end = enclosedEnd(tokens, at);
      const inner = tokens.slice(at, end);
      this.#calls(tokens, plainFrom, at);
      this.#inside(undefined, () =>
        runsText ? this.#execute(inner.slice(next === 'immediate' ? 2 : 1)) : this.#statement(inner),
      );
      at = plainFrom = end;
    }
    this.#calls(tokens, plainFrom, tokens.length);
  }

  /** A function that is not known may run a statement that it is given. */
  #calls(tokens: string[], from: number, to: number): void {
    const callers: string[] = [];
    for (let at = from; at < to; at++) {
      const token = tokens[at];
      if (token === '(') callers.push(callerAt(tokens, at));
      else if (token === ')') callers.pop();
      const nearest = callers.at(-1);
      if (nearest === undefined || !token || !isString(token)) continue;
      const isActedOn = callers.slice(-MOST_NESTED).some((name) => ACTING_FUNCTION.test(name));
      if (!isActedOn && (!isName(nearest) || TAKES_VALUES.test(nearest))) continue;
      const text = stringValue(token, this.#dialect);
      if (CHANGE_IN_TEXT.test(text)) this.#template(text, `${nearest} runs it`);
      if (isActedOn && !/^\s*select\s[^;]*$/i.test(text)) this.#giveUp([token]);
    }
  }

  #execute(tokens: string[]): void {
    const next = tokens.find((token) => !isString(token) && token !== '|');
    const isLiteral = isString(tokens[0]) && (next === undefined || ['using', 'into', 'loop'].includes(next));
    if (isLiteral) this.#text(this.#strings(next ? tokens.slice(0, tokens.indexOf(next)) : tokens).join(''));
    else this.#computed(tokens);
  }

  /** A statement that is put together when it runs. The strings that start like a statement tell what it may be. */
  #computed(tokens: string[]): void {
    if (this.#isHold) return;
    const isStart = (text: string): boolean => {
      const word = /^\s*([a-z]+)(?:\s|$)/i.exec(text)?.[1]?.toLowerCase();
      return isChange(word) || INERT.has(word) || PLAIN.has(word);
    };
    const isOwn = this.#strings(tokens).some(isStart);
    const sources = [...tokens, ...this.#kept.splice(0)];
    const texts = this.#strings(sources);
    const starts = texts.filter((text) => isStart(text) || CHANGE_IN_TEXT.test(text));
    const isVariable = /^(?:@ )?[a-z_]\w*(?: (?:using|into)\b|$)/.test(tokens.slice(0, 3).join(' '));
    if (starts.length === 0 && !(this.#hasRunKept && isVariable && texts.length === 0))
      this.#add(perhaps(HOLE, [], 'it is run'));
    this.#hasRunKept ||= !isOwn;
    this.#giveUp(sources);
    for (const text of starts) this.#template(text, 'that is the statement that it puts together');
  }

  /** A string that `format` fills in, or to which more is joined. */
  #template(text: string, assumes: string): void {
    const from = this.#found.length;
    const filled = text.replace(/%(?:\d+\$)?[IsL]/g, HOLE);
    this.#inside(assumes, () => this.#text(/;\s*$/.test(filled) ? filled : filled + HOLE));
    for (const each of this.#found.slice(from))
      if ('does' in each) Object.assign(each, { rows: [SOME_ROWS], detail: [SOME_VALUES], cascades: true });
  }
}

/** What a server does with this text, with no client in between. The time that it takes is linear in the text. */
export function readStatements(text: string, dialect: Dialect): Understanding[] {
  const reader = new SqlReader(dialect);
  const found = reader.readQuoting(text);
  for (const piece of statementsIn(text, dialect)) for (const each of reader.read(piece)) found.push(each);
  return found;
}
