import { existsSync } from 'node:fs';
import { ownInstall } from '../../client/install.ts';
import type { CommandView, HoldView, InstanceRecord, Shown } from '../../client/views.ts';
import { type Hold, type Instance, lookUp, type Move, moveOfHold, movesBy, openMoves } from '../../model/state.ts';
import { Failure, messageOf } from '../../platform/failure.ts';
import { transcriptFile } from '../../platform/paths.ts';
import { shortId } from '../../platform/short-id.ts';
import { unsupervisedHosts } from '../instances/unsupervised.ts';
import { paced } from '../pace.ts';
import type { WorkingTree } from '../project.ts';
import { allOpenHolds } from '../projects/listed.ts';
import { whyUnreadable } from '../projects/unreadable-holds.ts';
import { unreadIn } from '../wire/unread.ts';
import { chooseAsk } from './asks.ts';
import { type Candidate, choose } from './choose.ts';
import type { Handlers, RequestContext } from './context.ts';
import { commandBatches } from './log.ts';
import { candidateFor, holdsAndMovesStarting, holdsEverIn, instancesMeant, lastEnded, type Named } from './past.ts';
import { holdsOfMove, holdView, inbox, instanceView, moveView, openHolds } from './views.ts';

const INSTALL = ownInstall();
const RECENTLY_ENDED = 10;
const SHOWN_COMMANDS = 50;
const GIT_PATIENCE_MS = 3000;
/** One command may leave several records. */
const ONE_CHANGE_MS = 10;
const UNSEEN_IN_INBOX: ReadonlySet<string> = new Set(['denied', 'launch', 'start', 'delivered', 'fault']);

async function problems(call: RequestContext, place: WorkingTree, instances: Instance[]): Promise<string[]> {
  const { ledger, fleet, holdsFiles } = call.core;
  const { journal } = ledger;
  const unread = await call.refresh(place).then(
    () => [],
    (error: unknown) => [messageOf(error)],
  );
  journal.inspect();
  const weaker = fleet
    .of(instances)
    .map(({ instance, backend: { weakness } }) => weakness && `instance ${shortId(instance.id)} ${weakness}`);
  const unwritten =
    journal.writeError &&
    `the journal cannot be written (${journal.writeError}), so holds, moves and releases fail; make room on its disk, or make it writable`;
  const all = [
    ledger.damageReport(),
    unwritten,
    ...unread,
    // Each of these keeps every step from being judged, until a person releases it.
    ...allOpenHolds(call.state).map(({ placed }) => whyUnreadable(placed)),
    ...holdsFiles.problems(place.project),
    ...ledger.recentFaults(),
    ...weaker,
  ];
  return [...new Set(all.filter((problem) => problem !== undefined))];
}

async function recordOf(call: RequestContext, instance: Instance): Promise<InstanceRecord> {
  const moves = movesBy(call.state, instance);
  let commands: CommandView[] = [];
  let commandCount = 0;
  for await (const batch of paced(commandBatches(call.core, instance.id))) {
    const own = batch.filter(({ housekeeping }) => !housekeeping);
    commandCount += own.length;
    commands = [...commands, ...own].slice(-SHOWN_COMMANDS);
  }
  const { project } = instance.launch;
  const endedAt = instance.end?.at;
  const wasOpen = (hold: Hold): boolean =>
    hold.project === project &&
    endedAt !== undefined &&
    hold.at <= endedAt &&
    (!hold.released || hold.released.at > endedAt);
  const holds = instance.end
    ? await holdsEverIn(call.core.ledger, [project], (hold) => wasOpen(hold) && holdView(hold), instance.end.seq)
    : openHolds(call.state, project).map(holdView);
  const transcript = transcriptFile(call.core.home, instance.id);
  return {
    instance: instanceView(call.state, instance),
    note: moves.findLast(({ made }) => made.move === 'archive')?.made.text,
    moves: moves.map((move) => moveView(call.state, move)),
    holds,
    commands,
    commandCount,
    git: instance.git,
    summary: await call.core.fleet.traces.summaryOf(instance, GIT_PATIENCE_MS),
    transcript: existsSync(transcript) ? transcript : undefined,
  };
}

