// Walks statements, and tells the main path from the branches.

import { NOTHING, type Statement } from '../syntax/nodes.ts';
import { placeOf } from '../syntax/source.ts';
import type { Stdin } from '../types.ts';
import { isKnown, mayVary, toWord, valueIn } from '../values.ts';
import { calculate } from './arithmetic.ts';
import { runSimple } from './commands.ts';
import { statusOf, testDoubleBrackets } from './conditions.ts';
import { expandPattern, expandValue, expandWords } from './expand.ts';
import { absoluteGlob } from './globs.ts';
import { matches } from './patterns.ts';
import { capture, runSubshell } from './process.ts';
import { runRedirected } from './redirects.ts';
import type { Landing, Shell, Status } from './shell.ts';
import type { State } from './state.ts';

type Of<Kind> = Statement & { kind: Kind };

const MAX_ROUNDS = 64;
const OPPOSITE: Record<Status, Status> = {
  ok: 'failed',
  failed: 'ok',
  unknown: 'undecided',
  assumed: 'undecided',
  undecided: 'undecided',
};

/** `a && b` keeps to the main path, unless `a` is a test that cannot be decided. `a || b` leaves it. */
function runChain({ first, rest }: Of<'chain'>, shell: Shell): Status {
  const { cwd } = shell.state;
  let status = shell.run(first);
  const start = shell.path;
  /** The state if a command failed and what follows it was skipped. */
  let skipping: State | undefined;
  let tested = false;
  const rejoin = (): void => {
    if (!skipping) return;
    shell.state.merge(skipping);
    shell.path = shell.jumps > jumps ? 'branch' : start;
    status = tested ? 'undecided' : 'unknown';
    skipping = undefined;
  };
  let { jumps } = shell;
  for (const { operator, statement } of rest) {
    if (operator === '&&') {
      if (status === 'failed' || shell.state.dead) continue;
      if (status === 'unknown' || status === 'undecided') {
        if (skipping) skipping.merge(shell.state);
        else skipping = shell.state.copy();
      }
      tested ||= status === 'undecided';
      if (tested) shell.path = 'branch';
      const assumed: boolean = status === 'assumed';
      status = skipping ? shell.mayPrint(() => shell.run(statement)) : shell.run(statement);
      if (assumed && status === 'ok') status = 'assumed';
      continue;
    }
    rejoin();
    if (status === 'failed') status = shell.run(statement);
    else if (status !== 'ok') {
      status = runFallback(() => afterFailure(statement, cwd, shell), status, shell);
      if (status !== 'undecided') jumps = shell.jumps;
    }
  }
  rejoin();
  return status;
}

/** Walks what runs only after a failure. If the folder has changed since `cwd`, the `cd` may be what failed. */
function afterFailure(statement: Statement, cwd: string | undefined, shell: Shell): Status {
  if (shell.state.cwd !== cwd) shell.state.cwd = undefined;
  return shell.run(statement);
}

function runFallback(fallback: () => Status, before: Status, shell: Shell): Status {
  const { path } = shell;

  let after = 'unknown' as Status;
  shell.maybe(() => {
    after = fallback();
    if (shell.state.dead && before !== 'undecided') after = 'ok';
  });
  if (before === 'undecided') return after === 'ok' && shell.path === path ? 'ok' : 'undecided';
  // `step || exit` says the same as `step && the rest`.
  shell.path = path;

  return after === 'ok' ? 'assumed' : 'unknown';
}

function runPipeline(items: Statement[], shell: Shell): Status {
  let change = {};
  for (const item of items.slice(0, -1)) {
    const stdin: Stdin = capture(item, shell, change).printed;
    change = { input: { stdin }, downstream: true };
  }
  const last = items.at(-1) ?? NOTHING;
  if (shell.state.options.has('lastpipe')) {
    shell.maybe(() => shell.within(change, () => shell.run(last)));
    return 'unknown';
  }
  const status = runSubshell(last, shell, change);
  // With pipefail, an earlier command can still fail it.
  return status === 'ok' || status === 'assumed' ? 'unknown' : status;
}

function runIf({ clauses, otherwise }: Of<'if'>, shell: Shell): Status {
  for (const [index, { condition, body }] of clauses.entries()) {
    const { cwd } = shell.state;
    const status = shell.run(condition);
    if (status === 'ok') return shell.run(body);
    if (status === 'failed') continue;
    const others: Statement = { kind: 'if', clauses: clauses.slice(index + 1), otherwise };
    const [onSuccess, onFailure] = condition.kind === 'not' ? [others, body] : [body, others];
    const ways = [(): Status => shell.run(onSuccess), (): Status => afterFailure(onFailure, cwd, shell)];
    shell.either(condition.kind === 'not' ? ways.reverse() : ways);
    return 'undecided';
  }
  return shell.run(otherwise);
}

