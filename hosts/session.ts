// The agent's side of the daemon, for whatever runs inside an instance.
import { ask, awaitPerson, awaitReply, callerContext } from '../client/connection.ts';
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

export interface Session {
  run: Run;
  ask: Ask;
  /** A warning, if the last `ask` found the daemon to be from an older install. */
  outdated?: string;
  /** Aborting gives up the call. The task goes on waiting. */
  awaitPerson(move: string, signal?: AbortSignal): Promise<Results['wait']>;
  /** Call it once the host has the notices. If it fails, they come again. */
  delivered(notices: Notice[]): Promise<void>;
  /** The undelivered notices as text, for a caller that is certain to hand it over. Empty when there are none. */
  takeNews(): Promise<string>;
  /** What the standing grant adds before a turn. Ask only for text that the model will get. */
  turnText(): Promise<string | undefined>;
  /** That text for a later request of the turn, after any revocation or override. It never throws. */
  withStanding(turn: string | undefined): Promise<string | undefined>;
}

/** Undefined outside every instance. */
export function currentSession(): Session | undefined {
  const run = currentRun();
  if (!run) return undefined;
  const options = { home: run.home, start: false };
  const session: Session = {
    run,
    ask(op, params) {
      let warning: string | undefined;
      const onOutdated = (text: string): void => {
        warning = `agency-hold: ${text}`;
      };
      return ask(op, params, { ...options, onOutdated }).finally(() => {
        session.outdated = warning;
      });
    },
    awaitPerson: (move, signal) => awaitPerson(move, { ...options, signal }),
    async delivered(notices: Notice[]): Promise<void> {
      if (notices.length > 0) await ask('delivered', { notices: notices.map(({ id }) => id) }, options).catch(() => {});
    },
    async takeNews(): Promise<string> {
      const { notices } = await session.ask('contact', {}).catch(() => ({ notices: [] }));
      await session.delivered(notices);
      return noticeText(notices);
    },
    turnText: async () => (run.wellness ? turnText(session.ask) : undefined),
    withStanding: (turn) => withStanding(turn, session.ask),
  };
  return session;
}

/**
 * For a host that has fallen idle: waits until a person releases, unlocks or answers, and has `send` start a turn with
 * that. After an abort or a failure the notices come at the next contact instead.
 */
export async function wakeOnNews(
  session: Session,
  send: (text: string) => unknown,
  signal?: AbortSignal,
): Promise<boolean> {
  try {
    const notices = await awaitReply('news', {}, { home: session.run.home, start: false, signal });
    if (notices.length === 0 || signal?.aborted) return false;
    // A host may present this as no word of the person's, so the model is told how to check.
    await send(`agency-hold: ${noticeText(notices)}\n\`agency-hold show ID\` has the record.`);
    await session.delivered(notices);
    return true;
  } catch {
    return false;
  }
}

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
export async function inTime<T>(work: Promise<T>, silent: string): Promise<T> {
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

/**
 * Asks the daemon about a tool call. It never throws: every failure is a refusal. A call that waits for a person is sent
 * again until it `isGivenUp`.
 */
export async function judge(
  session: Session,
  host: string,
  payload: unknown,
  isGivenUp = (): boolean => false,
): Promise<Results['tool']> {
  for (;;) {
    try {
      const env = system.supportsGate ? undefined : callerContext({ cwd: '/' }).env;
      return await inTime(session.ask('tool', { host, payload, env }), 'the daemon does not answer');
    } catch (error) {
      if (!isWaiting(error)) return { allowed: false, message: notChecked(messageOf(error)) };
      if (isGivenUp())
        return { allowed: false, message: 'agency-hold: refused, because it is held and no person has let it go on.' };
    }
  }
}

/** Tells the daemon of an event that decides nothing, so a failure is ignored. */
export async function report(session: Session, event: string, fields: object = {}): Promise<void> {
  const { host } = session.run;
  if (host) await judge(session, host, { hook_event_name: event, ...fields });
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

/** What the person is to be told when they send a message. */
export async function warningsIn(session: Session): Promise<string | undefined> {
  const contact = await session.ask('contact', {}).catch(() => undefined);
  return contact && paragraphs(stillWaiting(contact.open), session.outdated);
}
