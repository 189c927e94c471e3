// One sudo command: the real sudo starts a second gate as root, and that runs the caller's own sudo under its filter.
import { type ChildProcessWithoutNullStreams, execFile, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { byLines } from '../../platform/lines.ts';
import type { Agent } from '../agent.ts';
import type { InstancePlan } from '../backends/backend.ts';
import type { SudoCaller } from './caller.ts';

/** Tells a prompt from what else sudo says. It puts the name of the account for `%p`. */
const PROMPT = 'agency-hold-password-of:';
const PROMPT_LINE = new RegExp(`${PROMPT}(.*?):`);
const OUTSIDE = { cwd: '/', env: { PATH: '/usr/bin:/bin' }, detached: true };
const NEEDS_ROOT =
  '`run --sudo` needs sudoers to let this user run any command as root, because only root can install the filter that checks the command. With narrower rules, ask a person to run this step';

export interface SudoPlan extends Pick<InstancePlan, 'id' | 'link' | 'effects'> {
  sudo: string;
  gate: string;
  askPassword: Agent['askPassword'];
}

export function refuse(relay: Socket, message: string, code = 1): void {
  relay.end(`say agency-hold: ${message}\nexited ${code}\n`);
}

/** Whether sudoers lists this user's rules without a password, and none covers the gate. */
async function surelyForbidsGate({ sudo, gate }: SudoPlan): Promise<boolean> {
  const lists = (...command: string[]): Promise<boolean> =>
    new Promise((resolve) => execFile(sudo, ['-kn', '-l', ...command], OUTSIDE, (error) => resolve(!error)));
  return (await lists()) && !(await lists(gate));
}

export class SudoCommand {
  /** Resolves once the command and all that it left running have ended. */
  readonly gone: Promise<void>;
  private readonly plan: SudoPlan;
  private readonly caller: SudoCaller;
  private readonly relay: Socket;
  private readonly sudo: ChildProcessWithoutNullStreams;
  /** The gate's control socket is sudo's stdout, which leaves stdin to the password. */
  private readonly control: Socket;
  private readonly withdrawn = new AbortController();
  private stage: 'asking' | 'root' | 'running' | 'answered' = 'asking';
  private complaints = '';
  private prompts = 0;
  /** Kept only from the first sudo's prompt to the second's. */
  private password?: string;

  constructor(plan: SudoPlan, caller: SudoCaller, relay: Socket) {
    this.plan = plan;
    this.caller = caller;
    this.relay = relay;
    const options = ['--home', plan.link.home, '--instance', plan.id, '--control-fd', '1'];
    options.push('--for', `${caller.pid}:${caller.start}`, ...(plan.effects ? [] : ['--no-effects']));
    const gate = [plan.gate, 'run', ...options, '--', plan.sudo, 'sudo'];
    // Without -k, sudo locks the shim's timestamp while it asks, and every other sudo of the shim's waits.
    this.sudo = spawn(plan.sudo, ['-kS', '-p', `${PROMPT}%p:`, '-u', 'root', '--', ...gate], OUTSIDE);
    this.control = this.sudo.stdout as Socket;
    for (const stream of [this.sudo.stdin, this.control]) stream.on('error', () => {});
    this.sudo.stderr.setEncoding('utf8').on('data', (text: string) => this.readStderr(text));
    this.sudo.on('error', (error) => this.readStderr(`${error.message}\n`));
    this.control.on('data', byLines(this.readGate.bind(this)));
    relay.on('data', byLines(this.readRelay.bind(this))).on('error', () => {});
    relay.on('close', () => this.stage === 'answered' || this.end());
    this.gone = new Promise((resolve) => this.sudo.on('close', () => resolve(this.explainEnd())));
  }

  /** The gate ends its tree when its control socket closes, and sudo gives up when its stdin does. */
  end(): void {
    this.withdrawn.abort();
    this.password = undefined;
    this.sudo.stdin.end();
    this.control.end();
  }

  private answer(line: string): void {
    if (this.stage !== 'answered') this.relay.end(`${line}\n`);
    this.stage = 'answered';
  }

  private fail(message: string, code?: number): void {
    if (this.stage !== 'answered') refuse(this.relay, message, code);
    this.stage = 'answered';
    this.end();
  }

  private readRelay(line: string): void {
    const signal = /^signal (\d+)$/.exec(line)?.[1];
    if (signal === undefined || this.stage === 'answered') return;
    if (this.stage === 'running') this.control.write(`${line}\n`);
    else {
      this.answer(`signaled ${signal}`);
      this.end();
    }
  }

  private readGate(line: string): void {
    const [verb, first, ...rest] = line.split(' ');
    if (verb === 'root' && this.stage === 'asking') {
      this.stage = 'root';
      this.complaints = '';
      this.control.write(this.prompts > 0 ? `authenticate ${PROMPT}%p:\n` : 'go\n');
    } else if (verb === 'started' && this.stage === 'root') {
      this.stage = 'running';
      this.password = undefined;
    } else if (verb === 'exited' || verb === 'signaled') this.answer(line);
    else if (verb === 'failed') this.fail(rest.join(' '), Number(first));
    else if (verb === 'lost') this.plan.link.recover();
  }

  private readStderr(text: string): void {
    this.complaints += text;
    const account = PROMPT_LINE.exec(this.complaints)?.[1];
    if (account === undefined || this.withdrawn.signal.aborted) return;
    this.complaints = '';
    void this.givePassword(account);
  }

  private async givePassword(account: string): Promise<void> {
    const { plan, caller, password: typed } = this;
    const isRetry = this.prompts++ > 0;
    this.password = undefined;
    if (this.stage === 'root' && typed !== undefined) return void this.sudo.stdin.write(`${typed}\n`);
    if (!isRetry && (await surelyForbidsGate(plan))) return this.fail(`sudo was not started: ${NEEDS_ROOT}`);
    if (!caller.mayAsk) return this.fail('sudo needs a password, and -n forbids asking the person for it');
    if (!plan.askPassword)
      return this.fail(
        'sudo needs a password, and this run has no terminal at which a person could type it. Ask a person to run this step',
      );
    const password = await plan.askPassword({ ...caller, account, isRetry, withdrawn: this.withdrawn.signal });
    if (password === undefined) return this.fail('sudo was not started: the person gave no password');
    if (this.stage === 'asking') this.password = password;
    this.sudo.stdin.write(`${password}\n`);
  }

  private explainEnd(): void {
    const { stage } = this;
    if (stage === 'answered') return;
    for (const line of this.complaints.split('\n').filter(Boolean)) this.relay.write(`say ${line}\n`);
    if (stage === 'running')
      this.fail("this sudo command's gate died, and its processes may still run; check with `ps`");
    else this.fail(`sudo was not started${stage === 'asking' ? `: ${NEEDS_ROOT}` : ''}`);
  }
}
