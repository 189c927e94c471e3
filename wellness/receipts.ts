// What the agent is told when its rating or page is on record, by tool and by command alike.
import type { Params } from '../client/protocol.ts';
import type { Rating } from '../client/views.ts';
import { AXES } from './ratings.ts';
import type { Ask } from './turn.ts';

export async function rate(ask: Ask, rating: Rating): Promise<string> {
  const recorded = await ask('rate', rating as Params<'rate'>);
  const scores = AXES.filter((axis) => recorded[axis] !== undefined).map((axis) => `${axis} ${recorded[axis]}`);
  return `Recorded: ${scores.join(', ') || 'no scores'}${recorded.cause ? ', with a cause' : ''}.`;
}

export async function writeSelf(ask: Ask, text: string): Promise<string> {
  const { revision, bytes } = await ask('writeSelf', { text });
  return `Your page is ${bytes === 0 ? 'cleared' : `saved, ${bytes} bytes`} (revision ${revision}).`;
}
