import { MAX_WORD_LENGTH } from '../limits.ts';
import { UNKNOWN } from '../values.ts';

const LETTERS: Record<string, string> = {
  a: '\x07',
  b: '\b',
  e: '\x1b',
  E: '\x1b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
  '\\': '\\',
};
const COMMON = String.raw`x[\da-fA-F]{1,2}|u[\da-fA-F]{1,4}|U[\da-fA-F]{1,8}|[abeEfnrtv\\]`;
const ESCAPES = {
  quote: new RegExp(String.raw`\\(${COMMON}|[0-7]{1,3}|['"?]|c[@-~])`, 'g'),
  format: new RegExp(String.raw`\\(${COMMON}|[0-7]{1,3}|['"?])`, 'g'),
  echo: new RegExp(String.raw`\\(${COMMON}|0[0-7]{0,3})`, 'g'),
};

function asBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}

function decodeOne(_whole: string, body: string): string {
  const [letter = '', digits] = [body[0], body.slice(1)];
  if (/\d/.test(letter)) return String.fromCharCode(Number.parseInt(body, 8) & 0xff);
  if (letter === 'c') return String.fromCharCode(digits.charCodeAt(0) & 0x1f);
  if (digits === '') return LETTERS[letter] ?? letter;
  const code = Number.parseInt(digits, 16);
  return letter === 'x' ? String.fromCharCode(code) : asBytes(String.fromCodePoint(code > 0x10ffff ? 0xfffd : code));
}

/** Decodes backslash escapes as `$'…'`, printf's format or `echo -e` does. They name bytes, not characters. */
export function decodeEscapes(text: string, style: keyof typeof ESCAPES): string {
  if (!text.includes('\\')) return text;
  if (text.length > MAX_WORD_LENGTH) return UNKNOWN;
  return Buffer.from(asBytes(text).replace(ESCAPES[style], decodeOne), 'latin1').toString();
}
