// What a signed-in person does to a project. Nothing else takes a hold, a wait or a lock away from a team.

import type { RouteParams } from '../../client/hub/routes.ts';
import {
  type Choice,
  type Claim,
  action as personAction,
  type TeamHold,
  type TeamInstance,
  type TeamMove,
} from '../../client/hub/views.ts';
import { specOf } from '../../model/hold-terms.ts';
import { RESOLUTION_OF } from '../../model/kinds.ts';
import {
  type Answer,
  answerTo,
  bindsTeam,
  endingKey,
  endsWithStop,
  isObjection,
  isOpenMove,
  isSameResolution,
  isUpheldWithItsHold,
  optionNamed,
  resolutionOf,
} from '../../model/move-rules.ts';
import { newId } from '../../platform/clock.ts';
import { Rejection } from '../rejection.ts';
import { inMs, now } from '../times.ts';
import { claimsOf, currentHold, type Extent, isForGood, waits, withClaims } from './claims.ts';
import { placed } from './describe.ts';
import { blockersOf, boundBy, endForTeam, liveInstancesOf } from './endings.ts';
import { giveOrder } from './orders.ts';
import { grantedTo, holderAtHub, meet } from './own-passes.ts';
import { granted, NO_GRANTS, takeBack } from './passes.ts';
import type { ProjectChange } from './project.ts';
import { endedAlready, recordChoice, subjectOf } from './subjects.ts';

type LetGo = RouteParams<'POST /v1/let-go'>;

/**
 * The machines for which a hold that is an item of the inbox stays there, until they have applied its release: those of
 * the instances that it has refused, or else the one on which it was placed.
 */
async function awaitedBy(change: ProjectChange, hold: TeamHold): Promise<string[] | undefined> {
  if (hold.claim || !waits(hold, await change.one('moves', hold.move))) return undefined;
  const ids = [...Object.keys(hold.refusedInstances ?? {}), hold.lastRefused?.instance ?? []].flat();
  const refused = (await change.all('instances', ids)).map(({ machine }) => machine.id);
  return refused.length > 0 ? refused : hold.machine && [hold.machine.id];
}

async function release(change: ProjectChange, holds: TeamHold[], choice: Choice, replacedBy?: string[]): Promise<void> {
  for (const hold of holds) {
    const released = withClaims({ ...hold, ...NO_GRANTS, choice, released: choice, replacedBy }, []);
    await change.saveHold(released, 'binding', await awaitedBy(change, hold));
  }
  const placers = holds.flatMap((hold) => hold.move ?? []);
  for (const move of await change.all('moves', placers)) {
    const isAllReleased = (await change.all('holds', move.holds)).every((hold) => hold.released);
    if (isObjection(move) && isOpenMove(move) && isAllReleased) await endForTeam(change, move, 'released', choice);
  }
}

/** Gives a pass or a release for a time. A pass with a `holder` is that instance's own. */
async function grant(
  change: ProjectChange,
  hold: TeamHold,
  choice: Choice,
  extent: Extent,
  holder: TeamInstance | undefined,
): Promise<TeamHold> {
  if (holder) await meet(change, holder.id, hold.id);
  const row = holder ? grantedTo(hold, holder, choice, extent) : granted(hold, choice, extent);
  await change.saveHold(row, 'binding', await awaitedBy(change, hold));
  return row;
}

/** Throws if the agent already has another answer, and nobody has turned that one down. */
function answerOf(move: TeamMove, { text, option }: LetGo): Answer {
  // A flag takes no free text, so there a text can only name an alternative.
  const named = move.kind === 'flag' && text !== undefined ? optionNamed(move.options, text) : undefined;
  const answer = answerTo(move, move.options, { text, option: option ?? named });
  if ('problem' in answer) throw new Rejection('bad-request', answer.problem);
  const isStanding = claimsOf(move).some(
    ({ machine, isTurnedDown }) => machine.id === move.machine.id && !isTurnedDown,
  );
  if (move.applied && isStanding && !isSameResolution(move.applied, { how: 'answered', ...answer }))
    throw endedAlready(move, move.applied);
  return answer;
}

/** Each machine stops the instances that these waits bind, as it ends the waits. */
export async function stopWaits(change: ProjectChange, by: string, waits: TeamMove[], text?: string): Promise<void> {
  const [move] = waits;
  if (!move) return;
  const bound = boundBy(move, await liveInstancesOf(change));
  const choice = recordChoice(change, { move, holds: [] }, { action: 'stop', by, text }, {}, bound);
  for (const each of waits) await endForTeam(change, each, 'stopped', choice);
}

async function endMove(
  change: ProjectChange,
  by: string,
  move: TeamMove,
  action: 'answer' | 'resume' | 'unlock' | 'stop',
  asked: LetGo,
): Promise<void> {
  const blockers = bindsTeam(move, move.task) ? await blockersOf(change, move.task) : [];
  const others = blockers.filter(({ id }) => id !== move.id);
  const bound = boundBy(move, await liveInstancesOf(change));
  if (action === 'stop') {
    if (endsWithStop(move)) return stopWaits(change, by, [move, ...others.filter(endsWithStop)], asked.text);
    for (const { id: instance } of bound) await giveOrder(change, by, { kind: 'stop', instance });
    return;
  }
  const how = resolutionOf(move, action);
  const words = action === 'answer' ? answerOf(move, asked) : how === 'overridden' ? {} : { text: asked.text };
  const choice = recordChoice(change, { move, holds: [] }, { action, by, ...words }, {}, bound);
  for (const each of [move, ...others])
    if (endingKey(each, each) === endingKey(move, move)) await endForTeam(change, each, how, choice);
}

