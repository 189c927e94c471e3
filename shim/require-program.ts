import { existsSync, statSync } from 'node:fs';
import { Failure } from '../platform/failure.ts';
import { isProgram } from '../platform/files.ts';
import { plainLine } from '../platform/plain-text.ts';
import { programCandidates } from '../platform/pure/search-path.ts';
export const NOT_EXECUTABLE = 126;
export const NOT_FOUND = 127;

/** The file that a shell would run, or a failure with the shell's exit code. */
export function requireProgram(name: string, path: string | undefined, cwd: string): string {
  const files = programCandidates(name, path, cwd);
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
