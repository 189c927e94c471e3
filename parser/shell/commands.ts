// Finds what a simple command is: an alias, a function, a builtin or a program.

import type { Simple, WordSyntax } from '../syntax/nodes.ts';
import type { Redirect, Word } from '../types.ts';
import { requoted, spelling, toWord } from '../values.ts';
import { textOf } from '../words.ts';
import { expandBraces } from './braces.ts';
import { runCommand } from './builtins.ts';
import { expandAssignment, expandWords } from './expand.ts';
import { call, inside, record, restore } from './invocations.ts';
import { runText } from './process.ts';
import { openStreams, recordBare, withStreams } from './redirects.ts';
import type { Shell, Status } from './shell.ts';
import type { Variable } from './state.ts';
import { DECLARED } from './variables.ts';

function oneOf<T>(choices: T[], shell: Shell, run: (choice: T | undefined) => Status): Status {
  if (choices.length <= 1) return run(choices[0]);
  shell.either(choices.map((choice) => () => run(choice)));
  return 'unknown';
}

function runNamed(argv: Word[], shell: Shell, redirects: Redirect[]): Status {
  const bodies = argv[0]?.known ? shell.state.functions.get(argv[0].text) : undefined;
  return oneOf(bodies ?? [], shell, (body) => {
    if (!body) return runCommand(argv, shell, redirects);
    const invocation = record(argv, shell, { redirects, role: 'wrapper', defined: true, inProcess: true });
    return inside(invocation, shell, () => call(argv.slice(1), shell, () => shell.run(body), new Map()), body);
  });
}

/** Whether an alias is expanded depends on the shell and on the line that defined it, so both readings are branches. */
function runAliased(name: string, argv: Word[], shell: Shell, redirects: Redirect[]): Status {
  const texts = shell.walk.active.includes(`alias ${name}`) ? [] : (shell.state.aliases.get(name) ?? []);
  return oneOf([...new Set([...texts, undefined])], shell, (text) => {
    if (text === undefined) return runNamed(argv, shell, redirects);
    const invocation = record(argv, shell, { redirects, role: 'wrapper', defined: true, inProcess: true });
    const run = (): Status => runText(`${text} ${requoted(argv.slice(1))}`, shell, 'an alias');
    return inside(invocation, shell, run, `alias ${name}`);
  });
}

function expandArgument(word: WordSyntax, shell: Shell): Word[] {
  const { assigns } = word;
  if (!assigns) return expandWords([word], shell);
  // Unlike a plain assignment, this one has its braces expanded, and the last word wins.
  const choices = expandBraces(word.parts, shell.walk.budget);
  const words = choices.map((parts) => expandAssignment({ ...word, assigns, parts }, shell)).at(-1) ?? [];
  const argument = toWord(`${assigns.name}=${words.map(spelling).join(' ')}`, word.source);
  DECLARED.set(argument, words);
  return [argument];
}

export function runSimple({ words, assignments, redirects, span }: Simple, shell: Shell): Status {
  shell.walk.span = span;
  const argv = words.flatMap((word) => expandArgument(word, shell));
  const streams = openStreams(redirects, shell);
  const saved = new Map<string, Variable | undefined>();
  for (const assignment of assignments) {
    const { name } = assignment.assigns;
    const value = expandAssignment(assignment, shell);
    if (argv.length > 0 && !saved.has(name)) saved.set(name, shell.state.variables.get(name));
    shell.state.set(name, value, argv.length > 0);
  }
  const status = withStreams(streams, shell, () => {
    if (words[0] && argv.length > 0) return runAliased(words[0].source, argv, shell, streams.redirects);
    recordBare(streams, shell);
    // `$(<file)` is the file's text.
    if (streams.stdin) shell.frame.output.push(streams.stdin.from === 'file' ? streams.stdin : { from: 'pipe' });
    return [...assignments, ...words].some(({ source }) => /\$\(|`/.test(source)) ? 'unknown' : 'ok';
  });
  if (streams.stdin && argv.length === 1 && textOf(argv[0]) === 'exec') shell.frame.input.stdin = streams.stdin;
  restore(saved, shell);
  return status;
}
