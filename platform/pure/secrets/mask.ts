// The mask that every way out passes. Each pattern looks only a bounded way ahead or never rescans, so time is linear.
import { secretsInCommand, TOKEN_SHAPES } from './commands.ts';
import { secretsInSettings } from './settings.ts';
import { merged, type Span, spansOf, withMasks } from './spans.ts';
import { learntSecretsIn } from './variables.ts';

/** Every rule needs one of these, so most texts cost one scan. */
const WORTH_A_LOOK =
  /:\/\/|pass|pwd|otp|secret|token|key|auth|cookie|credential|bearer|pat\b|mysql|maria|curl|login|identified|redis|mongo|twine|gh[pousr]_|_pat_|glpat-|npm_|pypi-|xox|xapp-|[sr]k[-_]|A[KS]IA|AIza|eyJ|hf_|hvs\.|lin_api_|SG\.|shp[a-z]{2}_|ops_ey/gi;
/** How far from such a sign a setting or command of several lines is followed. */
const REACH = { back: 200, ahead: 2000 };

const TOKEN = new RegExp(
  // In quoted text, a token may follow the `n` of a line end.
  `(?:(?<![\\w-])|(?<=\\\\[nrt]))(?:${[
    ...TOKEN_SHAPES,
    'xapp-\\d-[\\w-]{10,}',
    'lin_api_\\w{32,}',
    'SG\\.[\\w-]{16,128}\\.[\\w-]{16,}',
    'shp(?:pa|ca|at|ss)_[A-Za-z0-9]{32,}',
    'ops_ey[A-Za-z0-9+/=]{100,}',
  ].join('|')})`,
  'g',
);
const WEBHOOK = /hooks\.slack\.com\/services\/T\w{1,40}\/B\w{1,40}\/(\w+)/g;
const BEARER = /\bBearer ((?=[\w.~+/-]{0,64}\d)[\w.~+/=-]{16,})/g;

export const KEY_BEGINS = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
const WHOLE_KEY = /[A-Za-z0-9+/=\s\\]{1,16384}(?=-----END)/y;
/** A key may be cut short, or be shown with numbers or other marks before its lines. */
const KEY_LINE = /(?:(?!-----)[\s\S]){0,160}?([A-Za-z0-9+/=]{32,}|[A-Za-z0-9+/=]{4,31}(?=[^A-Za-z]{1,40}?-----END))/y;

/** What stands where a secret could, and is none: a mask, a choice among methods, a type, or a word of a sentence. */
const NO_SECRET =
  /^["']?(?:\**…?|=>?|[01]|true|false|yes|no|on|off|none|null|nil|undefined|basic|bearer|digest|ntlm|negotiate|oauth2?|oidc|saml|ldap|trust|md5|scram-sha-256|include|omit|same-origin|required|optional|enabled|disabled|expired|invalid|missing|unset|str|string|number|boolean|await|flag|option|is|to|and|or)["'.,]?$/i;

function privateKeys(text: string): Span[] {
  const spans: Span[] = [];
  for (const [, start] of spansOf(text, KEY_BEGINS)) {
    WHOLE_KEY.lastIndex = KEY_LINE.lastIndex = start;
    if (WHOLE_KEY.test(text)) spans.push([start, WHOLE_KEY.lastIndex]);
    else
      for (let line = KEY_LINE.exec(text); line; line = KEY_LINE.exec(text))
        spans.push([KEY_LINE.lastIndex - (line[1] as string).length, KEY_LINE.lastIndex]);
  }
  return spans;
}

/** In a command a header's value runs to its closing quote. Elsewhere, what follows may be a sentence. */
function withoutProse(text: string, [start, end]: Span): Span[] {
  const [before, value] = [text.slice(Math.max(0, start - 8), start), text.slice(start, end)];
  if (/: $/.test(before) && /^(?:[A-Za-z][a-z]* [a-z]+(?:[ .,]|$)|string\b|\*\*\* )/.test(value)) return [];
  return [
    [start, /(?:bearer|basic|token) $/i.test(before) && !/^["']/.test(value) ? start + value.search(/\s|$/) : end],
  ];
}

/** The whole lines around each sign of a secret. The rules need read no more of a long text. */
function suspectParts(text: string): Span[] {
  const parts: Span[] = [];
  const lineEnd = (from: number): number => text.indexOf('\n', from) + 1 || text.length;
  WORTH_A_LOOK.lastIndex = 0;
  for (let sign = WORTH_A_LOOK.exec(text); sign; sign = WORTH_A_LOOK.exec(text)) {
    WORTH_A_LOOK.lastIndex = lineEnd(sign.index);
    parts.push([
      sign.index < REACH.back ? 0 : text.lastIndexOf('\n', sign.index - REACH.back) + 1,
      lineEnd(WORTH_A_LOOK.lastIndex + REACH.ahead),
    ]);
  }
  return merged(parts);
}

function secretsByRule(text: string): Span[] {
  return secretsInCommand(text)
    .flatMap((span) => withoutProse(text, span))
    .concat(secretsInSettings(text))
    .filter((span) => !NO_SECRET.test(text.slice(...span)))
    .concat(...[TOKEN, WEBHOOK, BEARER].map((pattern) => spansOf(text, pattern)));
}

/** In order, and apart from one another. */
export function secretsIn(text: string): Span[] {
  const parts = suspectParts(text);
  if (parts.length === 0) return learntSecretsIn(text);
  const byRule = parts.flatMap(([from, to]) =>
    secretsByRule(text.slice(from, to)).map(([start, end]): Span => [from + start, from + end]),
  );
  return merged(byRule.concat(privateKeys(text), learntSecretsIn(text)));
}

export function maskSecrets(text: string): string {
  return withMasks(text, secretsIn(text));
}

/**
 * Masks every string of some plain data, so a new field needs no thought. The fields named in `exact` are left as they
 * are, for a program acts on them. What has no secret is returned itself, not a copy.
 */
export function maskAll<Data>(data: Data, exact?: ReadonlySet<string>): Data {
  if (typeof data === 'string') return maskSecrets(data) as Data;
  if (typeof data !== 'object' || data === null) return data;
  let result = data;
  for (const key of Object.keys(data) as (keyof Data & string)[]) {
    const masked = exact?.has(key) ? data[key] : maskAll(data[key], exact);
    if (masked === data[key]) continue;
    if (result === data) result = (Array.isArray(data) ? [...data] : { ...data }) as typeof data;
    (result as Data)[key] = masked;
  }
  return result;
}
