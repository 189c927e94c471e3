// Joins the pieces of an expanded word, or splits them into fields and marks those that are globs.

import type { Word } from '../types.ts';
import { isKnown, joined, mayVary, spelling, toWord, UNKNOWN } from '../values.ts';
import { escapePattern, hasWildcards } from './patterns.ts';
import type { Shell } from './shell.ts';

/** `bare` text may be a glob, and a `loose` value is split as well. A list is `"$@"` or `"${array[@]}"`. */
export type Expanded = { kind: 'quoted' | 'bare' | 'loose'; value: string } | { kind: 'list'; words: Word[] };

/** The pieces as one value, with `quote` applied to those that are quoted. */
export function asValue(pieces: Expanded[], shell: Shell, quote = (text: string): string => text): string {
  let result = '';
  for (const piece of pieces) {
    const value = piece.kind === 'list' ? joined(piece.words) : piece.value;
    result += piece.kind === 'quoted' ? quote(value) : value;
    shell.walk.budget.checkSize(result.length);
  }
  return result;
}

export class Splitter {
  private readonly words: Word[] = [];
  private readonly shell: Shell;
  private readonly source: string;
  private value = '';
  private pattern = '';
  private started = false;
  private splits = false;

  constructor(shell: Shell, source: string) {
    this.shell = shell;
    this.source = source;
  }

  split(pieces: Expanded[]): Word[] {
    for (const piece of pieces) {
      if (piece.kind === 'list') this.addList(piece.words);
      else if (piece.kind === 'loose') this.addLoose(piece.value);
      else this.add(piece.value, piece.kind === 'quoted');
    }
    this.end();
    return this.words;
  }

  private addList(words: Word[]): void {
    for (const [index, word] of words.entries()) {
      if (index > 0) this.end();
      this.add(word.known && word.glob !== undefined ? UNKNOWN : spelling(word), true, mayVary(word));
    }
  }

  private add(value: string, quoted: boolean, splits: boolean = !quoted && !isKnown(value)): void {
    this.value += value;
    this.shell.walk.budget.checkSize(this.value.length);
    this.pattern += quoted ? escapePattern(value) : value;
    this.started ||= quoted || value !== '';
    this.splits ||= splits;
  }

  private addLoose(value: string): void {
    const separators = this.shell.state.value('IFS') ?? ' \t\n';
    if (!isKnown(separators)) {
      this.add(value === '' ? '' : UNKNOWN, false);
      return;
    }
    let from = 0;
    let afterBlank = false;
    for (let index = 0; index < value.length; index++) {
      const character = value.charAt(index);
      if (!separators.includes(character)) continue;
      this.add(value.slice(from, index), false);
      from = index + 1;
      const blank = ' \t\n'.includes(character);
      const ended: boolean = this.started;
      // A separator that is no blank ends a field even when it is empty.
      if (!blank && !afterBlank) this.started = true;
      afterBlank = blank && (ended || afterBlank);
      this.end();
    }
    this.add(value.slice(from), false);
  }

  private end(): void {
    if (this.started) {
      const glob = !this.shell.state.options.has('noglob') && hasWildcards(this.pattern);
      const word = toWord(this.value, this.source, this.splits || glob);
      this.words.push(word.known && glob ? { ...word, glob: this.pattern } : word);
    }
    this.value = '';
    this.pattern = '';
    this.started = false;
    this.splits = false;
  }
}
