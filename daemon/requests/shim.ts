// What a shim asks about the instance that it has launched.

import type { Tally } from '../../client/protocol.ts';
import type { RunSummary } from '../../client/views.ts';
import { blockingMoves, demandOf } from '../../model/standing.ts';
import { holdsOfMove, type Instance, movesBy, type State } from '../../model/state.ts';
import { EXIT, Failure } from '../../platform/failure.ts';
import { readProcess, sameProcess } from '../../platform/processes.ts';
import { leftInEngines } from '../containers/left.ts';
import { judgeOwnTool } from '../decisions/tool-calls.ts';
import type { Supervision } from '../instances/supervision.ts';
import type { Traces } from '../instances/traces.ts';
import { bulleted } from '../words/phrases.ts';
import { noticesFor } from './contact.ts';
import type { Handlers, RequestContext } from './context.ts';
import { holdView, instanceView, moveView } from './views.ts';

const LAST_FRAME_PATIENCE_MS = 2000;
const GIT_PATIENCE_MS = { least: 100, most: 1000 };

export function attachShim(call: RequestContext, supervision: Supervision): void {
  const detach = supervision.attachShim(call.peer.send);
  call.onHangup(() => {
    detach();
    if (!supervision.instance.end) setTimeout(() => call.core.fleet.endAbandoned(), 20);
  });
}

export function ownInstance(call: RequestContext, id: string): Instance {
  const instance = call.state.instances.get(id);
  const [caller] = call.identity.family;
  if (!instance)
    throw new Failure(
      'the daemon does not know this instance: its journal was deleted or replaced; end the run and start it again',
    );
  if (!caller || !sameProcess(caller, instance.launch.shim))
    throw new Failure("only an instance's own shim may ask that", EXIT.refused);
  return instance;
}

function tallyOf(state: State, instance: Instance): Tally {
  const { refusals, refused } = instance;
  const moves = movesBy(state, instance);
  const holds = moves.flatMap((move) => holdsOfMove(state, move));
  return { moves: moves.map((move) => moveView(state, move)), holds: holds.map(holdView), refusals, refused };
}

/** Where no gate saw whether anything changed, a short run waits for git no longer than it has lasted. */
async function closingSummary(traces: Traces, instance: Instance): Promise<RunSummary> {
  const { effects, at } = instance.launch;
  const { least, most } = GIT_PATIENCE_MS;
  const patience = effects ? most : Math.min(most, Math.max(least, Date.now() - Date.parse(at)));
  const summary = await traces.summaryOf(instance, patience);
  if (!('unknown' in summary.files)) return summary;
  // That git has no answer is no news about an agent that wrote nothing, or when git was hardly waited for.
  const isNews = traces.of(instance).mayHaveChanged && (summary.files.unknown !== 'pending' || patience === most);
  return isNews ? summary : { ...summary, files: { count: 0, listed: [] } };
}

export const shimOps: Handlers<'attach' | 'spawned' | 'covered' | 'checkIn' | 'ownTool' | 'finish'> = {
  attach({ instance: id }, call) {
    const instance = ownInstance(call, id);
    const supervision = call.core.fleet.live.get(id);
    if (supervision) attachShim(call, supervision);
    return call.core.fleet.event(instance);
  },

  spawned({ instance: id, pid }, call) {
    const { launch, supervisor } = ownInstance(call, id);
    const { fleet, ledger } = call.core;
    const supervision = fleet.live.get(id);
    const agent = readProcess(pid);
    if (!supervision || supervisor || supervision.backend.hasGate || agent?.ppid !== launch.shim.pid) return;
    ledger.note({ kind: 'start', ...supervision.where, supervisor: { pid, start: agent.start } });
    fleet.superviseWithoutGate(supervision);
  },

  covered({ instance: id, programs }, call) {
    const [supervision] = call.core.fleet.of([ownInstance(call, id)]);
    for (const program of programs) supervision?.standIns.add(program);
    supervision?.changed();
  },

  checkIn({ instance: id, part, conversation }, call) {
    const { project } = ownInstance(call, id).launch;
    call.core.ledger.commit({ kind: 'check-in', project, instance: id, part, conversation });
  },

  async ownTool({ instance: id, ...tool }, call) {
    const supervision = call.inside ?? call.core.fleet.live.get(ownInstance(call, id).id);
    if (!supervision) return { allowed: false, message: 'agency-hold: refused, because this instance has ended' };
    const message = await judgeOwnTool(supervision, tool);
    return message ? { allowed: false, message } : { allowed: true, notices: noticesFor(supervision) };
  },

  async finish({ instance: id, code, signal, fault, withSummary }, call) {
    const instance = ownInstance(call, id);
    const { fleet } = call.core;
    const supervision = fleet.live.get(id);
    if (supervision) {
      const isGated = supervision.backend.hasGate && !fault;
      // The gate's own last frame lists what was left running.
      if (isGated)
        await supervision.until(
          () => instance.end || (supervision.hasHadEnforcer ? !supervision.enforcer : !instance.supervisor),
          LAST_FRAME_PATIENCE_MS,
        );
      else if (!fault && code !== undefined) await supervision.looseTree.linger();
      const leftovers = isGated ? [] : await fleet.killLeftovers(supervision);
      fleet.recordEnd(supervision, { exit: fault ? undefined : { code, signal }, leftovers, fault });
    }
    const { launch } = instance;
    const move = blockingMoves(call.state, instance).find((each) => demandOf(each, instance) === 'end');
    const containers = await leftInEngines(instance, fleet);
    const trace = fleet.traces.of(instance);
    if (containers.length > 0) {
      trace.stored.containers = containers;
      trace.save();
    }
    const summary = withSummary ? await closingSummary(fleet.traces, instance) : undefined;
    const left =
      withSummary || containers.length === 0
        ? []
        : [bulleted('the agent started these, and they still run:', containers).join('\n')];
    return {
      summary,
      instance: instanceView(call.state, instance),
      leftovers: instance.end?.leftovers ?? [],
      move: move && moveView(call.state, move),
      tally: tallyOf(call.state, instance),
      warnings: [...left, ...(await call.core.team.flush(launch.project))],
    };
  },
};
