// The agent on a PTY of its own, and the rules for who gets the keyboard.

import { constants } from 'node:os';
import type { InstanceEvent } from '../../client/protocol.ts';
import { asRelayed, isOwnCommand, NEW_CONVERSATION } from '../../hosts/pi/relayed.ts';
import { isPersonal } from '../../model/move-rules.ts';
import { messageOf } from '../../platform/failure.ts';
import { prompts } from '../../ui/notices.ts';
import type { Confirmation, WordQuestion } from '../../ui/screens/confirmation.ts';
import type { InPlaceInbox, Leaving } from '../../ui/screens/in-place.ts';
import type { PasswordPrompt, PasswordQuestion } from '../../ui/screens/password.ts';
import type { Prompt } from '../../ui/screens/prompt.ts';
import { BELL } from '../../ui/terminal/escapes.ts';
import { canDraw } from '../../ui/terminal/foreground.ts';
import { doubledKey, type Input, InputDecoder, keyName } from '../../ui/terminal/keys.ts';
import { Outer } from '../../ui/terminal/outer.ts';
import type { Agent, Ending } from '../agent.ts';
import type { Alert, DaemonLink } from '../daemon-link.ts';
import type { Stdio } from '../descriptors.ts';
import { type Frontend, LINGERING, refusalFilter } from '../frontend.ts';
import type { ReadyInstance } from '../launch.ts';
import { Announcer } from './announcer.ts';
import { Display } from './display.ts';
import { Pty } from './pty.ts';
import { TypedCommands } from './typed-commands.ts';

const RECALL_KEY = 'ctrl-]';
const SUSPEND_KEY = 'ctrl-z';
const SIGNAL_KEYS = ['ctrl-c', SUSPEND_KEY, 'ctrl-\\'];
const NEVER = Number.NEGATIVE_INFINITY;
const HANGUP_GRACE_MS = 2_000;
const STOP_PATIENCE_MS = 2_000;

export class TerminalFrontend implements Frontend {
  readonly agent: Agent;
  private readonly link: DaemonLink;
  private readonly outer: Outer;
  private readonly pty: Pty;
  private readonly display: Display;
  private readonly decoder = new InputDecoder((input) => this.route(input));
  private readonly announcer: Announcer;
  private readonly isNews = refusalFilter();
  private prompt?: Prompt;
  private isPrompting = false;
  private inbox?: InPlaceInbox;
  /** Whether the prompt comes when the inbox or a confirmation closes. */
  private isPromptDue = false;
  private readonly typed = new TypedCommands();
  private confirmation?: Confirmation;
  private password?: PasswordPrompt;
  private passwordTurn: Promise<string | undefined> = Promise.resolve(undefined);
  private isOver = false;
  private isSuspending = false;
  private hasHungUp = false;
  private typedAt = NEVER;
  private ending?: Ending;
  private readonly ready: Promise<void>;