export async function letGo(change: ProjectChange, by: string, asked: LetGo): Promise<void> {
  const { forMs, step } = asked;
  const isRelease = asked.action === 'release';
  const action = isRelease && step !== undefined ? 'once' : isRelease && forMs !== undefined ? 'lift' : asked.action;
  if (asked.instance !== undefined && action !== 'once')
    throw new Rejection('bad-request', 'only a pass is for one instance; give the action `once`, or no instance');
  const { move, holds: all } = await subjectOf(change, asked, action);
  const holds = all.filter((hold) => !hold.released);
  if (action === 'release') return release(change, holds, recordChoice(change, { move, holds }, { action, by }));
  if (action !== 'once' && action !== 'lift') return endMove(change, by, move as TeamMove, action, asked);
  const objection = move ?? (await change.one('moves', holds[0]?.move));
  const ofObjection = await change.all('holds', objection?.holds ?? []);
  const extent = { step, until: forMs === undefined ? undefined : inMs(forMs) };
  const choice = recordChoice(change, { move, holds }, { action, by }, extent);
  for (const hold of holds) {
    const holder = action === 'once' ? await holderAtHub(change, hold, ofObjection, asked.instance) : undefined;
    await grant(change, hold, choice, extent, holder);
  }
}

export async function uphold(change: ProjectChange, by: string, asked: RouteParams<'POST /v1/uphold'>): Promise<void> {
  const { text } = asked;
  const claimed = await change.one('moves', asked.id);
  if (claimed?.claim && !isObjection(claimed)) {
    const choice = recordChoice(change, { move: claimed, holds: [] }, { action: 'uphold', by, text });
    const claims = claimsOf(claimed).map((claim) => ({ ...claim, isTurnedDown: true }));
    return change.saveMove(withClaims({ ...claimed, choice }, claims), 'news');
  }
  const { move: named, holds } = await subjectOf(change, asked, 'uphold');
  const placer = await change.one('moves', holds[0]?.move);
  const standing = (await change.all('holds', placer?.holds ?? [])).filter(({ replacedBy }) => !replacedBy);
  const move = named ?? (isUpheldWithItsHold(standing) ? placer : undefined);
  const choice = recordChoice(change, { move, holds }, { action: 'uphold', by, text });
  for (const hold of holds.filter((each) => !each.released))
    await takeBack(change, { ...hold, choice }, { id: choice.id, by, at: choice.at, text, isTeams: true });
  if (move && isOpenMove(move)) await endForTeam(change, move, 'upheld', choice);
}

/** Gives the team what a machine has claimed, and no more: a pass stays a pass, and a time limit keeps its end. */
export async function confirmClaims(change: ProjectChange, by: string, ids: string[]): Promise<string[]> {
  const holds = (await change.all('holds', ids)).map(currentHold).filter(({ claim }) => claim);
  const forGood = holds.filter(({ claim }) => claim && isForGood(claim));
  if (forGood.length > 0)
    await release(change, forGood, recordChoice(change, { holds: forGood }, { action: 'release', by }));
  for (const hold of holds.filter((each) => !forGood.includes(each))) {
    const claim = hold.claim as Claim;
    let row = (await change.one('holds', hold.id)) as TeamHold;
    for (const { steps, instance } of claim.passes ?? [{ steps: claim.steps, instance: undefined }]) {
      const isWhole = !steps || steps.length >= (hold.reading?.steps?.length ?? 1);
      const holder = instance === undefined ? undefined : await holderAtHub(change, hold, [], instance);
      for (const step of isWhole ? [undefined] : steps) {
        const extent = { step, until: claim.until };
        const choice = recordChoice(change, { holds: [hold] }, { action: steps ? 'once' : 'lift', by }, extent);
        row = await grant(change, row, choice, extent, holder);
      }
    }
  }
  const moves = (await change.all('moves', ids)).filter((move) => move.claim && isOpenMove(move));
  for (const move of moves) {
    const { how, text, option } = move.claim as Claim;
    const action = personAction.options.find((each) => each !== 'once' && RESOLUTION_OF[each] === how) ?? 'resume';
    await endForTeam(change, move, how, recordChoice(change, { move, holds: [] }, { action, by, text, option }));
  }
  return [...holds, ...moves].map(({ id }) => id);
}

export async function placeHold(
  change: ProjectChange,
  by: string,
  asked: RouteParams<'POST /v1/holds'>,
  replaced?: TeamHold,
): Promise<TeamHold> {
  const kept = { cwd: replaced?.cwd, move: replaced?.move, reason: asked.reason ?? replaced?.reason };
  const hold: TeamHold = {
    id: newId(),
    project: change.project,
    ...specOf(asked),
    ...kept,
    by: { kind: 'signed-in', name: by },
    at: now(),
    refusals: 0,
  };
  change.record({ kind: 'hold', who: by, summary: placed([hold]), items: [hold.id] }, { hold }, { at: hold.at });
  await change.saveHold(hold, 'binding');
  return hold;
}

export async function replaceHold(
  change: ProjectChange,
  by: string,
  asked: RouteParams<'POST /v1/replace'>,
): Promise<TeamHold> {
  const { holds } = await subjectOf(change, asked, 'replace');
  const hold = await placeHold(change, by, asked, holds[0]);
  const move = await change.one('moves', hold.move);
  if (move) await change.saveMove({ ...move, holds: [...move.holds, hold.id] }, 'news');
  const choice = recordChoice(change, { holds }, { action: 'replace', by }, { replacedBy: hold.id });
  await release(change, holds, choice, [hold.id]);
  return hold;
}
