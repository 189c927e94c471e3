// The state, as clients see it.

import {
  type HoldView,
  type InboxItem,
  type InstanceView,
  type MoveView,
  SHOWN_OF_LAUNCH,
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
import { pick } from '../../platform/pure/pick.ts';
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
  const stateAt = (step: number): HoldView['steps'][number]['state'] =>
    open.includes(step) ? 'once' : used.includes(step) ? 'used' : 'held';
  return stepTexts(hold).map((text, at) => ({ number: at + 1, text: maskSecrets(text), state: stateAt(at + 1) }));
}

export function holdView(hold: Hold): HoldView {
  const { placed, releasedElsewhere } = hold;
  const { compiled, arm } = placed;
  const state = shownStanding(hold, now());
  const ownPasses = openOwnPasses(hold, now()).map((pass) => pick(pass, ['instance', 'name', 'steps']));
  const dormancy = dormancyOf(hold);
  return {
    ...pick(placed, ['id', 'cwd', 'everywhere']),
    ...withSecretsMasked(specOf(placed)),
    ...pick(hold, ['project', 'by', 'at', 'move', 'reason', 'replacedBy', 'upheld', 'refusals', 'refused']),
    summary: compiled.summary.map(maskSecrets),
    readAs: compiled.readAs,
    ...(arm ? { arm } : compiled.examples),
    dormant: dormancy !== undefined,
    whyDormant: dormancy?.why,
    suggestions: dormancy?.suggestions,
    state,
    liftedUntil: state === 'lifted' ? hold.liftedUntil?.at : undefined,
    ...(ownPasses.length > 0 && { ownPasses, hasOpenPass: holdStanding(hold, now()) === 'once' }),
    steps: stepViews(hold),
    releasedElsewhere: releasedElsewhere && pick(releasedElsewhere, ['by', 'at']),
  };
}

export function moveView(state: State, move: Move): MoveView {
  const earlier = isObjection(move) ? earlierObjections(state, move, EARLIER_NAMED) : undefined;
  return {
    ...pick(move.made, ['id', 'project', 'instance', 'by', 'at', 'text', 'options', 'approach', 'freeze', 'honor']),
    ...pick(move, ['task', 'holds', 'report', 'resolution']),
    kind: move.made.move,
    who: whoMoved(state, move),
    grantStays: grantStays(state, move) || undefined,
    unplaced: move.made.unplaced?.map(withSecretsMasked),
    number: earlier && earlier.count + 1,
    earlier: (earlier?.latest ?? []).map(({ made, holds }) => ({
      id: made.id,
      text: made.text,
      released: (holds.length > 0 && holdsOfMove(state, { holds }).every(({ released }) => released)) || undefined,
    })),
  };
}

export function instanceView(state: State, instance: Instance): InstanceView {
  const { id, launch, end } = instance;
  return {
    id,
    state: stateOf(state, instance),
    who: whoIs(instance, end ? undefined : whereaboutsOf(instance)),
    project: launch.project,
    ...pick(launch, SHOWN_OF_LAUNCH),
    taskState: taskStateOf(state, launch.task),
    startedAt: launch.at,
    endedAt: end?.at,
    ...(end && pick(end, ['exit', 'endedBy', 'fault'])),
    leftovers: end?.leftovers ?? [],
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
  const asker = state.instances.get(ask.instance);
  return itemOf(state, {
    ...pick(ask, ['id', 'at', 'project']),
    who: asker && whoIs(asker, ask),
    holds: lookUp(state.holds, ask.holds).map(holdView),
    instance: asker && instanceView(state, asker),
    actions: ['release', 'uphold'],
    ask: pick(ask, ['attempt', 'recognised', 'cwd']),
  });
}

function holdItem(state: State, hold: Hold): InboxItem {
  const view = holdView(hold);
  return itemOf(state, {
    ...pick(view, ['id', 'at', 'project']),
    holds: [view],
    actions: ['once', 'release', 'uphold'],
  });
}

function questionItems(state: State, asker: Instance): InboxItem[] {
  if (!asker.host.question) return [];
  const { id, at, text: question } = asker.host.question;
  const instance = instanceView(state, asker);
  return [itemOf(state, { id, at, ...pick(instance, ['project', 'who']), holds: [], instance, actions: [], question })];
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
  const isHere = (thing: { project: string }): boolean => project === undefined || thing.project === project;
  const holding = new Set(listed.map(({ move }) => move));
  const moves = openMoves(state).filter(({ made }) => isHere(made) || holding.has(made.id));
  const items = [
    ...state.asks.filter(isHere).map((ask) => askItem(state, ask)),
    ...moves.map((move) => moveItem(state, move)),
    ...listed.filter((hold) => wantsAttention(state, hold)).map((hold) => holdItem(state, hold)),
    ...liveInstances(state).flatMap((instance) => (isHere(instance.launch) ? questionItems(state, instance) : [])),
  ];
  return blockedFirst(items, waitingOf);
}
