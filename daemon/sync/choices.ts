// A person's choices at this terminal. With a sign-in they go to the hub, and come back as they do to every machine.

import { followHub } from '../../client/hub/http.ts';
import { hasStepsLeft } from '../../client/hub/inbox.ts';
import { LIMITS } from '../../client/hub/limits.ts';
import type { TeamInstance } from '../../client/hub/views.ts';
import { endsWithStop, isObjection, standstillOf } from '../../model/move-rules.ts';
import { ACTIONS } from '../../model/phrases.ts';
import { type Hold, liveInstances, type Move, openMoves, type State } from '../../model/state.ts';
import { isFromElsewhere, moveIsTeamsToEnd } from '../../model/team.ts';
import { Failure, messageOf } from '../../platform/failure.ts';
import { shortId } from '../../platform/short-id.ts';
import { type Candidate, choose, fitting, ofInstance, ofMove } from '../requests/choose.ts';
import type { Team, TeamChoice } from '../team.ts';
import { brief, moveName } from '../words/phrases.ts';
import { coverageSentence, downSentence, ONLINE_PATIENCE_MS, onlineDeadline } from './coverage.ts';
import type { Link } from './link.ts';
import type { Members } from './members.ts';
import { hubIdOf, isHold, projectOf } from './names.ts';
import { askHub, type SignIn } from './people.ts';
import { whyKept } from './portable.ts';
import { isOpenRow } from './rows.ts';

type TeamChoices = Pick<Team, 'awaitsChoice' | 'awaitingChoice' | 'atStake' | 'submit' | 'replace' | 'pause' | 'stop'>;

const ORDER_PATIENCE_MS = 10_000;

const nameOf = (thing: Hold | Move): string => (isHold(thing) ? `hold ${shortId(thing.placed.id)}` : moveName(thing));

async function liveAt({ rows }: Link, signIn: SignIn): Promise<TeamInstance[]> {
  const instances: TeamInstance[] = [];
  let before: number | undefined;
  do {
    const asked = { project: rows.name, state: 'live', limit: LIMITS.pageLength, before } as const;
    const page = await askHub(signIn, 'GET /v1/instances', asked);
    instances.push(...page.instances);
    before = page.next;
  } while (before !== undefined);
  return instances;
}

async function sparedWarning(link: Link, signIn: SignIn, thing: Hold | Move): Promise<string | undefined> {
  const id = hubIdOf(thing);
  const task = link.rows.moves.get(id)?.task;
  const teammate = task && (await liveAt(link, signIn)).find((each) => each.task === task);
  if (!teammate) return undefined;
  return `its task still waits on ${brief(teammate.machine.name)}; \`agency-hold stop ${shortId(id)}\` stops it everywhere`;
}

/** False when there was nothing left to do: the hub ends all of a task's pauses, or locks, with the first. */
async function chooseAtHub(link: Link, signIn: SignIn, thing: Hold | Move, choice: TeamChoice): Promise<boolean> {
  const { rows } = link;
  const { action, text, option, forMs, step, instance } = choice;
  const item = { project: rows.name, id: hubIdOf(thing), text };
  const extent = { forMs: forMs && Math.ceil(forMs), step, instance };
  const before = rows.of(thing);
  if (before && !isOpenRow(before)) return false;
  if (action === 'uphold') await askHub(signIn, 'POST /v1/uphold', item);
  else await askHub(signIn, 'POST /v1/let-go', { ...item, action, option, ...extent });
  await link.receives(() => rows.of(thing)?.choice?.id !== before?.choice?.id);
  return true;
}

/** What has become of a choice that the hub took. */
async function reachOf(link: Link, id: string, { action }: TeamChoice, deadline: number): Promise<string> {
  const row = link.rows.holds.get(id);
  const own = row?.ownPasses?.find((pass) => pass.id === row.choice?.id);
  const words = action === 'once' ? 'one pass for the whole team, on offer' : ACTIONS[action].done;
  const reach = await coverageSentence(link, id, own ? `one pass for ${brief(own.name)} alone` : words, deadline);
  const { lost, applied, machine } = link.rows.moves.get(id) ?? {};
  if (!lost || !applied) return reach;
  const first = `${applied.by} had ${applied.how} it on ${machine?.name}${applied.text ? `: ${applied.text}` : ''}`;
  return `that came too late for the agent, because ${brief(first)}`;
}

/** The warning for a choice that does not reach the hub. Throws if it would change nothing here either. */
function aloneWarning(state: State, link: Link, thing: Hold | Move): string {
  const why = link.signIn ? downSentence(link) : 'nobody is signed in';
  const when = link.signIn ? 'once the hub is back' : 'after `agency-hold hub login`';
  if (!isHold(thing) && standstillOf(thing) && !moveIsTeamsToEnd(state, thing)) {
    const where = `${nameOf(thing)} waits on ${brief(thing.made.by.machine ?? 'another machine')}`;
    throw new Failure(`nothing was changed: ${where}, and ${why}; try again ${when}`, 'refused');
  }
  return `this is for this machine alone, because ${why}; for the whole team, run \`agency-hold hub confirm\` ${when}`;
}

