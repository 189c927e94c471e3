// Quoting for shells: `shellLine` for a shell to run, `quoteArgv` for people to read.
const PLAIN = /^[\p{L}\p{N}_@%+=:,./-]+$/u;
const INVISIBLE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u;
const SPECIAL_AS_PROGRAM =
  /^(\w+\+?=|(if|then|elif|else|fi|for|select|in|while|until|do|done|case|esac|function|coproc|time)$)/;
const SHORT_ESCAPES: Record<string, string> = { '\n': '\\n', '\t': '\\t', '\r': '\\r', '\\': '\\\\', "'": "\\'" };

function escapeCharacter(character: string): string {
  const short = SHORT_ESCAPES[character];
  if (short) return short;
  if (!INVISIBLE.test(character)) return character;
  return [...Buffer.from(character)].map((byte) => `\\x${byte.toString(16).padStart(2, '0')}`).join('');
}

/** Quotes in the one way that every POSIX shell reads. */
export function singleQuote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** A word for any POSIX shell. A plain one stays bare, so `NAME=value` is still an assignment. */
export function shellWord(text: string): string {
  return PLAIN.test(text) ? text : singleQuote(text);
}

export function shellLine(words: readonly string[]): string {
  return words.map(shellWord).join(' ');
}

/** One shell word on one line. Characters that a terminal would hide or obey are spelled out. */
export function quoteWord(text: string): string {
  if (PLAIN.test(text)) return text;
  if (INVISIBLE.test(text)) return `$'${[...text].map(escapeCharacter).join('')}'`;
  return text.includes("'") && !/["$`\\!]/.test(text) ? `"${text}"` : singleQuote(text);
}

/** A command line that people can read and that bash turns back into the same argv. */
export function quoteArgv(argv: readonly string[]): string {
  return argv
    .map((text, index) =>
      index === 0 && PLAIN.test(text) && SPECIAL_AS_PROGRAM.test(text) ? singleQuote(text) : quoteWord(text),
    )
    .join(' ');
}
