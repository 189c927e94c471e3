import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { errorCode, Failure, messageOf } from '../../platform/failure.ts';
import { distFile } from '../../platform/paths.ts';
import { isAlive, readProcess } from '../../platform/processes.ts';

export interface Outcome {
  code: number | null;
  output: string;
}

export interface Agent {
  tries(command: string): Promise<Outcome>;
  leaves(): Promise<Outcome>;
}

const STEP_TIMEOUT_MS = 60_000;
const DEATH_POLLS = 200;
const POLL_MS = 10;

function temporaryFolder(): string {
  try {
    return realpathSync(mkdtempSync(join(tmpdir(), 'agency-hold-demo-')));
  } catch (error) {
    const cause = errorCode(error) ?? messageOf(error);
    throw new Failure(`cannot make a folder in ${tmpdir()} (${cause}); set TMPDIR to one that you can write to`);
  }
}

function outcomeOf(child: ChildProcess, streams: (NodeJS.ReadableStream | null)[]): Promise<Outcome> {
  let output = '';
  for (const stream of streams) {
    stream?.setEncoding('utf8').on('data', (chunk: string) => {
      output += chunk;
    });
  }
  return new Promise((resolve) => {
    child.on('error', (error) => resolve({ code: null, output: error.message }));
    child.on('close', (code) => resolve({ code, output }));
  });
}

function killAndWait({ pid, exitCode, signalCode }: ChildProcess): void {
  const facts = pid && exitCode === null && signalCode === null ? readProcess(pid) : undefined;
  if (!facts) return;
  process.kill(facts.pid, 'SIGKILL');
  const nothing = new Int32Array(new SharedArrayBuffer(4));
  for (let poll = 0; poll < DEATH_POLLS && isAlive(facts); poll++) Atomics.wait(nothing, 0, 0, POLL_MS);
}

/** A project, HOME and state folder that exist until this process ends, and owe nothing to the user's own. */
export class Stage {
  readonly project: string;
  private readonly root: string;
  private readonly env: NodeJS.ProcessEnv;
  private readonly agents: ChildProcess[] = [];
  private lastCommand: Promise<unknown> = Promise.resolve();
  private interrupted = false;

  constructor() {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => this.interrupt(signal));
    this.root = temporaryFolder();
    this.project = join(this.root, 'app');
    const [bin, home] = [join(this.root, 'bin'), join(this.root, 'home')];
    this.env = {
      // The system's programs come first, since a version manager's need the real HOME.
      PATH: `${bin}:/usr/bin:/bin:${process.env.PATH ?? ''}`,
      HOME: home,
      AGENCY_HOLD_HOME: join(this.root, 'state'),
      GIT_CONFIG_NOSYSTEM: '1',
    };
    process.on('exit', () => this.clear());
    for (const folder of [this.project, bin, home]) mkdirSync(folder);
    symlinkSync(process.execPath, join(bin, 'node'));
    symlinkSync(distFile('agency-hold.cjs'), join(bin, 'agency-hold'));
  }

  /** Runs shell text outside every instance, as a person does. */
  async person(text: string): Promise<Outcome> {
    if (this.interrupted) await new Promise(() => {});
    const child = this.start(['sh', '-c', text], STEP_TIMEOUT_MS);
    child.stdin.end();
    const outcome = outcomeOf(child, [child.stdout, child.stderr]);
    this.lastCommand = outcome;
    return outcome;
  }

  /** Starts the stand-in agent behind `wrapper`. */
  agent(wrapper: string[], args: string[]): Agent {
    const child = this.start([...wrapper, process.execPath, distFile('demo-agent.cjs'), ...args]);
    this.agents.push(child);
    const ended = outcomeOf(child, [child.stderr]);
    const replies = createInterface({ input: child.stdout });
    return {
      async tries(command: string): Promise<Outcome> {
        child.stdin.write(`${JSON.stringify(command)}\n`);
        const reply = once(replies, 'line', { signal: AbortSignal.timeout(STEP_TIMEOUT_MS) }).catch(() => undefined);
        const result = await Promise.race([reply, ended]);
        if (Array.isArray(result)) return JSON.parse(result[0]);
        const cause =
          result?.output.trim().replace(/^agency-hold: /, '') || 'it gave no reply; run `agency-hold doctor`';
        throw new Failure(`the demo's agent could not run \`${command}\`: ${cause}`);
      },
      leaves(): Promise<Outcome> {
        child.stdin.end();
        return ended;
      },
    };
  }

  /** Lets this process end though an agent is still there, as after a failure. */
  dismiss(): void {
    for (const agent of this.agents) {
      agent.unref();
      for (const stream of agent.stdio) stream?.destroy();
    }
  }

  /** Detached, so that Ctrl-C reaches only this process, which ends the others in order. */
  private start([program = '', ...args]: string[], timeout?: number): ChildProcessWithoutNullStreams {
    const child = spawn(program, args, { cwd: this.project, env: this.env, detached: true, timeout });
    child.stdin.on('error', () => {});
    return child;
  }

  /** A person's command may be starting the daemon, which could not be stopped until it is up. */
  private interrupt(signal: NodeJS.Signals): void {
    this.interrupted = true;
    this.lastCommand.then(() => process.exit(128 + constants.signals[signal]));
  }

  private clear(): void {
    const options = { cwd: this.project, env: this.env, stdio: 'ignore', detached: true } as const;
    const cli = (...args: string[]): unknown =>
      spawnSync(process.execPath, [distFile('agency-hold.cjs'), ...args], options);
    if (this.agents.some((agent) => agent.exitCode === null)) cli('stop');
    // A shim that outlived the daemon would start it again.
    this.agents.forEach(killAndWait);
    cli('daemon', 'stop');
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
