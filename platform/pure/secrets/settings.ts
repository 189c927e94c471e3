// Finds the value of a secret's name in a line of INI, TOML, YAML, JSON or code, and tells it from prose.
import { isSecretName } from './commands.ts';
import { type Span, spansOf } from './spans.ts';

/** The end of a name that may be a secret's, its closing quote, and the sign that gives it a value. */
const ASSIGNMENT =
  /(?:pass(?:word|wd|phrase)?|pwd|secret(?:[-_](?:string|value))?|token|key(?:[-_]base|-data)?|credentials?|auth|pat|otp|cookie|bearer)(?=(\\?["']\]?)?([ \t]{0,40}(?::=|=>|=|:)[ \t]{0,40}))/gi;
const NAME_CHARACTER = /[\w.-]/;
const LONGEST_NAME = 80;
/** These are ordinary words too, so by themselves they name only a value that looks made up. */
const WEAK_NAME = /^(?:pass|auth|pat|otp|cookie|bearer|credentials?)$/i;
/** What may stand before a setting on its line: indentation, a list's or a diff's mark, a line's number. */
const LINE_START = /(?:^|[\n\r])[ \t\d:+>#-]*(?:export )?["']?$/;
const LOOK_BACK = 60;

const QUOTED = /"((?:[^"\\\n]|\\.){0,8192})"|'([^'\n]{0,8192})'|\\"([^"\\\n]{0,8192})\\"/y;
const BARE = /(?:[^\s\\]|\\(?![nr"])){1,8192}/y;
const BARE_IN_JSON = /[^\s,}\]]{1,8192}/y;
const REST_OF_LINE = /(?:[^\r\n#\\ ]| (?![#\s])){1,256}/y;
const BLOCK = /[|>][-+]?\r?\n([ \t]{1,80})(\S[^\r\n]*(?:\r?\n\1[^\r\n]+){0,200})/y;
const ENDS_CLAUSE = /["'`]?[ \t]{0,40}(?:$|[\r\n#;,}]|\\n)/y;
const CLOSERS = `,;:.)}"'\``;

const WORD = /^(?:[A-Z]?[a-z]{1,24}(?:['’-][a-z]{1,24}){0,3}|[A-Z]{1,12})$/;
const REFERENCE = /^(?:\$[A-Za-z_{(]|\{\{|<[\w -]+>$)/;
/** A comparison, a structure, a call, a member or a path. */
const CODE = /^(?:[=>{[(]|[A-Za-z_][A-Za-z_.]{0,80}[([<]|[A-Za-z_]+(?:\.[A-Za-z_]+){1,8}$|(?:~|\.{1,2})\/|https?:\/\/)/;

/** Forms whose name and value are apart: a Kubernetes variable, an XML element, and a line of .netrc. */
const NAMED_ELSEWHERE = [
  /\bname: ["']?([\w.-]{1,80})["']?\r?\n[ \t]{1,80}value: ["']?([^\s"']+)/g,
  /<([\w.-]{1,80})>([^<\s]{1,8192})(?=<\/)/g,
  /\bmachine \S{1,200}\s{1,20}login \S{1,200}\s{1,20}(password) (\S+)/g,
];

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

interface Setting {
  name: string;
  /** With the spaces around it. */
  sign: string;
  isNameQuoted: boolean;
  /** What is before the name, if that is the first on its line. */
  lead: string | undefined;
}

function bareValue(text: string, start: number, { name, sign, isNameQuoted, lead }: Setting): Span | undefined {
  const given = matchAt(isNameQuoted ? BARE_IN_JSON : BARE, text, start)?.[0] ?? '';
  let length = given.length;
  while (length > 0 && CLOSERS.includes(given.charAt(length - 1))) length--;
  const value = given.slice(0, length);
  if (length < 3 || REFERENCE.test(value) || CODE.test(value)) return undefined;
  const span: Span = [start, start + length];
  const isLast = matchAt(ENDS_CLAUSE, text, span[1]) !== null;
  // In a command, the shell's own signs end the value. That reading is in commands.ts.
  if (sign === '=') return lead !== undefined && isLast && !/[;|]|&&/.test(value) ? span : undefined;
  if (WEAK_NAME.test(name)) return name !== 'PASS' && /\d/.test(value) && length >= 6 && isLast ? span : undefined;
  if (!WORD.test(value)) return span;
  if (isLast) return lead !== undefined || sign.includes('=') || !/^[A-Z]?[a-z]+$/.test(name) ? span : undefined;
  const isPhrase = lead !== undefined && /pass/i.test(name) && (sign.includes('=') || lead.endsWith('  '));
  return isPhrase ? [start, start + (matchAt(REST_OF_LINE, text, start)?.[0].length ?? length)] : undefined;
}

function valueAt(text: string, start: number, setting: Setting): Span | undefined {
  // `token:main` is a refspec, a tag or a place in a file.
  if (setting.sign === ':' && !setting.isNameQuoted && !/["']/.test(text.charAt(start))) return undefined;
  const quoted = matchAt(QUOTED, text, start);
  if (quoted) {
    const value = (quoted[1] ?? quoted[2] ?? quoted[3]) as string;
    const from = start + (quoted[0].length - value.length) / 2;
    // A quote with a space after it closes a prompt, as in `ask("Password: ", "x")`.
    return /^[^\s,)]/.test(value) && !REFERENCE.test(value) ? [from, from + value.length] : undefined;
  }
  const block = matchAt(BLOCK, text, start);
  if (block) return [BLOCK.lastIndex - (block[2] as string).length, BLOCK.lastIndex];
  return bareValue(text, start, setting);
}

export function secretsInSettings(text: string): Span[] {
  const spans: Span[] = [];
  ASSIGNMENT.lastIndex = 0;
  for (let match = ASSIGNMENT.exec(text); match; match = ASSIGNMENT.exec(text)) {
    const [, quote = '', sign = ''] = match;
    const end = ASSIGNMENT.lastIndex;
    let start = match.index;
    while (end - start <= LONGEST_NAME && NAME_CHARACTER.test(text.charAt(start - 1))) start--;
    const name = text.slice(text[start - 1] === '\\' ? start + 1 : start, end);
    if (!isSecretName(name) && name !== 'client-key-data') continue;
    const lead = LINE_START.exec(
      (start > LOOK_BACK ? '…' : '') + text.slice(Math.max(0, start - LOOK_BACK), start),
    )?.[0];
    if (sign === '=' && lead === undefined && !quote) continue;
    const span = valueAt(text, end + quote.length + sign.length, { name, sign, isNameQuoted: quote !== '', lead });
    if (!span) continue;
    spans.push(span);
    ASSIGNMENT.lastIndex = span[1];
  }
  const isSecret = ([, name, value]: string[]): boolean =>
    isSecretName(name as string) && !REFERENCE.test(value as string);
  return spans.concat(...NAMED_ELSEWHERE.map((pattern) => spansOf(text, pattern, isSecret)));
}
