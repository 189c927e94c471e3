// Expands words as far as the text tells, and walks the commands inside them.

import type { Assignment, WordPart, WordSyntax } from '../syntax/nodes.ts';
import type { Word } from '../types.ts';
import { isKnown, joined, toWord, UNKNOWN } from '../values.ts';
import { showWord } from '../words.ts';
import { calculate } from './arithmetic.ts';
import { expandBraces } from './braces.ts';
import { asValue, type Expanded, Splitter } from './fields.ts';
import { expandParameter } from './parameters.ts';
import { escapePattern } from './patterns.ts';
import { capture, runSubshell } from './process.ts';
import { contentOf, type Shell } from './shell.ts';

function home(user: string, { state }: Shell): string {
  const name = { '': 'HOME', '+': 'PWD', '-': 'OLDPWD' }[user];
  return typeof name === 'string' ? (state.value(name) ?? UNKNOWN) : UNKNOWN;
}

function withoutFinalNewlines(value: string): string {
  let end = value.length;
  while (value[end - 1] === '\n') end--;
  return value.slice(0, end);
}

function piecesOfPart(part: WordPart, shell: Shell): Expanded[] {
  switch (part.kind) {
    case 'text':
      return [{ kind: part.quoted ? 'quoted' : 'bare', value: part.text }];
    case 'parameter':
      return shell.walk.budget.nested(() => expandParameter(part, shell, (inner) => piecesOf(inner, shell)));
    case 'arithmetic':
      return [{ kind: 'quoted', value: calculate(expandValue(part.parts, shell), shell.state) }];
    case 'command': {
      const { printed, status } = capture(part.body, shell, { downstream: false });
      shell.status = status;
      if (printed.from === 'file' && part.quoted) {
        const word = toWord(UNKNOWN, `"$(cat ${showWord(printed.path)})"`);
        shell.walk.contents.set(word, printed);
        return [{ kind: 'list', words: [word] }];
      }
      const value = withoutFinalNewlines(contentOf(printed).replaceAll('\0', ''));
      return [{ kind: part.quoted ? 'quoted' : 'loose', value }];
    }
    case 'process': {
      const word = toWord(`/dev/fd/${UNKNOWN}`, part.writes ? '>(…)' : '<(…)');
      if (part.writes) runSubshell(part.body, shell, { input: { stdin: { from: 'pipe' } }, downstream: true });
      else shell.walk.pipes.set(word, capture(part.body, shell).printed);
      return [{ kind: 'list', words: [word] }];
    }
  }
}

const unquotedStart = ([first]: WordPart[]): string | undefined =>
  first?.kind === 'text' && !first.quoted ? first.text : undefined;

function piecesOf(parts: WordPart[], shell: Shell): Expanded[] {
  const pieces = parts.flatMap((part) => piecesOfPart(part, shell));
  const [, user, rest = ''] = unquotedStart(parts)?.match(/^~([\w.+-]*)(\/.*)?$/s) ?? [];
  if (user === undefined || (rest === '' && parts.length > 1)) return pieces;
  return [{ kind: 'quoted', value: home(user, shell) }, { kind: 'bare', value: rest }, ...pieces.slice(1)];
}

/** One value, neither split nor globbed, as in an assignment. */
export function expandValue(parts: WordPart[], shell: Shell): string {
  return asValue(piecesOf(parts, shell), shell);
}

export function expandPattern(parts: WordPart[], shell: Shell): string {
  return asValue(piecesOf(parts, shell), shell, escapePattern);
}

/** Bash expands the tilde in `of=~/file` too. */
function withAssignedHome(parts: WordPart[], shell: Shell): WordPart[] {
  const [, name, rest = ''] = unquotedStart(parts)?.match(/^([A-Za-z_]\w*=)~(\/.*)?$/s) ?? [];
  if (name === undefined || (rest === '' && parts.length > 1)) return parts;
  const start: WordPart = { kind: 'text', quoted: true, text: name + home('', shell) };
  return [start, { kind: 'text', quoted: false, text: rest }, ...parts.slice(1)];
}

function expandWord({ parts, source }: WordSyntax, shell: Shell): Word[] {
  return expandBraces(parts, shell.walk.budget).flatMap((choice) => {
    const pieces = piecesOf(withAssignedHome(choice, shell), shell);
    if (pieces.length === 1 && pieces[0]?.kind === 'list') return pieces[0].words;
    const words = new Splitter(shell, source).split(pieces);
    const [word] = words;
    const [, , bare, name = bare] = /^("?)\$(?:(\w+)|\{(\w+)\})\1$/.exec(source) ?? [];
    const [value] = name && word?.known === false ? shell.state.get(name).words : [];
    if (word?.known === false && value?.known === false && value.among) word.among = value.among;
    return words;
  });
}

export function expandWords(words: WordSyntax[], shell: Shell): Word[] {
  return words.flatMap((word) => expandWord(word, shell));
}

/** The words that an assignment leaves in its variable. */
export function expandAssignment({ assigns, parts, source }: Assignment, shell: Shell): Word[] {
  const before = assigns.append ? shell.state.get(assigns.name).words : [];
  const unknown = [toWord(UNKNOWN, source, true)];
  if (assigns.elements) {
    const words = [...before, ...expandWords(assigns.elements, shell)];
    return assigns.elements.some((element) => element.source.startsWith('[')) ? unknown : words;
  }
  if (assigns.index) expandValue(assigns.index, shell);
  const value = joined(before) + expandValue(parts, shell);
  if (assigns.index || before.length > 1) return unknown;
  return [toWord(value, isKnown(value) ? undefined : source.slice(source.indexOf('=') + 1))];
}
