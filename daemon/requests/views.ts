// The state, as clients see it.

import {
  type HoldView,
  type InboxItem,
  type InstanceView,
  type MoveView,
  SHOWN_OF_LAUNCH,
  type ShownOfLaunch,
} from '../../client/views.ts';
import { grantStays } from '../../model/grant-stays.ts';
import type { Dormancy } from '../../model/hold.ts';
import { specOf, withSecretsMasked } from '../../model/hold-terms.ts';
import { holdWaits, isObjection } from '../../model/move-rules.ts';
import { waitingInstances } from '../../model/own-pass.ts';
import { holdStanding, openOwnPasses, openSteps, shownStanding, stepTexts } from '../../model/pass.ts';
import { actionsFor, earlierObjections, stateOf, taskStateOf } from '../../model/standing.ts';
import {
  type Hold,
  holdsOfMove,
  type Instance,
  liveInstances,
  type Move,
  openMoves,
  type State,
} from '../../model/state.ts';
import { now } from '../../platform/clock.ts';
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';
import { allOpenHolds, openHolds } from '../projects/listed.ts';

export { holdsOfMove, openHolds };

const EARLIER_NAMED = 20;

/** Why a hold matches nothing yet. One that has refused something is not dormant, however it was read when placed. */
export function dormancyOf({ placed, woke, refusals }: Hold): Dormancy | undefined {
  return woke || refusals > 0 ? undefined : placed.compiled.dormancy;
}

function stepViews(hold: Hold): HoldView['steps'] {
  const open = [...openSteps(hold, now()), ...openOwnPasses(hold, now()).flatMap(({ steps }) => steps)];
  const used = [hold.pass ?? [], hold.ownPasses ?? []].flat().flatMap(({ uses }) => uses.flatMap(({ steps }) => steps));
  return stepTexts(hold).map((text, index) => {
    const number = index + 1;
    return {
      number,
      text: maskSecrets(text),
      state: open.includes(number) ? 'once' : used.includes(number) ? 'used' : 'held',
    };
  });
}

export function holdView(hold: Hold): HoldView {
  const { id, cwd, compiled } = hold.placed;
  const { project, by, at, upheld, refusals, releasedElsewhere } = hold;
  const state = shownStanding(hold, now());
  const ownPasses = openOwnPasses(hold, now()).map(({ instance, name, steps }) => ({ instance, name, steps }));
  const dormancy = dormancyOf(hold);
  return {
    id,
    ...withSecretsMasked(specOf(hold.placed)),
    project,
    cwd,
    summary: compiled.summary.map(maskSecrets),
    readAs: compiled.readAs,
    ...(hold.placed.arm ? { arm: hold.placed.arm } : compiled.examples),
    dormant: dormancy !== undefined,
    whyDormant: dormancy?.why,
    suggestions: dormancy?.suggestions,
    replacedBy: hold.replacedBy,
    everywhere: hold.placed.everywhere,
    reason: hold.reason,
    by,
    at,
    move: hold.move,
    state,
    liftedUntil: state === 'lifted' ? hold.liftedUntil?.at : undefined,
    ...(ownPasses.length > 0 && { ownPasses, hasOpenPass: holdStanding(hold, now()) === 'once' }),
    steps: stepViews(hold),
    upheld,
    releasedElsewhere: releasedElsewhere && { by: releasedElsewhere.by, at: releasedElsewhere.at },
    refusals,
    refused: hold.refused,
  };
}

export function moveView(state: State, move: Move): MoveView {
  const { id, project, instance, by, at, text, options, approach, freeze } = move.made;
  const earlier = isObjection(move) ? earlierObjections(state, move, EARLIER_NAMED) : undefined;
  return {
    id,
    kind: move.made.move,
    project,
    task: move.task,
    instance,
    by,
    at,
    text,
    options,
    approach,
    freeze,
    grantStays: grantStays(state, move) || undefined,
    honor: move.made.honor,
    holds: move.holds,
    unplaced: move.made.unplaced?.map(withSecretsMasked),
    number: earlier && earlier.count + 1,
    earlier: (earlier?.latest ?? []).map(({ made, holds }) => ({
      id: made.id,
      text: made.text,
      released: (holds.length > 0 && holdsOfMove(state, { holds }).every(({ released }) => released)) || undefined,
    })),
    report: move.report,
    resolution: move.resolution,
  };
}

export function instanceView(state: State, instance: Instance): InstanceView {
  const { id, launch, end } = instance;
  return {
    id,
    state: stateOf(state, instance),
    project: launch.project,
    ...(Object.fromEntries(SHOWN_OF_LAUNCH.map((key) => [key, launch[key]])) as ShownOfLaunch),
    taskState: taskStateOf(state, launch.task),
    startedAt: launch.at,
    endedAt: end?.at,
    exit: end?.exit,
    endedBy: end?.endedBy,
    leftovers: end?.leftovers ?? [],
    fault: end?.fault,
    prompts: launch.prompts ?? {},
  };
}

export function moveItem(state: State, move: Move): InboxItem {
  const holds = holdsOfMove(state, move).filter((hold) => !hold.released);
  const { id, at, project } = move.made;
  const mover = state.instances.get(move.made.instance);
  const instance = mover && instanceView(state, mover);
  const actions = actionsFor(state, move, holds.length > 0);
  return { id, at, project, move: moveView(state, move), holds: holds.map(holdView), instance, actions };
}

function wantsAttention(state: State, hold: Hold): boolean {
  return holdWaits({
    hasOpenMove: hold.move !== undefined && state.openMoves.has(hold.move),
    isClaimed: hold.releasedElsewhere?.seen === false,
    isUpheld: hold.upheld !== undefined,
    isHeld: (waitingInstances(hold).length > 0 ? holdStanding : shownStanding)(hold, now()) === 'held',
    isDormant: dormancyOf(hold) !== undefined,
    value: hold.placed.value,
    by: hold.by,
    refusals: hold.refusals,
  });
}

/** Everything that waits for a person, oldest first. */
export function inbox(state: State, project?: string): InboxItem[] {
  const listed = project === undefined ? allOpenHolds(state) : openHolds(state, project);
  const holdItems = listed
    .filter((hold) => wantsAttention(state, hold))
    .map((hold): InboxItem => {
      const actions: InboxItem['actions'] = ['once', 'release', 'uphold'];
      return { id: hold.placed.id, at: hold.at, project: hold.project, holds: [holdView(hold)], actions };
    });
  const moveItems = openMoves(state)
    .filter(
      (move) =>
        project === undefined || move.made.project === project || listed.some((hold) => hold.move === move.made.id),
    )
    .map((move) => moveItem(state, move));
  const questions = liveInstances(state).flatMap((instance): InboxItem | [] => {
    const { host, launch } = instance;
    if (!host.question || (project !== undefined && launch.project !== project)) return [];
    const { id, at, text: question } = host.question;
    const view = instanceView(state, instance);
    return { id, at, project: launch.project, holds: [], instance: view, actions: [], question };
  });
  return [...moveItems, ...holdItems, ...questions].sort((a, b) => a.at.localeCompare(b.at));
}
