// The ways in which the other hosts name files that may not be read, each put into Claude Code's syntax for paths.
import { HoldError } from './stored-hold.ts';

const REGEX_PART = /\\.|\.[*+]?|\[\^"\][*+]|\((?:\?:)?|./gs;
const REGEX_SYNTAX: Record<string, string> = { '.': '?', '(': '{', '(?:': '{', '|': ',', ')': '}' };

/** A path in which one slash is the file system's root, and a relative one starts at the project's. */
export function fromPlainPath(path: string): string {
  return /^[~/]/.test(path) ? path.replace(/^\/(?!\/)/, '//') : `/${path.replace(/^\.\//, '')}`;
}

/** opencode's `*` is any text, slashes too. */
export function fromWildcards(pattern: string): string {
  const glob = pattern
    .replace(/^\$HOME(?=\/)/, '~')
    .replace(/^\/(?!\/)/, '//')
    .replace(/\*+/g, '*');
  const [, first, rest = ''] = /^(\*)?(.*)$/s.exec(glob) ?? [];
  const names = rest.replace(/\/\*(.?)/g, (_, next) => (next === '' || next === '/' ? `/**${next}` : `/**/*${next}`));
  return first ? `**${names.startsWith('/') ? '' : '/*'}${names}` : names;
}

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

/** One `filesystem` table of Codex's permissions. A table within it gives paths below its own key. */
export function deniedByCodex(table: object, folder?: string): string[] {
  return Object.entries(table).flatMap(([key, access]): string[] => {
    if (key === 'deny_read' && Array.isArray(access)) return access.map(String).map(fromPlainPath);
    const isProject = /^:(?:project|workspace)_roots$/.test(key);
    if (key.startsWith(':') && !isProject) return [];
    const path = isProject ? '' : folder === undefined ? fromPlainPath(key) : `${folder}/${key}`;
    if (typeof access === 'object' && access !== null) return deniedByCodex(access, path);
    return access === 'deny' || access === 'none' ? [path || '/'] : [];
  });
}
