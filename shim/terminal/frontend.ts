// The agent on a PTY of its own, and the rules for who gets the keyboard.

import { constants } from 'node:os';
import type { InstanceEvent } from '../../client/protocol.ts';
import { messageOf } from '../../platform/failure.ts';
import { blocks, newItems, noticeOf } from '../../ui/notices.ts';
import type { Prompt } from '../../ui/screens/prompt.ts';
import { BELL } from '../../ui/terminal/escapes.ts';
import { canDraw } from '../../ui/terminal/foreground.ts';
import { type Input, InputDecoder, keyName } from '../../ui/terminal/keys.ts';
import { Outer } from '../../ui/terminal/outer.ts';
import type { Agent, Ending } from '../agent.ts';
import type { Alert, DaemonLink } from '../daemon-link.ts';
import type { Stdio } from '../descriptors.ts';
import type { Frontend } from '../frontend.ts';
import { refusalFilter } from '../frontend.ts';
import type { ReadyInstance } from '../launch.ts';
import { Display } from './display.ts';
import { Pty } from './pty.ts';

const RECALL_KEY = 'ctrl-]';
const SUSPEND_KEY = 'ctrl-z';
const SIGNAL_KEYS = ['ctrl-c', SUSPEND_KEY, 'ctrl-\\'];
const NEVER = Number.NEGATIVE_INFINITY;
const HANGUP_GRACE_MS = 2_000;
const STOP_PATIENCE_MS = 2_000;
const INPUT_LOCKED =
  'the agent has revoked consent and the input lock is on, so what you type is not passed to it; Ctrl-] shows your choices';

class TerminalFrontend implements Frontend {
  readonly agent: Agent;
  private readonly link: DaemonLink;
  private readonly outer: Outer;
  private readonly pty: Pty;
  private readonly display: Display;
  private readonly decoder = new InputDecoder((input) => this.route(input));
  private readonly seen = new Set<string>();
  private readonly isNews = refusalFilter();
  private prompt?: Prompt;
  private isPrompting = false;
  private isOver = false;
  private isSuspending = false;
  private wasLocked = false;
  private hasHungUp = false;
  private typedAt = NEVER;
  private ending?: Ending;
  private readonly ready: Promise<void>;

  constructor(agent: Agent, outer: Outer, pty: Pty, link: DaemonLink, transcript: string | undefined) {
    this.agent = agent;
    this.link = link;
    this.outer = outer;
    this.pty = pty;
    this.display = new Display(outer, pty, transcript);
    outer.onInput = (chunk) => this.read(chunk);
    outer.onClosed = () => this.hangUp();
    outer.onResize = () => (this.isPrompting ? this.prompt?.draw() : this.display.resize());
    agent.onStopped = (signal) => void this.followStop(signal);
    process.on('SIGHUP', () => this.hangUp());
    process.on('SIGTSTP', () => agent.signal(constants.signals.SIGTSTP));
    process.on('SIGCONT', () => this.retake());
    // The gate copies the terminal's settings first.
    this.ready = agent.started.then(() => {
      if (this.isOver) return;
      outer.take();
      this.display.start();
    });
  }

  update({ instance, pending, inputLocked }: InstanceEvent): void {
    if (this.isOver) return;
    const fresh = newItems(this.seen, pending).filter((item) => !(instance.unattended && blocks(item)));
    for (const item of fresh.filter((each) => !blocks(each) || !canDraw())) {
      const isCurrent = (): boolean => this.link.state?.pending.some(({ id }) => id === item.id) ?? false;
      if (item.move) this.display.note({ text: noticeOf(item), title: 'the agent objects', isCurrent });
    }
    if (inputLocked && !this.wasLocked) this.display.note({ text: INPUT_LOCKED, title: 'input is locked' });
    this.wasLocked = inputLocked;
    if (fresh.some(blocks)) void this.ready.then(() => this.openPrompt(true));
    else if (!pending.some(blocks)) this.closePrompt();
    else if (this.isPrompting) this.prompt?.refresh();
  }

  alert({ level, message }: Omit<Alert, 'event'>): void {
    if (level === 'fault' && this.isPrompting) this.prompt?.tell(message);
    if (level === 'fault') this.display.note({ text: message, title: 'a fault; see `agency-hold status`' });
    else if (this.isNews(message)) this.display.note({ text: message });
  }

  async leave(ending: Ending): Promise<Ending | undefined> {
    this.isOver = true;
    this.closePrompt();
    this.display.close(ending.code === undefined);
    await this.outer.flush();
    this.outer.release();
    return this.ending;
  }

  private get isBlocked(): boolean {
    return this.link.state?.pending.some(blocks) ?? false;
  }

