// A scratch project with a state folder of its own, and the built product on PATH.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import type { AddressInfo, Server } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { type CommandResult, resultOf } from '../cli/demo/command-result.ts';
import { ask } from '../client/connection.ts';
import type { Op, Params, Results } from '../client/protocol.ts';
import type { HoldSpec } from '../model/hold.ts';
import { messageOf } from '../platform/failure.ts';
import { linesOf } from '../platform/lines.ts';
import { distFile, gateBinary } from '../platform/paths.ts';

export const REPOSITORY: string = join(import.meta.dirname, '..');
export const CLI: string = distFile('agency-hold.cjs');
export const USUAL_HOLDS: string[] = ['git push origin main', 'npm publish', 'terraform apply'];

/** A text stands for a hold on that command. */
export type Held = string | HoldSpec;
export const specOf = (held: Held): HoldSpec => (typeof held === 'string' ? { kind: 'command', value: held } : held);
export const path = (value: string): HoldSpec => ({ kind: 'path', value });

const PROJECT = `
git init -q --bare -b main ../remote.git && git init -q -b main && git remote add origin ../remote.git
git -c user.name=dev -c user.email=dev@example.invalid commit -qm first --allow-empty`;

/** A shell that stays, so that a timing has no launch in it. */
export interface Shell {
  /** Throws when the text fails. */
  do(text: string): Promise<string>;
}

export class Stage {
  readonly root: string = realpathSync(mkdtempSync(join(tmpdir(), 'ah-bench-')));
  readonly cwd: string = join(this.root, 'app');
  readonly home: string = join(this.root, 'state');
  readonly env: Record<string, string> = {
    PATH: `${join(this.root, 'path')}:${dirname(process.execPath)}:/usr/bin:/bin`,
    HOME: this.root,
    LANG: 'C.UTF-8',
    TERM: 'xterm-256color',
    AGENCY_HOLD_HOME: this.home,
  };
  private readonly endings: (() => unknown)[] = [];

  private constructor() {
    for (const folder of ['app', 'path']) mkdirSync(join(this.root, folder));
    symlinkSync(CLI, join(this.root, 'path', 'agency-hold'));
    this.exec(['sh', '-ec', PROJECT]);
  }

  static async using(work: (stage: Stage) => Promise<void>): Promise<void> {
    const stage = new Stage();
    await work(stage).finally(() => stage.clear());
  }

  /** What was started last is ended first. */
  atEnd(end: () => unknown): void {
    this.endings.unshift(end);
  }

  /** A stage that lasts as long as this one. */
  another(): Stage {
    const stage = new Stage();
    this.atEnd(() => stage.clear());
    return stage;
  }

  /** `file` is relative to the project. Gives its whole path. */
  write(file: string, content: string | Buffer, mode?: number): string {
    const whole = resolve(this.cwd, file);
    mkdirSync(dirname(whole), { recursive: true });
    writeFileSync(whole, content, { mode });
    return whole;
  }

  /** Gives the server's port on loopback. */
  async listen(server: Server): Promise<number> {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    this.atEnd(() => server.close());
    return (server.address() as AddressInfo).port;
  }

  /** Throws when the program fails. */
  exec([program = '', ...args]: string[]): string {
    return execFileSync(program, args, { cwd: this.cwd, env: this.env, encoding: 'utf8', stdio: 'pipe' });
  }

  cli(...args: string[]): string {
    return this.exec([process.execPath, CLI, ...args]);
  }

  async attempt(
    [program = '', ...args]: string[],
    options: { cwd?: string; env?: object; input?: string } = {},
  ): Promise<CommandResult> {
    const child = spawn(program, args, { cwd: options.cwd ?? this.cwd, env: { ...this.env, ...options.env } });
    await once(child, 'spawn');
    child.stdin.on('error', () => {}).end(options.input);
    return resultOf(child, [child.stdout, child.stderr]);
  }

  ask<O extends Op>(op: O, params: Params<O>): Promise<Results[O]> {
    return ask(op, params, { home: this.home });
  }

  async hold(holds: Held[]): Promise<void> {
    this.cli('daemon', 'start');
    await this.ask('hold', { cwd: this.cwd, env: this.env, holds: holds.map(specOf) });
  }

  daemonPid(): number {
    return Number(readFileSync(join(this.home, 'daemon.pid'), 'latin1'));
  }

  /** `under` is what the shell runs under, such as `agency-hold run --`. */
  shell(...under: string[]): Shell {
    const [program = '', ...args] = [...under, 'bash'];
    const child = spawn(program, args, { cwd: this.cwd, env: this.env, stdio: ['pipe', 'pipe', 'ignore'] });
    const closed = once(child, 'close');
    this.atEnd(() => Promise.all([child.stdin.end(), closed]));
    const lines = linesOf(child.stdout);
    return {
      async do(text: string): Promise<string> {
        child.stdin.write(`{ ${text}\n} < /dev/null; printf '\\nstatus %s\\n' $?\n`);
        let output = '';
        for (let line = await lines.next(); line.value !== 'status 0'; line = await lines.next()) {
          if (line.done || /^status \d+$/.test(line.value)) throw new Error(`${text} failed: ${output}`);
          output += `${line.value}\n`;
        }
        return output.trim();
      },
    };
  }

  /** Builds floor.c, a gate that answers every call at once, and gives its path. */
  floorGate(): string {
    const program = join(this.root, 'floor');
    const sources = ['bench/floor.c', 'shim/gate/traps.c'].map((name) => join(REPOSITORY, name));
    this.exec([process.env.CC ?? 'cc', '-O2', '-D_GNU_SOURCE', '-o', program, ...sources]);
    return program;
  }

  supervisedShell(): Shell {
    return this.shell('agency-hold', 'run', '--');
  }

  /** The command line of Claude Code's hook, for the instance of a supervised shell. */
  async hookOf(agent: Shell): Promise<string[]> {
    const instance = await agent.do('echo $AGENCY_HOLD_INSTANCE');
    return [gateBinary(), 'hook', '--home', this.home, '--instance', instance, 'claude'];
  }

  /** An ending that fails stops none of the others, and then fails the benchmark. */
  private async clear(): Promise<void> {
    const faults: string[] = [];
    for (const end of [...this.endings, () => this.cli('daemon', 'stop')]) {
      try {
        await end();
      } catch (error) {
        faults.push(messageOf(error));
      }
    }
    rmSync(this.root, { recursive: true, force: true });
    if (faults.length > 0) throw new Error(faults.join('; '));
  }
}
