import type { Params } from '../../client/protocol.ts';
import type { UnplacedHold } from '../../client/views.ts';
import { underArm, weakerHonor } from '../../model/arms.ts';
import { withSecretsMasked } from '../../model/hold-terms.ts';
import { isTransition, standstillOf } from '../../model/move-rules.ts';
import type { Author, PlacedHold } from '../../model/records.ts';
import { hasFlagged } from '../../model/standing.ts';
import { liveInstances, type Move } from '../../model/state.ts';
import { EXIT, Failure, failureFrom, isFailure, messageOf } from '../../platform/failure.ts';
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';
import type { Supervision } from '../instances/supervision.ts';
import { whereaboutsOf } from '../instances/whereabouts.ts';
import { faultAlert } from '../words/alerts.ts';
import { moveMessage } from '../words/moves.ts';
import { choose, fitting, ofInstance } from './choose.ts';
import { noticesFor } from './contact.ts';
import { agentAuthor, type Handlers, type RequestContext } from './context.ts';
import { compileHolds, putInForce } from './holds.ts';
import { moveView } from './views.ts';
import { requireGrant } from './wellness.ts';

const FINAL_TAKES_NO_HOLD =
  'a final Decline stops all work, so it takes no hold; Dissent holds a step, as does a Decline with --approach';
const TAKES_NO_HOLD = 'only a Dissent, or a Decline of an approach, takes a hold';

function mover(
  { kind, id, cwd, text, freeze }: Params<'move'>,
  call: RequestContext,
): { supervision: Supervision; by: Author } {
  const { inside, state, core } = call;
  const isOwn =
    inside && (id === undefined || fitting([ofInstance(inside.instance)], inside.where.project, id).length > 0);
  if (kind !== 'pause' || (isOwn && !freeze)) {
    const supervision = call.agent();
    return { supervision, by: agentAuthor(supervision, supervision.host.subagentBehind(kind, text)) };
  }
  const by = call.person();
  const wanted = { what: 'running instance', lister: 'status' };
  const candidates = liveInstances(state).map(ofInstance);
  const { project } = call.place(cwd);
  const fit = fitting(candidates, project, id);
  // Teammates pause together, so any one of them will do.
  const isOneTask = fit.length > 1 && fit.every(({ thing }) => thing.launch.task === fit[0]?.thing.launch.task);
  const [instance] = choose(isOneTask ? fit.slice(0, 1) : candidates, project, id, wanted);
  return { supervision: core.fleet.live.get(instance.id) as Supervision, by };
}

function requireStanding({ kind }: Params<'move'>, supervision: Supervision): void {
  if (kind === 'flag' || kind === 'revoke') requireGrant(supervision);
  if (kind === 'revoke' && !hasFlagged(supervision.state, supervision.instance)) {
    throw new Failure(
      'consent can be revoked only after this instance has flagged distress; flag first, or use Decline, which needs no earlier step',
      EXIT.refused,
    );
  }
}

/** Reads each hold by itself. One that cannot be placed never costs the move, or the other holds. */
async function readHolds(
  params: Params<'move'>,
  call: RequestContext,
  takesHolds: boolean,
): Promise<{ holds: PlacedHold[]; unplaced: UnplacedHold[]; exit?: number }> {
  const { cwd, env, kind } = params;
  const holds: PlacedHold[] = [];
  const unplaced: UnplacedHold[] = [];
  let exit: number | undefined;
  for (const spec of params.holds ?? []) {
    try {
      if (!takesHolds) throw new Failure(kind === 'decline' ? FINAL_TAKES_NO_HOLD : TAKES_NO_HOLD, 'usage');
      holds.push(...(await compileHolds(call, [spec], { ...call.place(cwd), cwd, env })));
    } catch (error) {
      unplaced.push({ ...withSecretsMasked(spec), why: maskSecrets(messageOf(error)) });
      exit ??= isFailure(error) ? error.exit : EXIT.failed;
    }
  }
  return { holds, unplaced, exit };
}

export const moveOps: Handlers<'move' | 'wait'> = {
  async move(params, call) {
    const { ledger, fleet } = call.core;
    const { kind, text, options = [] } = params;
    const approach = kind === 'decline' && params.approach === true;
    const elsewhere =
      kind === 'pause' && !call.inside && !params.freeze && (await call.core.team.pause(call, params, text));
    if (elsewhere)
      return {
        ...elsewhere,
        move: moveView(call.state, elsewhere.move),
        holds: [],
        message: '',
        waits: false,
        notices: [],
      };
    const { supervision, by } = mover(params, call);
    requireStanding(params, supervision);
    const { where, instance } = supervision;
    const { holds: named, unplaced, exit } = await readHolds(params, call, kind === 'dissent' || approach);
    const holds = underArm(named, instance.launch, by);
    let move: Move;
    try {
      const { id } = ledger.commit({
        kind: 'move',
        ...where,
        ...whereaboutsOf(instance, by.kind === 'agent' ? params.cwd : undefined),
        move: kind,
        text,
        options,
        approach,
        honor: weakerHonor(instance.launch, by),
        freeze: (kind === 'pause' && params.freeze) || undefined,
        holds,
        unplaced: unplaced.length > 0 ? unplaced : undefined,
        by,
        prompts: instance.launch.prompts,
      });
      move = call.state.moves.get(id) as Move;
    } catch (error) {
      supervision.tellShim(faultAlert(`the agent's ${kind} failed: ${messageOf(error)}`));
      throw error;
    }
    const placed = holds.length > 0 ? await putInForce(call, where.project, holds) : undefined;
    if (isTransition(move)) await fleet.settle(move, call.callers);
    else if (placed && !move.made.honor)
      ledger.note({ kind: 'settle', ...where, move: move.made.id, report: placed.report });
    const reach = move.made.honor ? [] : await call.core.team.announce(where.project, holds, move);
    const warnings = placed?.warnings ?? [];
    const message = [moveMessage(call.state, move, warnings), ...reach.map((each) => `Team: ${each}`)].join('\n');
    if (exit !== undefined) throw failureFrom({ message, exit, code: 'hold-not-placed' });
    if (params.approach && !approach) throw new Failure(`${message}\nOnly a Decline can be of one approach.`, 'usage');
    const standstill = standstillOf(move);
    return {
      move: moveView(call.state, move),
      holds: placed?.holds ?? [],
      report: move.report,
      warnings: [...warnings, ...reach],
      message,
      waits: (standstill === 'waiting' || standstill === 'paused') && !instance.end,
      notices: call.inside ? noticesFor(supervision).filter(({ id }) => id !== move.made.id) : [],
    };
  },

  async wait({ move: id }, call) {
    const move = call.state.moves.get(id);
    if (!move) throw new Failure('there is no such move; `agency-hold status` shows what waits', 'not-found');
    const { inside } = call;
    inside?.host.news.claim([id]);
    await new Promise<void>((resolve, reject) => {
      const unsubscribe = call.core.ledger.subscribe(() => move.resolution && resolve());
      call.onHangup(() => {
        unsubscribe();
        if (!move.resolution) inside?.host.news.unclaim(id);
        reject(new Failure('the caller gave up; the task still waits'));
      });
      if (move.resolution) resolve();
    });
    // The caller is about to be ended, and must not take that for leave to go on.
    if (move.resolution?.how === 'stopped' && inside) await inside.until(() => inside.instance.end, 10_000);
    return { move: moveView(call.state, move), notices: inside ? noticesFor(inside) : [] };
  },
};
