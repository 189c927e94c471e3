import { setImmediate as yieldTurn } from 'node:timers/promises';
import type { Verdict } from '../../client/views.ts';
import { now } from '../../platform/clock.ts';
import { rule } from '../../policy/state/admission.ts';
import type { State } from '../../policy/state/state.ts';
import type { Decision, Step } from '../../policy/types.ts';
import { recorded } from '../masking.ts';
import type { Handlers, RequestContext } from './context.ts';
import { holdView } from './views.ts';

const TURN_MS = 5;

function verdictOf(state: State, { matches, opaque, tree }: Decision, explain: boolean | undefined): Verdict {
  const { refused } = rule(state, matches, { layer: 'foresight', lineage: () => [], reach: () => 'tree' }, now());
  const held = refused.flatMap((match) => {
    const hold = state.holds.get(match.holdId);
    return hold ? { ...match, hold: holdView(hold) } : [];
  });
  const binding = new Set(held.map(({ holdId }) => holdId));
  const pruned = (step: Step): Step => ({
    ...step,
    matches: step.matches.filter(({ holdId }) => binding.has(holdId)),
    children: step.children.map(pruned),
  });
  const verdict = held.length > 0 ? 'held' : opaque.length > 0 ? 'opaque' : 'clear';
  return { verdict, matches: held, opaque, tree: explain ? tree.map(pruned) : undefined };
}

/** Outside a gate, the check is the last to see a step, so the step uses up a release for one action. */
function spendReleases({ core: { ledger }, state }: RequestContext, project: string, { matches }: Decision): void {
  for (const { holdId, recognised } of matches) {
    if (state.holds.get(holdId)?.once)
      ledger.commit({ kind: 'admit', project, instance: '', hold: holdId, recognised: recorded(recognised) });
  }
}

export const checkOps: Handlers<'check'> = {
  async check({ cwd, env, texts, file, mode, base, explain, willRun }, call) {
    const { judge, ledger } = call.core;
    const place = call.readingPlace(cwd);
    await call.refresh(place, { env, base });
    const verdicts: Verdict[] = [];
    let turnBegan = performance.now();
    for (const text of texts) {
      if (call.peer.socket.destroyed) break;
      const decision = await judge.decide(place.project, { layer: 'text', text, cwd, env, mode, file }, { explain });
      const verdict = verdictOf(call.state, decision, explain);
      verdicts.push(verdict);
      const runs = willRun && verdicts.length === texts.length && verdicts.every((each) => each.verdict === 'clear');
      if (runs && !call.inside) spendReleases(call, place.project, decision);
      if (performance.now() - turnBegan < TURN_MS) continue;
      await yieldTurn();
      turnBegan = performance.now();
    }
    if (verdicts.some(({ verdict }) => verdict !== 'held')) ledger.requireIntact('nothing can be called clear');
    return verdicts;
  },
};
