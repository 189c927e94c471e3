// The agent's side of the daemon, for whatever runs inside an instance.
import { ask, awaitPerson, awaitReply, type ConnectOptions, callerContext } from '../client/connection.ts';
import type { Results } from '../client/protocol.ts';
import type { MoveView, Notice } from '../client/views.ts';
import { isWaiting, messageOf } from '../platform/failure.ts';
import { shortId } from '../platform/short-id.ts';
import { system } from '../platform/system.ts';
import { type Ask, turnText, withStanding } from '../wellness/turn.ts';
import { currentRun, type Run } from './run-file.ts';

/** How long a hook waits for the daemon before it denies the call. */
const HOOK_PATIENCE_MS = 5000;
const WAKING_MS = 500;
const GIVEN_UP = 'agency-hold: refused, because it is held and no person has let it go on.';

export function paragraphs(...texts: (string | undefined)[]): string {
  return texts.filter(Boolean).join('\n\n');
}

export function noticeText(notices: Notice[]): string {
  return paragraphs(...notices.map(({ text }) => text));
}

export function notChecked(cause: string): string {
  return `agency-hold: the call was refused because it could not be checked (${cause}). Try again; if this lasts, a person can run \`agency-hold doctor\`.`;
}

/** Rejects when `work` takes longer than a hook may. A process that was frozen meanwhile gets a moment to catch up. */
export async function inTime<T>(work: Promise<T>, silent = 'the daemon does not answer'): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => {
      timer = setTimeout(reject, WAKING_MS, new Error(silent));
    }, HOOK_PATIENCE_MS - WAKING_MS);
  });
  try {
    return await Promise.race([work, late]);
  } finally {
    clearTimeout(timer);
  }
}

/** For a person who types into the chat while a Clarify is open: that does not answer it. */
export function stillWaiting(open: MoveView[]): string | undefined {
  const asked = open.find(({ kind, honor }) => kind === 'clarify' && honor !== 'record');
  if (!asked) return undefined;
  return (
    "agency-hold: the agent's question still waits, so its commands are refused. A message here does not answer it. " +
    `To end the wait, press Ctrl-], or run in another terminal: agency-hold answer ${shortId(asked.id)} TEXT`
  );
}

/** The last text with which this process started a turn. A host may set a plugin up more than once. */
let wokenWith: string | undefined;

export class AgentLink {
  readonly run: Run;
  /** A warning, if the last `ask` found the daemon to be from an older install. */
  outdated: string | undefined;
  private readonly options: ConnectOptions;
  private turn: string | undefined;
  private idle: AbortController | undefined;

  constructor(run: Run) {
    this.run = run;
    this.options = { home: run.home, start: false };
  }

  readonly ask: Ask = (op, params) => {
    let warning: string | undefined;
    const onOutdated = (text: string): void => {
      warning = `agency-hold: ${text}`;
    };
    return ask(op, params, { ...this.options, onOutdated }).finally(() => {
      this.outdated = warning;
    });
  };

  /** Aborting gives up the call. The task goes on waiting. */
  awaitPerson(move: string, signal?: AbortSignal): Promise<Results['wait']> {
    return awaitPerson(move, { ...this.options, signal });
  }

  /** Call it once the host has the notices. If it fails, they come again. */
  async delivered(notices: Notice[]): Promise<void> {
    const ids = notices.map(({ id }) => id);
    if (ids.length > 0) await ask('delivered', { notices: ids }, this.options).catch(() => {});
  }

  /** The undelivered notices as text, for a caller that is certain to hand it over. Empty when there are none. */
  async takeNews(): Promise<string> {
    const { notices } = await this.ask('contact', {}).catch(() => ({ notices: [] }));
    await this.delivered(notices);
    return noticeText(notices);
  }

  /** What the standing grant adds before a turn. Ask only for text that the model will get. */
  async beginTurn(): Promise<string | undefined> {
    if (this.run.wellness) this.turn = await turnText(this.ask);
    return this.turn;
  }

  /** The briefing and the turn's text, for a later request of the turn: after any revocation or override. */
  async instructions(): Promise<string> {
    return paragraphs(this.run.briefing, await withStanding(this.turn, this.ask));
  }

  /**
   * For a host that has fallen idle: waits until a person releases, unlocks or answers, and has `send` start a turn with
   * that. After `cancelWaking` or a failure the notices come at the next contact instead.
   */
  async wakeOnNews(send: (text: string) => unknown): Promise<boolean> {
    this.cancelWaking();
    this.idle = new AbortController();
    const { signal } = this.idle;
    try {
      const notices = await awaitReply('news', {}, { ...this.options, signal });
      if (notices.length === 0 || signal.aborted) return false;
      // A host may present this as no word of the person's, so the model is told how to check.
      wokenWith = `agency-hold: ${noticeText(notices)}\n\`agency-hold show ID\` has the record.`;
      await send(wokenWith);
      await this.delivered(notices);
      return true;
    } catch {
      return false;
    }
  }

  cancelWaking(): void {
    this.idle?.abort();
  }

  /**
   * Asks the daemon about a tool call. It never throws: every failure is a refusal. A call that waits for a person is sent
   * again until it `isGivenUp`.
   */
  async judge(host: string, payload: unknown, isGivenUp = (): boolean => false): Promise<Results['tool']> {
    for (;;) {
      try {
        const env = system.supportsGate ? undefined : callerContext({ cwd: '/' }).env;
        return await inTime(this.ask('tool', { host, payload, env }));
      } catch (error) {
        if (!isWaiting(error)) return { allowed: false, message: notChecked(messageOf(error)) };
        if (isGivenUp()) return { allowed: false, message: GIVEN_UP };
      }
    }
  }

  /** Tells the daemon of an event that decides nothing, so a failure is ignored. */
  async report(event: string, fields: object = {}): Promise<void> {
    if (this.run.host) await this.judge(this.run.host, { hook_event_name: event, ...fields });
  }

  /** Reports a prompt as the person's, unless `wakeOnNews` sent it. */
  async reportPrompt(prompt: string, fields: object): Promise<void> {
    if (prompt !== wokenWith) await this.report('Prompted', { ...fields, prompt });
  }

  /** What the person is to be told when they send a message. */
  async warnings(): Promise<string | undefined> {
    const contact = await this.ask('contact', {}).catch(() => undefined);
    return contact && paragraphs(stillWaiting(contact.open), this.outdated);
  }
}

/** Undefined outside every instance. */
export function currentLink(): AgentLink | undefined {
  const run = currentRun();
  return run && new AgentLink(run);
}
