import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import type * as TreeSitter from 'web-tree-sitter';
// The package's ES module shadows `require` once it is bundled as CommonJS, and its exports hide this file.
// @ts-expect-error Its declarations describe the package by name only.
import treeSitter from '../node_modules/web-tree-sitter/web-tree-sitter.cjs';

const { Language, Parser } = treeSitter as typeof TreeSitter;

let loading: Promise<void> | undefined;
let parser: TreeSitter.Parser | undefined;

function readWasm(name: string): Buffer {
  const root = join(import.meta.dirname, '..');
  // A checkout reads the package's own file, which a build that is under way cannot have half copied.
  const original = join(root, 'node_modules', name, `${name}.wasm`);
  return readFileSync(existsSync(original) ? original : join(root, 'dist', `${name}.wasm`));
}

async function load(): Promise<void> {
  // V8's optimising compiler would spend most of a second on the grammar's lexer.
  setFlagsFromString('--liftoff-only');
  await Parser.init({ wasmBinary: readWasm('web-tree-sitter'), locateFile: (name: string): string => name });
  parser = new Parser().setLanguage(await Language.load(readWasm('tree-sitter-bash')));
}

/** Must have finished before the first parse. Calling it again costs nothing. */
export function loadParser(): Promise<void> {
  loading ??= load().catch((error: unknown) => {
    loading = undefined;
    throw error;
  });
  return loading;
}

export function loadedParser(): TreeSitter.Parser {
  if (!parser) throw new Error('the shell parser is not loaded: await loadParser() first');
  return parser;
}
