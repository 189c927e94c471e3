import { MAX_WORD_LENGTH } from '../limits.ts';
import { toWord, UNKNOWN } from '../values.ts';
import type { State } from './state.ts';

const BINARY = /^(-?\w+) ?(?:([-+*/%]|[<>]=?|[=!]=|&&|\|\|) ?(-?\w+))?$/;
const ASSIGNING = /\+\+|--|<<=|>>=|(?<![=!<>])=(?!=)/;
const OPERATIONS: Record<string, (left: number, right: number) => number | boolean> = {
  '+': (left, right) => left + right,
  '-': (left, right) => left - right,
  '*': (left, right) => left * right,
  '/': (left, right) => Math.trunc(left / right),
  '%': (left, right) => left % right,
  '<': (left, right) => left < right,
  '>': (left, right) => left > right,
  '<=': (left, right) => left <= right,
  '>=': (left, right) => left >= right,
  '==': (left, right) => left === right,
  '!=': (left, right) => left !== right,
  '&&': (left, right) => left !== 0 && right !== 0,
  '||': (left, right) => left !== 0 || right !== 0,
};

/** Undefined unless both are plain decimal numbers and the result is exact. */
export function operate(left: string, operator: string, right: string): number | undefined {
  if (![left, right].every((text) => /^-?(0|[1-9]\d{0,14})$/.test(text))) return undefined;
  const result = Number(OPERATIONS[operator]?.(Number(left), Number(right)));
  return Number.isSafeInteger(result) ? result : undefined;
}

/** Works out one operation on known numbers. Anything more is unknown, and so is every variable that it may assign. */
export function calculate(expression: string, state: State): string {
  if (expression.length > MAX_WORD_LENGTH) {
    state.forgetAll();
    return UNKNOWN;
  }
  if (ASSIGNING.test(expression)) {
    for (const name of new Set(expression.match(/[A-Za-z_]\w*/g))) state.set(name, [toWord(UNKNOWN, `$${name}`)]);
    return UNKNOWN;
  }
  const [, left = '', operator = '+', right = '0'] = BINARY.exec(expression.trim()) ?? [];
  const read = (operand: string): string => (/^[A-Za-z_]/.test(operand) ? state.value(operand) || '0' : operand);
  return String(operate(read(left), operator, read(right)) ?? UNKNOWN);
}