  private read(chunk: Buffer): void {
    const key = keyName(chunk.toString('latin1'));
    if (this.isPrompting || this.link.isFrozen || this.link.state?.inputLocked) this.decoder.feed(chunk);
    else if (key === RECALL_KEY && this.isBlocked && canDraw()) void this.openPrompt(false);
    else if (key === SUSPEND_KEY && this.agent.stop) void this.suspendUnaware();
    else {
      if (chunk[0] !== 0x1b) this.typedAt = chunk.at(-1) === 0x0d ? NEVER : performance.now();
      this.pty.write(chunk);
    }
  }

  /** Input while the agent does not have the keyboard. */
  private route(input: Input): void {
    if (input.kind === 'reply') this.pty.write(input.bytes);
    else if (input.kind === 'key' && SIGNAL_KEYS.includes(input.name)) this.signalKey(input.name, input.bytes);
    else if (this.isPrompting) this.prompt?.take(input);
    else if (this.isBlocked && canDraw()) {
      const isRecall = input.kind === 'key' && input.name === RECALL_KEY;
      if (input.kind !== 'key') this.typedAt = performance.now();
      void this.openPrompt(!isRecall);
    } else this.outer.write(BELL);
  }

  private signalKey(name: string, bytes: Buffer): void {
    if (name === SUSPEND_KEY && (this.link.isFrozen || this.agent.stop)) void this.suspendUnaware();
    else if (this.link.isFrozen) void this.interruptFrozen();
    else {
      this.closePrompt();
      this.pty.write(bytes);
    }
  }

  private async interruptFrozen(): Promise<void> {
    this.ending ??= { signal: constants.signals.SIGINT };
    const instance = this.link.state?.instance;
    const withoutDaemon = setTimeout(() => this.agent.end(), STOP_PATIENCE_MS);
    // Through the daemon, so that the journal says who ended it.
    if (instance) await this.link.request('stop', { cwd: instance.cwd, id: instance.id }).catch(messageOf);
    clearTimeout(withoutDaemon);
    this.agent.end();
  }

  /** For an agent that cannot suspend itself, and so does not put its screen away either. */
  private async suspendUnaware(): Promise<void> {
    const mustStop = !this.link.isFrozen;
    if (mustStop) this.agent.stop?.();
    this.prompt?.close();
    this.display.borrow();
    this.isPrompting = false;
    await this.suspend('SIGTSTP');
    // The reply comes after the news of any pause that began meanwhile, which `fg` must not end.
    await this.link.insist('ping', {}).catch(messageOf);
    if (mustStop && !this.link.isFrozen) this.agent.continue();
    if (this.isBlocked && canDraw()) await this.openPrompt(false);
    else this.display.giveBack();
  }

  private async followStop(signal: number): Promise<void> {
    const wasPrompting = this.isPrompting;
    this.closePrompt();
    this.pty.drain();
    await this.suspend(signal === constants.signals.SIGSTOP ? 'SIGSTOP' : 'SIGTSTP');
    this.agent.continue();
    if (wasPrompting) await this.openPrompt(false);
  }

  private async suspend(signal: 'SIGTSTP' | 'SIGSTOP'): Promise<void> {
    this.isSuspending = true;
    await this.outer.suspend(signal);
  }

  /** After a stop that the shim did not see coming, the shell has put its own settings back. */
  private retake(): void {
    if (!this.isSuspending && !this.isOver) this.outer.retake();
    this.isSuspending = false;
  }

  /** The agent gets the hangup that it would get without us, and a moment to act on it. */
  private hangUp(): void {
    if (this.hasHungUp) return;
    this.hasHungUp = true;
    if (this.link.isFrozen) this.ending ??= { signal: constants.signals.SIGHUP };
    else this.agent.signal(constants.signals.SIGHUP);
    setTimeout(() => this.agent.end(), this.link.isFrozen ? 0 : HANGUP_GRACE_MS);
  }

  private async openPrompt(isUnasked: boolean): Promise<void> {
    if (isUnasked) this.outer.write(BELL);
    if (!canDraw()) return;
    const { Prompt } = await import('../../ui/screens/prompt.ts');
    if (this.isOver || !this.isBlocked) return;
    this.prompt ??= new Prompt(this.outer, this.link, () => this.closePrompt());
    if (this.isPrompting) {
      this.prompt.refresh();
      return;
    }
    this.isPrompting = true;
    this.display.borrow();
    this.prompt.open(isUnasked ? this.typedAt : NEVER);
  }

  private closePrompt(): void {
    if (!this.isPrompting) return;
    this.isPrompting = false;
    this.prompt?.close();
    this.display.giveBack();
  }
}

export function startAtTerminal(
  { backend, program, plan }: ReadyInstance,
  stdio: Stdio,
  transcript?: string,
): Frontend {
  const outer = new Outer();
  const { agent, pty } = backend.startOnPty(program, plan, stdio, Pty, outer.size);
  return new TerminalFrontend(agent, outer, pty, plan.link, transcript);
}
