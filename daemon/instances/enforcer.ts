import type { ProcessId, ProcessView, StopReport } from '../../model/records.ts';
import type { TreeProcess } from '../../policy/callers/conversation.ts';
import { recordedLine } from '../masking.ts';

const VIEWED_LENGTH = 500;

/** What acts on an instance's processes: its gate, or the daemon itself where there is none. */
export interface Enforcer {
  apply(policy: string[]): Promise<void>;
  scan(): Promise<TreeProcess[]>;
  /** Stops the tree until nothing new appears. */
  freeze(): Promise<TreeProcess[]>;
  /** Returns the tree that is left. */
  kill(processes: ProcessId[]): Promise<TreeProcess[]>;
  thaw(): Promise<void>;
  /** Ends the whole tree. */
  end(): Promise<void>;
  /** Writes a line where that process's refusals go. Only a gate can. */
  tell?(pid: number, message: string): Promise<void>;
}

export function processView({ pid, argv }: Pick<TreeProcess, 'pid' | 'argv'>): ProcessView {
  return { pid, command: recordedLine(argv, VIEWED_LENGTH) };
}

export function merged(reports: Partial<StopReport>[]): StopReport {
  return {
    killed: reports.flatMap((report) => report.killed ?? []),
    frozen: reports.flatMap((report) => report.frozen ?? []),
    running: reports.flatMap((report) => report.running ?? []),
    handedOff: reports.flatMap((report) => report.handedOff ?? []),
  };
}
