// JSON that people write by hand. `JSON.parse` often does not say where a fault is, and lets a repeated key hide the first.
import { findNodeAtLocation, type Node, parseTree, printParseErrorCode, visit } from 'jsonc-parser/lib/esm/main.js';

const MAX_DEPTH = 64;
const BAD_TEXT = 'this text has no closing quote on its line, a raw tab or a bad backslash escape';
const PROBLEMS: Record<string, string> = {
  PropertyNameExpected: 'expected a key in double quotes',
  ValueExpected: 'expected a value',
  ColonExpected: 'expected a colon',
  CommaExpected: 'expected a comma',
  EndOfFileExpected: 'expected the end of the file',
  InvalidCommentToken: 'comments are not allowed',
  UnexpectedEndOfString: BAD_TEXT,
  InvalidEscapeCharacter: BAD_TEXT,
  InvalidUnicode: BAD_TEXT,
  InvalidCharacter: BAD_TEXT,
};

/** Both count from 1. */
export function placeAt(text: string, offset: number): { line: number; column: number } {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
}

/** Throws what `failure` makes of the first fault. */
export function parseJson(text: string, failure: (problem: string, offset: number) => Error): unknown {
  const open: Set<string>[] = [];
  const begin = (offset: number): void => {
    if (open.push(new Set()) > MAX_DEPTH) throw failure('nested too deeply', offset);
  };
  const end = (): void => void open.pop();
  const onObjectProperty = (key: string, offset: number): void => {
    if (open.at(-1)?.has(key)) throw failure(`${JSON.stringify(key.slice(0, 40))} is given twice`, offset);
    open.at(-1)?.add(key);
  };
  const onError = (code: number, offset: number): void => {
    const [found] = text.slice(offset, offset + 2);
    const before = text.slice(0, offset).trimEnd();
    if (found === undefined) throw failure('the file ends too early', offset);
    if (/[\]}]/.test(found) && before.endsWith(','))
      throw failure('this comma has nothing after it', before.length - 1);
    const other = /['‘’“”]/.test(found) ? 'use plain double quotes' : `unexpected ${JSON.stringify(found)}`;
    throw failure(PROBLEMS[found === '#' ? 'InvalidCommentToken' : printParseErrorCode(code)] ?? other, offset);
  };
  const visitor = { onObjectBegin: begin, onArrayBegin: begin, onObjectEnd: end, onArrayEnd: end };
  visit(text, { ...visitor, onObjectProperty, onError }, { disallowComments: true });
  return JSON.parse(text);
}

/** Finds values in valid JSON by their paths. */
export function jsonLocator(
  text: string,
): (path: readonly PropertyKey[]) => Pick<Node, 'offset' | 'length'> | undefined {
  let tree: Node | undefined;
  return (path) => {
    tree ??= parseTree(text);
    return tree && findNodeAtLocation(tree, path as (string | number)[]);
  };
}
