// Usage: HOME FOLDER PROGRAM ARG…  Prints the real program's file if it may start. Every failure is a refusal.

import { closeSync, writeSync } from 'node:fs';
import { basename } from 'node:path';
import { ask, callerContext } from '../../../client/connection.ts';
import type { Results } from '../../../client/protocol.ts';
import { isDisconnection } from '../../../client/wire.ts';
import { errorCode, Failure, isFailure, messageOf } from '../../../platform/failure.ts';
import { DEFAULT_PATH } from '../../../platform/pure/search-path.ts';
import { say } from '../../../ui/say.ts';
import { NOT_EXECUTABLE, NOT_FOUND, requireProgram } from '../../require-program.ts';

const RESTART_TRIES = 50;
const RETRY_MS = 100;

/** What follows the stand-ins on PATH: a wrapper ahead of them may be the very caller. */
function pathAfter(folder: string, path = DEFAULT_PATH): string {
  const entries = path.split(':');
  return entries
    .slice(entries.indexOf(folder) + 1)
    .filter((entry) => entry !== folder)
    .join(':');
}

async function judge([home = '', folder = '', program = '', ...args]: string[]): Promise<string> {
  const { cwd, env } = callerContext();
  const path = requireProgram(program, pathAfter(folder, env.PATH), cwd);
  const name = basename(program);
  for (let tries = 1; ; tries++) {
    let verdict: Results['exec'];
    try {
      verdict = await ask('exec', { cwd, env, path, argv: [name, ...args] }, { home, start: false });
    } catch (error) {
      // A host's sandbox hides the daemon from every command. Its hook, which runs outside, has judged the line.
      if (env.AGENCY_HOLD_HOOKED && errorCode((error as Error).cause) === 'EPERM') return path;
      // The shim starts a daemon that has gone.
      const mayReturn = (errorCode(error) === 'no-daemon' || isDisconnection(error)) && tries < RESTART_TRIES;
      if (!mayReturn) throw new Failure(`${name} was not run, since it could not be checked: ${messageOf(error)}`);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      continue;
    }
    if (verdict.allowed) return path;
    throw new Failure(verdict.message);
  }
}

judge(process.argv.slice(2)).then(
  (path) => {
    writeSync(1, path);
    // At exit Node would put back the terminal's settings, which a pager in the same pipeline may have changed.
    closeSync(2);
    process.exit(0);
  },
  (error: unknown) => {
    say(messageOf(error));
    process.exit(isFailure(error) && error.exit === NOT_FOUND ? NOT_FOUND : NOT_EXECUTABLE);
  },
);
