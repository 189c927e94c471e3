import { accessSync, constants, realpathSync, statSync } from 'node:fs';
import { programCandidates } from './pure/search-path.ts';

export function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** The file that a shell would run for this name. */
export function findProgram(name: string, path: string | undefined, cwd = process.cwd()): string | undefined {
  return programCandidates(name, path, cwd).find(isProgram);
}

/** The path free of links, or as given when it leads nowhere. */
export function realOrGiven(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}
