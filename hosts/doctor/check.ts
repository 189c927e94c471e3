import { type ExecFileOptions, execFile } from 'node:child_process';

/** A `warning` limits what is enforced, or is not known to work. Only a failure fails the doctor. */
export interface Check {
  name: string;
  status: 'ok' | 'warning' | 'failed' | 'skipped';
  detail: string;
  /** Given for every warning and failure. */
  fix?: string;
}

export type Finding = Omit<Check, 'name'>;

export const ok = (detail: string): Finding => ({ status: 'ok', detail });
export const skipped = (detail: string): Finding => ({ status: 'skipped', detail });
export const warning = (detail: string, fix: string): Finding => ({ status: 'warning', detail, fix });
export const failed = (detail: string, fix: string): Finding => ({ status: 'failed', detail, fix });

export const PATIENCE_MS = 30_000;

export interface Trial {
  succeeded: boolean;
  stdout: string;
  stderr: string;
  /** One line on why it did not succeed. */
  cause: string;
}

export function runTrial([program = '', ...args]: string[], options: ExecFileOptions = {}): Promise<Trial> {
  return new Promise((resolve) => {
    const limits = { timeout: PATIENCE_MS, killSignal: 'SIGKILL', encoding: 'utf8' } as const;
    const child = execFile(program, args, { ...options, ...limits }, (error, stdout, stderr) => {
      const lines = `${stderr}\n${stdout}`.split('\n').filter(Boolean);
      const said = (lines.find((line) => /^\w*Error\b/.test(line)) ?? lines[0])?.replace(/^agency-hold: /, '');
      const cause = error?.killed ? 'it did not finish' : (said ?? `it ended with ${error?.code ?? error?.signal}`);
      resolve({ succeeded: !error, stdout, stderr, cause });
    });
    child.stdin?.end();
  });
}
