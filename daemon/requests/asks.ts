// A person's choice about a waiting attempt.
import type { Results } from '../../client/protocol.ts';
import { type Ask, lookUp } from '../../model/state.ts';
import { shortId } from '../../platform/short-id.ts';
import { brief } from '../words/phrases.ts';
import { choose, fitting } from './choose.ts';
import type { RequestContext } from './context.ts';
import { holdView } from './views.ts';

/** The waiting attempt that a choice is about, if any. With no ID it comes before any hold, which then stays. */
export function chooseAsk({ state }: RequestContext, project: string, id: string | undefined): Ask | undefined {
  const candidates = state.asks.map((ask) => ({
    thing: ask,
    project: ask.project,
    ids: [ask.id],
    label: () => `${shortId(ask.id)} (${brief(ask.attempt, 40)})`,
  }));
  if (fitting(candidates, project, id).length === 0) return undefined;
  return choose(candidates, project, id, { what: 'waiting attempt', lister: 'inbox' })[0];
}

export async function answerAsk(
  call: RequestContext,
  ask: Ask,
  how: 'released' | 'upheld',
  text?: string,
): Promise<Results['release']> {
  await call.core.fleet.desk.answer(ask, how, call.person(), text);
  return { attempt: ask.attempt, holds: lookUp(call.state.holds, ask.holds).map(holdView), warnings: [] };
}
