import type { Parameter, WordPart } from '../syntax/nodes.ts';
import type { Word } from '../types.ts';
import { anyWords, isKnown, mayVary, spelling, toWord, UNKNOWN, valueIn, wordAt } from '../values.ts';
import { calculate } from './arithmetic.ts';
import { asValue, type Expanded } from './fields.ts';
import { escapePattern, matchingLengths } from './patterns.ts';
import { runnerPath, scratchDefault } from './scratch.ts';
import type { Shell } from './shell.ts';

/** Expands the words inside a parameter's braces. */
type Inner = (parts: WordPart[]) => Expanded[];

/** The words of a parameter, and `@` or `*` when it names them all. */
function lookUp(part: Parameter, shell: Shell, inner: Inner): { words: Word[]; all?: string } {
  const { name, index, lead, operator } = part;
  const { state } = shell;
  const one = (word: Word | undefined): { words: Word[] } => ({ words: word ? [word] : [] });
  const subscript = index ? asValue(inner(index), shell) : '0';
  const args = state.positionals.slice(1);
  if (lead === '!') {
    const target = index ? undefined : state.value(name)?.match(/^[A-Za-z_]\w*$/)?.[0];
    return target ? one(wordAt(state.get(target).words, 0)) : { words: [anyWords(name)], all: '@' };
  }
  if (name === '@' || name === '*') return { words: args, all: name };
  if (name === '#') return one(toWord(args.some(mayVary) ? UNKNOWN : String(args.length)));
  if (name === '?') return one(toWord(shell.status === 'ok' ? '0' : UNKNOWN));
  if (/^\d/.test(name)) return one(wordAt(state.positionals, Number(name)));
  // Scripts give a runner's variable a default, or test it, to learn whether they run in CI.
  const standIn = !index && !lead && (!operator || operator.endsWith('?')) && runnerPath(name, shell);
  if (standIn) return one(standIn);
  const { words } = state.get(name);
  if (subscript === '@' || subscript === '*') return { words, all: subscript };
  const position = calculate(subscript, state);
  return one(/^\d+$/.test(position) ? wordAt(words, Number(position)) : toWord(UNKNOWN));
}

function trim(value: string, operator: string, pattern: string): string {
  const lengths = matchingLengths(pattern, value);
  if (!lengths) return UNKNOWN;
  if (operator.startsWith('#')) return value.slice(lengths.at(operator === '#' ? 0 : -1) ?? 0);
  const starts = Array.from({ length: value.length + 1 }, (_, start) => start);
  const fits = (start: number): boolean =>
    matchingLengths(pattern, value.slice(start))?.includes(value.length - start) === true;
  return value.slice(0, operator === '%' ? starts.findLast(fits) : starts.find(fits));
}

function replace(value: string, operator: string, operand: string): string {
  const [, from = '', to = ''] = /^([^/\\*?[(]+)(?:\/([^\\&~]*))?$/.exec(operand) ?? [];
  if (from === '' || !isKnown(operand)) return UNKNOWN;
  return operator === '/' ? value.replace(from, () => to) : value.replaceAll(from, () => to);
}

function slice<T>(items: T[], operand: string): T[] | undefined {
  const [, from, length] = /^ ?(\d+)(?::(\d+))?$/.exec(operand) ?? [];
  return from === undefined
    ? undefined
    : items.slice(Number(from)).slice(0, length === undefined ? undefined : Number(length));
}

function transform(value: string, operator: string, operand: string): string {
  if (!isKnown(value) || value.length * operand.length > 20_000 || value.length > 1024) return UNKNOWN;
  if (operator.startsWith('%') && value.length ** 2 * operand.length > 500_000) return UNKNOWN;
  if (/^[#%]/.test(operator)) return trim(value, operator, operand);
  if (operator === '/' || operator === '//') return replace(value, operator, operand);
  if (operator === ':') return slice([...value], operand)?.join('') ?? UNKNOWN;
  if (operator === '^^' && operand === '') return value.toUpperCase();
  return operator === ',,' && operand === '' ? value.toLowerCase() : UNKNOWN;
}

/** `${x:-…}` and its kin. Undefined when the result is the parameter's own value. */
function withDefault(
  part: Parameter,
  words: Word[],
  operand: WordPart[],
  shell: Shell,
  inner: Inner,
): Expanded[] | undefined {
  const { operator = '', quoted, name } = part;
  const value = words.map(valueIn).join(' ');
  const isSet = operator.startsWith(':') ? value !== '' : words.length > 0;
  const kind = quoted ? 'quoted' : 'loose';
  if (value === UNKNOWN || (value !== '' && value.replaceAll(UNKNOWN, '') === '')) {
    let fallback = UNKNOWN;
    shell.maybe(() => {
      fallback = asValue(inner(operand), shell);
    });
    return [{ kind, value: operator.endsWith('-') ? scratchDefault(name, fallback, shell) : UNKNOWN }];
  }
  if (isSet !== operator.endsWith('+')) return isSet ? undefined : [{ kind, value: '' }];
  if (operator.endsWith('=')) {
    const assigned = asValue(inner(operand), shell);
    shell.state.set(name, [toWord(assigned)]);
    return [{ kind, value: assigned }];
  }
  const pieces = inner(operand).map((piece): Expanded => (piece.kind === 'bare' ? { ...piece, kind } : piece));
  return operator.endsWith('?') ? [{ kind, value: UNKNOWN }] : pieces.length > 0 ? pieces : [{ kind, value: '' }];
}

export function expandParameter(part: Parameter, shell: Shell, inner: Inner): Expanded[] {
  const { operator, operand = [], quoted } = part;
  // A number is one word, so `/tmp/log.$$` stays in its folder.
  const isNumber =
    !operator && !part.lead && /^(\$|RANDOM|BASHPID)$/.test(part.name) && shell.state.get('IFS').inherited;
  const kind = quoted || isNumber ? 'quoted' : 'loose';
  let { words, all } = lookUp(part, shell, inner);
  if (part.lead === '#') {
    const value = words.map(valueIn).join('');
    const sure = all ? !words.some(mayVary) : isKnown(value);
    return [{ kind: 'quoted', value: sure ? String(all ? words.length : [...value].length) : UNKNOWN }];
  }
  if (operator && /[-=+?]/.test(operator)) {
    const pieces = withDefault(part, words, operand, shell, inner);
    if (pieces) return pieces;
  } else if (operator) {
    const pattern = asValue(inner(operand), shell, escapePattern);
    const whole = part.index ? words : shell.state.positionals;
    if (all && words.some(mayVary)) words = [anyWords(`$${part.name}`)];
    else if (all && operator === ':') words = slice(whole, pattern) ?? [anyWords(`$${part.name}`)];
    else words = words.map((word) => toWord(transform(valueIn(word), operator, pattern)));
  }
  if (all === '@' && quoted) return [{ kind: 'list', words }];
  const separator = (shell.state.value('IFS') ?? ' ').charAt(0);
  if (all && !quoted && separator === '') return [{ kind, value: UNKNOWN }];
  return [{ kind, value: words.map(quoted ? valueIn : spelling).join(separator) }];
}
