import { decodeEscapes } from '../syntax/escapes.ts';
import type { Word } from '../types.ts';
import { spelling, toWord, UNKNOWN } from '../values.ts';
import { known } from '../words.ts';
import type { Launch, Wrapper, WrapperCall } from './wrapper.ts';

const PIECE = /\s+|\\.|\$\{\w+\}|[^\s\\'"$]+|./gs;

/** Splits the value of `env -S`, which has quoting rules of its own. */
function splitString(text: string, { state, budget }: WrapperCall): Word[] {
  const words: Word[] = [];
  let word: string | undefined;
  let quote = '';
  const end = (): void => {
    if (word !== undefined) words.push(toWord(word, undefined, word.includes(UNKNOWN)));
    word = undefined;
  };
  for (const [piece] of text.matchAll(PIECE)) {
    budget.check();
    if (!quote && (piece === '\\c' || (word === undefined && piece.startsWith('#')))) break;
    if (!quote && /^(\s|\\_)/.test(piece)) {
      end();
      continue;
    }
    let value = piece;
    if (piece === quote || (!quote && /^['"]$/.test(piece))) [quote, value] = [quote ? '' : piece, ''];
    else if (quote === "'") value = piece.replace(/^\\([\\'])/, '$1');
    else if (piece.startsWith('${')) value = state.value(piece.slice(2, -1)) ?? '';
    else if (/^\\[fnrtv]/.test(piece)) value = decodeEscapes(piece, 'quote');
    else if (piece.startsWith('\\')) value = piece === '\\_' ? ' ' : piece.slice(1);
    word = (word ?? '') + value;
  }
  end();
  return words;
}

function launches(call: WrapperCall): Launch[] | undefined {
  const { args, line } = call;
  const split = line.given.find(({ name }) => name === '-S' || name === '--split-string');
  if (split?.value) {
    // The words take the option's place, and may be options themselves.
    const before = line.given.slice(0, line.given.indexOf(split)).flatMap(({ name, value }) => {
      if (!value) return [known(name)];
      return name.startsWith('--') ? [toWord(`${name}=${spelling(value)}`)] : [known(name), value];
    });
    const argv = [known('env'), ...before, ...splitString(spelling(split.value), call), ...args.slice(split.end)];
    return [{ argv, cwd: undefined, unset: [], fresh: false }];
  }
  const [first, ...rest] = line.rest;
  return first && spelling(first) === '-' ? [{ argv: [known('env'), ...rest], fresh: true }] : undefined;
}

export const ENV: Wrapper = {
  values: '-S --split-string -a --argv0 -P',
  flags: '-0 --null -v --debug --block-signal --default-signal --ignore-signal --list-signal-handling',
  chdir: '-C --chdir',
  unset: '-u --unset',
  fresh: '-i --ignore-environment',
  assignments: true,
  transparent: true,
  launches,
};
