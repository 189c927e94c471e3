import type { Size } from '../../ui/terminal/outer.ts';
import type { Agent, Program } from '../agent.ts';
import type { DaemonLink } from '../daemon-link.ts';
import type { Stdio } from '../descriptors.ts';
import type { Pty } from '../terminal/pty.ts';

/** The shim's part of `run --sudo`. */
export interface SudoService {
  /** Takes the sudo commands of the agent below this gate. */
  serve(gate: number, agent: Agent): void;
  /** Ends them. False if one has not ended in time. */
  close(): Promise<boolean>;
}

/** The instance that a backend starts an agent in. */
export interface InstancePlan {
  id: string;
  link: DaemonLink;
  effects: boolean;
  sudo?: SudoService;
  /** The programs that need a stand-in where no gate sees them. */
  programs: string[];
}

/** One way to enforce holds: the shim's half of it. */
export interface Backend {
  /** Whether the kernel gate runs. Only then are file changes and connections seen, and does its binary work here. */
  hasGate: boolean;
  /** Throws, and names the fix, where it cannot work. */
  require(): void;
  /** What it checks, for the line at launch. */
  describe(effects: boolean): string;
  start(program: Program, instance: InstancePlan, stdio: Stdio): Agent;
  /** `Ptys` is handed in, since only a run at a terminal loads it. */
  startOnPty(
    program: Program,
    instance: InstancePlan,
    stdio: Stdio,
    Ptys: typeof Pty,
    size: Size,
  ): { agent: Agent; pty: Pty };
}
