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
import { blockedFirst, isBlocked, type Waiting } from '../../model/inbox.ts';
import { holdWaits, isObjection } from '../../model/move-rules.ts';
import { waitingInstances } from '../../model/own-pass.ts';
import { holdStanding, openOwnPasses, openSteps, shownStanding, stepTexts } from '../../model/pass.ts';
import { actionsFor, earlierObjections, stateOf, taskStateOf } from '../../model/standing.ts';
import {
  type Ask,
  type Hold,
  holdsOfMove,
  type Instance,
  liveInstances,
  lookUp,
  type Move,
  openMoves,
  type State,
} from '../../model/state.ts';
import { whoIs, whoMoved, whoWrote } from '../../model/who.ts';
import { now } from '../../platform/clock.ts';
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';
import { whereaboutsOf } from '../instances/whereabouts.ts';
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
    who: whoMoved(state, move),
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
    who: whoIs(instance, end ? undefined : whereaboutsOf(instance)),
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

type ItemFacts = Omit<InboxItem, 'blocked' | 'refused'>;

function waitingOf({ at, move, ask, question, instance }: ItemFacts): Waiting {
  const hasEnded = instance?.endedAt !== undefined;
  return { at, move, hasAttempt: ask !== undefined, hasQuestion: question !== undefined, hasEnded };
}

function itemOf(state: State, facts: ItemFacts): InboxItem {
  const refused = facts.holds
    .flatMap((hold) => hold.refused ?? [])
    .sort((a, b) => a.at.localeCompare(b.at))
    .map((attempt) => {
      const instance = state.instances.get(attempt.instance);
      return { what: attempt.what, at: attempt.at, who: instance && whoIs(instance, attempt) };
    });
  const [last, [hold]] = [refused.at(-1), facts.holds];
  const who = facts.who ?? (facts.ask ? undefined : last ? last.who : hold && whoWrote(state, hold.by));
  return { ...facts, who, blocked: isBlocked(waitingOf(facts)), refused: last && refused };
}

export function askItem(state: State, ask: Ask): InboxItem {
  const { id, at, project, holds, attempt, recognised, cwd } = ask;
  const asker = state.instances.get(ask.instance);
  return itemOf(state, {
    id,
    at,
    project,
    who: asker && whoIs(asker, ask),
    holds: lookUp(state.holds, holds).map(holdView),
    instance: asker && instanceView(state, asker),
    actions: ['release', 'uphold'],
    ask: { attempt, recognised, cwd },
  });
}

export function moveItem(state: State, move: Move): InboxItem {
  const holds = holdsOfMove(state, move).filter((hold) => !hold.released);
  const { id, at, project } = move.made;
  const mover = state.instances.get(move.made.instance);
  const instance = mover && instanceView(state, mover);
  const actions = actionsFor(state, move, holds.length > 0);
  const view = moveView(state, move);
  return itemOf(state, { id, at, project, who: view.who, move: view, holds: holds.map(holdView), instance, actions });
}

function wantsAttention(state: State, hold: Hold): boolean {
  return holdWaits({
    hasOpenMove: hold.move !== undefined && state.openMoves.has(hold.move),
    isClaimed: hold.releasedElsewhere?.seen === false,
    isUpheld: hold.upheld !== undefined && !hold.isRefusedAgain,
    isHeld: (waitingInstances(hold).length > 0 ? holdStanding : shownStanding)(hold, now()) === 'held',
    isDormant: dormancyOf(hold) !== undefined,
    value: hold.placed.value,
    by: hold.by,
    refusals: hold.refusals,
  });
}

/** Everything that waits for a person, with agents that are blocked first. */
export function inbox(state: State, project?: string): InboxItem[] {
  const listed = project === undefined ? allOpenHolds(state) : openHolds(state, project);
  const holdItems = listed
    .filter((hold) => wantsAttention(state, hold))
    .map((hold): InboxItem => {
      const actions: InboxItem['actions'] = ['once', 'release', 'uphold'];
      return itemOf(state, {
        id: hold.placed.id,
        at: hold.at,
        project: hold.project,
        holds: [holdView(hold)],
        actions,
      });
    });
  const holding = new Set(listed.map(({ move }) => move));
  const moveItems = openMoves(state)
    .filter(({ made }) => project === undefined || made.project === project || holding.has(made.id))
    .map((move) => moveItem(state, move));
  const questions = liveInstances(state).flatMap((instance): InboxItem | [] => {
    const { host, launch } = instance;
    if (!host.question || (project !== undefined && launch.project !== project)) return [];
    const { id, at, text: question } = host.question;
    const view = instanceView(state, instance);
    return itemOf(state, {
      id,
      at,
      project: launch.project,
      who: view.who,
      holds: [],
      instance: view,
      actions: [],
      question,
    });
  });
  const asks = state.asks
    .filter((ask) => project === undefined || ask.project === project)
    .map((ask) => askItem(state, ask));
  return blockedFirst([...asks, ...moveItems, ...holdItems, ...questions], waitingOf);
}