  /** Starts the agent. */
  constructor({ backend, program, plan }: ReadyInstance, stdio: Stdio, transcript: string | undefined) {
    const { link } = plan;
    const outer = new Outer();
    const { agent, pty } = backend.startOnPty(program, plan, stdio, Pty, outer.size);
    this.agent = agent;
    this.link = link;
    this.outer = outer;
    this.pty = pty;
    this.display = new Display(outer, pty, transcript);
    this.announcer = new Announcer(this.display);
    outer.onInput = (chunk) => this.read(chunk);
    outer.onClosed = () => this.hangUp();
    outer.onResize = () => (this.ownScreen ? this.ownScreen.draw() : this.display.resize());
    agent.onStopped = (signal) => void this.followStop(signal);
    agent.onLingering = () => this.display.note({ text: LINGERING });
    agent.askPassword = (question) => {
      const asked = this.passwordTurn.then(() => this.askPassword(question));
      this.passwordTurn = asked.then(() => undefined);
      return asked;
    };
    link.onKeyboardAction = async (action) => {
      const { actAtKeyboard } = await import('./keyboard-actions.ts');
      return actAtKeyboard(link, action, this.typed, (question) => this.confirm(question));
    };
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

  update(state: InstanceEvent): void {
    if (this.isOver) return;
    if (this.announcer.update(state)) {
      // What was typed before a move cannot be about it.
      this.typed.forget();
      void this.ready.then(() => this.openPrompt(true));
    } else if (!this.isBlocked) this.closePrompt();
    else if (this.isPrompting) this.prompt?.refresh();
    this.inbox?.draw();
  }

  alert({ level, message }: Omit<Alert, 'event'>): void {
    if (level === 'fault') this.ownScreen?.tell(message);
    if (level === 'fault') this.display.note({ text: message, title: 'a fault; see `agency-hold status`' });
    else if (this.isNews(message)) this.announcer.refuse(message);
  }

  async leave(ending: Ending): Promise<Ending | undefined> {
    this.isOver = true;
    this.announcer.close();
    this.password?.close();
    this.confirmation?.close();
    this.closeInbox();
    this.closePrompt();
    this.display.close(ending.code === undefined);
    await this.outer.flush();
    this.outer.release();
    return this.ending;
  }

  private get isBlocked(): boolean {
    return this.link.state?.pending.some(prompts) ?? false;
  }

  private get isPi(): boolean {
    return this.link.state?.instance.host === 'pi';
  }

  /** Whether Pi's `/new` and `/wellness` are the way on, and so are passed to it from the prompt and under the lock. */
  private get relaysCommands(): boolean {
    const { instance, pending = [] } = this.link.state ?? {};
    const hasStopped = pending.some(({ move }) => move && isPersonal(move) && move.instance === instance?.id);
    return this.isPi && hasStopped && !this.link.isFrozen;
  }

  private get ownScreen(): Pick<Prompt, 'draw' | 'tell'> | undefined {
    return this.password ?? this.confirmation ?? this.inbox ?? (this.isPrompting ? this.prompt : undefined);
  }

  private read(chunk: Buffer): void {
    const bytes = chunk.toString('latin1');
    const key = keyName(bytes);
    const isKept = this.ownScreen || this.link.isFrozen || this.link.state?.inputLocked;
    const line = this.isPi && !this.password && !this.confirmation && !this.inbox ? this.typed.feed(chunk) : undefined;
    if (isKept && line && isOwnCommand(line) && this.relaysCommands) this.relay(line);
    else if (isKept) this.decoder.feed(chunk);
    else if (key === RECALL_KEY && canDraw()) void (this.isBlocked ? this.openPrompt(false) : this.openInbox(chunk));
    else if (doubledKey(bytes) === RECALL_KEY && canDraw()) this.pty.write(chunk.subarray(chunk.length / 2));
    else if (key === SUSPEND_KEY && this.agent.stop) void this.suspendUnaware();
    else {
      if (chunk[0] !== 0x1b) this.typedAt = chunk.at(-1) === 0x0d ? NEVER : performance.now();
      this.pty.write(chunk);
    }
  }

  private relay(command: string): void {
    this.closePrompt();
    // Its field has the command's letters.
    this.prompt = undefined;
    this.pty.write(Buffer.from(asRelayed(command)));
  }

  /** Input while the agent does not have the keyboard. */
  private route(input: Input): void {
    const isRecall = input.kind === 'key' && input.name === RECALL_KEY;
    if (input.kind === 'reply') this.pty.write(input.bytes);
    else if (this.password) this.password.take(input);
    else if (this.confirmation) this.confirmation.take(input);
    else if (this.inbox) this.inbox.take(input);
    else if (input.kind === 'key' && SIGNAL_KEYS.includes(input.name)) this.signalKey(input.name, input.bytes);
    else if (this.isPrompting && isRecall) void this.openInbox(input.bytes);
    else if (this.isPrompting) this.prompt?.take(input);
    else if (this.isBlocked && canDraw()) {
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
    // The person's shell must not get the rest of a password either.
    if (this.password) await this.passwordTurn;
    this.confirmation?.close();
    const wasPrompting = this.isPrompting || this.isPromptDue;
    this.closeInbox();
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

  /** A screen that does not load must not end the agent. */
  private readonly cannotOpen = (error: unknown): Record<string, undefined> => {
    this.alert({ level: 'fault', message: `its screen cannot open, because ${messageOf(error)}` });
    return {};
  };

  private async openPrompt(isUnasked: boolean): Promise<void> {
    if (isUnasked) this.outer.write(BELL);
    if (!canDraw()) return;
    const { Prompt } = await import('../../ui/screens/prompt.ts').catch(this.cannotOpen);
    if (!Prompt || this.isOver || !this.isBlocked || this.password) return;
    if (this.inbox || this.confirmation) {
      this.isPromptDue = true;
      return;
    }
    this.prompt ??= new Prompt(this.outer, this.link, () => this.closePrompt());
    this.prompt.hostKeys = this.relaysCommands ? [[NEW_CONVERSATION, 'start a clean conversation']] : [];
    if (this.isPrompting) return void this.prompt.refresh();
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

  private async askPassword(question: PasswordQuestion): Promise<string | undefined> {
    const { PasswordPrompt } = await import('../../ui/screens/password.ts').catch(this.cannotOpen);
    if (!PasswordPrompt || this.isOver || question.withdrawn.aborted || !canDraw()) return undefined;
    this.confirmation?.close();
    this.closeInbox();
    this.closePrompt();
    this.display.borrow();
    this.outer.write(BELL);
    return new Promise((resolve) => {
      this.password = new PasswordPrompt(this.outer, question, (typed) => {
        this.password = undefined;
        this.display.giveBack();
        if (this.isBlocked) void this.openPrompt(false);
        resolve(typed);
      });
    });
  }

  private async confirm(question: WordQuestion): Promise<boolean> {
    const { Confirmation } = await import('../../ui/screens/confirmation.ts').catch(this.cannotOpen);
    if (!Confirmation || this.isOver || this.password || this.confirmation || !canDraw()) return false;
    this.closeInbox();
    this.closePrompt();
    this.display.borrow();
    return new Promise((resolve) => {
      this.confirmation = new Confirmation(this.outer, question, (isConfirmed) => {
        this.confirmation = undefined;
        this.display.giveBack();
        if (this.isPromptDue) void this.openPrompt(true);
        this.isPromptDue = false;
        resolve(isConfirmed);
      });
    });
  }

  /** `opener` is the key as the agent would have got it. Our own screen turns its keyboard protocol off. */
  private async openInbox(opener: Buffer): Promise<void> {
    const { InPlaceInbox } = await import('../../ui/screens/in-place.ts').catch(this.cannotOpen);
    if (!InPlaceInbox || this.isOver || this.inbox || this.password || this.confirmation) return;
    this.isPromptDue = this.isPrompting;
    this.isPrompting = false;
    this.prompt?.close();
    this.display.borrow();
    const { home, state } = this.link;
    const plan = {
      task: state?.instance.task,
      instance: state?.instance.id,
      offer: (): string | undefined => this.announcer.offer,
    };
    this.inbox = new InPlaceInbox(this.outer, home, plan, (leaving) => this.leaveInbox(leaving, opener));
  }

  private leaveInbox({ key, takesOffer }: Leaving, opener: Buffer): void {
    const line = takesOffer ? this.announcer.offer : undefined;
    const isPromptDue = this.isPromptDue && this.isBlocked;
    if (line) this.announcer.useOffer();
    this.closeInbox();
    if (line) {
      // It goes in at the cursor, beside whatever the person has begun, and only they send it.
      this.display.paste(this.typedAt === NEVER ? line : ` ${line}`);
      this.typedAt = performance.now();
    }
    if (key?.name === SUSPEND_KEY) this.signalKey(key.name, key.bytes);
    else if (key && !this.link.isFrozen && !this.link.state?.inputLocked) this.pty.write(opener);
    else if (isPromptDue) void this.openPrompt(false);
  }

  private closeInbox(): void {
    if (!this.inbox) return;
    this.inbox.close();
    this.inbox = undefined;
    this.isPromptDue = false;
    this.display.giveBack();
  }
}
