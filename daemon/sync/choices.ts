// A person's choices at this terminal. With a sign-in they go to the hub, and come back as they do to every machine.

import { followHub } from '../../client/hub/http.ts';
import { LIMITS } from '../../client/hub/limits.ts';
import type { TeamInstance } from '../../client/hub/views.ts';
import { endsWithStop, isObjection, standstillOf } from '../../model/move-rules.ts';
import { ACTIONS, holderNames } from '../../model/phrases.ts';
import { type Hold, liveInstances, type Move, openMoves, type State } from '../../model/state.ts';
import { isFromElsewhere, moveIsTeamsToEnd } from '../../model/team.ts';
import { Failure, messageOf } from '../../platform/failure.ts';
import { shortId } from '../../platform/short-id.ts';
import { type Candidate, choose, fitting, ofInstance, ofMove } from '../requests/choose.ts';
import type { Requester, Target, Team, TeamChoice } from '../team.ts';
import { brief, moveName } from '../words/phrases.ts';
import { coverageSentence, downSentence, ONLINE_PATIENCE_MS } from './coverage.ts';
import type { Link } from './link.ts';
import type { Members } from './members.ts';
import { hubIdOf, isHold, projectOf } from './names.ts';
import { askHub, type People, type SignIn } from './people.ts';
import { whyKept } from './portable.ts';
import { isOpenRow } from './rows.ts';

const ORDER_PATIENCE_MS = 10_000;

const nameOf = (thing: Hold | Move): string => (isHold(thing) ? `hold ${shortId(thing.placed.id)}` : moveName(thing));

