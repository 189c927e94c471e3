// The Claude Agent SDK starts Claude Code through a hook of its caller's. Started under the gate, Claude Code gets
// what any launch gives it: the MCP server, the hooks and the instructions.
import { EventEmitter } from 'node:events';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import type { Embed, Embedded } from '../embedded.ts';
import { warn } from './warn.ts';

/** The SDK's `SpawnOptions`. */
export interface SpawnRequest {
  command: string;
  args: string[];
  cwd?: string;
  env: Record<string, string | undefined>;
  signal: AbortSignal;
}

/** The SDK's `SpawnedProcess`. */
export interface ClaudeProcess extends EventEmitter {
  stdin: Writable;
  stdout: Readable;
  readonly killed: boolean;
  readonly exitCode: number | null;
  readonly signalCode: NodeJS.Signals | null;
  kill(signal: NodeJS.Signals): boolean;
}

export interface LaunchListeners {
  /** Called once the instance is admitted. Without it, each warning is a process warning. */
  onLaunch?(launch: { id: string; warnings: string[] }): void;
  /** Claude Code's stderr. The SDK calls its own `stderr` option only for a process that it has started itself. */
  stderr?(text: string): void;
}

/** The SDK wants a process at once, and a launch takes a moment. */
export class SupervisedClaude extends EventEmitter implements ClaudeProcess {
  readonly stdin = new PassThrough();
  readonly stdout = new PassThrough();
  killed = false;
  exitCode: number | null = null;
  signalCode: NodeJS.Signals | null = null;
  private readonly launched: Promise<Embedded>;

  constructor(embed: Embed, { command, args, cwd, env, signal }: SpawnRequest, listeners: LaunchListeners) {
    super();
    this.launched = embed([command, ...args], { cwd, env });
    signal.addEventListener('abort', () => this.kill('SIGTERM'), { once: true });
    if (signal.aborted) this.kill('SIGTERM');
    this.launched
      .then((instance) => this.attend(instance, listeners))
      .catch((error: unknown) => {
        this.kill('SIGKILL');
        this.emit('error', error);
        this.stdout.end();
      });
  }

  kill(signal: NodeJS.Signals): boolean {
    this.killed = true;
    this.launched.then((instance) => instance.signal(signal)).catch(() => {});
    return true;
  }

  private async attend(instance: Embedded, { onLaunch, stderr }: LaunchListeners): Promise<void> {
    const { id, warnings, parts, isOwn } = instance;
    if (isOwn && parts.length === 0)
      warnings.push('this program is not known as Claude Code, so it has the holds, but no move tools or instructions');
    if (onLaunch) onLaunch({ id, warnings });
    else for (const warning of warnings) warn(warning);
    instance.watch({ update() {}, alert: ({ level, message }) => level === 'fault' && warn(message) });
    this.stdin.pipe(instance.stdin);
    instance.stdout.pipe(this.stdout);
    instance.stderr.setEncoding('utf8').on('data', (text: string) => stderr?.(text));
    const { exitCode, signal, problem } = await instance.done;
    if (problem) warn(problem);
    this.signalCode = (signal as NodeJS.Signals | undefined) ?? null;
    this.exitCode = signal ? null : exitCode;
    this.emit('exit', this.exitCode, this.signalCode);
  }
}