/** Returns once the instance's machine has done it. */
async function order(signIn: SignIn, kind: 'pause' | 'stop', target: TeamInstance, text?: string): Promise<void> {
  const { id: instance, project, machine } = target;
  let given = await askHub(signIn, 'POST /v1/orders', { project, kind, instance, text });
  const patience = AbortSignal.timeout(ORDER_PATIENCE_MS);
  try {
    // The stream's first message comes at once, so an outcome that is already there is not missed.
    for await (const _ of followHub(signIn, 'GET /v1/live', {}, patience)) {
      given = await askHub(signIn, 'GET /v1/order', { project, id: given.id });
      if (given.outcome) break;
    }
  } catch (error) {
    if (!patience.aborted) throw error;
  }
  const [name, what] = [brief(machine.name), `${kind} instance ${shortId(instance)}`];
  if (!given.outcome)
    throw new Failure(`${name} is asked to ${what}, and has not confirmed it; it will when it is back`, 'unconfirmed');
  if (given.outcome.error) throw new Failure(`${name} could not ${what}: ${brief(given.outcome.error)}`);
}

async function stopEach(signIn: SignIn, instances: TeamInstance[]): Promise<string[]> {
  await Promise.all(instances.map((each) => order(signIn, 'stop', each)));
  return instances.map((each) => `instance ${shortId(each.id)} is stopped on ${brief(each.machine.name)}`);
}

/** The running instances of other machines that `id` means, when it means none here. */
async function meantElsewhere(link: Link, project: string, id: string | undefined): Promise<TeamInstance[]> {
  const { signIn, rows } = link;
  const here = liveInstances(rows.core.ledger.state).map(ofInstance);
  if (!signIn || id === undefined || fitting(here, project, id).length > 0) return [];
  const candidates = (await liveAt(link, signIn)).map((thing): Candidate<TeamInstance> => {
    const label = (): string => `instance ${shortId(thing.id)} on ${brief(thing.machine.name)}`;
    return { thing, project, ids: [thing.id], taskName: thing.task, label };
  });
  if (fitting(candidates, project, id).length === 0) return [];
  const group = (thing: TeamInstance): unknown => (thing.task === id ? id : thing);
  return choose(candidates, project, id, { what: 'running instance', lister: 'status', group });
}

/** All running instances of a named task, if another machine has one. Without the hub, those here must still stop. */
async function sharedTask(link: Link, signIn: SignIn, name: string): Promise<TeamInstance[]> {
  const live = (await link.flush(ONLINE_PATIENCE_MS)) ? await liveAt(link, signIn).catch(() => []) : [];
  const instances = live.filter(({ task }) => task === name);
  return instances.every(({ id }) => link.rows.core.ledger.state.liveInstances.has(id)) ? [] : instances;
}

