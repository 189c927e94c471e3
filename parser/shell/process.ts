// The start and end of shell processes, and text that a shell is given to run.

import { getOrMake } from '../../platform/pure/memo.ts';
import type { Statement } from '../syntax/nodes.ts';
import { readProgram } from '../syntax/read.ts';
import { type Span, sourceOf, sourceWithin } from '../syntax/source.ts';
import type { Stdin, UnknownText } from '../types.ts';
import { isKnown, UNKNOWN } from '../values.ts';
import { isScratch } from './scratch.ts';
import { type Frame, Shell, type Status, type Walk } from './shell.ts';

/** Reads a text only once, so that a function which it defines in a loop is the same in every round. */
export function readOnce(text: string, origin: Span | string, { programs, budget }: Walk): Statement {
  const read = (): Statement =>
    readProgram(typeof origin === 'string' ? sourceOf(text, origin) : sourceWithin(text, origin), budget);
  const texts = getOrMake(programs, origin, () => new Map());
  return getOrMake(texts, text, read);
}

/** Walks shell text. What is known of it is read even when the rest is not. */
export function runText(text: string, shell: Shell, runner: string, kind: UnknownText['kind'] = 'expansion'): Status {
  const { span } = shell.walk;
  if (!isKnown(text)) shell.unknown(kind, `${runner} runs text that is only known when it runs`);
  if (text.replaceAll(UNKNOWN, '').trim() === '' && !isKnown(text)) {
    shell.state.forgetAll();
    return shell.opaque();
  }
  const status = shell.run(readOnce(text, span, shell.walk));
  shell.walk.span = span;
  return status;
}

function runTraps(shell: Shell): void {
  for (const [signal, texts] of [...shell.state.traps]) {
    for (const text of texts) {
      if (text === undefined || (signal === 'EXIT' && texts.length === 1)) continue;
      shell.maybe(() => {
        // A signal may come at any point, so no value can be relied on, unless it is the only one and names a scratch path.
        if (signal !== 'EXIT')
          shell.state.forgetAll(({ isFirst, words }) => isFirst === true && words.every(isScratch));
        shell.within({ repeats: shell.frame.repeats || signal !== 'EXIT' }, () => runText(text, shell, 'trap'));
      });
    }
  }
  const [onExit, ...others] = shell.state.traps.get('EXIT') ?? [];
  if (onExit !== undefined && others.length === 0) runText(onExit, shell, 'trap');
}

/** Walks the whole life of a shell process, to its traps. */
export function runProcess(shell: Shell, work: (shell: Shell) => Status): Status {
  const status = shell.rejoining(() => {
    const last = work(shell);
    const ways = shell.exits.length + (shell.state.dead ? 0 : 1);
    shell.land(shell.exits);
    return ways > 1 && last !== 'undecided' ? 'unknown' : last;
  });
  runTraps(shell);
  // A trap may end the shell with a status of its own.
  return shell.state.traps.size > 0 ? 'unknown' : status;
}

export function runSubshell(body: Statement, parent: Shell, change: Partial<Frame> = {}): Status {
  const state = parent.state.copy();
  state.traps.clear();
  const shell = new Shell(parent.walk, state, { ...parent.frame, ...change }, parent.path);
  // `return` ends a subshell inside a function.
  if (parent.calls.length > 0) shell.calls.push({ returns: shell.exits, shadowed: new Map() });
  shell.status = parent.status;
  return runProcess(shell, () => shell.run(body));
}

/** Walks a subshell and returns what it prints. */
export function capture(body: Statement, parent: Shell, change?: Partial<Frame>): { printed: Stdin; status: Status } {
  const output: Stdin[] = [];
  const { span } = parent.walk;
  const status = runSubshell(body, parent, { ...change, output });
  parent.walk.span = span;
  return { printed: parent.gathered(output), status };
}
