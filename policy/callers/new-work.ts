// What may still happen in an instance whose task is waiting, paused or locked.

import type { LaunchFacts, ProcessId } from '../../model/records.ts';
import { isWithin } from '../../platform/pure/paths.ts';
import { isIdleShell } from './conversation.ts';
import { isOnlyMoves } from './only-moves.ts';
import type { Exec, ExecRole, Role } from './roles.ts';

type Lineage = () => ProcessId[];

const keyOf = ({ pid, start }: ProcessId): string => `${pid}:${start}`;

export function isMoveCall(exec: Exec, text: string | undefined): boolean {
  return isOnlyMoves(text === undefined ? { path: exec.path, argv: exec.argv } : { text }, exec.cwd);
}

/** Whether a change to this file is work on the project, and not the host's own bookkeeping. */
export function isProjectFile(path: string, launch: Pick<LaunchFacts, 'root' | 'stateFolders'>): boolean {
  // A host's folder that holds the whole project excuses nothing in it.
  const own = ['/dev', '/proc', ...launch.stateFolders].filter((folder) => !isWithin(launch.root, folder));
  return isWithin(path, launch.root) && !own.some((folder) => isWithin(path, folder));
}

export class NewWork {
  private readonly moveLines = new Set<string>();
  private finishing = new Set<string>();

  /** These commands, and what they start, may go on. */
  letFinish(processes: ProcessId[]): void {
    this.finishing = new Set(processes.map(keyOf));
  }

  letAlsoFinish(processes: ProcessId[]): void {
    for (const each of processes) this.finishing.add(keyOf(each));
  }

  reset(): void {
    this.moveLines.clear();
    this.finishing.clear();
  }

  admitsExec(exec: Exec, { role, text }: ExecRole, lineage: Lineage): boolean {
    if (role !== 'command') return true;
    if (isMoveCall(exec, text)) {
      // The host's wrapper and the interpreter's look-up are execs of the same line.
      this.moveLines.add(keyOf(exec.caller));
      return true;
    }
    if (text === undefined && isIdleShell(exec.argv)) return true;
    return lineage().some((process) => this.moveLines.has(keyOf(process)) || this.finishing.has(keyOf(process)));
  }

  admitsChange(role: Role, lineage: Lineage): boolean {
    return (
      role === 'service' || (this.finishing.size > 0 && lineage().some((process) => this.finishing.has(keyOf(process))))
    );
  }
}
