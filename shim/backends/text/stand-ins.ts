// Without the gate, a program is checked only when it is found on PATH, where a small script stands in for it.

import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { basename, isAbsolute, join } from 'node:path';
import { Failure } from '../../../platform/failure.ts';
import { findProgram } from '../../../platform/files.ts';
import { exitUnlessInstalled } from '../../../platform/installed.ts';
import { distFile, instanceFolder } from '../../../platform/paths.ts';
import { withoutGnuPrefix } from '../../../platform/pure/gnu-names.ts';
import { singleQuote } from '../../../platform/pure/quote.ts';
import { DEFAULT_PATH } from '../../../platform/pure/search-path.ts';
import { NOT_EXECUTABLE, NOT_FOUND } from '../../require-program.ts';
import type { InstancePlan } from '../backend.ts';
import { writeStartUpFiles } from './start-up.ts';

const SHELLS = ['sh', 'bash', 'dash', 'zsh', 'ksh', 'mksh', 'ash', 'fish'];
// A shell remembers where it found a program, so these get a stand-in that only passes on, until one is held.
const OFTEN_HELD = 'git gh rm mv npm pnpm yarn cargo make docker kubectl helm terraform aws gcloud curl psql'.split(
  ' ',
);

/** Scripts tell the system by whether it has these, so none may seem to be installed where it is not. */
const OF_ONE_SYSTEM = /^(osascript|open|launchctl|systemctl|systemd-run|run0|machinectl)$/;

/** Homebrew's GNU tool of that name, and xcrun, which starts Apple's developer tools without a look at PATH. */
function otherWaysTo(name: string): string[] {
  if (/^(git|make|python3|pip3)$/.test(name)) return ['xcrun'];
  return withoutGnuPrefix(`g${name}`) === name ? [`g${name}`] : [];
}

/** Shell text that prints the real program's file, if the daemon lets it start. */
function checking(home: string, folder: string, program: string): string {
  const file = distFile('stand-in.cjs');
  const checker = [process.execPath, file, home, folder, program].map(singleQuote).join(' ');
  const guard = exitUnlessInstalled([file], 'the command could not be checked and did not run', NOT_EXECUTABLE);
  return `${guard}; NODE_OPTIONS= ${checker} "$@" </dev/null`;
}

/** The same, without asking. */
function passing(folder: string, name: string): string {
  const rest = `PATH="$PATH:"; PATH=\${PATH##*${singleQuote(folder)}:}; PATH=\${PATH%:}`;
  return `${rest}; command -v ${name} || { echo '${name}: not found' >&2; exit ${NOT_FOUND}; }`;
}

/** Returns the environment in which the agent finds them first, and what adds those of programs that are held later. */
export function installStandIns(
  { id, link: { home }, programs: held }: InstancePlan,
  env: Record<string, string>,
): { env: Record<string, string>; add(programs: string[]): void } {
  if (home.includes(':'))
    throw new Failure(`PATH cannot name ${home}; set AGENCY_HOLD_HOME to a folder without a colon`);
  const folder = join(instanceFolder(home, id), 'stand-ins');
  const written = new Set(['agency-hold']);
  const isInstalled = (name: string): boolean => findProgram(name, env.PATH) !== undefined;
  const write = (file: string, findReal: string): void => {
    const script = `#!/bin/sh\nagency_hold_real=$(${findReal}) || exit\nexec "$agency_hold_real" "$@"\n`;
    // Whole or not at all: an empty script would succeed.
    writeFileSync(`${folder}.draft`, script, { mode: 0o700 });
    renameSync(`${folder}.draft`, file);
  };
  // None is removed when its hold goes: a shell may have remembered where it is.
  const add = (programs: string[]): void => {
    for (const name of programs.map((program) => basename(program))) {
      if (written.has(name) || /^\.{0,2}$/.test(name)) continue;
      const own = OF_ONE_SYSTEM.test(name) && !isInstalled(name) ? [] : [name];
      for (const each of [...own, ...otherWaysTo(name).filter(isInstalled)])
        write(join(folder, each), checking(home, folder, each));
      written.add(name);
    }
  };

  const loginFolder = `${folder}-shell`;
  for (const each of [folder, loginFolder]) mkdirSync(each, { recursive: true, mode: 0o700 });
  for (const name of OFTEN_HELD.filter(isInstalled)) write(join(folder, name), passing(folder, name));
  add([...SHELLS.filter(isInstalled), ...held]);
  const startUp = writeStartUpFiles(`${folder}-start-up`, folder, env);
  const found = { ...env, ...startUp, PATH: `${folder}:${env.PATH ?? DEFAULT_PATH}` };
  if (!env.SHELL || !isAbsolute(env.SHELL)) return { env: found, add };
  const SHELL = join(loginFolder, basename(env.SHELL));
  write(SHELL, checking(home, folder, env.SHELL));
  return { env: { ...found, SHELL }, add };
}
