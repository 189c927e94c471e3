// The ways in which hosts name files in their rules, each put into Claude Code's syntax for paths.

/** In a rule of Claude Code's that denies, one name, as in `.env`, `./.env` or `secrets/**`, is at any depth. */
export function withDepth(pattern: string): string {
  return pattern.replace(/^\.\/(?=[^/])/, '').replace(/^(?!(?:[.~]|\.\.|\*\*)\/)[^/]+(?:\/(?:\*\*)?)?$/, '**/$&');
}

/** A path in which one slash is the file system's root, and a relative one starts at the project's. */
export function fromPlainPath(path: string): string {
  return /^[~/]/.test(path) ? path.replace(/^\/(?!\/)/, '//') : `/${path.replace(/^\.\//, '')}`;
}

/** opencode's `*` is any text, slashes too. */
export function fromWildcards(pattern: string): string {
  const glob = pattern.replace(/^\$HOME(?=\/)/, '~').replace(/\*+/g, '*');
  const [, first, rest = ''] = /^(\*)?(.*)$/s.exec(glob) ?? [];
  const names = rest.replace(/\/\*(.?)/g, (_, next) => (next === '' || next === '/' ? `/**${next}` : `/**/*${next}`));
  if (first) return `**${names.startsWith('/') ? '' : '/*'}${names}`;
  return names.includes('/') ? fromPlainPath(names) : names;
}

export const isDenial = (access: unknown): boolean => access === 'deny' || access === 'none';

/** The paths in one `filesystem` table of Codex's permissions. A table within it gives paths below its own key. */
export function accessInCodex(table: object, folder?: string): [path: string, access: unknown][] {
  return Object.entries(table).flatMap(([key, access]): [string, unknown][] => {
    if (key === 'deny_read' && Array.isArray(access)) return access.map((path) => [fromPlainPath(`${path}`), 'deny']);
    const own = /^:(?:project|workspace)_roots$/.test(key) ? '' : key.startsWith(':') ? key : fromPlainPath(key);
    const path = folder === undefined ? own : `${folder}/${key}`;
    return typeof access === 'object' && access !== null ? accessInCodex(access, path) : [[path || '/', access]];
  });
}
