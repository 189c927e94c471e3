// Decides `test`, `[` and `[[` on known words. Nothing is asked of files, which an earlier command may change.

import type { WordSyntax } from '../syntax/nodes.ts';
import type { Word } from '../types.ts';
import { isKnown, mayVary, spelling, splitAt, UNKNOWN } from '../values.ts';
import { operate } from './arithmetic.ts';
import { expandPattern, expandValue } from './expand.ts';
import { matches } from './patterns.ts';
import { withoutStandIns } from './scratch.ts';
import type { Shell, Status } from './shell.ts';

type Truth = boolean | undefined;

const NUMERIC = new Map(Object.entries({ '-eq': '==', '-ne': '!=', '-lt': '<', '-le': '<=', '-gt': '>', '-ge': '>=' }));
const EQUALITY = /^(==?|!=)$/;
const MAX_WORDS = 64;

export function statusOf(truth: Truth): Status {
  return truth === undefined ? 'undecided' : truth ? 'ok' : 'failed';
}

function not(truth: Truth): Truth {
  return truth === undefined ? undefined : !truth;
}

function filled(value: string): Truth {
  return value.replaceAll(UNKNOWN, '') !== '' || (isKnown(value) ? false : undefined);
}

function compare(left: string, operator: string, right: string, patterns: boolean): Truth {
  if (EQUALITY.test(operator)) {
    const same = patterns ? matches(right, left) : isKnown(left + right) ? left === right : undefined;
    return operator === '!=' ? not(same) : same;
  }
  const result = operate(left, NUMERIC.get(operator) as string, right);
  return result === undefined ? undefined : result === 1;
}

function primary(values: string[], patterns: boolean): Truth {
  const [first = '', second = '', third = ''] = values.map(withoutStandIns);
  if (values.length <= 1) return filled(first);
  if (values.length === 3 && (EQUALITY.test(second) || NUMERIC.has(second)))
    return compare(first, second, third, patterns);
  if (first === '!') return not(primary(values.slice(1), patterns));
  if (values.length > 2) return undefined;
  return first === '-n' ? filled(second) : first === '-z' ? not(filled(second)) : undefined;
}

function combine(truths: Truth[], decisive: boolean): Truth {
  return truths.includes(decisive) ? decisive : truths.includes(undefined) ? undefined : !decisive;
}

function evaluate(values: string[], patterns: boolean): Truth {
  if (values.length > MAX_WORDS || values.includes('(')) return undefined;
  if (!patterns && values.length <= 4) return primary(values, patterns);
  const clauses = splitAt(values, patterns ? '||' : '-o').map((clause) => splitAt(clause, patterns ? '&&' : '-a'));
  if (clauses.flat().some((term) => term.length === 0)) return undefined;
  const isTrue = (term: string[]): Truth => primary(term, patterns);
  const all = (terms: string[][]): Truth => combine(terms.map(isTrue), false);
  return combine(clauses.map(all), true);
}

export function testWords(args: Word[]): Status {
  return statusOf(args.some(mayVary) ? undefined : evaluate(args.map(spelling), false));
}

export function testDoubleBrackets(words: WordSyntax[], shell: Shell): Status {
  const values = words.map(({ parts }, index) =>
    words[index - 1]?.source.match(EQUALITY) ? expandPattern(parts, shell) : expandValue(parts, shell),
  );
  // Here an operator counts only when it is written as one.
  const disguised = values.some((value, index) => /^(!|&&|\|\|)$/.test(value) && words[index]?.source !== value);
  return statusOf(disguised || shell.state.options.has('nocasematch') ? undefined : evaluate(values, true));
}
