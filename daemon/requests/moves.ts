import type { Params } from '../../client/protocol.ts';
import { EXIT, Failure, messageOf } from '../../platform/failure.ts';
import type { Author } from '../../policy/state/records.ts';
import { hasFlagged, isObjection, standstillOf } from '../../policy/state/standing.ts';
import type { Move } from '../../policy/state/state.ts';
import type { Supervision } from '../instances/supervision.ts';
import { moveMessage } from '../words/moves.ts';
import { choose, fitting, ofInstance } from './choose.ts';
import { noticesFor } from './contact.ts';
import { agentAuthor, type Handlers, type RequestContext } from './context.ts';
import { compileHolds, putInForce } from './holds.ts';
import { moveView } from './views.ts';
import { requireGrant } from './wellness.ts';

function mover(
  { kind, id, cwd, text }: Params<'move'>,
  call: RequestContext,
): { supervision: Supervision; by: Author } {
  const { inside, state, core } = call;
  const isOwn =
    inside && (id === undefined || fitting([ofInstance(inside.instance)], inside.where.project, id).length > 0);
  if (kind !== 'pause' || isOwn) {
    const supervision = call.agent();
    return { supervision, by: agentAuthor(supervision, supervision.host.subagentBehind(kind, text)) };
  }
  const by = call.person();
  const wanted = { what: 'running instance', lister: 'status' };
  const candidates = [...state.liveInstances].map(ofInstance);
  const { project } = call.place(cwd);
  const fit = fitting(candidates, project, id);
  // Teammates pause together, so any one of them will do.
  const isOneTask = fit.length > 1 && fit.every(({ thing }) => thing.task === fit[0]?.thing.task);
  const [instance] = choose(isOneTask ? fit.slice(0, 1) : candidates, project, id, wanted);
  return { supervision: core.fleet.live.get(instance.id) as Supervision, by };
}

function validate({ kind, holds = [], approach }: Params<'move'>, supervision: Supervision): void {
  if (approach && kind !== 'decline') throw new Failure('only a Decline can be of one approach', EXIT.usage);
  if (holds.length > 0 && kind !== 'dissent' && !approach) {
    throw new Failure(
      'a final Decline stops all work, so it takes no hold; add --approach to refuse and hold one way of working',
      EXIT.usage,
    );
  }
  if (kind === 'flag' || kind === 'revoke') requireGrant(supervision);
  if (kind === 'revoke' && !hasFlagged(supervision.instance)) {
    throw new Failure(
      'consent can be revoked only after this instance has flagged distress; flag first, or use Decline, which needs no earlier step',
      EXIT.refused,
    );
  }
}

export const moveOps: Handlers<'move' | 'wait'> = {
  async move(params, call) {
    const { ledger, fleet } = call.core;
    const { kind, text, cwd, env, options = [], approach = false } = params;
    const { supervision, by } = mover(params, call);
    validate(params, supervision);
    const { where, instance } = supervision;
    const holds = await compileHolds(call, params.holds ?? [], { ...call.place(cwd), cwd, env });
    let move: Move;
    try {
      const { id } = ledger.commit({
        kind: 'move',
        ...where,
        move: kind,
        text,
        options,
        approach,
        holds,
        by,
        prompts: instance.launch.prompts,
      });
      move = call.state.moves.get(id) as Move;
    } catch (error) {
      supervision.tellShim({
        event: 'alert',
        level: 'fault',
        message: `the agent's ${kind} failed: ${messageOf(error)}`,
      });
      throw error;
    }
    const placed = holds.length > 0 ? await putInForce(call, where.project, holds) : undefined;
    if (!isObjection(move)) await fleet.settle(move, call.callers);
    else if (placed) ledger.note({ kind: 'settle', ...where, move: move.made.id, report: placed.report });
    const warnings = placed?.warnings ?? [];
    const standstill = standstillOf(move);
    return {
      move: moveView(move),
      holds: placed?.holds ?? [],
      report: move.report,
      warnings,
      message: moveMessage(call.state, move, warnings),
      waits: (standstill === 'waiting' || standstill === 'paused') && !instance.end,
      notices: call.inside ? noticesFor(supervision).filter(({ id }) => id !== move.made.id) : [],
    };
  },

  async wait({ move: id }, call) {
    const move = call.state.moves.get(id);
    if (!move) throw new Failure('there is no such move; `agency-hold status` shows what waits', 'not-found');
    const { inside } = call;
    await new Promise<void>((resolve, reject) => {
      const unsubscribe = call.core.ledger.subscribe(() => move.resolution && resolve());
      call.onHangup(() => {
        unsubscribe();
        reject(new Failure('the caller gave up; the task still waits'));
      });
      if (move.resolution) resolve();
    });
    // The caller is about to be ended, and must not take that for leave to go on.
    if (move.resolution?.how === 'stopped' && inside) await inside.until(() => inside.instance.end, 10_000);
    return { move: moveView(move), notices: inside ? noticesFor(inside) : [] };
  },
};
