// Shell patterns, with their literal characters backslash-escaped.

import { MAX_WORD_LENGTH } from '../limits.ts';
import { isKnown, UNKNOWN } from '../values.ts';
import { withoutStandIns } from './scratch.ts';

const MAX_LENGTH = 1024;
const PIECE = /\\.|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|./gsu;
const CLASSES: Record<string, string> = {
  alpha: 'A-Za-z',
  digit: '0-9',
  alnum: 'A-Za-z0-9',
  upper: 'A-Z',
  lower: 'a-z',
  space: '\\s',
  blank: ' \\t',
};

type Matcher = '*' | ((character: string) => boolean);

export function escapePattern(text: string): string {
  return text.length > MAX_WORD_LENGTH ? UNKNOWN : text.replace(/[\\*?[\]()]/g, '\\$&');
}

export function hasWildcards(pattern: string): boolean {
  if (pattern.length > MAX_WORD_LENGTH) return false;
  const active = pattern.replace(/\\./gs, '_');
  const bracket = active.indexOf('[');
  return /[*?]|[+@!]\(/.test(active) || (bracket >= 0 && active.includes(']', bracket + 2));
}

function bracketPiece(text: string): Matcher | undefined {
  const inside = text.slice(1, -1).replace(/^!/, '^');
  const set = inside.replace(/\[:(\w+):\]|\\?(.)/gs, (whole: string, name?: string, single = ''): string => {
    if (name) return CLASSES[name] ?? whole;
    return /\w/.test(single) || whole === '-' || whole === '^' ? single : `\\${single}`;
  });
  if (set.includes('[:') || set === '' || set === '^') return undefined;
  try {
    const expression = new RegExp(`[${set}]`);
    return (character) => expression.test(character);
  } catch {
    return undefined;
  }
}

function pieceOf(text: string): Matcher | undefined {
  if (text === '*') return text;
  if (text === '?') return () => true;
  if (text === '(') return undefined;
  if (text.length > 1 && text.startsWith('[')) return bracketPiece(text);
  const literal = text.length > 1 && text.startsWith('\\') ? text.slice(1) : text;
  return (character) => character === literal;
}

/** Every length at which the start of `subject` matches, shortest first. Undefined when that cannot be told. */
export function matchingLengths(pattern: string, subject: string): number[] | undefined {
  if (!isKnown(pattern + subject) || pattern.length > MAX_LENGTH || subject.length > MAX_LENGTH) return undefined;
  if (/[\ud800-\udfff]/.test(subject)) return undefined;
  let ends = [0];
  for (const text of pattern.match(PIECE) ?? []) {
    const piece = pieceOf(text);
    if (!piece) return undefined;
    const first = ends[0] ?? subject.length + 1;
    if (piece === '*') ends = Array.from({ length: subject.length + 1 - first }, (_, index) => first + index);
    else ends = ends.filter((end) => end < subject.length && piece(subject.charAt(end))).map((end) => end + 1);
  }
  return ends;
}

export function matches(pattern: string, subject: string): boolean | undefined {
  return pattern === '*' ? true : matchingLengths(pattern, withoutStandIns(subject))?.includes(subject.length);
}
