// Expands words as far as the text tells, and walks the commands inside them.

import type { Part, WordSyntax } from '../syntax/nodes.ts';
import type { Word } from '../types.ts';
import { isKnown, joined, mayVary, spelling, toWord, UNKNOWN } from '../values.ts';
import { showWord } from '../words.ts';
import { calculate } from './arithmetic.ts';
import { expandBraces } from './braces.ts';
import { Fields, type Piece } from './fields.ts';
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

function piecesOfPart(part: Part, shell: Shell): Piece[] {
  switch (part.kind) {
    case 'text':
      return [{ kind: part.quoted ? 'quoted' : 'bare', value: part.text }];
    case 'parameter':
      return shell.walk.budget.nested(() =>
        expandParameter(part, shell, { pieces: piecesOf, value: expandValue, pattern: expandPattern }),
      );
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

function piecesOf(parts: Part[], shell: Shell): Piece[] {
  const pieces = parts.flatMap((part) => piecesOfPart(part, shell));
  const [first] = parts;
  const tilde = first?.kind === 'text' && !first.quoted ? /^~([\w.+-]*)(\/.*)?$/s.exec(first.text) : null;
  if (!tilde || (tilde[2] === undefined && parts.length > 1)) return pieces;
  return [
    { kind: 'quoted', value: home(tilde[1] ?? '', shell) },
    { kind: 'bare', value: tilde[2] ?? '' },
    ...pieces.slice(1),
  ];
}

function concatenate(parts: Part[], shell: Shell, quote: (text: string) => string): string {
  let result = '';
  for (const piece of piecesOf(parts, shell)) {
    const value = piece.kind === 'list' ? joined(piece.words) : piece.value;
    result += piece.kind === 'quoted' ? quote(value) : value;
    shell.walk.budget.checkSize(result.length);
  }
  return result;
}

/** One value, neither split nor globbed, as in an assignment. */
export function expandValue(parts: Part[], shell: Shell): string {
  return concatenate(parts, shell, (text) => text);
}

export function expandPattern(parts: Part[], shell: Shell): string {
  return concatenate(parts, shell, escapePattern);
}

function addList(words: Word[], fields: Fields): void {
  words.forEach((word, index) => {
    if (index > 0) fields.end();
    if (word.known && word.glob !== undefined) fields.add(UNKNOWN, true, true);
    else fields.add(spelling(word), true, mayVary(word));
  });
}

/** Bash expands the tilde in `of=~/file` too. */
function withAssignedHome(parts: Part[], shell: Shell): Part[] {
  const [first, ...rest] = parts;
  const match = first?.kind === 'text' && !first.quoted ? /^([A-Za-z_]\w*=)~(\/.*)?$/s.exec(first.text) : null;
  if (!match || (match[2] === undefined && rest.length > 0)) return parts;
  const start: Part = { kind: 'text', quoted: true, text: match[1] + home('', shell) };
  return [start, { kind: 'text', quoted: false, text: match[2] ?? '' }, ...rest];
}

function expandWord({ parts, source }: WordSyntax, shell: Shell): Word[] {
  return expandBraces(parts, shell.walk.budget).flatMap((choice) => {
    const pieces = piecesOf(withAssignedHome(choice, shell), shell);
    if (pieces.length === 1 && pieces[0]?.kind === 'list') return pieces[0].words;
    const fields = new Fields(shell, source);
    for (const piece of pieces) {
      if (piece.kind === 'list') addList(piece.words, fields);
      else if (piece.kind === 'loose') fields.addLoose(piece.value);
      else fields.add(piece.value, piece.kind === 'quoted');
    }
    fields.end();
    const [word] = fields.words;
    const name = /^("?)\$(?:(\w+)|\{(\w+)\})\1$/.exec(source);
    const [value] = name && word?.known === false ? shell.state.get(name[2] ?? name[3] ?? '').words : [];
    if (word?.known === false && value?.known === false && value.among) word.among = value.among;
    return fields.words;
  });
}

export function expandWords(words: WordSyntax[], shell: Shell): Word[] {
  return words.flatMap((word) => expandWord(word, shell));
}

/** The words that an assignment leaves in its variable. */
export function expandAssignment({ assigns, parts, source }: WordSyntax, shell: Shell): Word[] {
  const before = assigns?.append ? shell.state.get(assigns.name).words : [];
  const unknown = [toWord(UNKNOWN, source, true)];
  if (assigns?.elements) {
    const words = [...before, ...expandWords(assigns.elements, shell)];
    return assigns.elements.some((element) => element.source.startsWith('[')) ? unknown : words;
  }
  if (assigns?.index) expandValue(assigns.index, shell);
  const value = joined(before) + expandValue(parts, shell);
  if (assigns?.index || before.length > 1) return unknown;
  return [toWord(value, isKnown(value) ? undefined : source.slice(source.indexOf('=') + 1))];
}
