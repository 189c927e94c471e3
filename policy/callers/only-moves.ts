// While a task is waiting or locked, a line runs only if it is just calls of this product.
import { basename } from 'node:path';
import { parseArgv, parseText } from '../../parser/parse.ts';
import type { Invocation, Parsed } from '../../parser/types.ts';
import { flatten, known, programName } from '../../parser/words.ts';
import { isPseudoFile } from '../locations.ts';
import { isProduct } from '../match/built-in-holds.ts';
import { deadlineFor } from '../patience.ts';

/** Its own commands that start other work. */
const STARTS_WORK = /^(run|shell|demo)$/;
const PLAIN_WRAPPERS = /^((ba|da|z|k|a)?sh|env|exec|command|eval|timeout|nice|nohup|stdbuf|setsid|time)$/;
/** Builtins that change only the shell, and filters that can neither write a file nor start a program. */
const IDLE = /^(cd|pwd|true|false|:|test|\[\[?|set|shopt|export|unset|exit|echo|printf)$/;
const FILTERS = /^(cat|head|tail|grep|jq|wc|cut|tr)$/;

function isMove({ argv }: Invocation): boolean {
  const start = programName(argv[0])?.match(/^node(js)?$/) ? 1 : 0;
  const name = programName(argv[start]);
  if (name === undefined || !isProduct(name)) return false;
  const verb = argv[start + 1];
  return verb === undefined || (verb.known && !STARTS_WORK.test(verb.text));
}

function isHarmless(invocation: Invocation): boolean {
  const { argv, redirects, children, elsewhere, downstream, stdin } = invocation;
  const writes = redirects.some(({ mode, target }) => mode !== 'read' && !(target.known && isPseudoFile(target.text)));
  if (writes || elsewhere) return false;
  const name = programName(argv[0]);
  if (name === undefined) return argv.length === 0;
  if (isMove(invocation) || IDLE.test(name)) return true;
  // A move's text often comes from `$(cat <<EOF …)`.
  if (FILTERS.test(name)) return downstream || (stdin.from === 'text' && argv.length === 1);
  return PLAIN_WRAPPERS.test(name) && invocation.role === 'wrapper' && children.length > 0;
}

export function isOnlyMoves(line: { text: string } | { path: string; argv: string[] }, cwd: string): boolean {
  const context = { cwd, deadline: deadlineFor('text' in line ? line.text : line.argv.join(' ')) };
  const parsed: Parsed =
    'text' in line
      ? parseText(line.text, context)
      : parseArgv([basename(line.path), ...line.argv.slice(1)].map(known), context);
  if (parsed.syntaxError || parsed.timedOut || parsed.unknown.length > 0) return false;
  const invocations = flatten(parsed.invocations);
  return invocations.some(isMove) && invocations.every(isHarmless);
}
