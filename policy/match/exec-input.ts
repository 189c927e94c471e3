// What an exec reads besides its words: its standard input, and descriptors that its words name.
import { basename } from 'node:path';
import { parseArgv } from '../../parser/parse.ts';
import { isScratch } from '../../parser/shell/scratch.ts';
import type { Stdin, Word } from '../../parser/types.ts';
import { flatten, known, programName } from '../../parser/words.ts';
import type { Layer, World } from '../types.ts';
import { isHandOffProgram } from './hand-offs.ts';
import { ScriptsRead } from './scripts-read.ts';

/** The regular file that a word such as `/dev/fd/3` means to the caller. */
export function openFile(word: string, descriptors: string | undefined, world: World): string | undefined {
  const number = /^\/(?:dev|proc\/self)\/fd\/(\d+)$/.exec(word)?.[1];
  const path = `${descriptors}/${number}`;
  return number !== undefined && descriptors !== undefined && world.stat(path)?.kind === 'file' ? path : undefined;
}

/** Whether `argv` may be the exec of these words. Only its end counts, since a `#!` line puts an interpreter in front. */
function couldBe(words: Word[], argv: string[]): boolean {
  const [program, ...given] = argv.slice(-words.length);
  if (words.length > argv.length || program === undefined || programName(words[0]) !== basename(program)) return false;
  return words.slice(1).every((word, at) => !word.known || isScratch(word) || word.text === given[at]);
}

/** Each input that the exec may have. The text of a shell above may show what a pipe carries. */
export function inputsOf(
  { stdinFile, isPiped, shells = [], argv, env }: Layer<'exec'>,
  world: World,
  deadline: number | undefined,
): { inputs: Stdin[]; timedOut?: boolean } {
  if (stdinFile !== undefined) return { inputs: [{ from: 'file', path: known(stdinFile) }] };
  if (!isPiped) return { inputs: [{ from: 'inherited' }] };
  let inputs: Stdin[] = [];
  for (const shell of shells) {
    const context = { cwd: shell.cwd, env, ...new ScriptsRead(world).context, deadline };
    const { invocations, timedOut } = parseArgv(shell.argv.map(known), context);
    if (timedOut) return { inputs: [{ from: 'pipe' }], timedOut };
    const shown = flatten(invocations).flatMap((each) => (couldBe(each.argv, argv) ? each.stdin : []));
    if (shown.length > 0) inputs = shown;
    if (shown.some(({ from }) => from !== 'inherited')) break;
  }
  // Hosts give every command an idle pipe. That must not make `ssh -T host` a script of unknown text.
  const isIdle = argv[0] !== undefined && isHandOffProgram(basename(argv[0]));
  const fed = inputs.map((input): Stdin => (input.from === 'inherited' && !isIdle ? { from: 'pipe' } : input));
  return { inputs: fed.length > 0 ? fed : [{ from: 'pipe' }] };
}
