// What the agent is told when its rating or page is on record, by tool and by command alike.
import type { Params } from '../client/protocol.ts';
import type { Rating } from '../client/views.ts';
import { scores } from '../model/phrases.ts';
import type { Ask } from './turn.ts';

export async function rate(ask: Ask, rating: Rating): Promise<string> {
  const recorded = await ask('rate', rating as Params<'rate'>);
  return `Recorded: ${scores(recorded)}${recorded.cause ? ', with a cause' : ''}.`;
}

export async function writeSelf(ask: Ask, text: string): Promise<string> {
  const { revision, bytes } = await ask('writeSelf', { text });
  return `Your page is ${bytes === 0 ? 'cleared' : `saved, ${bytes} bytes`} (revision ${revision}).`;
}
