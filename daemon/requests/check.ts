import type { Verdict } from '../../client/views.ts';
import type { State } from '../../model/state.ts';
import { now } from '../../platform/clock.ts';
import { type Attempt, rule } from '../../policy/admission.ts';
import { withoutLifted } from '../../policy/decide.ts';
import type { Decision } from '../../policy/types.ts';
import { offersIn, takeOffers, usePasses } from '../decisions/passes.ts';
import { paced } from '../pace.ts';
import type { Handlers, RequestContext } from './context.ts';
import { dormantEntries } from './dormant.ts';
import { holdView } from './views.ts';

function viewOf(state: State, attempt: Attempt, decision: Decision, explain: boolean | undefined): Verdict {
  const { verdict, matches, doubts, tree } = withoutLifted(
    decision,
    (found) => rule(state, found, attempt, now()).refused,
  );
  const held = matches.flatMap((match) => {
    const hold = state.holds.get(match.holdId);
    return hold ? { ...match, hold: holdView(hold) } : [];
  });
  const byPlace = doubts.map(({ reason, place }) => [JSON.stringify(place) ?? reason, { reason, place }] as const);
  const opaque = [...new Map(byPlace).values()];
  return { verdict: verdict === 'doubt' ? 'opaque' : verdict, matches: held, opaque, tree: explain ? tree : undefined };
}

/**
 * Outside a gate, the check is the last to see a step, so the step uses up a release for one action.
 * False when it is to be judged again first.
 */
async function spendReleases(
  { core, state }: RequestContext,
  project: string,
  { matches }: Decision,
): Promise<boolean> {
  const done = matches.map((match) => ({ ...match, laterExec: false }));
  const { admitted } = rule(state, done, { layer: 'tool', lineage: () => [], reach: () => 'tree' }, now());
  if (await takeOffers(core.fleet, offersIn(admitted))) return false;
  usePasses(core.ledger, { project, instance: '' }, admitted);
  return true;
}

export const checkOps: Handlers<'check'> = {
  async check(params, call) {
    const { cwd, env, texts, file, mode, base, explain, willRun } = params;
    const { binding, ledger } = call.core;
    const place = call.readingPlace(cwd);
    await call.refresh(place, { env, base });
    const actor = call.claimedInstance()?.where ?? { project: place.project };
    const verdicts: Verdict[] = [];
    // The texts of one request are judged as of one moment, so git is asked each question once.
    const options = { explain, replies: new Map() };
    for await (const text of paced(texts)) {
      if (call.peer.socket.destroyed) break;
      const decision = await binding.decide(actor, { layer: 'text', text, cwd, env, mode, file }, options);
      const sees = mode === 'gate' || call.inside ? undefined : 'nothing';
      const attempt: Attempt = { layer: 'foresight', line: text, sees, lineage: () => [], reach: () => 'tree' };
      const verdict = viewOf(call.state, attempt, decision, explain);
      verdicts.push(verdict);
      const runs = willRun && verdicts.length === texts.length && verdicts.every((each) => each.verdict === 'clear');
      if (runs && !call.inside && !(await spendReleases(call, place.project, decision)))
        return checkOps.check(params, call);
    }
    if (verdicts.some(({ verdict }) => verdict !== 'held')) ledger.requireIntact('nothing can be called clear');
    const warnings = [...dormantEntries(call.state, place.project), ...(call.core.team?.vouchFor(place.project) ?? [])];
    return warnings.length > 0 ? verdicts.map((verdict) => ({ ...verdict, warnings })) : verdicts;
  },
};
