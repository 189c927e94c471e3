// Asks a running program's grammar what its processes are doing.
import { basename } from 'node:path';
import type { ProcessReader, RunningProgram, Work } from '../types.ts';
import { GrammarTable } from './table.ts';

const NO_USER_GRAMMARS: [] = [];

/** Undefined when the file's grammar tells nothing of processes. A helper such as `git-remote-http` goes by `git`. */
export function processReaderOf(file: string): ProcessReader | undefined {
  return GrammarTable.of(NO_USER_GRAMMARS).find(basename(file).split('-', 1))?.grammar.processes;
}

/** What the first of `callers` is doing. The others are its ancestors. */
export function workOf(callers: readonly RunningProgram[] = []): Work | undefined {
  return callers[0] && processReaderOf(callers[0].file)?.workOf(callers);
}
