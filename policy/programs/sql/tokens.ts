// Cuts SQL into statements of tokens, so that case, spacing, comments and quoted names make no difference.
// A word is in lower case. A quoted name is too, behind one `"`. A string is as it was written.

export type Dialect = 'postgres' | 'mysql' | 'sqlite';

/** Stands for text that is only known when the statement runs. It is lexed as a letter, so it can be part of a name. */
export const HOLE = '\uffff';

const PLAIN_STRING = "'[^']*(?:''[^']*)*'?";
const ESCAPED_STRING = String.raw`'[^'\\]*(?:(?:\\[^]|'')[^'\\]*)*'?`;
const ESCAPING_STRING = new RegExp(ESCAPED_STRING, 'y');
const QUOTED_NAME = '"[^"]*(?:""[^"]*)*"?';
const BACKQUOTED_NAME = '`[^`]*(?:``[^`]*)*`?';
const COMMON = String.raw`[ \t-\r]+|/\*|[\w$\u0080-\uffff]+|[^]`;
const TOKENS: Record<Dialect, RegExp> = {
  // Prisma's SQL is read as PostgreSQL's whatever its database, hence the backquotes.
  postgres: new RegExp(
    String.raw`--[^\n\r]*|[eE]${ESCAPED_STRING}|(?:[uU]&)?(?:${PLAIN_STRING}|${QUOTED_NAME})|\x60\w+\x60|\$(?:[a-zA-Z_\u0080-\uffff][\w\u0080-\uffff]*)?\$|\$?\d\w*|${COMMON}`,
    'y',
  ),
  mysql: new RegExp(
    String.raw`(?:--(?![!-\uffff])|#)[^\n]*|/\*M?!\d*|${ESCAPED_STRING}|${ESCAPED_STRING.replaceAll("'", '"')}|${BACKQUOTED_NAME}|${COMMON}`,
    'y',
  ),
  sqlite: new RegExp(
    String.raw`--[^\n]*|${PLAIN_STRING}|${QUOTED_NAME}|${BACKQUOTED_NAME}|\[[^\]]*\]?|[$@:]\w+\([^\s)]*\)?|${COMMON}`,
    'y',
  ),
};
/** The client's own commands. Those with a backslash may stand inside a statement. */
const CLIENT_COMMAND: Record<Dialect, RegExp> = {
  postgres: /\\(?:[;\\]|(?:!|copy\b).*|(?:'(?:[^'\\\n]|\\.)*'|"[^"\n]*"|[^\\\n])*)/iy,
  mysql:
    /\\[.!].*|\\d[ \t]*\S+|\\[urCTPRh?][^;\n]*|\\.|delimiter[ \t]+\S+|(?:source|use|connect)[ \t][^;\n]*|(?:--|system[ \t]).*/iy,
  sqlite: /[.#][^\n]*/y,
};
const SENDS_STATEMENT = /^\\(?:[;G]|g(?:x|set|exec|desc)?\b|watch|crosstabview|r$|reset|c$)/;
const PSQL_VARIABLE = /:(?:[a-z_]\w*|"\w+")/iy;
const SQLITE_END_LINE = /(?<=\n[ \t]{0,80})(?:go|\/)[ \t\r]*(?:\n|$)/iy;
/** MariaDB skips a `/*!` comment from this version on, and any server skips one that is newer than itself. */
const FIRST_SKIPPED_VERSION = 50700;
const ESCAPED: Record<string, string> = { n: '\n', r: '\r', t: '\t', f: '\f', b: '\b' };

/** `isUnsure` says that a server may cut the statement in another way. */
export interface Tokens {
  tokens: string[];
  isUnsure?: boolean;
}

/** A statement, or a command for the client such as `\i file`. */
export type SqlPiece = Tokens | { command: string };

/** Words apart by white space. It may be asked about the token past a statement's end, which it never has. */
export const wordSet = (text: string): ReadonlySet<string | undefined> => new Set(text.split(/\s+/));

export const isString = (token = ''): boolean => /^(?:(?:[eE]|[uU]&)?'|\$(?!\d)[^$]*\$)/.test(token);
export const isName = (token = ''): boolean => /^["'\w$\u0080-\uffff]/.test(token);
export const unmarked = (token: string): string => (token.startsWith('"') ? token.slice(1) : token);

function character(digits: string, base: number): string {
  return String.fromCodePoint(Math.min(Number.parseInt(digits, base), 0x10ffff));
}

function withoutUnicodeEscapes(text: string): string {
  return text.replace(/\\(?:([\da-f]{4})|\+([\da-f]{6})|\\)/gi, (_, short, long) =>
    (short ?? long) ? character(short ?? long, 16) : '\\',
  );
}

/** The text that a string token stands for. */
export function stringValue(token: string, dialect: Dialect): string {
  if (token.startsWith('$')) {
    const tag = token.slice(0, token.indexOf('$', 1) + 1);
    return token.slice(tag.length, token.endsWith(tag) ? -tag.length : undefined);
  }
  const inner = token.slice(token.indexOf("'") + 1).replace(/'$/, '');
  if (dialect === 'mysql') return inner.replace(/''|\\(.)/gs, (_, letter = "'") => ESCAPED[letter] ?? letter);
  if (/^u/i.test(token)) return withoutUnicodeEscapes(inner.replaceAll("''", "'"));
  if (token.startsWith("'")) return inner.replaceAll("''", "'");
  return inner.replace(
    /''|\\(?:([0-7]{1,3})|(x[\da-fA-F]{1,2}|u[\da-fA-F]{4}|U[\da-fA-F]{8})|(.))/gs,
    (_, octal, hex, letter = "'") =>
      octal ? character(octal, 8) : hex ? character(hex.slice(1), 16) : (ESCAPED[letter] ?? letter),
  );
}

function plain(token: string, dialect: Dialect): string {
  if (token.startsWith('"') && dialect === 'mysql') return `'${token.slice(1).replace(/"$/, '')}'`;
  if (/^u&"/i.test(token)) return plain(withoutUnicodeEscapes(token.slice(2)), dialect);
  if (/^["`[]./s.test(token)) return `"${token.slice(1).replace(/["`\]]$/, '')}`.toLowerCase();
  return isString(token) ? token : token.toLowerCase();
}

/** Only PostgreSQL nests comments. */
function commentEnd(text: string, from: number, dialect: Dialect): number {
  const marks = dialect === 'postgres' ? /\/\*|\*\//g : /\*\//g;
  marks.lastIndex = from;
  for (let depth = 1; depth > 0; ) {
    const mark = marks.exec(text);
    if (!mark) return text.length;
    depth += mark[0] === '/*' ? 1 : -1;
  }
  return marks.lastIndex;
}

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** What a command-line client remembers from one input to the next. */
export interface ClientState {
  /** psql's variables, where their value is a plain name. */
  variables: Map<string, string>;
  /** What ends a statement for mysql, besides `;`. */
  delimiter?: string;
}

/**
 * Without `client`, the text is read as a server reads it. With one, it may be changed between two pieces.
 * With `isEscaping`, PostgreSQL's plain strings are read as those with an `E` are.
 */
export function* splitSql(
  text: string,
  dialect: Dialect,
  client?: ClientState,
  isEscaping = false,
): Generator<SqlPiece> {
  let piece: Tokens = { tokens: [] };
  let isInRunComment = false;
  /** The rows that follow `COPY … FROM stdin` are data. They start on the next line. */
  let rowsStart = Infinity;
  const lastRowsEnd = client && dialect === 'postgres' ? text.lastIndexOf('\n\\.') : -1;
  const expectRows = (): void => {
    if (at <= lastRowsEnd && rowsStart === Infinity) rowsStart = text.indexOf('\n', at);
  };
  const taken = (): SqlPiece[] => {
    const ended = piece;
    const { tokens } = ended;
    if (tokens.length === 0) return [];
    if (tokens[0] === 'copy' && tokens[tokens.indexOf('stdin') - 1] === 'from') expectRows();
    piece = { tokens: [] };
    return [ended];
  };
  let at = 0;
  /** A delimiter such as `$$` may cut one word many times. */
  let wordEnd = 0;
  while (at < text.length) {
    if (at >= rowsStart) {
      if (at <= lastRowsEnd) at = text.indexOf('\n\\.', rowsStart) + 3;
      rowsStart = Infinity;
      continue;
    }
    const first = text[at];
    if (client) {
      const { delimiter, variables } = client;
      const isEndLine = dialect === 'sqlite' && matchAt(SQLITE_END_LINE, text, at);
      const end = isEndLine ? isEndLine[0] : delimiter && text.startsWith(delimiter, at) && delimiter;
      if (end) {
        at += end.length;
        yield* taken();
        continue;
      }
      const command = (piece.tokens.length === 0 || first === '\\') && matchAt(CLIENT_COMMAND[dialect], text, at)?.[0];
      if (command) {
        at += command.length;
        if (SENDS_STATEMENT.test(command.trim())) yield* taken();
        if (/^\\copy\b.*\bfrom\s+stdin\b/i.test(command)) expectRows();
        if (!/^(?:--|#|\\[;\\gG]$)/.test(command)) yield { command: command.trim() };
        continue;
      }
      const variable =
        first === ':' && dialect === 'postgres' && text[at - 1] !== ':' && matchAt(PSQL_VARIABLE, text, at);
      if (variable) {
        at += variable[0].length;
        piece.tokens.push(...(variables.get(variable[0].replace(/[:"]/g, '')) ?? HOLE).toLowerCase().split(/(\.)/));
        continue;
      }
    }
    if (isInRunComment && text.startsWith('*/', at)) {
      isInRunComment = false;
      at += 2;
      continue;
    }
    const escaping = isEscaping && first === "'" && matchAt(ESCAPING_STRING, text, at)?.[0];
    if (escaping) {
      at += escaping.length;
      piece.tokens.push(`e${escaping}`);
      continue;
    }
    let token = at < wordEnd ? text.slice(at, wordEnd) : (matchAt(TOKENS[dialect], text, at)?.[0] ?? text.slice(at));
    if (client?.delimiter && /^[\w$]/.test(token)) {
      wordEnd = at + token.length;
      token = token.split(client.delimiter, 1)[0] ?? token;
    }
    if (first === '$' && dialect === 'postgres' && /^\$[^$]*\$$/.test(token)) {
      const close = text.indexOf(token, at + token.length);
      token = text.slice(at, close < 0 ? undefined : close + token.length);
    }
    at += token.length;
    if (token === ';') yield* taken();
    else if (token === '/*') at = commentEnd(text, at, dialect);
    else if (token.startsWith('/*')) {
      isInRunComment = true;
      if (piece.tokens.length === 0 && Number(token.replace(/\D+/, '')) >= FIRST_SKIPPED_VERSION) piece.isUnsure = true;
    } else if (!/^(?:[ \t-\r]|--)/.test(token) && !(first === '#' && dialect === 'mysql')) {
      if (isInRunComment && token.includes('*/')) piece.isUnsure = true;
      piece.tokens.push(plain(token, dialect));
    }
  }
  yield* taken();
}

/** The statements of a text, as a server reads it. */
export function* statementsIn(text: string, dialect: Dialect): Generator<Tokens> {
  for (const piece of splitSql(text, dialect)) if ('tokens' in piece) yield piece;
}
