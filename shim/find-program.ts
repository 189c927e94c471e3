import { existsSync, statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { Failure } from '../platform/failure.ts';
import { isProgram } from '../platform/files.ts';
import { plainLine } from '../platform/plain-text.ts';

export const DEFAULT_PATH = '/usr/local/bin:/usr/bin:/bin';
export const NOT_EXECUTABLE = 126;
export const NOT_FOUND = 127;

/** Where a shell would look. `..` stays as written, since it may follow a link. */
export function candidates(name: string, path: string = DEFAULT_PATH): string[] {
  const files = name.includes('/') ? [name] : path.split(':').map((folder) => `${folder || '.'}/${name}`);
  return files.map((file) => (isAbsolute(file) ? file : `${process.cwd()}/${file.replace(/^(\.\/+)+/, '')}`));
}

/** The file that a shell would run, or a failure with the shell's exit code. */
export function findProgram(name: string, path: string | undefined): string {
  const files = name === '' ? [] : candidates(name, path);
  const found = files.find(isProgram);
  if (found) return found;
  const isPath = name.includes('/');
  const unusable = files.find((file) => existsSync(file) && (isPath || !statSync(file).isDirectory()));
  if (!unusable) {
    const fix = isPath ? 'no such file; check the path' : 'command not found; install it, or give its path';
    throw new Failure(`${plainLine(name) || "''"}: ${fix}`, NOT_FOUND);
  }
  const fix = statSync(unusable).isDirectory() ? 'is a folder; name a program' : 'is not executable; `chmod +x` it';
  throw new Failure(`${plainLine(unusable)} ${fix}`, NOT_EXECUTABLE);
}
