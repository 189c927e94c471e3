export const DEFAULT_PATH = '/usr/local/bin:/usr/bin:/bin';

/** The files that a shell in `cwd` would try for a program's name, in order. `..` stays, since it may follow a link. */
export function programCandidates(name: string, path: string | undefined, cwd: string | undefined): string[] {
  if (name === '') return [];
  const files = name.includes('/')
    ? [name]
    : (path ?? DEFAULT_PATH).split(':').map((folder) => `${folder || '.'}/${name}`);
  return files.flatMap((file) => {
    if (file.startsWith('/')) return file;
    return cwd === undefined ? [] : `${cwd}/${file.replace(/^(\.\/+)+/, '')}`;
  });
}
