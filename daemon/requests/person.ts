// How a person ends a wait, a pause or a lock, or an instance.

import type { MoveView } from '../../client/views.ts';
import { type Answer, answerTo, isObjection, isPersonal, optionNamed, resolutionOf } from '../../model/move-rules.ts';
import type { Author, MoveKind, Resolution } from '../../model/records.ts';
import { endedByStop, endingKeyOf } from '../../model/standing.ts';
import { type Instance, instancesOf, liveInstances, lookUp, type Move, openMoves } from '../../model/state.ts';
import { EXIT, Failure } from '../../platform/failure.ts';
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';
import { stopInstances } from '../instances/stop.ts';
import type { Target, TeamChoice } from '../team.ts';
import { type Candidate, choose, fitting, ofInstance, ofMove, ofMoveItself } from './choose.ts';
import type { Handlers, RequestContext } from './context.ts';
import { instanceView, moveView } from './views.ts';

const TEAM_ACTIONS: Partial<Record<Resolution, TeamChoice['action']>> = { answered: 'answer', unlocked: 'unlock' };

function openMovesOf({ state, core: { team } }: RequestContext, kinds: MoveKind[]): Candidate<Move>[] {
  // A move that was resolved on this machine alone is still open to a person who is signed in at the hub.
  const claimed = team.awaitingChoice().moves;
  return [...openMoves(state), ...claimed]
    .filter((move) => kinds.includes(move.made.move) && !isObjection(move))
    .map((move) => ofMove(state, move));
}

/** All of one task's open moves of the chosen one's kind. */
function chooseTogether(call: RequestContext, { cwd, id }: Target, kinds: MoveKind[], what: string): [Move, ...Move[]] {
  return choose(openMovesOf(call, kinds), call.place(cwd).project, id, { what, lister: 'status', group: endingKeyOf });
}

async function resolveMoves(
  call: RequestContext,
  moves: [Move, ...Move[]],
  how: Resolution,
  by: Author,
  words: Partial<Answer> = {},
): Promise<{ move: MoveView; warnings?: string[] }> {
  const { ledger, fleet } = call.core;
  const [move] = moves;
  const { project, instance } = move.made;
  ledger.requireIntact('nothing was changed');
  const { left, warnings } = await call.core.team.submit(moves, { action: TEAM_ACTIONS[how] ?? 'resume', ...words });
  if (left.length > 0)
    ledger.commit({ kind: 'resolve', project, instance, moves: left.map(({ made }) => made.id), how, ...words, by });
  const troubles = await fleet.reconcileAll(fleet.of(instancesOf(call.state, move.task)));
  if (troubles.length > 0)
    throw new Failure(
      `that is recorded, but ${troubles.join('; ')}; \`agency-hold stop\` ends that instance`,
      'unconfirmed',
    );
  return { move: moveView(call.state, move), warnings };
}

/** A typed line is an option if it has its words or its number. The person may have been shown the options masked. */
function typedAnswer(move: Move, text: string): Answer {
  const { options } = move.made;
  const masked = options.map((each) => maskSecrets(each));
  const option = optionNamed(options, text) ?? optionNamed(masked, text);
  const answer = answerTo(move, options, { text, option });
  if ('problem' in answer) throw new Failure(answer.problem, EXIT.usage);
  return answer;
}

/** An instance's ID stops it alone. A move's ID or a task's name stops all that wait for it. */
function chooseStopped(call: RequestContext, { cwd, id }: Target): Instance[] {
  const { project } = call.place(cwd);
  const blocking = openMovesOf(call, ['clarify', 'pause', 'decline', 'flag', 'revoke']);
  const waitedFor = new Set(
    blocking
      .filter(({ thing }) => endedByStop(call.state, thing.task, []).includes(thing))
      .flatMap(({ thing }) => call.state.instances.get(thing.made.instance) ?? []),
  );
  const instances = [...new Set([...liveInstances(call.state), ...waitedFor])].map(ofInstance);
  const named = instances.filter((each) => id !== undefined && each.taskName === id && each.project === project);
  if (named.length > 0) return named.map(({ thing }) => thing);
  const moves = id === undefined ? [] : blocking.map(({ thing }) => ofMoveItself(thing));
  const candidates: Candidate<Instance | Move>[] = [...instances, ...fitting(moves, project, id)];
  const [chosen] = choose(candidates, project, id, { what: 'running or waiting instance', lister: 'status' });
  if (!('made' in chosen)) return [chosen];
  const waits = (id: string): boolean =>
    id === chosen.made.instance || (!isPersonal(chosen) && call.state.liveInstances.has(id));
  return lookUp(call.state.instances, call.state.tasks.get(chosen.task)?.instances.filter(waits) ?? []);
}

export const personOps: Handlers<'answer' | 'resume' | 'unlock' | 'override' | 'stop'> = {
  answer({ cwd, id, text }, call) {
    const by = call.person();
    const questions = openMovesOf(call, ['clarify', 'flag']);
    const [move] = choose(questions, call.place(cwd).project, id, { what: 'open question', lister: 'status' });
    return resolveMoves(call, [move], 'answered', by, typedAnswer(move, text));
  },

  resume(params, call) {
    const by = call.person();
    const moves = chooseTogether(call, params, ['pause', 'flag'], 'paused task');
    const how = resolutionOf(moves[0], 'resume');
    if (how === 'overridden' && params.text)
      throw new Failure('a flag takes no free text; leave the text out to go on and record an override', EXIT.usage);
    return resolveMoves(call, moves, how, by, { text: params.text });
  },

  unlock(params, call) {
    const by = call.person();
    return resolveMoves(call, chooseTogether(call, params, ['decline'], 'locked task'), 'unlocked', by);
  },

  override(params, call) {
    const by = call.person();
    const moves = chooseTogether(call, params, ['revoke'], 'revocation');
    if (params.word !== 'OVERRIDE')
      throw new Failure('nothing was overridden; that takes the typed word OVERRIDE', EXIT.refused);
    const flags = openMovesOf(call, ['flag'])
      .map(({ thing }) => thing)
      .filter(({ made }) => made.instance === moves[0].made.instance);
    return resolveMoves(call, [...moves, ...flags], 'overridden', by);
  },

  async stop(params, call) {
    const by = call.person();
    const { core, state } = call;
    const live = liveInstances(state);
    const elsewhere = await core.team.stop(call, params);
    if (elsewhere) {
      const stopped = live.filter(({ stopped, end }) => stopped && end);
      return { instances: stopped.map((each) => instanceView(state, each)), warnings: elsewhere };
    }
    const instances = chooseStopped(call, params);
    const [first] = instances;
    if (!first)
      throw new Failure(
        'nothing of it runs on this machine; to stop it elsewhere, first run `agency-hold hub login`',
        'refused',
      );
    const { id, launch } = first;
    await stopInstances(core, core.fleet.of(instances), by);
    const ended = endedByStop(state, launch.task, instances);
    const { left, warnings } = await call.core.team.submit(ended, { action: 'stop', sparesOthers: true });
    const moves = left.map(({ made }) => made.id);
    if (moves.length > 0)
      core.ledger.commit({ kind: 'resolve', project: launch.project, instance: id, moves, how: 'stopped', by });
    return { instances: instances.map((each) => instanceView(state, each)), warnings };
  },
};