function runCase({ subject, items }: Of<'case'>, shell: Shell): Status {
  const value = expandValue(subject.parts, shell);
  const runFrom = (index: number): Status => {
    const { body = NOTHING, terminator } = items[index] ?? {};
    const status = shell.run(body);
    if (terminator === ';&') return shell.walk.budget.nested(() => runFrom(index + 1));
    return terminator === ';;&' ? shell.walk.budget.nested(() => choose(index + 1, status)) : status;
  };
  const choose = (from: number, before: Status): Status => {
    const ways: (() => Status)[] = [];
    let last = (): Status => before;
    for (let index = from; index < items.length; index++) {
      const fits = (items[index]?.patterns ?? []).map(({ parts }) => matches(expandPattern(parts, shell), value));
      if (fits.includes(true)) {
        last = (): Status => runFrom(index);
        break;
      }
      if (fits.includes(undefined) || shell.state.options.has('nocasematch')) ways.push(() => runFrom(index));
    }
    if (ways.length === 0) return last();
    shell.either([...ways, last]);
    return 'undecided';
  };
  return choose(0, 'ok');
}

/** Walks a loop. `rounds` is given the way to walk its body once, and a landing for leaving it. */
function looping(body: Statement, shell: Shell, rounds: (round: () => void, breaks: Landing) => void): Status {
  const loop = { breaks: [], continues: [] };
  let status: Status = 'unknown';
  const round = (): void =>
    shell.rejoining(() => {
      const last = shell.run(body);
      if (last === 'failed' || last === 'undecided') status = 'undecided';
      shell.land(loop.continues);
    });
  shell.rejoining(() => {
    shell.loops.push(loop);
    rounds(round, loop.breaks);
    shell.loops.pop();
    shell.land(loop.breaks);
  });
  return status;
}

/**
 * Walks a loop of unknown length until a round changes nothing that is still known, and keeps only that round, which
 * stands for all of them. `enter` tells whether the body is entered.
 */
function repeat(body: Statement, shell: Shell, enter: () => Status): Status {
  const { into } = shell.frame;
  const { unknown } = shell.walk.parsed;
  const [recorded, reported, path] = [into.length, unknown.length, shell.path];
  shell.consume();
  return looping(body, shell, (round, breaks) => {
    const enterRound = (): void => {
      const status = enter();
      if (status === 'failed') shell.jump(breaks);
      else if (status !== 'ok') shell.maybe(() => shell.jump(breaks));
      round();
    };
    for (const entry = shell.state.copy(); ; shell.state = entry.copy()) {
      [into.length, unknown.length, shell.path] = [recorded, reported, path];
      shell.within({ repeats: true }, () => shell.mayPrint(enterRound));
      if (!entry.merge(shell.state)) break;
    }
  });
}

function runLoop({ header, body }: Of<'loop'>, shell: Shell): Status {
  if (header.kind === 'counting') {
    return repeat(body, shell, () => {
      calculate(expandValue(header.parts, shell), shell.state);
      return 'undecided';
    });
  }
  const words = header.words ? expandWords(header.words, shell) : shell.state.positionals.slice(1);
  if (header.select || words.length > MAX_ROUNDS) {
    return repeat(body, shell, () => {
      shell.state.forget(header.name);
      return 'undecided';
    });
  }
  let repeated: Status | undefined;
  const status = looping(body, shell, (round) => {
    const globs = words.map((word) => absoluteGlob(word, shell));
    for (const [index, word] of words.entries()) {
      if (shell.state.dead) return;
      const among = globs[index];
      const enter = (): Status => {
        const value = mayVary(word) ? toWord(valueIn(word), `$${header.name}`) : word;
        if (among && !value.known) value.among = among;
        shell.state.set(header.name, [value]);
        return 'undecided';
      };
      if (mayVary(word)) repeated = repeat(body, shell, enter);
      else {
        enter();
        round();
      }
    }
  });
  return repeated === 'undecided' ? repeated : status;
}

export function execute(statement: Statement, shell: Shell): Status {
  switch (statement.kind) {
    case 'simple':
      return runSimple(statement, shell);
    case 'sequence':
      return statement.items.reduce<Status>((_, item) => shell.run(item), 'ok');
    case 'chain':
      return runChain(statement, shell);
    case 'pipeline':
      return runPipeline(statement.items, shell);
    case 'subshell':
      return runSubshell(statement.body, shell);
    case 'background':
      shell.mayPrint(() => runSubshell(statement.body, shell));
      return 'ok';
    case 'not':
      return OPPOSITE[shell.run(statement.body)];
    case 'redirected':
      return runRedirected(statement, shell);
    case 'if':
      return runIf(statement, shell);
    case 'case':
      return runCase(statement, shell);
    case 'loop':
      return runLoop(statement, shell);
    case 'while':
      return repeat(statement.body, shell, () => {
        const status = shell.run(statement.condition);
        return statement.until ? OPPOSITE[status] : status;
      });
    case 'function':
      shell.state.functions.set(statement.name, [statement.body]);
      return 'ok';
    case 'test':
      return testDoubleBrackets(statement.words, shell);
    case 'arithmetic': {
      const value = calculate(expandValue(statement.parts, shell), shell.state);
      return statusOf(isKnown(value) ? value !== '0' : undefined);
    }
    case 'unreadable': {
      const [{ message }, place] = [statement, placeOf(statement.span)];
      if (shell.frame.wrappers === 0) shell.walk.parsed.syntaxError ??= { message, place };
      return shell.unread(`the shell syntax is not understood: ${message}`, { place });
    }
  }
}
