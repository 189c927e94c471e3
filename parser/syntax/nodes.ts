import type { Span } from './source.ts';

export interface Parameter {
  kind: 'parameter';
  quoted: boolean;
  name: string;
  /** `#` for the length, `!` for indirection. */
  lead?: string;
  /** Written without braces, so that brace expansion can add to its name. */
  bare?: boolean;
  index?: WordPart[];
  operator?: string;
  operand?: WordPart[];
}

export type WordPart =
  | { kind: 'text'; quoted: boolean; text: string }
  | Parameter
  | { kind: 'command'; quoted: boolean; body: Statement }
  | { kind: 'process'; writes: boolean; body: Statement }
  | { kind: 'arithmetic'; parts: WordPart[] };

export interface WordSyntax {
  parts: WordPart[];
  source: string;
  /** Set for `name=value` before a command, or after `export` and its kin. `parts` is then the value. */
  assigns?: { name: string; append: boolean; index?: WordPart[]; elements?: WordSyntax[] };
}

export type Assignment = Required<WordSyntax>;

export interface RedirectSyntax {
  descriptor: string;
  operator: string;
  /** The body, for a heredoc. */
  target: WordSyntax;
}

export interface Simple {
  kind: 'simple';
  assignments: Assignment[];
  words: WordSyntax[];
  redirects: RedirectSyntax[];
  span: Span;
}

export type LoopHeader =
  | { kind: 'for'; name: string; words: WordSyntax[] | undefined; select: boolean }
  | { kind: 'counting'; parts: WordPart[] };

export interface CaseItem {
  patterns: WordSyntax[];
  body: Statement;
  /** `;;`, `;&` or `;;&`. */
  terminator: string;
}

export type Statement =
  | Simple
  | { kind: 'sequence' | 'pipeline'; items: Statement[] }
  | { kind: 'chain'; first: Statement; rest: { operator: string; statement: Statement }[] }
  | { kind: 'background' | 'subshell' | 'not'; body: Statement }
  | { kind: 'redirected'; body: Statement; redirects: RedirectSyntax[]; span: Span }
  | { kind: 'if'; clauses: { condition: Statement; body: Statement }[]; otherwise: Statement }
  | { kind: 'while'; until: boolean; condition: Statement; body: Statement }
  | { kind: 'loop'; header: LoopHeader; body: Statement }
  | { kind: 'case'; subject: WordSyntax; items: CaseItem[] }
  | { kind: 'function'; name: string; body: Statement }
  | { kind: 'test'; words: WordSyntax[] }
  | { kind: 'arithmetic'; parts: WordPart[] }
  | { kind: 'unreadable'; message: string; span: Span };

export const NOTHING: Statement = { kind: 'sequence', items: [] };

/** One piece of the outline that tree-sitter reads, with what the piece stands for. */
export interface Token {
  outline: string;
  span: Span;
  statement?: Statement;
  header?: LoopHeader;
  /** A case's subject, or an item's patterns. */
  words?: WordSyntax[];
  /** A case item's terminator. */
  text?: string;
  /** The function whose body this starts. */
  defines?: string;
  /** Those after the end of a block. */
  redirects?: RedirectSyntax[];
  negated?: boolean;
  coprocess?: boolean;
}

export class BadSyntax extends Error {
  readonly span: Span;

  constructor(message: string, span: Span) {
    super(message);
    this.span = span;
  }
}

/** The statement that stands for a syntax error. Any other error is thrown on. */
export function unreadable(error: unknown): Statement {
  if (!(error instanceof BadSyntax)) throw error;
  return { kind: 'unreadable', message: error.message, span: error.span };
}
