import type { Results } from '../client/protocol.ts';
import { messageOf } from '../platform/failure.ts';
import { HOOK_PATIENCE_MS } from './patience.ts';
import type { Session } from './session.ts';

const WAKING_MS = 500;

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

/** Asks the daemon about a tool call. It never throws: every failure is a refusal. */
export async function judge(session: Session, host: string, payload: unknown): Promise<Results['tool']> {
  try {
    return await inTime(session.ask('tool', { host, payload }), 'the daemon does not answer');
  } catch (error) {
    return { allowed: false, message: notChecked(messageOf(error)) };
  }
}
