// What the hosts' ways of starting a shell have in common.
import { basename, isAbsolute, join } from 'node:path';
import { readShellArgv } from '../../platform/pure/shell-argv.ts';
import type { HostProfile } from '../../policy/callers/host-profile.ts';
import type { Environment } from '../../policy/types.ts';

export type Purpose = ReturnType<HostProfile['shellPurpose']>;

export const SERVICE: Purpose = { role: 'service' };

export function command(text: string | undefined): Purpose {
  return { role: 'command', text };
}

/** The text after `-c`, or undefined for a shell that reads a script or its input. */
export function shellText(argv: string[]): string | undefined {
  return readShellArgv(argv)?.text;
}

const OWN_HOOK =
  /^\/bin\/sh "\$AGENCY_HOLD_RUN\/hook\.sh" \w+ (context|wake|reply \w+-\d+|report \|\| true|\|\| exit 2)$/;

/** The line with which a launch has a host call our hook. */
export function isOwnHook(text: string | undefined): boolean {
  return text !== undefined && OWN_HOOK.test(text);
}

const PIECE = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^\s'"\\]+)|\s+/gs;

/** Splits text that a program has quoted. It knows only quotes and backslashes, which is all that hosts' wrappers need. */
export function quotedWords(text: string): string[] {
  const words: string[] = [];
  let word: string | undefined;
  for (const [, single, double, escaped, plain] of text.matchAll(PIECE)) {
    const piece = single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? escaped ?? plain;
    if (piece === undefined && word !== undefined) words.push(word);
    word = piece === undefined ? undefined : (word ?? '') + piece;
  }
  return word === undefined ? words : [...words, word];
}

export function isNamed(path: string, [called = path]: string[], names: readonly string[]): boolean {
  return names.includes(basename(path)) || names.includes(basename(called));
}

/** A folder that a variable may move, and that otherwise lies below HOME. */
export function homeFolder(env: Environment, variable: string, ...fallback: string[]): string[] {
  const moved = env[variable];
  if (moved && isAbsolute(moved)) return [moved];
  return env.HOME ? [join(env.HOME, ...fallback)] : [];
}

/** The host's own corner of the temporary folder. */
export function temporaryFolder(env: Environment, name: string): string {
  return join(env.TMPDIR && isAbsolute(env.TMPDIR) ? env.TMPDIR : '/tmp', name);
}
