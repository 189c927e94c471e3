// A hold for every project is read in an empty folder, so that `origin` or `deploy` means each project's own.

import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { CompiledHold, HoldSpec } from '../../model/hold.ts';
import { EXIT, Failure } from '../../platform/failure.ts';
import { realOrGiven } from '../../platform/files.ts';
import { isWithin } from '../../platform/pure/paths.ts';
import type { HeldCommand, StoredHold } from '../../policy/holds/stored-hold.ts';
import type { Environment } from '../../policy/types.ts';
import type { Core } from '../core.ts';

/** A command's actions have the paths that it names. Its `wordPaths` also has words that only look like one, as `me/x`. */
function withoutGuessedPaths(this: Partial<HeldCommand>, key: string, value: unknown): unknown {
  return key === 'wordPaths' && this.actions ? undefined : value;
}

/** Throws if the name would mean something else in each project. */
export async function compileEverywhere(
  { home, judge }: Core,
  spec: HoldSpec,
  env: Environment,
): Promise<CompiledHold> {
  const empty = join(realOrGiven(home), 'everywhere', 'project');
  mkdirSync(empty, { recursive: true });
  const origin = { cwd: empty, root: empty, env: { ...env, PWD: empty, GIT_CEILING_DIRECTORIES: dirname(empty) } };
  const compiled = (await judge.compile(spec, origin)) as StoredHold;
  const enforced = { ...compiled, summary: undefined, dormancy: undefined, examples: undefined };
  if (JSON.stringify(enforced, withoutGuessedPaths).includes(JSON.stringify(dirname(empty)).slice(1, -1))) {
    throw new Failure(
      'nothing was held: a relative path or script is another file in each project; give its full path, or leave out --everywhere',
      EXIT.usage,
    );
  }
  // What it awaits here, such as a Makefile, any project may have.
  if (compiled.dormancy?.awaits.some(({ path }) => isWithin(path, empty))) delete compiled.dormancy;
  return compiled;
}
