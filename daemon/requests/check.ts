import type { Verdict } from '../../client/views.ts';
import type { State } from '../../model/state.ts';
import { Failure } from '../../platform/failure.ts';
import type { Attempt, Decision } from '../../policy/attempt.ts';
import { askingOutside, supposingYes } from '../asks/outside.ts';
import { usePasses } from '../decisions/passes.ts';
import { paced } from '../pace.ts';
import { UNTAKEN_PASS } from '../team.ts';
import { checkDiff } from './check-diff.ts';
import type { Handlers } from './context.ts';
import { dormantEntries } from './dormant.ts';
import { holdView } from './views.ts';

function viewOf(state: State, { refusal, refused, doubts, tree }: Decision, explain: boolean | undefined): Verdict {
  const held = refused.flatMap((match) => {
    const hold = state.holds.get(match.holdId);
    return hold ? { ...match, hold: holdView(hold) } : [];
  });
  const byPlace = doubts.map(({ reason, place }) => [JSON.stringify(place) ?? reason, { reason, place }] as const);
  const opaque = [...new Map(byPlace).values()];
  return {
    verdict: refusal ? 'held' : doubts.length > 0 ? 'opaque' : 'clear',
    matches: held,
    opaque,
    tree: explain ? tree : undefined,
  };
}

export const checkOps: Handlers<'check'> = {
  async check(params, call) {
    const { cwd, env, texts, file, mode, base, diff, explain, willRun } = params;
    const { binding, ledger } = call.core;
    const place = call.readingPlace(cwd);
    // An instance that has gone to another repository means that one's changes.
    const compared = diff === undefined ? undefined : { ref: diff, ...binding.projects.placeOf(cwd) };
    if (compared) await call.refresh(compared, { env, base: compared.ref });
    await call.refresh(place, { env, base });
    // This throws on a runner that is revoked, so it comes before any pass is used.
    const teamWarnings = call.core.team.vouchFor(place.project);
    const actor = call.claimedInstance()?.where ?? { project: place.project };
    const verdicts: Verdict[] = compared ? [await checkDiff(call, actor, compared.root, compared.ref)] : [];
    // The texts of one request are judged as of one moment, so git is asked each question once.
    const replies = new Map();
    const sees = mode === 'gate' || call.inside ? undefined : 'nothing';
    const decide = (attempt: Attempt): Promise<Decision> => binding.decide(actor, attempt, replies);
    // In an instance the gate asks about a step. In CI nobody is there to be asked.
    const mayAsk = mode === 'step' && (call.inside ? call.inside.backend.seesEveryExec : !env.CI);
    // An instance's own pass is not for a step that will run outside it.
    const instance = (willRun ? call.inside : call.claimedInstance())?.instance.id;
    for await (const text of paced(texts)) {
      if (call.peer.socket.destroyed) break;
      const subjects: Attempt['subjects'] = () => [{ layer: 'text', text, cwd, env, mode, file }];
      const attempt: Attempt = { layer: 'foresight', subjects, explain, sees, instance, line: () => text };
      const decision = await (mayAsk ? supposingYes(call.core, attempt, decide) : decide(attempt));
      verdicts.push(viewOf(call.state, decision, explain));
      const runs = willRun && verdicts.length === texts.length && verdicts.every((each) => each.verdict === 'clear');
      if (!runs || call.inside || decision.matched.length === 0) continue;
      // Outside an instance, this check is the last to see the step, so the step uses up its pass here.
      const step: Attempt = { ...attempt, layer: 'tool', lastSeen: ['text'] };
      const asker = { project: place.project, cwd, text: () => text };
      const last = await (mayAsk ? askingOutside(call.core, asker, step, decide) : decide(step));
      if (last.refusal && (await call.core.fleet.takeOffers(last))) return checkOps.check(params, call);
      if (last.refusal === 'untaken pass') throw new Failure(`that is held: ${UNTAKEN_PASS}`, 'refused');
      if (last.refusal) verdicts.splice(-1, 1, viewOf(call.state, last, explain));
      else usePasses(ledger, { project: place.project, instance: '' }, last.uses);
    }
    if (verdicts.some(({ verdict }) => verdict !== 'held')) ledger.requireIntact('nothing can be called clear');
    const warnings = [...(mode === 'check' ? dormantEntries(call.state, place.project) : []), ...teamWarnings];
    if (warnings.length === 0) return verdicts;
    return verdicts.map((verdict) => ({ ...verdict, warnings: [...warnings, ...(verdict.warnings ?? [])] }));
  },
};
