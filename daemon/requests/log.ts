import { once } from 'node:events';
import { LOG_KINDS } from '../../client/log-kinds.ts';
import type { DaemonEvent, Params } from '../../client/protocol.ts';
import type { CommandView } from '../../client/views.ts';
import { RESOLUTION_OF } from '../../model/kinds.ts';
import { pathsOf } from '../../model/projects.ts';
import type { JournalRecord } from '../../model/records.ts';
import type { Instance } from '../../model/state.ts';
import { EXIT, Failure } from '../../platform/failure.ts';
import type { Core } from '../core.ts';
import { InstanceLog } from '../instances/instance-log.ts';
import { parseRecord } from '../journal/chain.ts';
import { inParts, paced } from '../pace.ts';
import { logEntry } from '../words/log.ts';
import { brief } from '../words/phrases.ts';
import type { Handlers, RequestContext } from './context.ts';
import { chooseInstance, instancesWithFolders } from './past.ts';

interface Filter extends Omit<Params<'log'>, 'instance'> {
  /** The project's path, then those that its folder has had, since a record keeps the one of its time. Absent for all. */
  paths?: string[];
  instance?: Instance;
}

/** Few enough that making and sending one event is not felt. */
const ROWS_IN_EVENT = 24;

/** An instance's commands as they are now: what is added later is left out. */
export function commandBatches({ home, fleet }: Core, instance: string): Generator<CommandView[]> {
  fleet.live.get(instance)?.commands.flush();
  const list = new InstanceLog<Omit<CommandView, 'instance'>>(home, instance, 'commands');
  const size = list.size();
  return (function* () {
    for (const batch of list.batches(size)) yield batch.map((row) => ({ ...row, instance }));
  })();
}

function isInTime({ since, until }: Filter, at: string): boolean {
  return (!since || Date.parse(at) >= Date.parse(since)) && (!until || Date.parse(at) <= Date.parse(until));
}

/** Finds the `resolve` records of the commands that leave no record of their own kind. */
const { answer, resume, unlock, override } = RESOLUTION_OF;
const RESOLVED_BY: Record<string, string> = { answer, resume, unlock, override };

function isOfKind(record: JournalRecord, kind: string): boolean {
  if (record.kind === kind) return true;
  return record.kind === 'move' ? record.move === kind : record.kind === 'resolve' && record.how === RESOLVED_BY[kind];
}

/** A record without a project concerns every project. */
function isInScope(filter: Filter, record: JournalRecord): boolean {
  const { project, instance, by } = record as { project?: string; instance?: string; by?: { instance?: string } };
  if (filter.instance) return (instance ?? by?.instance) === filter.instance.id;
  return !filter.paths || project === undefined || filter.paths.includes(project);
}

function wantsRecord(filter: Filter, record: JournalRecord): boolean {
  const hasKind = !filter.kinds?.length || filter.kinds.some((kind) => isOfKind(record, kind));
  return hasKind && isInScope(filter, record) && isInTime(filter, record.at);
}

function wantsInstance({ instance, paths }: Filter, candidate: Instance | undefined): boolean {
  return instance ? candidate?.id === instance.id : !paths || candidate?.launch.project === paths[0];
}

/** Sends the past at the reader's pace, then what came meanwhile, then each event as it comes. */
async function stream(
  call: RequestContext,
  past: Iterable<DaemonEvent>,
  follow?: (send: (event: DaemonEvent) => void) => () => void,
): Promise<void> {
  const { socket, send } = call.peer;
  let meanwhile: DaemonEvent[] | undefined = [];
  if (follow) call.onHangup(follow((event) => (meanwhile ? meanwhile.push(event) : send(event))));
  const gone = new AbortController();
  socket.once('close', () => gone.abort());
  for await (const event of paced(past)) {
    if (!socket.writable) return;
    send(event);
    if (socket.writableNeedDrain) await once(socket, 'drain', { signal: gone.signal }).catch(() => {});
  }
  for (const event of meanwhile) send(event);
  meanwhile = undefined;
}

async function streamCommands(call: RequestContext, filter: Filter): Promise<void> {
  const { core, state } = call;
  const wanted = (command: CommandView): boolean =>
    (filter.housekeeping || !command.housekeeping) && isInTime(filter, command.at);
  const isWanted = (instance: Instance | undefined): boolean => wantsInstance(filter, instance);
  const found = filter.instance ? [filter.instance.id] : await instancesWithFolders(core, isWanted);
  // A live instance's list is cut off here, since its later commands come through `follow`.
  const growing = new Map(
    [...state.liveInstances]
      .filter((id) => isWanted(state.instances.get(id)))
      .map((id) => [id, commandBatches(core, id)]),
  );
  function* past(): Generator<DaemonEvent> {
    for (const id of new Set([...found, ...growing.keys()]))
      for (const batch of growing.get(id) ?? commandBatches(core, id))
        yield { event: 'commands', commands: batch.filter(wanted) };
  }
  const follow = (send: (event: DaemonEvent) => void): (() => void) => {
    const listener = (command: CommandView): void => {
      if (wanted(command) && isWanted(state.instances.get(command.instance)))
        send({ event: 'commands', commands: [command] });
    };
    core.fleet.commands.on('command', listener);
    return () => core.fleet.commands.off('command', listener);
  };
  return stream(call, past(), filter.follow ? follow : undefined);
}

function streamRecords(call: RequestContext, filter: Filter): Promise<void> {
  const { ledger } = call.core;
  const event = (records: JournalRecord[]): DaemonEvent => ({
    event: 'log',
    entries: records.filter((record) => wantsRecord(filter, record)).map((record) => logEntry(ledger.state, record)),
  });
  function* past(): Generator<DaemonEvent> {
    for (const { lines } of ledger.journal.lines())
      for (const part of inParts(lines, ROWS_IN_EVENT)) yield event(part.flatMap((line) => parseRecord(line) ?? []));
  }
  ledger.journal.inspect();
  const follow = (send: (event: DaemonEvent) => void): (() => void) =>
    ledger.subscribe((record) => send(event([record])));
  return stream(call, past(), filter.follow ? follow : undefined);
}

export const logOps: Handlers<'log' | 'verify'> = {
  async log(params, call) {
    const unknown = params.kinds?.find((kind) => !LOG_KINDS.includes(kind));
    if (unknown !== undefined) {
      throw new Failure(`there is no kind '${brief(unknown, 40)}'; the kinds are ${LOG_KINDS.join(', ')}`, EXIT.usage);
    }
    const { project } = call.readingPlace(params.cwd);
    const instance =
      params.instance === undefined ? undefined : await chooseInstance(call.core.ledger, project, params.instance);
    const filter = { ...params, instance, paths: params.all ? undefined : pathsOf(call.state, project) };
    await (params.commands ? streamCommands(call, filter) : streamRecords(call, filter));
  },

  async verify(_, { core: { ledger } }) {
    const records = await ledger.journal.verify();
    const { damage } = ledger.journal;
    return { ok: damage.length === 0, records, problems: damage };
  },
};
