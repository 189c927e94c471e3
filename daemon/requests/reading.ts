import { existsSync } from 'node:fs';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { ownInstall } from '../../client/install.ts';
import type { CommandView, InstanceRecord, Shown } from '../../client/views.ts';
import { shortId } from '../../platform/clock.ts';
import { Failure, messageOf } from '../../platform/failure.ts';
import { transcriptFile } from '../../platform/paths.ts';
import { allInstances } from '../../policy/state/history.ts';
import {
  type Hold,
  type Instance,
  type InstanceSummary,
  type Move,
  moveOfHold,
  movesOf,
  openMoves,
} from '../../policy/state/state.ts';
import { unsupervisedHosts } from '../instances/unsupervised.ts';
import type { Place } from '../project.ts';
import { type Candidate, choose, everyInstance, ofHold, ofMove } from './choose.ts';
import type { Handlers, RequestContext } from './context.ts';
import { commandBatches } from './log.ts';
import { holdsOfMove, holdView, inbox, instanceView, moveView, openHolds } from './views.ts';

const INSTALL = ownInstall();
const RECENTLY_ENDED = 10;
const SHOWN_COMMANDS = 50;
const UNSEEN_IN_INBOX: ReadonlySet<string> = new Set(['denied', 'launch', 'start', 'delivered', 'fault']);

type Thing = Hold | Move | InstanceSummary;

async function problems(call: RequestContext, place: Place, instances: Instance[]): Promise<string[]> {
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
    ...holdsFiles.problems(place.project),
    ...ledger.recentFaults(),
    ...weaker,
  ];
  return [...new Set(all.filter((problem) => problem !== undefined))];
}

async function recordOf(call: RequestContext, instance: Instance): Promise<InstanceRecord> {
  const moves = movesOf(call.state, instance.launch.task).filter(({ made }) => made.instance === instance.id);
  let commands: CommandView[] = [];
  let commandCount = 0;
  for (const batch of commandBatches(call.core, instance.id)) {
    const own = batch.filter(({ housekeeping }) => !housekeeping);
    commandCount += own.length;
    commands = [...commands, ...own].slice(-SHOWN_COMMANDS);
    await yieldTurn();
  }
  const { project } = instance.launch;
  const endedAt = instance.end?.at;
  const wasOpen = (hold: Hold): boolean =>
    hold.project === project &&
    endedAt !== undefined &&
    hold.at <= endedAt &&
    (!hold.released || hold.released.at > endedAt);
  const transcript = transcriptFile(call.core.home, instance.id);
  return {
    instance: instanceView(call.state, instance),
    note: moves.findLast(({ made }) => made.move === 'archive')?.made.text,
    moves: moves.map((move) => moveView(call.state, move)),
    holds: (instance.end ? [...call.state.holds.values()].filter(wasOpen) : openHolds(call.state, project)).map(
      holdView,
    ),
    commands,
    commandCount,
    git: instance.git,
    transcript: existsSync(transcript) ? transcript : undefined,
  };
}

/** With no ID: the one thing that waits, else the one hold, else the one instance. */
function showable({ state, core }: RequestContext, project: string, id: string | undefined): Candidate<Thing>[] {
  const moveAlone = (move: Move): Candidate<Thing> => ({
    ...ofMove(state, move),
    ids: [move.made.id],
    taskName: undefined,
  });
  const instances = (): Candidate<Thing>[] => everyInstance(core.ledger);
  if (id !== undefined) {
    const holds = [...state.holds.values()].filter(({ placed }) => placed.id.startsWith(id));
    const moves = [...state.moves.values()].filter(({ made }) => made.id.startsWith(id));
    return [...holds.map(ofHold), ...moves.map(moveAlone), ...instances()];
  }
  const moves = openMoves(state).filter(({ made }) => made.project === project);
  const holds = openHolds(state, project).filter(({ move }) => !move || !state.openMoves.has(move));
  return moves.length + holds.length > 0 ? [...moves.map(moveAlone), ...holds.map(ofHold)] : instances();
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
    await call.core.fleet.endAbandoned();
    const instances = allInstances(call.state).filter(({ project }) => all || project === place.project);
    const waiting = new Set(openMoves(call.state).map(({ made }) => made.instance));
    const recent = new Set(instances.filter(({ endedAt }) => endedAt).slice(-RECENTLY_ENDED));
    const shown = instances
      .filter((each) => !each.endedAt || waiting.has(each.id) || recent.has(each))
      .flatMap(({ id }) => call.core.ledger.findInstance(id) ?? []);
    const hubs = call.core.team?.views(all ? undefined : place.project) ?? [];
    return {
      warnings: unsupervisedHosts(call.core, all ? undefined : place.project),
      problems: [...(await problems(call, place, shown)), ...hubs.flatMap((hub) => hub.problems)],
      hubs: hubs.length > 0 ? hubs : undefined,
      faults: call.core.ledger.recentFaults(),
      daemon: call.core.facts,
      instances: shown.map((each) => instanceView(call.state, each)),
      waiting: inbox(call.state, all ? undefined : place.project),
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
    return (released ? [...call.state.holds.values()].filter(isListed) : [...open]).map(holdView);
  },

  async show({ cwd, id }, call): Promise<Shown> {
    if (id?.startsWith('built-in'))
      throw new Failure('that hold is built in: it keeps an agent from acting as a person, and cannot be released');
    const place = call.readingPlace(cwd);
    const { project } = place;
    await call.refreshIfReadable(place);
    const [thing] = choose(showable(call, project, id), project, id, {
      what: 'hold, move or instance',
      lister: 'status',
    });
    if ('placed' in thing) {
      const move = moveOfHold(call.state, thing);
      return { kind: 'hold', hold: holdView(thing), move: move && moveView(call.state, move) };
    }
    if ('made' in thing)
      return { kind: 'move', move: moveView(call.state, thing), holds: holdsOfMove(call.state, thing).map(holdView) };
    return { kind: 'instance', ...(await recordOf(call, call.core.ledger.instance(thing.id))) };
  },

  inbox: (_, { state }) => inbox(state),

  watch(_, call) {
    let due: NodeJS.Timeout | undefined;
    const announce = (): void => {
      due = undefined;
      call.peer.send({ event: 'changed' });
    };
    const SETTLE_MS = 10;
    call.onHangup(
      call.core.ledger.subscribe(({ kind }) => {
        if (!due && !UNSEEN_IN_INBOX.has(kind)) due = setTimeout(announce, SETTLE_MS);
      }),
    );
    return null;
  },
};
