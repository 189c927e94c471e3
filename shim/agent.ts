import { type ChildProcess, spawn } from 'node:child_process';
import { constants } from 'node:os';
import { errorCode } from '../daemon/failure.ts';
import type { Stdio } from './descriptors.ts';
import { NOT_EXECUTABLE, NOT_FOUND } from './find-program.ts';

export interface Program {
  path: string;
  argv: string[];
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
  /** Never settles when nothing was started. */
  started: Promise<void>;
  ended: Promise<Ending>;
  /** Job control stopped it. */
  onStopped?: (signal: number) => void;
  signal(signal: number): void;
  continue(): void;
  /** Ends it and all below it, frozen or not. */
  end(): void;
  /** Its output has been read to the end. */
  dismiss(): Promise<void>;
}

export function signalName(signal: number): string {
  return Object.entries(constants.signals).find(([, number]) => number === signal)?.[0] ?? `SIG${signal}`;
}

export function cannotStart(path: string, error: unknown): Ending {
  const isMissing = errorCode(error) === 'ENOENT';
  const cause = isMissing ? 'it or its interpreter is missing' : errorCode(error);
  return { code: isMissing ? NOT_FOUND : NOT_EXECUTABLE, failure: `cannot start ${path} (${cause}); check the file` };
}

/** An agent that is a direct child, with nothing in between. */
export function spawnChild({ path, argv, env }: Program, stdio: Stdio): Agent & { pid?: number } {
  const child: ChildProcess = spawn(path, argv.slice(1), { argv0: argv[0], env, stdio });
  return {
    pid: child.pid,
    started: new Promise((resolve) => child.once('spawn', resolve)),
    ended: new Promise((resolve) => {
      child.on('error', (error) => child.pid === undefined && resolve(cannotStart(path, error)));
      child.on('exit', (code, signal) => resolve(signal ? { signal: constants.signals[signal] } : { code: code ?? 0 }));
    }),
    signal: (signal) => child.kill(signal),
    continue: () => child.kill('SIGCONT'),
    end: () => child.kill('SIGKILL'),
    dismiss: async () => {},
  };
}
