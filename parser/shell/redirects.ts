import type { RedirectSyntax, Statement } from '../syntax/nodes.ts';
import type { Redirect, Stdin, Word } from '../types.ts';
import { spelling, toWord, UNKNOWN } from '../values.ts';
import { expandValue, expandWords } from './expand.ts';
import { record } from './invocations.ts';
import { contentOf, type Frame, type Shell, type Status } from './shell.ts';

export interface Streams {
  redirects: Redirect[];
  stdin?: Stdin;
  /** Set when the standard output goes somewhere else: to a file, or with `null`, to another descriptor. */
  stdout?: Redirect | null;
}

function targetOf({ target }: RedirectSyntax, shell: Shell): Word {
  const [word, ...others] = expandWords([target], shell);
  if (!word || others.length > 0) return toWord(UNKNOWN, target.source);
  return word.known || !word.splits || word.among ? word : toWord(spelling(word), word.source);
}

export function openStreams(syntax: RedirectSyntax[], shell: Shell): Streams {
  const streams: Streams = { redirects: [] };
  for (const redirect of syntax) {
    const { operator } = redirect;
    const reads = operator.startsWith('<');
    const descriptor = redirect.descriptor || (reads ? '0' : '1');
    if (operator.startsWith('<<')) {
      const value = expandValue(redirect.target.parts, shell) + (operator === '<<<' ? '\n' : '');
      if (descriptor === '0') streams.stdin = { from: 'text', text: toWord(value) };
      continue;
    }
    const target = targetOf(redirect, shell);
    const duplicates = operator === '<&' || (operator === '>&' && /^(\d+-?|-)$/.test(spelling(target)));
    const mode = operator === '<' ? 'read' : operator.endsWith('>>') || operator === '<>' ? 'append' : 'write';
    const opened: Redirect | null = duplicates ? null : { mode, target };
    if (opened) streams.redirects.push(opened);
    if (duplicates && spelling(target) === descriptor) continue;
    if (descriptor === '0') streams.stdin = opened ? shell.opened(target) : { from: 'pipe' };
    if (descriptor === '1') streams.stdout = opened;
  }
  return streams;
}

export function noteWritten(file: Word, content: string, shell: Shell): void {
  const path = shell.localPath(file);
  if (path !== undefined && !path.startsWith('/dev/'))
    shell.walk.written.set(path, shell.path === 'main' ? content : UNKNOWN);
}

/** Walks a command with its streams in place, and remembers what it leaves in files. */
export function withStreams({ redirects, stdin, stdout }: Streams, shell: Shell, work: () => Status): Status {
  if (redirects.length === 0 && !stdin && stdout === undefined) return work();
  const output: Stdin[] = [];
  const change: Partial<Frame> = { ...(stdin && { input: { stdin } }), ...(stdout !== undefined && { output }) };
  const path = stdout ? shell.localPath(stdout.target) : undefined;
  const before = path !== undefined && stdout?.mode === 'append' ? (shell.walk.written.get(path) ?? UNKNOWN) : '';
  for (const { mode, target } of redirects) if (mode !== 'read') noteWritten(target, UNKNOWN, shell);
  const status = shell.within(change, work);
  if (path !== undefined) noteWritten(toWord(path), before + contentOf(shell.gathered(output)), shell);
  // Another descriptor may lead back to the same stream.
  if (stdout !== undefined && output.length > 0 && (path === undefined || /^\/(dev\/(?!null)|proc\/)/.test(path)))
    shell.print(UNKNOWN);
  const mayFail = redirects.some(({ target }) => spelling(target) !== '/dev/null');
  return status === 'ok' && mayFail ? 'assumed' : status;
}

/** For redirects that belong to no one command. */
export function recordBare({ redirects }: Streams, shell: Shell): void {
  if (redirects.length > 0) record([], shell, { redirects, role: 'builtin', inProcess: true });
}

export function runRedirected(statement: Statement & { kind: 'redirected' }, shell: Shell): Status {
  const streams = openStreams(statement.redirects, shell);
  shell.walk.span = statement.span;
  recordBare(streams, shell);
  return withStreams(streams, shell, () => shell.run(statement.body));
}
