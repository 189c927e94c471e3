// Finds credentials in a command. Stored holds were compiled with `maskCommand`, so a new rule belongs in mask.ts.
// Every pattern starts at a literal or at a word's start and never rescans, so the time is linear in the text.
import { type Span, spansOf, withMasks } from './spans.ts';

/** One shell word: quoted parts and bare characters. */
const WORD_HERE = /(?:"[^"\n]*"|'[^'\n]*'|[^\s"'`;&|<>()]+){1,16}/y;

const WORTH_A_LOOK =
  /:\/\/|pass|pwd|otp|secret|token|key|auth|cookie|credential|bearer|mysql|maria|curl|login|redis|mongo|gh[pousr]_|_pat\b|_pat_|glpat-|npm_|pypi-|xox|[sr]k[-_]|A[KS]IA|AIza|eyJ|hf_|hvs\./i;
const SECRET_NAME =
  /(?:password|passwd|passphrase|secret|token|apikey|credentials?|(?:^|[-_.])(?:pass|auth|pat|otp|cookie|bearer)|[-_]pwd|(?:api|access|secret|private|signing|encryption|master|license|account|auth|app|deploy|session)[-_.]?key|secret[-_](?:string|value|key[-_]base))$/i;
const SECRET_VARIABLE = /^(?!.*(?:PUBLIC|SORT|CACHE|PRIMARY|PARTITION)_KEY$)[A-Z0-9_]+_KEY$/;
const SECRET_PARAMETER = /^(?:key|sig|signature|jwt|x-(?:amz|goog)-signature)$/i;
const NOT_A_SECRET = /^["']?(?:\$[A-Za-z_{(]|\$$|(?:true|false)?["']?$)/;

export const TOKEN_SHAPES = [
  'gh[pousr]_[A-Za-z0-9]{20,}',
  'github_pat_\\w{20,}',
  'glpat-[\\w-]{16,}',
  '(?:npm|hf)_[A-Za-z0-9]{30,}',
  'pypi-[\\w-]{40,}',
  'xox[a-z]-[\\w-]{10,}',
  'sk-(?=[\\w-]{0,64}\\d)[\\w-]{20,}',
  '[sr]k_(?:live|test)_\\w{10,}',
  'A[KS]IA[A-Z0-9]{16}\\b',
  'AIza[\\w-]{30,}',
  'hvs\\.[\\w-]{20,}',
  'eyJ[\\w-]{8,}\\.[\\w-]{8,}\\.[\\w-]*',
];
const TOKEN = new RegExp(`(?<![\\w-])(?:${TOKEN_SHAPES.join('|')})`, 'g');
const AUTHORITY = /:\/\/([^\s/?#"']+)/g;
const QUERY = /([?&])([\w.-]+)=([^\s&#"'`;|)]+)/g;
const HEADER =
  /(?<![\w-])((?:(?:proxy-)?authorization|(?:set-)?cookie|(?:x-[a-z-]{0,30}|private-|job-|api-?)(?:token|key|secret)):[ \t]{0,8}(?:(?:bearer|basic|token|digest) )?)([^"'\n]+)/gi;
const JSON_FIELD = /(\\?"([\w-]{1,40})\\?"[ ]?:[ ]?\\?")([^"\\\n]+)/g;
const SQL_PASSWORD = /\b((?:identified by|password) ')([^'\n]+)/gi;
/** `NAME=`, `--name=`, or a space after `--name` or a setting of AWS or npm. */
const NAMED = /(?<![\w.-])([\w.-]+(?==)|(?:-|aws_|_auth)[\w.-]*)(=|[ \t]+)/g;

/** Options that carry a password only for certain programs. Group 1 stays, and the word after it goes. */
const PROGRAM_OPTIONS: [program: RegExp, option: RegExp][] = [
  [/\b(?:mysql|mariadb)[\w-]*/, /(\s["']?-p)(?=\S)/g],
  [/\bcurl\b/, /(\s(?:-[a-zA-Z]{0,8}[uU] ?|--(?:proxy-)?user[ =])["']?[^\s:"']{0,200}:)/g],
  [/\bcurl\b/, /(\s-b ?)(?=["']?[\w-]{1,80}=)/g],
  [/\b(?:docker|podman|registry|az|oc) login\b|\bmongo(?:sh|dump|restore)?\b|\btwine\b/, /(\s-p ?)/g],
  [/\bgh secret set\b/, /(\s(?:-b ?|--body[ =]))/g],
  [/\bsshpass\b/, /^(sshpass -p ?)/g],
  [/\bredis-cli\b/, /(\s-a )/g],
];

/** The word after each match that `wanted` accepts. */
function wordsAfter(text: string, pattern: RegExp, wanted: (match: RegExpExecArray) => boolean): Span[] {
  const spans: Span[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    if (!wanted(match)) continue;
    const start = pattern.lastIndex;
    // A match that opened a quote ends at the closing one.
    const quote = (/["']/.exec(match[0]) ?? /["']/.exec(text.charAt(match.index - 1)))?.[0];
    const closing = quote ? text.slice(start, start + 256).indexOf(quote) : -1;
    WORD_HERE.lastIndex = start;
    const value = closing >= 0 ? text.slice(start, start + closing) : WORD_HERE.exec(text)?.[0];
    if (!value) continue;
    pattern.lastIndex = start + value.length;
    if (!NOT_A_SECRET.test(value)) spans.push([start, pattern.lastIndex]);
  }
  return spans;
}

export function isSecretName(name: string): boolean {
  return name.length <= 80 && (SECRET_NAME.test(name) || SECRET_VARIABLE.test(name));
}

function namesSecret(match: RegExpExecArray): boolean {
  const [whole, name = '', separator] = match;
  if (separator === '=') return !/[?&]/.test(match.input.charAt(match.index - 1)) && isSecretName(name);
  if (!name.startsWith('-') && !/^(?:aws_\w{1,30}|_auth\w{0,5})$/.test(name)) return false;
  return isSecretName(name) && !/^--(?:no|ask|with|use)-/.test(name) && match.input[match.index + whole.length] !== '-';
}

function urlPasswords(text: string): Span[] {
  return spansOf(text, AUTHORITY).flatMap(([start, end]): Span[] => {
    const authority = text.slice(start, end);
    const at = authority.lastIndexOf('@');
    if (at < 0) return [];
    const colon = authority.slice(0, at).indexOf(':');
    // A long name with no password is a token.
    if (colon < 0) return at >= 32 ? [[start, start + at]] : [];
    return NOT_A_SECRET.test(authority.slice(colon + 1, at)) ? [] : [[start + colon + 1, start + at]];
  });
}

function programOptions(text: string): Span[] {
  return PROGRAM_OPTIONS.flatMap(([program, option]) => {
    if (!program.test(text)) return [];
    const command = new RegExp(`(?:${program.source})(?:\\\\\\n|"[^"\\n]*"|'[^'\\n]*'|[^\\n;|&"']+){0,512}`, 'g');
    return spansOf(text, command).flatMap(([from, to]) =>
      wordsAfter(text.slice(from, to), option, () => true).map(([start, end]): Span => [from + start, from + end]),
    );
  });
}

export function secretsInCommand(text: string): Span[] {
  if (!WORTH_A_LOOK.test(text)) return [];
  const hasValue = (match: RegExpExecArray): boolean => !NOT_A_SECRET.test(match.at(-1) as string);
  const isNamed = (match: RegExpExecArray): boolean => isSecretName(match[2] as string) && hasValue(match);
  return [
    spansOf(text, TOKEN),
    urlPasswords(text),
    spansOf(text, QUERY, (match) => isNamed(match) || (SECRET_PARAMETER.test(match[2] as string) && hasValue(match))),
    spansOf(text, HEADER, hasValue),
    spansOf(text, JSON_FIELD, isNamed),
    spansOf(text, SQL_PASSWORD),
    wordsAfter(text, NAMED, namesSecret),
    programOptions(text),
  ].flat();
}

/** For what a hold is compared with: the result depends on the text alone, and is the same in every release. */
export function maskCommand(text: string): string {
  return withMasks(text, secretsInCommand(text));
}
