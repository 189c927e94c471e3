// tree-sitter-bash loses commands around heredocs, backticks, redirects, continuations and newlines without reporting
// an error. So it is shown none of them: each simple command becomes `c`, each line end `;`, and it reads how these nest.
import { LimitReached, MAX_NESTING, TOO_NESTED } from '../limits.ts';
import type { LoopHeader, RedirectSyntax, Statement, Token, WordSyntax } from './nodes.ts';
import type { Scanner } from './scanner.ts';
import { type Heredoc, readHeredoc, readRedirect, readSimple } from './simple.ts';

function keyword(alternatives: string): RegExp {
  return new RegExp(String.raw`(${alternatives})(?=[ \t\n;&|()<>]|\\\n[ \t\n]|$)`, 'y');
}

const RESERVED = keyword(
  String.raw`if|then|elif|else|fi|for|select|while|until|do|done|case|esac|function|coproc|[{}!]|\[\[`,
);
const [BRACE, IN, ESAC, TEST_END] = [keyword('[{]'), keyword('in'), keyword('esac'), keyword(String.raw`\]\]`)];
/** With any other option it is the program of that name, as it is in dash. */
const TIME = /time([ \t]+-p)?([ \t]+--)?(?=[ \t]+[^-\s;&|]|\()/y;
const OPERATOR = /;;&|;;|;&|&&|\|\||\|&|[;|]|&(?!>)/y;
const FUNCTION_NAME = /[^\s;&|()<>\\'"`$=]+/y;
const PARENTHESES = /[ \t]*\([ \t]*\)/y;
const CLOSERS: Record<string, string> = { if: 'fi', while: 'done', until: 'done', '{': '}' };

export class Outline {
  readonly tokens: Token[] = [];
  /** How many tokens there were after each complete line, which a shell runs before it reads the next. */
  readonly lineEnds: number[] = [];
  private readonly scanner: Scanner;
  private readonly inSubstitution: boolean;
  private readonly open: { outline: string; closer: string; start: number }[] = [];
  private heredocs: Heredoc[] = [];
  private marks: Pick<Token, 'negated' | 'coprocess' | 'defines'> = {};
  private afterCommand = false;
  private start = 0;

  constructor(scanner: Scanner, inSubstitution: boolean) {
    this.scanner = scanner;
    this.inSubstitution = inSubstitution;
  }

  read(): void {
    const { scanner } = this;
    const first = scanner.at;
    for (scanner.skipBlanks(); scanner.next !== undefined; scanner.skipBlanks()) {
      this.start = scanner.at;
      if (this.inSubstitution && this.open.length === 0 && scanner.skip(')')) {
        if (this.heredocs.length > 0) scanner.fail('a heredoc has no body inside its substitution');
        return;
      }
      this.step();
    }
    const unclosed = this.open.at(-1) ?? (this.inSubstitution ? { closer: ')', start: first } : undefined);
    if (unclosed) scanner.fail(`a closing ${unclosed.closer} is missing`, unclosed.start);
    if (this.marks.defines !== undefined) scanner.unexpected();
    this.readHeredocs();
  }

  private add(outline: string, meaning: Partial<Token> = {}): Token {
    const token = { outline, span: this.scanner.span(this.start), ...this.marks, ...meaning };
    this.tokens.push(token);
    this.marks = {};
    this.afterCommand = false;
    return token;
  }

  private isAfter(...outlines: string[]): boolean {
    return outlines.some((outline) => outline === this.tokens.at(-1)?.outline);
  }

  private endCommand(): void {
    if (this.afterCommand) this.add(';');
  }

  private readHeredocs(): void {
    for (const heredoc of this.heredocs) readHeredoc(this.scanner, heredoc, this.inSubstitution);
    this.heredocs = [];
  }

  private skipLines(): void {
    for (this.scanner.skipBlanks(); this.scanner.skip('\n'); this.scanner.skipBlanks()) this.readHeredocs();
  }

  private step(): void {
    const { scanner } = this;
    if (scanner.skip('\n')) {
      this.endCommand();
      this.readHeredocs();
      if (this.open.length === 0 && this.isAfter(';', '&')) this.lineEnds.push(this.tokens.length);
      return;
    }
    const operator = scanner.take(OPERATOR);
    const word = operator ? undefined : (scanner.take(RESERVED) ?? scanner.take(/\)/y));
    if (operator) this.operator(operator);
    else if (word && /^(fi|done|esac|[})])$/.test(word)) this.close(word);
    else if (word && /^(then|elif|else|do)$/.test(word)) {
      if (this.open.at(-1)?.closer !== (word === 'do' ? 'done' : 'fi')) this.misplaced();
      this.endCommand();
      this.add(word);
    } else if (this.afterCommand) this.misplaced();
    else if (word) this.reserved(word);
    else if (!scanner.take(TIME)) this.command();
  }

  private misplaced(): never {
    this.scanner.at = this.start;
    this.scanner.unexpected();
  }

  private operator(operator: string): void {
    if (/^;./.test(operator)) {
      if (this.open.at(-1)?.closer !== 'esac') this.misplaced();
      this.add(';;', { text: operator });
      this.patterns();
    } else if (this.afterCommand) this.add(operator === '|&' ? '|' : operator);
    else this.misplaced();
  }

  private begin(outline: string, closer: string, meaning?: Partial<Token>): void {
    if (this.open.push({ outline, closer, start: this.start }) > MAX_NESTING) throw new LimitReached(TOO_NESTED);
    this.add(outline, meaning);
  }

  private close(word: string): void {
    const block = this.open.pop();
    if (block?.closer !== word) this.misplaced();
    if (word !== 'esac') this.endCommand();
    else if (!this.isAfter(';;', 'case w in')) this.add(';;', { text: ';;' });
    this.finish(this.add(block.outline.startsWith('for') ? 'done' : word));
  }

  private finish(token: Token): void {
    const redirects: RedirectSyntax[] = [];
    for (;;) {
      this.scanner.skipBlanks();
      const redirect = readRedirect(this.scanner, this.heredocs, token.span);
      if (!redirect) break;
      redirects.push(redirect);
    }
    if (redirects.length > 0) token.redirects = redirects;
    this.afterCommand = true;
  }

  private reserved(word: string): void {
    const { scanner } = this;
    scanner.skipBlanks();
    if (word === '!') this.marks.negated = !this.marks.negated;
    else if (word === '[[') this.finish(this.add('c', { statement: this.test() }));
    else if (word === 'for' || word === 'select') this.loop(this.header(word));
    else if (word === 'coproc') {
      scanner.take(/\w+[ \t]+(?=[{(])/y);
      this.marks.coprocess = true;
    } else if (word === 'function') {
      this.marks.defines = scanner.take(FUNCTION_NAME) ?? scanner.unexpected();
      scanner.take(PARENTHESES);
    } else if (word === 'case') {
      this.begin('case w in', 'esac', { words: [scanner.word() ?? scanner.unexpected()] });
      this.skipLines();
      if (!scanner.take(IN)) scanner.unexpected();
      this.patterns();
    } else this.begin(word, CLOSERS[word] as string);
  }

  private command(): void {
    const { scanner } = this;
    const parts = scanner.arithmetic();
    const name = parts ? undefined : scanner.take(FUNCTION_NAME);
    if (parts) this.finish(this.add('c', { statement: { kind: 'arithmetic', parts } }));
    else if (name && scanner.take(PARENTHESES)) this.marks.defines = name;
    else if (!name && scanner.skip('(')) this.begin('(', ')');
    else {
      scanner.at = this.start;
      // dash and zsh take a simple command as a function's body too.
      this.finish(this.add('c', { statement: readSimple(scanner, this.heredocs) }));
    }
  }

  private loop(header: LoopHeader): void {
    this.skipLines();
    const braced = this.scanner.take(BRACE) !== undefined;
    this.begin('for v in w ;', braced ? '}' : 'done', { header });
    if (braced) this.add('do');
  }

  private header(word: string): LoopHeader {
    const { scanner } = this;
    const parts = scanner.arithmetic();
    const name = parts ? '' : (scanner.take(/\w+/y) ?? scanner.unexpected());
    this.skipLines();
    const words: WordSyntax[] | undefined = scanner.take(IN) ? [] : undefined;
    for (scanner.skipBlanks(); words && !scanner.peek(/[;\n]/y); scanner.skipBlanks()) {
      words.push(scanner.word() ?? scanner.unexpected());
    }
    scanner.skip(';');
    return parts ? { kind: 'counting', parts } : { kind: 'for', name, words, select: word === 'select' };
  }

  private patterns(): void {
    const { scanner } = this;
    this.skipLines();
    if (scanner.next === undefined || scanner.peek(ESAC)) return;
    const words: WordSyntax[] = [];
    scanner.skip('(');
    do {
      scanner.skipBlanks();
      words.push(scanner.word() ?? scanner.unexpected());
      scanner.skipBlanks();
    } while (scanner.skip('|'));
    if (!scanner.skip(')')) scanner.unexpected();
    this.add('p )', { words });
  }

  private test(): Statement {
    const { scanner } = this;
    const words: WordSyntax[] = [];
    for (this.skipLines(); !scanner.take(TEST_END); this.skipLines()) {
      const text = scanner.take(/&&|\|\|?|[()]|[<>](?!\()|!(?=\()/y);
      const word = text ? { parts: [{ kind: 'text', quoted: false, text } as const], source: text } : scanner.word();
      words.push(word ?? scanner.unexpected());
    }
    return { kind: 'test', words };
  }
}
