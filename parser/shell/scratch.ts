// Scratch paths: what `mktemp` prints, and the files that a CI runner gives a step. Their names are only known when the
// text runs, but they are no file of the project, so each gets a stand-in name in the folder where it will be.
import type { Word } from '../types.ts';
import { isKnown, spelling, UNKNOWN, valueIn } from '../values.ts';
import { known } from '../words.ts';
import { readOptions } from '../wrappers/options.ts';
import type { Shell } from './shell.ts';

/** Stands for the random part of a name. */
const RANDOM = 'XXXXXX';
const RUNNERS_FILE = /^GITHUB_(OUTPUT|ENV|PATH|STATE|STEP_SUMMARY)$/;

/** The value with the made-up part of each stand-in unknown again, for a test that would otherwise be decided by it. */
export function withoutStandIns(value: string): string {
  return value.replace(/(?:\/tmp\/[\w.]*)?XXXXXX\d*/g, UNKNOWN);
}

export function isScratch(word: Word): boolean {
  return word.known && word.text.includes(RANDOM);
}

/** Gives a stand-in for `${TMPDIR:-/tmp}`, which is the temporary folder whether or not the variable is set. */
export function scratchDefault(name: string, fallback: string, { state }: Shell): string {
  const isEither = (name === 'TMPDIR' || name === 'RUNNER_TEMP') && fallback === '/tmp' && state.get(name).inherited;
  return isEither ? `/tmp/${name}.${RANDOM}` : UNKNOWN;
}

function temporaryFolder({ state }: Shell): string {
  const value = state.value('TMPDIR');
  return !value || (!isKnown(value) && !state.variables.has('TMPDIR')) ? '/tmp' : value;
}

/** What `mktemp` prints. Each call gets a name of its own. */
export function mktemp(args: Word[], shell: Shell): string {
  // The value of --tmpdir is optional, so it is never the next word.
  const words = args.map((word) => (spelling(word) === '--tmpdir' ? known('-t') : word));
  const line = readOptions(words, { values: '-p --tmpdir --suffix', anywhere: true });
  const [given, ...others] = line.rest.map(valueIn);
  if (others.length > 0 || line.has('--help --version') || !shell.seesLocalFiles) return UNKNOWN;
  const [folder, suffix = ''] = ['-p --tmpdir', '--suffix'].map((names) => line.values(names).map(valueIn).at(-1));
  const isPlaced = given === undefined || folder !== undefined || line.has('-t');
  const count = ++shell.walk.scratchNames;
  // BSD's `-t` takes a prefix with no X in it.
  const template = given?.includes('XXX') ? given : `${given ?? 'tmp'}.XXX`;
  const name = template.replace(/X{3,}(?=[^X]*$)/, `${RANDOM}${count}`) + suffix;
  const path = isPlaced ? `${folder || temporaryFolder(shell)}/${name}` : name;
  return isKnown(path) && name.includes(RANDOM) ? `${path}\n` : UNKNOWN;
}

/** A stand-in for the value of a runner's variable such as `GITHUB_OUTPUT`, if that is what this is and it is not known. */
export function runnerPath(name: string, { state, seesLocalFiles }: Shell): Word | undefined {
  // Where the caller's environment is known and lacks it, `$RUNNER_TEMP/…` is a path from the root.
  const isRunners = RUNNERS_FILE.test(name) || (name === 'RUNNER_TEMP' && state.base.PATH === undefined);
  if (!isRunners || !seesLocalFiles || state.variables.has(name) || Object.hasOwn(state.base, name)) return undefined;
  return known(`/tmp/${name}.${RANDOM}`);
}
