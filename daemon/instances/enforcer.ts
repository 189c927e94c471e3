import type { ProcessId, ProcessView, StopReport } from '../../model/records.ts';
import type { TreeProcess } from '../../policy/callers/conversation.ts';
import { recordedLine } from '../masking.ts';

const VIEWED_LENGTH = 500;

/** The other end of an open stream. `socket` is the gate's name for it, and `address` is empty if the gate may not take it. */
export interface Peer {
  pid: number;
  socket: string;
  address: string;
  port: number;
}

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
  /** Shuts down the open streams that `choose` picks. Only a gate can. */
  cut?(choose: (peers: Peer[]) => Promise<Peer[]>): Promise<void>;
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
