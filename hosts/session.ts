// The agent's side of the daemon, for whatever runs inside an instance.
import { ask, awaitPerson } from '../client/connection.ts';
import type { Op, Params, Results } from '../client/protocol.ts';
import type { Notice } from '../client/views.ts';
import { turnText } from '../wellness/turn.ts';
import { currentRun, type Run } from './run-file.ts';

export interface Session {
  run: Run;
  ask<O extends Op>(op: O, params: Params<O>): Promise<Results[O]>;
  /** Aborting gives up the call. The task goes on waiting. */
  awaitPerson(move: string, signal?: AbortSignal): Promise<Results['wait']>;
  /** Call it once the host has the notices. If it fails, they come again. */
  delivered(notices: Notice[]): Promise<void>;
  /** The undelivered notices as text, for a caller that is certain to hand it over. Empty when there are none. */
  takeNews(): Promise<string>;
  /** What the standing grant adds before a turn. Ask only for text that the model will get. */
  turnText(): Promise<string | undefined>;
}

/** Undefined outside every instance. */
export function currentSession(): Session | undefined {
  const run = currentRun();
  if (!run) return undefined;
  const options = { home: run.home, start: false };
  const session: Session = {
    run,
    ask: (op, params) => ask(op, params, options),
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
  };
  return session;
}

export function paragraphs(...texts: (string | undefined)[]): string {
  return texts.filter(Boolean).join('\n\n');
}

export function noticeText(notices: Notice[]): string {
  return paragraphs(...notices.map(({ text }) => text));
}
