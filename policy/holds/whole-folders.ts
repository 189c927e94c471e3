// `rm -rf /*`, `rm -rf ~/*` and `rm -rf *` are held for the loss of a whole folder, not for each name that may come into it.
import { posix } from 'node:path';
import { known, spells, textOf } from '../../parser/words.ts';
import { isWithin } from '../../platform/pure/paths.ts';
import type { ProgramCall } from '../grammar/action.ts';

/** The call with each such pattern replaced by its folder. Undefined if it has none. */
export function withWholeFolders(call: ProgramCall): ProgramCall | undefined {
  const { program, cwd, env, namedCwd } = call;
  const isRecursive = call.args.some((word) => spells(word, /^(?:-[a-z]*r|--recursive$)/i));
  if (program !== 'rm' || !isRecursive || cwd === undefined) return undefined;
  const args = call.args.map((word) => {
    const start = /^(.*\/|)\*$/s.exec(textOf(word) ?? '')?.[1];
    if (start === undefined) return word;
    const folder = posix.resolve(cwd, start);
    return folder === '/' || folder === env.HOME || (!namedCwd && isWithin(cwd, folder)) ? known(folder) : word;
  });
  return args.some((word, at) => word !== call.args[at]) ? { ...call, args } : undefined;
}