export function teamChoices(state: State, members: Members): TeamChoices {
  /** The link of a hold or move that is not this machine's alone. */
  function concerned(thing: Hold | Move): Link | undefined {
    const link = members.linkOf(projectOf(thing));
    if (isHold(thing)) return link?.rows.of(thing) || !whyKept(thing) ? link : undefined;
    if (thing.made.honor) return undefined;
    return isFromElsewhere(thing) || isObjection(thing) || moveIsTeamsToEnd(state, thing) ? link : undefined;
  }

  const choices: TeamChoices = {
    awaitsChoice(thing) {
      const link = members.linkOf(projectOf(thing));
      const row = link?.connection && link.signIn && link.rows.of(thing);
      return row ? isOpenRow(row) : false;
    },

    awaitingChoice() {
      const tables = members.links.map(({ rows }) => rows);
      const holds = tables.flatMap((rows) => [...rows.holds.keys()].flatMap((id) => rows.holdsHere(id)));
      const moves = tables.flatMap((rows) => [...rows.moves.keys()].flatMap((id) => rows.movesHere(id)));
      const { awaitsChoice } = choices;
      return {
        holds: holds.filter((hold) => hold.released && awaitsChoice(hold)).sort((a, b) => a.order - b.order),
        moves: moves.filter((move) => move.resolution && awaitsChoice(move)).sort((a, b) => a.made.seq - b.made.seq),
      };
    },

    async atStake(holds) {
      for (const hold of holds) {
        const link = members.linkOf(hold.project);
        const row = link?.rows.holds.get(hubIdOf(hold));
        if (!link || !row) continue;
        const passes = [row.pass ?? [], row.ownPasses ?? []].flat().filter(hasStepsLeft);
        if ([...passes, row.lifted, row.claim].some((each) => each && link.rows.msLeft(each) > 0)) return 'released';
        if (!row.ask) continue;
        // Only a person may read the team's instances.
        const live = link.signIn && (await liveAt(link, link.signIn).catch(() => undefined));
        if (!live) return 'unknown';
        if (live.some(({ asks }) => asks?.some((ask) => ask.holds.includes(row.id)))) return 'blocked';
      }
      return undefined;
    },

    async submit(things, choice) {
      const left: typeof things = [];
      const warnings: string[] = [];
      const done: [Link, string][] = [];
      const inReach = new Map<Link, boolean>();
      for (const thing of things) {
        const link = concerned(thing);
        const signIn = link?.signIn;
        if (link && signIn && !inReach.has(link)) inReach.set(link, await link.flush(ONLINE_PATIENCE_MS));
        if (link && signIn && inReach.get(link)) {
          const spared = choice.sparesOthers && (await sparedWarning(link, signIn, thing));
          if (spared) warnings.push(spared);
          else if (await chooseAtHub(link, signIn, thing, choice)) done.push([link, hubIdOf(thing)]);
          continue;
        }
        left.push(thing);
        // An uphold only tightens, so the machine's own word carries it.
        if (link && choice.action !== 'uphold') warnings.push(aloneWarning(state, link, thing));
      }
      const deadline = onlineDeadline();
      for (const [link, id] of done) warnings.push(await reachOf(link, id, choice, deadline));
      return { left, warnings: [...new Set(warnings)] };
    },

    async replace(old, placed) {
      if (!concerned(old)) return [];
      const holds = placed.flatMap(({ id }) => state.holds.get(id) ?? []);
      if (holds.some(whyKept)) return [`${nameOf(old)} still binds the rest of the team`];
      return choices.submit([old], { action: 'release' }).then(
        ({ warnings }) => warnings,
        (error: unknown) => [`${nameOf(old)} is released on this machine alone: ${messageOf(error)}`],
      );
    },

    async pause(call, target, text) {
      call.person();
      const { project } = call.place(target.cwd);
      const link = members.linkOf(project);
      const signIn = link?.signIn;
      const [instance] = link ? await meantElsewhere(link, project, target.id) : [];
      if (!link || !signIn || !instance) return undefined;
      const { id, machine, task } = instance;
      await order(signIn, 'pause', instance, text);
      const isItsPause = ({ made, task: its }: Move): boolean =>
        made.move === 'pause' && (made.instance === id || (task !== undefined && state.tasks.get(its)?.name === task));
      const paused = (): Move | undefined => link.rows.openHere().moves.find(isItsPause);
      await link.receives(paused);
      const move = paused() as Move;
      const reach = task ? await coverageSentence(link, hubIdOf(move), 'paused') : `paused on ${brief(machine.name)}`;
      return { move, warnings: [reach] };
    },

    /** A task that waits or is locked is stopped as a whole. Else the machine that has the instance is asked. */
    async stop(call, { cwd, id }) {
      const { project } = call.place(cwd);
      const blockers = openMoves(state)
        .filter((move) => (id === undefined ? endsWithStop(move) : standstillOf(move)) && concerned(move))
        .map((move) => ({ ...ofMove(state, move), ids: [move.made.id] }));
      const moves = fitting(blockers, project, id).map(({ thing }) => thing);
      const here = fitting(liveInstances(state).map(ofInstance), project, id).map(({ thing }) => thing.launch);
      const [first] = moves;
      const link = first && [...moves, ...here].every(({ task }) => task === first.task) ? concerned(first) : undefined;
      const signIn = link?.signIn;
      if (first && link && signIn && (await link.flush(ONLINE_PATIENCE_MS))) {
        const waits = moves.filter(endsWithStop);
        if (waits.length > 0) return (await choices.submit(waits, { action: 'stop' })).warnings;
        // A lock outlasts a stop, so nothing is chosen about it.
        const { stops } = await askHub(signIn, 'GET /v1/item', { project: link.rows.name, id: hubIdOf(first) });
        if (stops?.length) return stopEach(signIn, stops);
        if (here.length === 0 && isFromElsewhere(first)) return ['nothing of it still runs, and its task stays locked'];
      }
      const own = members.linkOf(project);
      if (!own?.signIn) return undefined;
      const isTaskHere = id !== undefined && here.some(({ taskName }) => taskName === id);
      const instances = isTaskHere ? await sharedTask(own, own.signIn, id) : await meantElsewhere(own, project, id);
      return instances.length > 0 ? stopEach(own.signIn, instances) : undefined;
    },
  };
  return choices;
}
