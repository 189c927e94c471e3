// Masks what looks like a credential in a command before it is recorded.
// Every pattern starts at a literal or at a word's start and never rescans, so the time is linear in the text.

const MASK = '***';
/** One shell word: quoted parts and bare characters. */
const WORD_HERE = /(?:"[^"\n]*"|'[^'\n]*'|[^\s"'`;&|<>()]+){1,16}/y;

const WORTH_A_LOOK =
  /:\/\/|pass|pwd|otp|secret|token|key|auth|cookie|credential|bearer|mysql|maria|curl|login|redis|mongo|gh[pousr]_|_pat\b|_pat_|glpat-|npm_|pypi-|xox|[sr]k[-_]|A[KS]IA|AIza|eyJ|hf_|hvs\./i;
const SECRET_NAME =
  /(?:password|passwd|passphrase|secret|token|apikey|credentials?|(?:^|[-_.])(?:pass|auth|pat|otp|cookie|bearer)|[-_]pwd|(?:api|access|secret|private|signing|encryption|master|license|account|auth|app|deploy|session)[-_.]?key|secret[-_](?:string|value|key[-_]base))$/i;
const SECRET_VARIABLE = /^(?!.*(?:PUBLIC|SORT|CACHE|PRIMARY|PARTITION)_KEY$)[A-Z0-9_]+_KEY$/;
const SECRET_PARAMETER = /^(?:key|sig|signature|jwt|x-(?:amz|goog)-signature)$/i;
const NOT_A_SECRET = /^["']?(?:\$[A-Za-z_{(]|\$$|(?:true|false)?["']?$)/;

const TOKEN_SHAPES = new RegExp(
  `(?<![\\w-])(?:${[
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
  ].join('|')})`,
  'g',
);
const PRIVATE_KEY = /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)(?:[^-]+|-(?!----)){1,64}/g;
const URL_USER = /(:\/\/)([^\s/?#"']+)/g;
const QUERY = /([?&])([\w.-]+)=([^\s&#"'`;|)]+)/g;
const HEADER =
  /(?<![\w-])((?:(?:proxy-)?authorization|(?:set-)?cookie|(?:x-[a-z-]{0,30}|private-|job-|api-?)(?:token|key|secret)):[ \t]{0,8}(?:(?:bearer|basic|token|digest) )?)([^"'\n]+)/gi;
const JSON_FIELD = /(\\?"([\w-]{1,40})\\?"[ ]?:[ ]?\\?")([^"\\\n]+)/g;
const SQL_PASSWORD = /\b((?:identified by|password) ')[^'\n]+/gi;
/** `NAME=`, `--name=`, or `--name` and a space. */
const NAMED = /(?<![\w.-])([\w.-]+)(=|[ \t]+)/g;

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

/** Masks the word after each match that `wanted` accepts. */
function maskAfter(text: string, pattern: RegExp, wanted: (match: RegExpExecArray) => boolean): string {
  let result = '';
  let copied = 0;
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    if (!wanted(match)) continue;
    const start = pattern.lastIndex;
    // A match that opened a quote ends at the closing one.
    const quote =
      /["']/.exec(match[0])?.[0] ?? (/["']/.test(text[match.index - 1] ?? '') ? text[match.index - 1] : undefined);
    const closing = quote ? text.slice(start, start + 256).indexOf(quote) : -1;
    WORD_HERE.lastIndex = start;
    const value = closing >= 0 ? text.slice(start, start + closing) : WORD_HERE.exec(text)?.[0];
    if (!value) continue;
    pattern.lastIndex = start + value.length;
    if (NOT_A_SECRET.test(value)) continue;
    result += text.slice(copied, start) + MASK;
    copied = pattern.lastIndex;
  }
  return result + text.slice(copied);
}

export function isSecretName(name: string): boolean {
  return name.length <= 80 && (SECRET_NAME.test(name) || SECRET_VARIABLE.test(name));
}

function namesSecret(match: RegExpExecArray): boolean {
  const [whole, name = '', separator] = match;
  if (separator === '=') return !/[?&]/.test(match.input[match.index - 1] ?? '') && isSecretName(name);
  if (!name.startsWith('-') && !/^(?:aws_\w{1,30}|_auth\w{0,5})$/.test(name)) return false;
  return isSecretName(name) && !/^--(?:no|ask|with|use)-/.test(name) && match.input[match.index + whole.length] !== '-';
}

function maskUser(whole: string, slashes: string, authority: string): string {
  const at = authority.lastIndexOf('@');
  if (at < 0) return whole;
  const colon = authority.slice(0, at).indexOf(':');
  // A long name with no password is a token.
  if (colon < 0) return at >= 32 ? slashes + MASK + authority.slice(at) : whole;
  if (NOT_A_SECRET.test(authority.slice(colon + 1, at))) return whole;
  return slashes + authority.slice(0, colon + 1) + MASK + authority.slice(at);
}

function maskProgramOptions(text: string): string {
  let result = text;
  for (const [program, option] of PROGRAM_OPTIONS) {
    if (!program.test(result)) continue;
    const command = new RegExp(`(?:${program.source})(?:\\\\\\n|"[^"\\n]*"|'[^'\\n]*'|[^\\n;|&"']+){0,512}`, 'g');
    result = result.replace(command, (words) => maskAfter(words, option, () => true));
  }
  return result;
}

export function maskSecrets(command: string): string {
  if (!WORTH_A_LOOK.test(command)) return command;
  const keep = (whole: string, start: string, value: string): string =>
    NOT_A_SECRET.test(value) ? whole : start + MASK;
  const masked = command
    .replace(PRIVATE_KEY, `$1${MASK}`)
    .replace(TOKEN_SHAPES, MASK)
    .replace(URL_USER, maskUser)
    .replace(QUERY, (whole, mark: string, name: string, value: string) =>
      isSecretName(name) || SECRET_PARAMETER.test(name) ? keep(whole, `${mark}${name}=`, value) : whole,
    )
    .replace(HEADER, keep)
    .replace(JSON_FIELD, (whole, start: string, name: string, value: string) =>
      isSecretName(name) ? keep(whole, start, value) : whole,
    )
    .replace(SQL_PASSWORD, `$1${MASK}`);
  return maskProgramOptions(maskAfter(masked, NAMED, namesSecret));
}
