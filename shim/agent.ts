import type { ChildProcess } from 'node:child_process';
import type { PasswordQuestion } from '../ui/screens/password.ts';

export interface Program {
  path: string;
  argv: string[];
  cwd: string;
  env: Record<string, string>;
}

export interface Ending {
  code?: number;
  signal?: number;
  /** Why nothing was started. */
  failure?: string;
  /** What broke while it ran. Its processes may still be alive. */
  fault?: string;
}

/** The running command, with or without a gate around it. */
export interface Agent {
  /** Known only where there is no gate. */
  pid?: number;
  /** The other ends of the descriptors that were given as `pipe`. */
  pipes?: ChildProcess['stdio'];
  /** Never resolves when nothing was started. */
  started: Promise<void>;
  ended: Promise<Ending>;
  /** Job control stopped it. */
  onStopped?: (signal: number) => void;
  /** It has exited, and what it left running has been given more than a moment to finish. */
  onLingering?: () => void;
  /** Set where the person has a terminal. It gives undefined when they give no password. */
  askPassword?: (question: PasswordQuestion) => Promise<string | undefined>;
  /** For a session's leader, which the suspend key cannot stop: stops it in the key's stead. */
  stop?(): void;
  signal(signal: number): void;
  continue(): void;
  /** Ends it and all below it, frozen or not. */
  end(): void;
  /** Its output has been read to the end. */
  dismiss(): Promise<void>;
}
