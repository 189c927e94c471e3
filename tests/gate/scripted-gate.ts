// The real gate between a scripted daemon and a scripted shim.
import { type ChildProcess, spawn } from 'node:child_process';
import { chmodSync, mkdirSync, rmSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Duplex } from 'node:stream';

export type Frame = string[];
type Verdict = ['allow', ...string[]] | ['refuse', string, string] | undefined;

export interface Script {
  gate: string;
  home: string;
  cwd: string;
  argv: string[];
  policy?: string[];
  /** Undefined leaves the question open. Without it, everything is allowed. */
  judge?: (question: Frame) => Verdict;
  options?: string[];
  /** Programs that start the gate and become it. */
  through?: string[];
  env?: NodeJS.ProcessEnv;
  uid?: number;
  gid?: number;
}

const QUESTIONS = ['exec', 'file', 'connect'];

export function encode(...fields: (string | number)[]): Buffer {
  const frame = Buffer.from(`\0\0\0\0${fields.join('\0')}\0`);
  frame.writeUInt32LE(frame.length - 4);
  return frame;
}

export class ScriptedGate {
  readonly frames: Frame[] = [];
  readonly lines: string[] = [];
  readonly output = { stdout: '', stderr: '' };
  readonly child: ChildProcess;
  readonly control: Duplex;
  /** `ending` is the gate's last line to the shim. */
  readonly done: Promise<{ ending: string; stdout: string; stderr: string }>;
  socket?: Socket;
  private readonly script: Script;
  private readonly replies = new Map<string, (frame: Frame) => void>();
  private server?: Server;
  private sequence = 0;

  constructor(script: Script) {
    this.script = script;
    const { gate, home, cwd, argv, env, uid, gid, options = [], through = [] } = script;
    this.startDaemon();
    const run = [gate, 'run', '--home', home, '--instance', 'i1', '--control-fd', '3', ...options];
    const [program = '', ...args] = [...through, ...run, '--', argv[0] ?? '', ...argv];
    // Detached, so that nothing aimed at the agent's process group can reach the test runner.
    this.child = spawn(program, args, { cwd, env, uid, gid, detached: true, stdio: ['pipe', 'pipe', 'pipe', 'pipe'] });
    this.child.stdin?.on('error', () => {});
    for (const name of ['stdout', 'stderr'] as const) {
      this.child[name]?.setEncoding('utf8').on('data', (chunk: string) => {
        this.output[name] += chunk;
      });
    }
    this.control = this.child.stdio[3] as Duplex;
    createInterface(this.control)
      .on('error', () => {})
      .on('line', (line) => {
        this.lines.push(line);
        if (/^(exited|signaled|failed) /.test(line)) this.control.write('bye\n');
      });
    const closed = new Promise((resolve) => this.child.on('close', resolve));
    this.done = closed.then(async () => {
      if (this.socket && !this.socket.closed) await new Promise((resolve) => this.socket?.on('close', resolve));
      this.stopDaemon();
      return { ending: this.lines.at(-1) ?? '', ...this.output };
    });
  }

  startDaemon(): void {
    const path = join(this.script.home, 'daemon.sock');
    mkdirSync(this.script.home, { recursive: true });
    rmSync(path, { force: true });
    this.server = createServer((socket) => this.accept(socket)).listen(path);
    chmodSync(path, 0o666);
  }

  stopDaemon(): void {
    this.server?.close();
    this.socket?.destroy();
  }

  send(...fields: (string | number)[]): void {
    this.socket?.write(encode(...fields));
  }

  /** Sends a numbered frame, and gives the fields of its answer. */
  request(type: string, ...fields: string[]): Promise<Frame> {
    const sequence = String(++this.sequence);
    this.send(type, sequence, ...fields);
    return new Promise((resolve) => this.replies.set(sequence, resolve));
  }

  framesOf(...types: string[]): Frame[] {
    return this.frames.filter(([type = '']) => types.includes(type));
  }

  private accept(socket: Socket): void {
    this.socket = socket;
    let unread = Buffer.alloc(0);
    let at = 'gate 1\n'.length;
    socket.on('error', () => {});
    socket.on('data', (chunk: Buffer) => {
      unread = Buffer.concat([unread, chunk]);
      while (unread.length >= at + 4 && unread.length >= at + 4 + unread.readUInt32LE(at)) {
        const end = at + 4 + unread.readUInt32LE(at);
        this.receive(unread.toString('utf8', at + 4, end - 1).split('\0'));
        unread = unread.subarray(end);
        at = 0;
      }
    });
  }

  private receive(frame: Frame): void {
    const [type = '', number = '', ...rest] = frame;
    this.frames.push(frame);
    if (type === 'hello') void this.request('policy', ...(this.script.policy ?? ['exec=alone']));
    if (type === 'ack' || type === 'tree') this.replies.get(number)?.(rest);
    if (!QUESTIONS.includes(type)) return;
    const [verdict, ...details] = (this.script.judge ? this.script.judge(frame) : ['allow']) ?? [];
    if (verdict) this.send(verdict, number, ...details);
  }
}
