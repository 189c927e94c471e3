// Reads words: quoting, expansions and substitutions.
import type { Budget } from '../limits.ts';
import { decodeEscapes } from './escapes.ts';
import { BadSyntax, type Parameter, type Statement, type WordPart, type WordSyntax } from './nodes.ts';
import { type Source, type Span, sourceWithin } from './source.ts';

/** How the commands inside a word are read. */
export interface Nested {
  /** From after `$(` to after its `)`. */
  substitution(scanner: Scanner): Statement;
  program(source: Source, budget: Budget): Statement;
}

const WORD_TEXT = /[^ \t\n;&|()<>\\'"`$]+/y;
const INNER_TEXT = /[^\\'"`$()[\]{}<>]+/y;
const BLANKS = /[ \t]+|\\\n|#[^\n]*/y;
const NAME = /[A-Za-z_]\w*|[\d@*#?$!-]/y;
const BRACED_NAME = /[A-Za-z_]\w*|\d+|[@*#?$!-]/y;
const OPERATOR = /:?[-=+?]|##?|%%?|\/[/#%]?|\^\^?|,,?|[:@]/y;
const OPENERS: Record<string, string> = { ')': '(', ']': '[' };

function addText(parts: WordPart[], text: string, quoted: boolean): void {
  const last = parts.at(-1);
  if (last?.kind === 'text' && last.quoted === quoted) last.text += text;
  else parts.push({ kind: 'text', text, quoted });
}

export class Scanner {
  readonly source: Source;
  readonly text: string;
  readonly budget: Budget;
  readonly nested: Nested;
  at = 0;

  constructor(source: Source, budget: Budget, nested: Nested) {
    this.source = source;
    this.text = source.text;
    this.budget = budget;
    this.nested = nested;
  }

  get next(): string | undefined {
    return this.text[this.at];
  }

  span(start: number): Span {
    return { source: this.source, start, end: this.at };
  }

  fail(message: string, start: number = this.at): never {
    throw new BadSyntax(message, this.span(start));
  }

  unexpected(): never {
    const found = this.peek(/[^\s]{1,20}/y);
    this.fail(found ? `unexpected ${JSON.stringify(found)}` : 'the line ends too early');
  }

  peek(sticky: RegExp): string | undefined {
    sticky.lastIndex = this.at;
    return sticky.exec(this.text)?.[0];
  }

  take(sticky: RegExp): string | undefined {
    const found = this.peek(sticky);
    this.at += found?.length ?? 0;
    return found;
  }

  skip(text: string): boolean {
    const found = this.text.startsWith(text, this.at);
    if (found) this.at += text.length;
    return found;
  }

  /** Skips blanks, continuations and a comment. */
  skipBlanks(): void {
    do this.budget.check();
    while (this.take(BLANKS));
  }

  word(): WordSyntax | undefined {
    const start = this.at;
    const parts: WordPart[] = [];
    for (;;) {
      this.budget.check();
      const plain = this.take(WORD_TEXT);
      if (plain) addText(parts, plain, false);
      if (plain && /[?*+@!]/.test(plain.slice(-1)) && !this.peek(/\(\s*\)/y) && this.skip('(')) {
        addText(parts, '(', false);
        addText(this.until(')', false, parts), ')', false);
      } else if (!this.special(parts, false)) break;
    }
    return this.at > start ? { parts, source: this.text.slice(start, this.at) } : undefined;
  }

  /** Reads up to and over `closer`, with blanks and operators as plain text. */
  until(closer: string, quoted: boolean, parts: WordPart[] = []): WordPart[] {
    const start = this.at;
    for (let depth = 0; ; ) {
      this.budget.check();
      const plain = this.take(INNER_TEXT);
      if (plain) addText(parts, plain, quoted);
      if (this.special(parts, quoted)) continue;
      const character = this.text[this.at++] ?? this.fail(`a closing ${closer} is missing`, start);
      if (character === closer && depth-- === 0) return parts;
      if (character === OPENERS[closer]) depth++;
      addText(parts, character, quoted);
    }
  }

  /** Reads `((…))`, unless it turns out to be two parentheses. */
  arithmetic(): WordPart[] | undefined {
    const start = this.at;
    if (!this.skip('((')) return undefined;
    try {
      const parts = this.until(')', false);
      if (this.skip(')')) return parts;
    } catch (error) {
      if (!(error instanceof BadSyntax)) throw error;
    }
    this.at = start;
    return undefined;
  }

  /** Reads the inside of double quotes, or with no closer, a whole heredoc. */
  quotedText(parts: WordPart[], closer?: '"'): void {
    const start = this.at - 1;
    const before = parts.length;
    while (closer ? !this.skip(closer) : this.next !== undefined) {
      this.budget.check();
      const plain = this.take(closer ? /[^\\"`$]+/y : /[^\\`$]+/y);
      const escaped = plain ? undefined : this.take(closer ? /\\["\\`$\n]/y : /\\[\\`$\n]/y);
      if (plain) addText(parts, plain, true);
      else if (escaped) addText(parts, escaped === '\\\n' ? '' : escaped.slice(1), true);
      else if (!this.expansion(parts, true, closer !== undefined)) {
        addText(parts, this.text[this.at++] ?? this.fail('a double quote is never closed', start), true);
      }
    }
    if (parts.length === before) addText(parts, '', true);
  }

  private special(parts: WordPart[], quoted: boolean): boolean {
    const start = this.at;
    if (this.skip('\\\n')) return true;
    if (this.skip('\\')) addText(parts, this.take(quoted ? /["\\`$}]/y : /./suy) ?? '\\', true);
    else if (this.skip("'")) {
      const inside = this.take(/[^']*'/y) ?? this.fail('a single quote is never closed', start);
      // In "${x:-'…'}" the quotes are kept, and what is between them is still expanded.
      if (quoted) this.within(`'${inside}`, start).quotedText(parts);
      else addText(parts, inside.slice(0, -1), true);
    } else if (this.skip('"') || this.skip('$"')) this.quotedText(parts, '"');
    else if (this.skip("$'")) addText(parts, decodeEscapes(this.upTo("'", start), 'quote').replace(/\0.*/s, ''), true);
    else if (!quoted && this.take(/[<>]\(/y)) {
      const body = this.budget.nested(() => this.nested.substitution(this));
      parts.push({ kind: 'process', writes: this.text[start] === '>', body });
    } else return this.expansion(parts, quoted, quoted);
    return true;
  }

  /** A scanner for text that was cut out of this one since `start`. */
  within(text: string, start: number): Scanner {
    return new Scanner(sourceWithin(text, this.span(start)), this.budget, this.nested);
  }

  private upTo(closer: string, start: number): string {
    const from = this.at;
    while (this.next !== closer) {
      if (this.next === undefined) this.fail(`a closing ${closer} is missing`, start);
      this.at += this.next === '\\' ? 2 : 1;
    }
    return this.text.slice(from, this.at++);
  }

  private expansion(parts: WordPart[], quoted: boolean, inDoubleQuotes: boolean): boolean {
    const start = this.at;
    if (this.skip('`')) {
      const text = this.upTo('`', start).replace(inDoubleQuotes ? /\\([\\`$"])|\\\n/g : /\\([\\`$])|\\\n/g, '$1');
      const body = this.budget.nested(() => this.nested.program(sourceWithin(text, this.span(start)), this.budget));
      parts.push({ kind: 'command', quoted, body });
      return true;
    }
    if (!this.skip('$')) return false;
    while (this.skip('\\\n'));
    const part = this.budget.nested(() => this.afterDollar(quoted));
    if (part) parts.push(part);
    else addText(parts, '$', quoted);
    return true;
  }

  private afterDollar(quoted: boolean): WordPart | undefined {
    const sum = this.skip('[') ? this.until(']', false) : this.arithmetic();
    if (sum) return { kind: 'arithmetic', parts: sum };
    if (this.skip('(')) return { kind: 'command', quoted, body: this.nested.substitution(this) };
    if (this.skip('{')) return this.braced(quoted);
    let name = this.take(NAME);
    if (name === undefined) return undefined;
    const named = /^[A-Za-z_]/.test(name);
    for (; named && this.skip('\\\n'); this.budget.check()) name += this.take(/\w*/y);
    return { kind: 'parameter', quoted, name, bare: named && !quoted };
  }

  private braced(quoted: boolean): WordPart {
    if (this.peek(/[\s|]/y)) this.fail('commands in ${ …; } are not understood');
    const lead = this.take(/[#!](?=[\w@*])/y);
    const part: Parameter = { kind: 'parameter', quoted, lead, name: this.take(BRACED_NAME) ?? '' };
    if (this.skip('[')) part.index = this.until(']', false);
    if (this.skip('}')) return part;
    part.operator = this.take(OPERATOR) ?? 'other';
    part.operand = this.until('}', quoted && /[-=+?]/.test(part.operator));
    return part;
  }
}