async function liveAt({ rows }: Link, signIn: SignIn): Promise<TeamInstance[]> {
  const instances: TeamInstance[] = [];
  let before: number | undefined;
  do {
    const page = await askHub(signIn, 'GET /v1/instances', {
      project: rows.name,
      state: 'live',
      limit: LIMITS.pageLength,
      before,
    });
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
async function chooseAtHub(
  link: Link,
  signIn: SignIn,
  thing: Hold | Move,
  { action, text, option, forMs, step, instance }: TeamChoice,
): Promise<boolean> {
  const { rows } = link;
  const item = { project: rows.name, id: hubIdOf(thing), text };
  const before = rows.of(thing);
  if (before && !isOpenRow(before)) return false;
  if (action === 'uphold') await askHub(signIn, 'POST /v1/uphold', item);
  else
    await askHub(signIn, 'POST /v1/let-go', {
      ...item,
      action,
      option,
      forMs: forMs && Math.ceil(forMs),
      step,
      instance,
    });
  await link.receives(() => rows.of(thing)?.choice?.id !== before?.choice?.id);
  return true;
}

export class Choices {
  readonly #state: State;
  readonly #members: Members;
  readonly #people: People;

  constructor(state: State, members: Members, people: People) {
    this.#state = state;
    this.#members = members;
    this.#people = people;
  }

  awaitsChoice(thing: Hold | Move): boolean {
    const link = this.#members.linkOf(projectOf(thing));
    const row = link?.session && this.#people.at(link.rows.hub) && link.rows.of(thing);
    return row ? isOpenRow(row) : false;
  }

  awaitingChoice(): { holds: Hold[]; moves: Move[] } {
    const tables = this.#members.links.map(({ rows }) => rows);
    const holds = tables.flatMap((rows) => [...rows.holds.keys()].flatMap((id) => rows.holdsHere(id)));
    const moves = tables.flatMap((rows) => [...rows.moves.keys()].flatMap((id) => rows.movesHere(id)));
    return {
      holds: holds.filter((hold) => hold.released && this.awaitsChoice(hold)).sort((a, b) => a.order - b.order),
      moves: moves.filter((move) => move.resolution && this.awaitsChoice(move)).sort((a, b) => a.made.seq - b.made.seq),
    };
  }

  async atStake(holds: Hold[]): ReturnType<Team['atStake']> {
    for (const hold of holds) {
      const link = this.#members.linkOf(projectOf(hold));
      const row = link?.rows.holds.get(hubIdOf(hold));
      if (!link || !row) continue;
      const releases = [row.pass?.takenBy && !row.pass.open?.length ? undefined : row.pass, row.lifted, row.claim];
      releases.push(...(row.ownPasses ?? []).filter(({ steps, used }) => steps.some((step) => !used.includes(step))));
      if (releases.some((each) => each && link.rows.msLeft(each) > 0)) return 'released';
      if (!row.ask) continue;
      // Only a person may read the team's instances.
      const signIn = this.#people.at(link.rows.hub);
      const live = signIn && (await liveAt(link, signIn).catch(() => undefined));
      if (!live) return 'unknown';
      if (live.some(({ asks }) => asks?.some((ask) => ask.holds.includes(row.id)))) return 'blocked';
    }
    return undefined;
  }

  async submit<Thing extends Hold | Move>(
    things: Thing[],
    choice: TeamChoice,
  ): Promise<{ left: Thing[]; warnings: string[] }> {
    const left: Thing[] = [];
    const warnings: string[] = [];
    const done: [Link, Thing][] = [];
    const inReach = new Map<Link, boolean>();
    for (const thing of things) {
      const link = this.#concerned(thing);
      const signIn = link && this.#people.at(link.rows.hub);
      if (link && signIn && !inReach.has(link)) inReach.set(link, await link.flush(ONLINE_PATIENCE_MS));
      if (link && signIn && inReach.get(link)) {
        const spared = choice.sparesOthers && (await sparedWarning(link, signIn, thing));
        if (spared) warnings.push(spared);
        else if (await chooseAtHub(link, signIn, thing, choice)) done.push([link, thing]);
        continue;
      }
      left.push(thing);
      // An uphold only tightens, so the machine's own word carries it.
      if (link && choice.action !== 'uphold') warnings.push(this.#alone(link, thing));
    }
    const deadline = performance.now() + ONLINE_PATIENCE_MS;
    const words = choice.action === 'once' ? 'one pass for the whole team, on offer' : ACTIONS[choice.action].done;
    for (const [link, thing] of done) {
      const row = link.rows.holds.get(hubIdOf(thing));
      const own = row?.ownPasses?.find(({ id }) => id === row.choice?.id);
      const given = own ? `one pass for ${brief(holderNames([own]))} alone` : words;
      const reach = await coverageSentence(link, hubIdOf(thing), given, deadline);
      const { lost, applied, machine } = link.rows.moves.get(hubIdOf(thing)) ?? {};
      const first =
        lost &&
        applied &&
        `${applied.by} had ${applied.how} it on ${machine?.name}${applied.text ? `: ${applied.text}` : ''}`;
      warnings.push(first ? `that came too late for the agent, because ${brief(first)}` : reach);
    }
    return { left, warnings: [...new Set(warnings)] };
  }

  async replace(old: Hold, holds: Hold[]): Promise<string[]> {
    if (!this.#concerned(old)) return [];
    if (holds.some(whyKept)) return [`${nameOf(old)} still binds the rest of the team`];
    return this.submit([old], { action: 'release' }).then(
      ({ warnings }) => warnings,
      (error: unknown) => [`${nameOf(old)} is released on this machine alone: ${messageOf(error)}`],
    );
  }

  async pause(call: Requester, target: Target, text?: string): Promise<{ move: Move; warnings: string[] } | undefined> {
    call.person();
    const found = await this.#elsewhere(call, target);
    if (!found) return undefined;
    const { link, instances } = found;
    const [{ id, machine, task }] = instances;
    await this.#order(link, 'pause', instances[0], text);
    const paused = (): Move | undefined =>
      link.rows
        .openHere()
        .moves.find(
          (move) =>
            move.made.move === 'pause' &&
            (move.made.instance === id || (task && this.#state.tasks.get(move.task)?.name === task)),
        );
    await link.receives(paused);
    const move = paused() as Move;
    const deadline = performance.now() + ONLINE_PATIENCE_MS;
    return {
      move,
      warnings: [
        task ? await coverageSentence(link, hubIdOf(move), 'paused', deadline) : `paused on ${brief(machine.name)}`,
      ],
    };
  }

  /** A task that waits or is locked is stopped as a whole. Else the machine that has the instance is asked. */
  async stop(call: Requester, target: Target): Promise<string[] | undefined> {
    const [state, { id }] = [this.#state, target];
    const { project } = call.place(target.cwd);
    const blockers = openMoves(state)
      .filter((move) => (id === undefined ? endsWithStop(move) : standstillOf(move)) && this.#concerned(move))
      .map((move) => ({ ...ofMove(state, move), ids: [move.made.id] }));
    const moves = fitting(blockers, project, id).map(({ thing }) => thing);
    const here = fitting(liveInstances(state).map(ofInstance), project, id);
    const [first] = moves;
    const isOneTask =
      first && [...moves, ...here.map(({ thing }) => thing.launch)].every(({ task }) => task === first.task);
    const link = isOneTask ? this.#concerned(first) : undefined;
    const signIn = link && this.#people.at(link.rows.hub);
    if (first && link && signIn && (await link.flush(ONLINE_PATIENCE_MS))) {
      if (moves.some(endsWithStop)) return (await this.submit(moves.filter(endsWithStop), { action: 'stop' })).warnings;
      // A lock outlasts a stop, so nothing is chosen about it.
      const { stops } = await askHub(signIn, 'GET /v1/item', { project: link.rows.name, id: hubIdOf(first) });
      if (stops?.length) return this.#stopEach(link, stops);
    }
    const found = await this.#elsewhere(call, target);
    return found && this.#stopEach(found.link, found.instances);
  }

  async #stopEach(link: Link, instances: TeamInstance[]): Promise<string[]> {
    await Promise.all(instances.map((each) => this.#order(link, 'stop', each)));
    return instances.map((each) => `instance ${shortId(each.id)} is stopped on ${brief(each.machine.name)}`);
  }

  /** The link of a hold or move that is not this machine's alone. */
  #concerned(thing: Hold | Move): Link | undefined {
    const link = this.#members.linkOf(projectOf(thing));
    if (isHold(thing)) return link?.rows.of(thing) || !whyKept(thing) ? link : undefined;
    if (thing.made.honor) return undefined;
    return isFromElsewhere(thing) || isObjection(thing) || moveIsTeamsToEnd(this.#state, thing) ? link : undefined;
  }

  #alone(link: Link, thing: Hold | Move): string {
    const isSignedIn = this.#people.at(link.rows.hub) !== undefined;
    const why = isSignedIn ? downSentence(link) : 'nobody is signed in';
    const signIn = isSignedIn ? 'once the hub is back' : 'after `agency-hold hub login`';
    if (!isHold(thing) && standstillOf(thing) && !moveIsTeamsToEnd(this.#state, thing)) {
      const where = `${nameOf(thing)} waits on ${brief(thing.made.by.machine ?? 'another machine')}`;
      throw new Failure(`nothing was changed: ${where}, and ${why}; try again ${signIn}`, 'refused');
    }
    return `this is for this machine alone, because ${why}; for the whole team, run \`agency-hold hub confirm\` ${signIn}`;
  }

  /** The running instances of other machines that are meant, when none here is. */
  async #elsewhere(
    call: Requester,
    { cwd, id }: Target,
  ): Promise<{ link: Link; instances: [TeamInstance, ...TeamInstance[]] } | undefined> {
    const { project } = call.place(cwd);
    const link = this.#members.linkOf(project);
    const signIn = link && this.#people.at(link.rows.hub);
    if (
      !link ||
      !signIn ||
      id === undefined ||
      fitting(liveInstances(this.#state).map(ofInstance), project, id).length > 0
    )
      return undefined;
    const candidates = (await liveAt(link, signIn)).map((thing): Candidate<TeamInstance> => {
      const label = (): string => `instance ${shortId(thing.id)} on ${brief(thing.machine.name)}`;
      return { thing, project, ids: [thing.id], taskName: thing.task, label };
    });
    if (fitting(candidates, project, id).length === 0) return undefined;
    const group = (thing: TeamInstance): unknown => (thing.task === id ? id : thing);
    return { link, instances: choose(candidates, project, id, { what: 'running instance', lister: 'status', group }) };
  }

  async #order(
    link: Link,
    kind: 'pause' | 'stop',
    { id: instance, machine }: TeamInstance,
    text?: string,
  ): Promise<void> {
    const [signIn, project] = [this.#people.at(link.rows.hub) ?? link.address, link.rows.name];
    let order = await askHub(signIn, 'POST /v1/orders', { project, kind, instance, text });
    const patience = AbortSignal.timeout(ORDER_PATIENCE_MS);
    try {
      // The stream's first message comes at once, so an outcome that is already there is not missed.
      for await (const _ of followHub(signIn, 'GET /v1/live', {}, patience)) {
        order = await askHub(signIn, 'GET /v1/order', { project, id: order.id });
        if (order.outcome) break;
      }
    } catch (error) {
      if (!patience.aborted) throw error;
    }
    const what = `${kind} instance ${shortId(instance)}`;
    if (!order.outcome)
      throw new Failure(
        `${brief(machine.name)} is asked to ${what}, and has not confirmed it; it will when it is back`,
        'unconfirmed',
      );
    if (order.outcome.error)
      throw new Failure(`${brief(machine.name)} could not ${what}: ${brief(order.outcome.error)}`);
  }
}
