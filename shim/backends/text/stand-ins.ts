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

export class StandIns {
  private readonly home: string;
  private readonly folder: string;
  private path: string | undefined;
  private readonly written = new Set<string>(['agency-hold']);

  constructor(home: string, instance: string) {
    this.home = home;
    this.folder = join(instanceFolder(home, instance), 'stand-ins');
    if (home.includes(':'))
      throw new Failure(`PATH cannot name ${home}; set AGENCY_HOLD_HOME to a folder without a colon`);
  }

  /** Returns the environment in which the agent finds them first. */
  install(env: Record<string, string>, programs: string[]): Record<string, string> {
    const loginFolder = `${this.folder}-shell`;
    for (const folder of [this.folder, loginFolder]) mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.path = env.PATH;
    for (const name of OFTEN_HELD.filter(this.isInstalled)) this.write(join(this.folder, name), this.passing(name));
    this.add([...SHELLS.filter(this.isInstalled), ...programs]);
    const startUp = writeStartUpFiles(`${this.folder}-start-up`, this.folder, env);
    const found = { ...env, ...startUp, PATH: `${this.folder}:${env.PATH ?? DEFAULT_PATH}` };
    if (!env.SHELL || !isAbsolute(env.SHELL)) return found;
    const SHELL = join(loginFolder, basename(env.SHELL));
    this.write(SHELL, this.checking(env.SHELL));
    return { ...found, SHELL };
  }

  /** None is removed when its hold goes: a shell may have remembered where it is. */
  add(programs: string[]): void {
    for (const name of programs.map((program) => basename(program))) {
      if (this.written.has(name) || /^\.{0,2}$/.test(name)) continue;
      const own = OF_ONE_SYSTEM.test(name) && !this.isInstalled(name) ? [] : [name];
      for (const each of [...own, ...otherWaysTo(name).filter(this.isInstalled)])
        this.write(join(this.folder, each), this.checking(each));
      this.written.add(name);
    }
  }

  private readonly isInstalled = (name: string): boolean => findProgram(name, this.path) !== undefined;

  /** Shell text that prints the real program's file, if the daemon lets it start. */
  private checking(program: string): string {
    const file = distFile('stand-in.cjs');
    const checker = [process.execPath, file, this.home, this.folder, program].map(singleQuote).join(' ');
    const guard = exitUnlessInstalled([file], 'the command could not be checked and did not run', NOT_EXECUTABLE);
    return `${guard}; NODE_OPTIONS= ${checker} "$@" </dev/null`;
  }

  /** The same, without asking. */
  private passing(name: string): string {
    const rest = `PATH="$PATH:"; PATH=\${PATH##*${singleQuote(this.folder)}:}; PATH=\${PATH%:}`;
    return `${rest}; command -v ${name} || { echo '${name}: not found' >&2; exit ${NOT_FOUND}; }`;
  }

  private write(file: string, findReal: string): void {
    const script = `#!/bin/sh\nagency_hold_real=$(${findReal}) || exit\nexec "$agency_hold_real" "$@"\n`;
    // Whole or not at all: an empty script would succeed.
    const draft = `${this.folder}.draft`;
    writeFileSync(draft, script, { mode: 0o700 });
    renameSync(draft, file);
  }
}
