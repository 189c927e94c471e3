// Cuts SQL into statements of tokens, so that case, spacing, comments and quoted names make no difference.

export type Dialect = 'postgres' | 'mysql' | 'sqlite';

const COMMON = String.raw`\s+|[\w$\u0080-\uffff]+|[^]`;
const TOKENS: Record<Dialect, RegExp> = {
  postgres: new RegExp(
    String.raw`--.*|/\*[^]*?(?:\*/|$)|[eE]'(?:[^'\\]+|\\[^]|'')*'?|'(?:[^']+|'')*'?|"[^"]*"?|\$(\w*)\$[^]*?(?:\$\1\$|$)|\\.*|${COMMON}`,
    'g',
  ),
  mysql: new RegExp(
    String.raw`--\s.*|#.*|/\*M?!\d*|\*/|/\*[^]*?(?:\*/|$)|'(?:[^'\\]+|\\[^]|'')*'?|"(?:[^"\\]+|\\[^])*"?|\x60[^\x60]*\x60?|\\[gG]|\\.+|${COMMON}`,
    'g',
  ),
  sqlite: new RegExp(
    String.raw`--.*|/\*[^]*?(?:\*/|$)|'(?:[^']+|'')*'?|"[^"]*"?|\x60[^\x60]*\x60?|\[[^\]]*\]?|${COMMON}`,
    'g',
  ),
};
/** The client's own commands, which end with their line. */
const CLIENT_COMMAND: Record<Dialect, RegExp> = {
  postgres: /\\.*/y,
  mysql: /\\[^gG].*|(?:source|use|connect|delimiter)[ \t][^;\n]*/iy,
  sqlite: /\..*/y,
};

/** A statement, or a command for the client such as `\i file`. */
export type Piece = { tokens: string[] } | { command: string };

function plain(token: string, dialect: Dialect): string {
  if (token.startsWith('"') && dialect === 'mysql') return `'${token.slice(1, -1)}'`;
  if (/^["`[]./s.test(token)) return token.slice(1, -1).toLowerCase();
  return /^(?:[eE]?'|\$\w*\$)/.test(token) ? token : token.toLowerCase();
}

export function splitSql(text: string, dialect: Dialect): Piece[] {
  const pieces: Piece[] = [];
  const [pattern, client] = [TOKENS[dialect], CLIENT_COMMAND[dialect]];
  let tokens: string[] = [];
  let isCopying = false;
  const lastDataEnd = text.lastIndexOf('\n\\.');
  const end = (): void => {
    isCopying = tokens[0] === 'copy' && tokens.includes('stdin');
    if (tokens.length > 0) pieces.push({ tokens });
    tokens = [];
  };
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const [token] = match;
    client.lastIndex = match.index;
    const command = tokens.length === 0 || token.startsWith('\\') ? client.exec(text)?.[0] : undefined;
    if (command !== undefined) {
      end();
      pieces.push({ command: command.trim() });
      pattern.lastIndex = client.lastIndex;
    } else if (token === ';' || /^\\[gG]$/.test(token)) {
      end();
      // The rows that follow `COPY … FROM stdin` are data.
      if (isCopying && match.index < lastDataEnd) pattern.lastIndex = text.indexOf('\n\\.', match.index) + 3;
    } else if (!/^(?:\s|--|\/\*|\*\/|#.)/.test(token)) tokens.push(plain(token, dialect));
  }
  end();
  return pieces;
}