/** With no ID: the one thing that waits, else the one hold, else the one instance. */
async function showable({ state, core }: RequestContext, project: string, id?: string): Promise<Candidate<Named>[]> {
  const { ledger } = core;
  if (id !== undefined)
    return (await holdsAndMovesStarting(ledger, id)).concat(await instancesMeant(ledger, project, id));
  const moves = openMoves(state).filter(({ made }) => made.project === project);
  const holds = openHolds(state, project).filter(({ move }) => !move || !state.openMoves.has(move));
  if (moves.length + holds.length === 0) return instancesMeant(ledger, project);
  return [
    ...moves.map(({ made }) => candidateFor(ledger, { kind: 'moves', id: made.id })),
    ...holds.map(({ placed }) => candidateFor(ledger, { kind: 'holds', id: placed.id })),
  ];
}

export const readingOps: Handlers<'ping' | 'project' | 'status' | 'list' | 'show' | 'inbox' | 'watch'> = {
  ping: (_, { core }) => ({
    ...core.facts,
    install: ownInstall()?.changedAt === INSTALL?.changedAt ? INSTALL : undefined,
  }),

  project({ cwd }, call) {
    return call.readingPlace(cwd).project;
  },

  async status({ cwd, all }, call) {
    const place = call.readingPlace(cwd);
    const only = all ? undefined : place.project;
    await call.core.fleet.endAbandoned();
    const recent = await lastEnded(call.core.ledger, RECENTLY_ENDED, only);
    const waiting = openMoves(call.state).map(({ made }) => made.instance);
    const ids = new Set([...call.state.liveInstances, ...waiting, ...recent.map(({ id }) => id)]);
    const shown = lookUp(call.state.instances, ids)
      .filter(({ launch }) => all || launch.project === place.project)
      .sort((a, b) => a.launch.seq - b.launch.seq);
    const hubs = call.core.team.views(only);
    const unread = call.core.fleet
      .of(shown)
      .flatMap((each) => unreadIn(each).map((one) => ({ instance: each.instance.id, ...one })));
    return {
      unread: unread.length > 0 ? unread : undefined,
      warnings: unsupervisedHosts(call.core, only),
      problems: [...(await problems(call, place, shown)), ...call.core.team.problems(only)],
      hubs: hubs.length > 0 ? hubs : undefined,
      faults: call.core.ledger.recentFaults(),
      daemon: call.core.facts,
      instances: shown.map((each) => instanceView(call.state, each)),
      waiting: inbox(call.state, only),
    };
  },

  async list({ cwd, released }, call) {
    const place = call.readingPlace(cwd);
    call.core.ledger.requireIntact('the holds cannot be listed for certain');
    await call.refresh(place);
    // An agent that has gone into another project is bound by that one's holds too.
    const projects = [place.project, call.core.binding.projects.placeOf(cwd).project];
    const open = new Set(projects.flatMap((project) => openHolds(call.state, project)));
    const isListed = (hold: Hold): boolean =>
      open.has(hold) || hold.placed.everywhere === true || projects.includes(hold.project);
    if (released) return holdsEverIn(call.core.ledger, projects, (hold) => isListed(hold) && holdView(hold));
    const views: HoldView[] = [];
    for await (const hold of paced(open)) views.push(holdView(hold));
    return views;
  },

  async show({ cwd, id }, call): Promise<Shown> {
    if (id?.startsWith('built-in'))
      throw new Failure('that hold is built in: it keeps an agent from acting as a person, and cannot be released');
    const place = call.readingPlace(cwd);
    const { project } = place;
    await call.refreshIfReadable(place);
    const named = (id && chooseAsk(call, project, id)?.holds[0]) || id;
    const [chosen] = choose(await showable(call, project, named), project, named, {
      what: 'hold, move or instance',
      lister: 'status',
    });
    const thing = call.state[chosen.kind].get(chosen.id) as Hold | Move | Instance;
    if ('placed' in thing) {
      const move = moveOfHold(call.state, thing);
      return { kind: 'hold', hold: holdView(thing), move: move && moveView(call.state, move) };
    }
    if ('made' in thing)
      return { kind: 'move', move: moveView(call.state, thing), holds: holdsOfMove(call.state, thing).map(holdView) };
    return { kind: 'instance', ...(await recordOf(call, thing)) };
  },

  inbox: (_, { state }) => inbox(state),

  watch(_, call) {
    let due: NodeJS.Timeout | undefined;
    const announce = (): void => {
      due = undefined;
      call.peer.send({ event: 'changed' });
    };
    call.onHangup(
      call.core.ledger.subscribe(({ kind }) => {
        if (!due && !UNSEEN_IN_INBOX.has(kind)) due = setTimeout(announce, ONE_CHANGE_MS);
      }),
    );
  },
};
