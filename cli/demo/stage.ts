import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode, Failure, messageOf } from '../../platform/failure.ts';
import { linesOf } from '../../platform/lines.ts';
import { distFile } from '../../platform/paths.ts';
import { isAlive, readProcess } from '../../platform/processes.ts';
import { orElse } from '../../platform/system/facts.ts';
import { type CommandResult, resultOf } from './command-result.ts';

export interface Agent {
  tries(command: string): Promise<CommandResult>;
  /** For as long as it takes. Undefined when the agent was ended first. */
  waitsFor(command: string): Promise<CommandResult | undefined>;
  leaves(): Promise<CommandResult>;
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

function causeOf(outcome: CommandResult | undefined): string {
  return outcome?.output.trim().replace(/^agency-hold: /, '') || 'it gave no reply; run `agency-hold doctor`';
}

function killAndWait({ pid, exitCode, signalCode }: ChildProcess): void {
  const facts = pid && exitCode === null && signalCode === null ? readProcess(pid) : undefined;
  if (!facts) return;
  process.kill(facts.pid, 'SIGKILL');
  const nothing = new Int32Array(new SharedArrayBuffer(4));
  for (let poll = 0; poll < DEATH_POLLS && isAlive(facts); poll++) Atomics.wait(nothing, 0, 0, POLL_MS);
}

/** A project, HOME and state folder that owe nothing to the user's own. */
export class Machine {
  readonly project: string;
  readonly home: string;
  private readonly stage: Stage;
  private readonly env: NodeJS.ProcessEnv;
  /** Its agents and its hub. */
  private readonly lasting: ChildProcess[] = [];

  constructor(stage: Stage, folder: string, env: NodeJS.ProcessEnv) {
    this.stage = stage;
    this.project = join(folder, 'app');
    this.home = join(folder, 'state');
    const ownHome = join(folder, 'home');
    this.env = {
      // The system's programs come first, since a version manager's need the real HOME.
      PATH: [join(stage.root, 'bin'), '/usr/bin:/bin', process.env.PATH].filter(Boolean).join(':'),
      HOME: ownHome,
      AGENCY_HOLD_HOME: this.home,
      GIT_CONFIG_NOSYSTEM: '1',
      ...env,
    };
    for (const each of [this.project, ownHome]) mkdirSync(each, { recursive: true });
  }

  /** Runs shell text outside every instance, as a person does. */
  person = (text: string): Promise<CommandResult> =>
    this.stage.step(() => {
      const child = this.start(['sh', '-c', text], STEP_TIMEOUT_MS);
      child.stdin.end();
      return resultOf(child, [child.stdout, child.stderr]);
    });

  /** Starts a command that stays, and gives the first URL that it prints. */
  serve(command: string[]): Promise<string> {
    return this.stage.step(async () => {
      const child = this.start(command);
      this.lasting.push(child);
      const ended = resultOf(child, [child.stderr]);
      for await (const line of linesOf(child.stdout.iterator({ destroyOnReturn: false }))) {
        const url = /http:\/\/\S*[^\s.]/.exec(line)?.[0];
        if (url) return url;
      }
      throw new Failure(`the demo's hub did not start: ${causeOf(await ended)}`);
    });
  }

  /** Starts the stand-in agent behind `wrapper`. */
  agent(wrapper = ['agency-hold', 'run', '--'], args: string[] = []): Agent {
    const child = this.start([...wrapper, 'stand-in', distFile('demo-agent.cjs'), ...args]);
    this.lasting.push(child);
    const ended = resultOf(child, [child.stderr]);
    const replies = linesOf(child.stdout);
    const waitsFor = async (command: string): Promise<CommandResult | undefined> => {
      child.stdin.write(`${JSON.stringify(command)}\n`);
      const { done, value } = await replies.next();
      return done ? undefined : JSON.parse(value);
    };
    return {
      waitsFor,
      async tries(command: string): Promise<CommandResult> {
        const timedOut = sleep(STEP_TIMEOUT_MS, undefined, { ref: false });
        const reply = await Promise.race([waitsFor(command), timedOut]);
        if (reply) return reply;
        const cause = causeOf(await Promise.race([ended, timedOut]));
        throw new Failure(`the demo's agent could not run \`${command}\`: ${cause}`);
      },
      leaves(): Promise<CommandResult> {
        child.stdin.end();
        return ended;
      },
    };
  }

  /** Ends its agents, its hub and its daemon, and deletes its state. */
  destroy(): void {
    if (!existsSync(this.home) && this.lasting.length === 0) return;
    const options = { cwd: this.project, env: this.env, encoding: 'utf8', detached: true } as const;
    const cli = (...args: string[]): string =>
      spawnSync(process.execPath, [distFile('agency-hold.cjs'), ...args], options).stdout;
    if (this.lasting.some((child) => child.exitCode === null)) {
      const instances: { id: string }[] = orElse([], () => JSON.parse(cli('status', '--json')).instances);
      for (const { id } of instances) cli('stop', id);
    }
    // A shim that outlived the daemon would start it again.
    this.lasting.toReversed().forEach(killAndWait);
    cli('daemon', 'stop');
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Detached, so that Ctrl-C reaches only this process, which ends the others in order. */
  private start([program = '', ...args]: string[], timeout?: number): ChildProcessWithoutNullStreams {
    const child = spawn(program, args, { cwd: this.project, env: this.env, detached: true, timeout });
    child.stdin.on('error', () => {});
    return child;
  }
}

/** A temporary folder of machines, which exist until this process ends. */
export class Stage {
  readonly root: string;
  private readonly machines: Machine[] = [];
  private readonly steps = new Set<Promise<unknown>>();
  private interrupted = false;

  constructor() {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => this.interrupt(signal));
    this.root = temporaryFolder();
    process.on('exit', () => this.clear());
    const bin = join(this.root, 'bin');
    mkdirSync(bin);
    // An agent is shown by its program's name.
    for (const name of ['node', 'stand-in']) symlinkSync(process.execPath, join(bin, name));
    symlinkSync(distFile('agency-hold.cjs'), join(bin, 'agency-hold'));
  }

  machine(name: string, env: NodeJS.ProcessEnv = {}): Machine {
    const machine = new Machine(this, join(this.root, name), env);
    this.machines.push(machine);
    return machine;
  }

  /** Work that may be starting a daemon, which could not be stopped until it is up. None begins after Ctrl-C. */
  async step<T>(work: () => Promise<T>): Promise<T> {
    if (this.interrupted) await new Promise(() => {});
    const step = work();
    this.steps.add(step);
    return step.finally(() => this.steps.delete(step));
  }

  private interrupt(signal: NodeJS.Signals): void {
    this.interrupted = true;
    void Promise.allSettled(this.steps).then(() => process.exit(128 + constants.signals[signal]));
  }

  /** The first machine has the hub, which the others still speak to as they end. */
  private clear(): void {
    for (const machine of this.machines.toReversed()) machine.destroy();
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
