// The ways in which the other hosts name files that may not be read, each put into Claude Code's syntax for paths.
import { accessInCodex, fromWildcards, isDenial } from '../../platform/pure/rule-paths.ts';
import { HoldError } from './stored-hold.ts';

const REGEX_PART = /\\.|\.[*+]?|\[\^"\][*+]|\((?:\?:)?|./gs;
const REGEX_SYNTAX: Record<string, string> = { '.': '?', '(': '{', '(?:': '{', '|': ',', ')': '}' };

/** Gemini's `argsPattern` is searched for in `{"file_path":"…"}`. Only text, any text and choices can be said as a glob. */
export function fromArgsPattern(regex: string): string {
  const inValue = regex.replace(/^.*"\w*path":"/, '').replace(/\(\.\*\/\)\?/g, '');
  const body = inValue.replace(/(?:"(?:\\?\})?)?\$?$/, '');
  const parts = (body.match(REGEX_PART) ?? []).map((part) => {
    if (/^(?:\.|\[\^"\])[*+]$/.test(part)) return '*';
    const plain = REGEX_SYNTAX[part] ?? /^(?:\\(?=[.~/-]))?([\w.~/ -])$/.exec(part)?.[1];
    if (plain !== undefined) return plain;
    throw new HoldError(`no glob can say the pattern \`${regex}\`; name the files with --read`);
  });
  const text = parts.join('').replace(/\{([^{},]*)\}/g, '$1');
  const hasOpenChoice = text.replace(/\{[^{}]*\}/g, '').includes(',');
  const glob = `*${hasOpenChoice ? `{${text}}` : text}${body === inValue ? '*' : ''}`;
  return fromWildcards(glob.replaceAll('~/', ''));
}

/** A path that starts with a colon stands for a place that only Codex knows. */
export function deniedByCodex(table: object): string[] {
  return accessInCodex(table).flatMap(([path, access]) => (isDenial(access) && !path.startsWith(':') ? path : []));
}
