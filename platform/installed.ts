// For what needs one of the package's files long after its start, when the package may be gone.
import { existsSync } from 'node:fs';
import { Failure, type FailureCode, PACKAGE_GONE } from './failure.ts';
import { distFile } from './paths.ts';
import { singleQuote } from './pure/quote.ts';

/** As `distFile`, but it throws the cause when the file is not there. */
export function installedFile(name: string, code?: FailureCode): string {
  const file = distFile(name);
  if (!existsSync(file)) throw new Failure(PACKAGE_GONE, code);
  return file;
}

/** The same for a script: shell text that says `effect` and the cause, and exits, unless all of the files are there. */
export function exitUnlessInstalled(files: string[], effect: string, exit: number | string): string {
  const message = singleQuote(`agency-hold: ${effect}, because ${PACKAGE_GONE}`);
  return `${files.map((file) => `[ -e ${singleQuote(file)} ]`).join(' && ')} || { echo ${message} >&2; exit ${exit}; }`;
}
