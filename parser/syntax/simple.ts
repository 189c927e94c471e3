// Reads a simple command: assignments, words, redirects and the heredocs that these announce.
import {
  type Assignment,
  type RedirectSyntax,
  type Simple,
  unreadable,
  type WordPart,
  type WordSyntax,
} from './nodes.ts';
import type { Scanner } from './scanner.ts';
import type { Span } from './source.ts';

const REDIRECT = /(\d+|\{\w+\})?(<<<|<<-|<<|<>|<&|>&|>>|>\||[<>](?!\())|&>>?/y;
const ASSIGNMENT = /[A-Za-z_]\w*(?=(\[[^\n=;]{0,200}\])?\+?=)/y;
const DECLARING = /^(export|declare|typeset|local|readonly)$/;

export interface Heredoc {
  redirect: RedirectSyntax;
  /** The command's span, which grows over the body. */
  span: Span;
}

export function readRedirect(scanner: Scanner, heredocs: Heredoc[], span: Span): RedirectSyntax | undefined {
  const written = scanner.take(REDIRECT);
  if (!written) return undefined;
  const split = written.search(/[<>&]/);
  scanner.skipBlanks();
  const target = scanner.word() ?? scanner.unexpected();
  const redirect = { descriptor: written.slice(0, split), operator: written.slice(split), target };
  if (/^<<-?$/.test(redirect.operator)) heredocs.push({ redirect, span });
  return redirect;
}

function readElements(scanner: Scanner): WordSyntax[] {
  const elements: WordSyntax[] = [];
  for (scanner.skipBlanks(); !scanner.skip(')'); scanner.skipBlanks()) {
    if (!scanner.skip('\n')) elements.push(scanner.word() ?? scanner.unexpected());
  }
  return elements;
}

function readAssignment(scanner: Scanner): Assignment | undefined {
  const start = scanner.at;
  const name = scanner.take(ASSIGNMENT);
  if (!name) return undefined;
  const index = scanner.skip('[') ? scanner.until(']', false) : undefined;
  const append = (scanner.take(/\+?=/y) ?? scanner.unexpected()) === '+=';
  const elements = scanner.skip('(') ? readElements(scanner) : undefined;
  const parts = elements ? [] : (scanner.word()?.parts ?? []);
  return { parts, source: scanner.text.slice(start, scanner.at), assigns: { name, append, index, elements } };
}

export function readSimple(scanner: Scanner, heredocs: Heredoc[]): Simple {
  const span = scanner.span(scanner.at);
  const simple: Simple = { kind: 'simple', assignments: [], words: [], redirects: [], span };
  for (; ; scanner.skipBlanks()) {
    const redirect = readRedirect(scanner, heredocs, span);
    if (redirect) simple.redirects.push(redirect);
    else {
      const [first] = simple.words;
      const assignment = !first || DECLARING.test(first.source) ? readAssignment(scanner) : undefined;
      const word = assignment ?? scanner.word();
      if (!word) break;
      if (assignment && !first) simple.assignments.push(assignment);
      else simple.words.push(word);
    }
    span.end = scanner.at;
  }
  return span.end > span.start ? simple : scanner.unexpected();
}

function delimiterOf({ parts, source }: WordSyntax): { delimiter: string; literal: boolean } {
  const plain = parts.every((part) => part.kind === 'text');
  return {
    delimiter: plain ? parts.map((part) => part.text).join('') : source.replace(/\\(.)|['"]/gs, '$1'),
    literal: /['"]|\\[^\n]/.test(source),
  };
}

function isContinued(line: string): boolean {
  let backslashes = 0;
  while (line[line.length - 1 - backslashes] === '\\') backslashes++;
  return backslashes % 2 === 1;
}

function expandable(scanner: Scanner): WordPart[] {
  const parts: WordPart[] = [];
  try {
    scanner.quotedText(parts);
  } catch (error) {
    // The shell finds this only when it expands the body, and goes on with the next command.
    parts.push({ kind: 'command', quoted: true, body: unreadable(error) });
  }
  return parts;
}

/** Reads a body from the start of its first line. Only a line that is exactly the delimiter ends it. */
export function readHeredoc(scanner: Scanner, { redirect, span }: Heredoc, inSubstitution: boolean): void {
  const { delimiter, literal } = delimiterOf(redirect.target);
  const start = scanner.at;
  let body = '';
  while (scanner.next !== undefined) {
    if (redirect.operator === '<<-') scanner.take(/\t*/y);
    if (inSubstitution && scanner.text.startsWith(`${delimiter})`, scanner.at) && scanner.skip(delimiter)) break;
    let line = '';
    for (let more = true; more; ) {
      scanner.budget.check();
      const piece = scanner.take(/[^\n]*/y) as string;
      more = scanner.skip('\n') && !literal && isContinued(piece);
      line += more ? piece.slice(0, -1) : piece;
    }
    if (line === delimiter) break;
    body += `${line}\n`;
  }
  span.end = scanner.at;
  const parts: WordPart[] = literal
    ? [{ kind: 'text', quoted: true, text: body }]
    : expandable(scanner.within(body, start));
  redirect.target = { parts, source: body };
}
