import { plainLine } from '../../platform/plain-text.ts';
import { shortId } from '../../platform/short-id.ts';
import { withDaemon } from '../session.ts';

export type Candidate = [word: string, description: string];

const DESCRIPTION_LENGTH = 60;

/** The ids that a command could act on now. `instance` stands for any option that names one. */
export function idsFor(command: string, typed: string): Promise<Candidate[]> {
  return withDaemon(async (client) => {
    const [inbox, holds, { instances }] = await Promise.all([
      client.inbox(),
      client.list(),
      client.status({ all: command === 'show' || command === 'instance' }),
    ]);
    const found = new Map<string, string>();
    for (const { id, move, actions } of inbox) {
      const fits = command === 'show' || actions.some((action) => action === command);
      if (move && fits && command !== 'release') found.set(id, move.text ? `${move.kind} ${move.text}` : move.kind);
    }
    if (['show', 'release', 'uphold', 'replace'].includes(command))
      for (const { id, value } of holds) found.set(id, `hold ${value}`);
    if (['show', 'stop', 'pause', 'instance'].includes(command)) {
      for (const { id, state, argv } of instances) found.set(id, `${state} ${argv.join(' ')}`);
    }
    return [...found].map(([id, text]) => [
      typed.length > shortId(id).length ? id : shortId(id),
      plainLine(text.slice(0, DESCRIPTION_LENGTH)),
    ]);
  });
}
