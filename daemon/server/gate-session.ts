// One connection from a gate: its frames, as docs/gate-protocol.md defines them.
import type { Socket } from 'node:net';
import { isWaiting, messageOf } from '../../platform/failure.ts';
import { isAlive, type ProcessId, sameProcess } from '../../platform/processes.ts';
import { OTHER_USERS } from '../../platform/pure/other-users.ts';
import { signalName } from '../../platform/signal-name.ts';
import { system } from '../../platform/system.ts';
import type { FileOperation } from '../../policy/types.ts';
import { isNews, journalRefusal } from '../decisions/answer.ts';
import {
  type Answer,
  type Effect,
  hearPutOff,
  judgeConnection,
  judgeEffects,
  judgeExec,
  tellInstead,
} from '../decisions/calls.ts';
import { awaitsExit, noteExit } from '../decisions/refunds.ts';
import { processView } from '../instances/enforcer.ts';
import type { Fleet } from '../instances/fleet.ts';
import { CALLER_FIELDS, frameReader, readCaller, readEnvironment, readProcesses } from '../instances/frames.ts';
import { GateLink } from '../instances/gate-link.ts';
import { findSudoGates, Gates, sudoGatesOf } from '../instances/gates.ts';
import { applyPolicy } from '../instances/stopping.ts';
import type { Supervision } from '../instances/supervision.ts';
import { noteAgentAtWork } from '../pace.ts';
import { isProjectsHoldsFile } from '../projects/visits.ts';
import { judgeListener } from '../wire/build-daemons.ts';
import type { Opening } from '../wire/redirect.ts';
import { refusalAlert } from '../words/alerts.ts';
import type { Identity } from './identity.ts';

/** A call's own fields follow its type, its id or time, and its caller. */
const BODY = 2 + CALLER_FIELDS;
const REPEAT_MS = 60_000;
const DEATH_CHECKS_MS = [0, 20, 200];

function fileEffects(fields: string[]): Effect[] {
  const effects: Effect[] = [];
  for (let at = 0; at + 3 <= fields.length; at += 3) {
    const [given, path = '', identity] = fields.slice(at, at + 3);
    const [isReadWrite, isTimesOnly, isListed] = [given === 'read-write', given === 'times', given === 'read-listed'];
    const operation = (isReadWrite ? 'write' : isTimesOnly ? 'mode' : isListed ? 'read' : given) as FileOperation;
    const from = operation === 'rename-onto' && fields[at - 3] === 'rename-from' ? fields[at - 2] : undefined;
    effects.push({
      layer: 'file',
      operation,
      path,
      identity: identity || undefined,
      from,
      isReadWrite,
      isTimesOnly,
      isListed,
    });
  }
  return effects;
}

function argvOf([, , , argc, ...rest]: string[]): string[] {
  return rest.slice(0, Number(argc));
}

function judgeCall(supervision: Supervision, fields: string[]): Promise<Answer> {
  const caller = readCaller(fields, 2);
  const body = fields.slice(BODY);
  noteAgentAtWork();
  if (fields[0] === 'file') return judgeEffects(supervision, caller, fileEffects(body));
  if (fields[0] === 'listener') {
    const [address = '', port, ...pids] = body;
    return judgeListener(supervision, caller, { address, port: Number(port) }, pids.map(Number));
  }
  if (fields[0] === 'connect' || fields[0] === 'socket') {
    const [address = '', second = '', opening, ...watched] = body;
    const [port, reached] = fields[0] === 'connect' ? [Number(second), address] : [0, second];
    const connection = { address, port, watchedPids: watched.map(Number) };
    return judgeConnection(supervision, caller, connection, reached, (opening || undefined) as Opening | undefined);
  }
  const [cwd = '', path = '', file = ''] = body;
  const argv = argvOf(body);
  const env = readEnvironment(body.slice(4 + argv.length));
  return judgeExec(supervision, { caller, cwd, path, file, argv, env });
}

class GateSession {
  private readonly fleet: Fleet;
  private readonly supervision: Supervision;
  private readonly link: GateLink;
  /** Set when this is the gate of a sudo command. */
  private readonly sudoGate?: ProcessId;
  /** The holds files that the gate has found and that are being read, by the gate's keys. */
  private readonly readings = new Map<string, Promise<void>>();

  constructor(fleet: Fleet, supervision: Supervision, link: GateLink, sudoGate?: ProcessId) {
    this.sudoGate = sudoGate;
    this.fleet = fleet;
    this.supervision = supervision;
    this.link = link;
  }

  receive(fields: string[]): void {
    const { supervision } = this;
    const [type, first = ''] = fields;
    if (type === 'ran') {
      const [cwd = '', path = ''] = fields.slice(BODY, BODY + 2);
      const exec = { caller: readCaller(fields, 2), cwd, path, argv: fields.slice(BODY + 2) };
      supervision.list(exec, supervision.roles.classify(exec), false, Number(first));
    } else if (type === 'exec' || type === 'file' || type === 'connect' || type === 'socket' || type === 'listener') {
      const judge = (): Promise<void> =>
        judgeCall(supervision, fields).then(
          (answer) => this.reply(fields, answer),
          (error: unknown) => {
            if (!isWaiting(error)) throw error;
            this.link.send('refuse', first, 'again', '');
          },
        );
      void (this.readings.size === 0 ? judge() : Promise.all(this.readings.values()).then(judge));
    } else if (type === 'changing') {
      this.link.send('allow', first);
      this.fleet.traces.of(supervision.instance).noteChange();
    } else if (type === 'found') {
      const [, , folder] = fields;
      if (folder === undefined || this.readings.has(first)) return;
      const reading = this.readHoldsFile(first, folder)
        .catch((error: unknown) => this.fleet.ledger.fault(messageOf(error), supervision.where))
        .finally(() => this.readings.delete(first));
      this.readings.set(first, reading);
    } else if (type === 'started') {
      if (!this.sudoGate) this.noteStart(Number(first));
    } else if (type === 'exited') this.noteExit(Number(first), Number(fields[3]));
    else if (type === 'refused') this.noteOwnRefusal(fields);
    else if (type === 'untold') tellInstead(supervision, first.trimEnd());
    else if (type === 'unseen') supervision.tellShim(refusalAlert(first.trimEnd()));
    else {
      if (type === 'ended' && this.sudoGate) sudoGatesOf(supervision).delete(this.sudoGate.pid);
      else if (type === 'ended') this.noteEnd(fields);
      this.link.receive(fields);
    }
  }

  private async readHoldsFile(key: string, folder: string): Promise<void> {
    const { services, where, launchEnvironment } = this.supervision;
    if (isProjectsHoldsFile(folder)) {
      const place = services.binding.projects.placeOf(folder);
      const isOwn = place.project === where.project && Object.keys(launchEnvironment).length > 0;
      if (!(await services.binding.onVisit(place, isOwn ? launchEnvironment : undefined))) return;
    }
    this.link.send('read', key);
  }

  private reply(fields: string[], answer: Answer): void {
    const [type, call = ''] = fields;
    if (answer.allowed && answer.diversion) {
      const { diversion } = answer;
      if ('errno' in diversion) this.link.send('fail', call, diversion.errno);
      else this.link.send('redirect', call, diversion.relay.address, diversion.relay.port, diversion.relay.ticket);
      return;
    }
    if (answer.allowed) {
      const isAwaited = (): boolean =>
        type === 'exec' && awaitsExit(this.supervision, readCaller(fields, 2), argvOf(fields.slice(BODY)));
      const rest = answer.terms ? ['remember', ...answer.terms] : [];
      this.link.send(
        'allow',
        call,
        ...(answer.isWatched ? ['connections'] : answer.cache ? ['cache'] : isAwaited() ? ['outcome'] : rest),
      );
      return;
    }
    const isTold = answer.manner !== 'quiet' && answer.message !== '';
    this.link.send('refuse', call, answer.manner, isTold ? `${answer.message}\n` : '');
  }

  private noteOwnRefusal([, pid, cause = '', detail = '']: string[]): void {
    if (!isNews(this.supervision, `${pid} ${cause}`, REPEAT_MS)) return;
    journalRefusal(this.supervision, 'gate', { holds: [], recognised: detail, cause });
    if (cause !== 'unreadable') return;
    // The gate can reach that process's stderr no more than its memory.
    const fix = system.cannotFollowUsers(this.supervision.instance.launch.shim.pid)
      ? `root may not read a program that has changed its user; ${OTHER_USERS.fix}`
      : 'it may be execute-only, or run as another user; make it readable, or run it outside the instance';
    tellInstead(
      this.supervision,
      `a call by process ${pid} (${detail}) was refused, because the gate cannot read it while something is held: ${fix}`,
    );
  }

  /** The agent's own exec is not asked about, and its exit code comes in the last frame. */
  private noteStart(pid: number): void {
    this.supervision.setAgent(pid);
    const { agent } = this.supervision.roles;
    if (agent) awaitsExit(this.supervision, agent, []);
  }

  private noteExit(pid: number, code: number): void {
    noteExit(this.supervision, pid, code);
    hearPutOff(this.supervision, pid, code);
  }

  private noteEnd(fields: string[]): void {
    const [, how, number] = fields;
    const { agent } = this.supervision.roles;
    if (agent && how !== 'signal') this.noteExit(agent.pid, Number(number));
    const exit = how === 'signal' ? { signal: signalName(Number(number)) } : { code: Number(number) };
    const fault = isAlive(this.supervision.instance.launch.shim) ? undefined : 'its shim died';
    const record = (): void =>
      this.fleet.recordEnd(this.supervision, { exit, fault, leftovers: readProcesses(fields, 3).map(processView) });
    const sudoEndings = [...sudoGatesOf(this.supervision).values()].flatMap(({ link }) => link?.end() ?? []);
    if (sudoEndings.length === 0) record();
    else void Promise.allSettled(sudoEndings).then(record);
  }
}

function joinSudoGate(
  fleet: Fleet,
  supervision: Supervision,
  socket: Socket,
  gate: ProcessId,
  [frozen, relayId = '']: string[],
): GateSession {
  const link = new GateLink(socket);
  const [pid = 0, start = 0] = relayId.split(':').map(Number);
  const gates = sudoGatesOf(supervision);
  gates.set(gate.pid, { ...gate, relay: { pid, start }, link });
  supervision.changed();
  // Before its first policy, which would start the command.
  if (supervision.frozen) link.freeze().catch(() => {});
  socket.once('close', () => {
    const known = gates.get(gate.pid);
    if (known?.link !== link) return;
    known.link = undefined;
    const message = "a sudo command's gate went away, so that command's processes may still run; check with `ps`";
    fleet.ledger.fault(message, supervision.where);
  });
  void fleet.confirm([supervision], () =>
    supervision.exclusively(async (enforcer) => {
      await applyPolicy(supervision, enforcer, true);
      if (frozen === '1' && !supervision.frozen) await link.thaw();
    }),
  );
  return new GateSession(fleet, supervision, link, gate);
}

/** Only the shim's own child is taken for the instance's gate, and only its descendant for a sudo command's. */
function greet(
  fleet: Fleet,
  socket: Socket,
  identity: Identity,
  [type, id = '', agent, frozen = '', relay]: string[],
): GateSession {
  const supervision = fleet.live.get(id);
  const [gate, ...ancestors] = identity.family;
  if (type !== 'hello' || !supervision || !gate || identity.kind === 'agent')
    throw new Error('not a gate of a live instance');
  const { launch, supervisor } = supervision.instance;
  const isBelowShim = ancestors.some((each) => sameProcess(each, launch.shim));
  if (relay && supervisor && isBelowShim && supervision.backend.hasGate)
    return joinSudoGate(fleet, supervision, socket, gate, [frozen, relay]);
  const isTheGate = supervisor ? sameProcess(gate, supervisor) : isBelowShim;
  if (!isTheGate || !supervision.backend.hasGate) throw new Error("not this instance's gate");
  if (!supervisor)
    fleet.ledger.note({ kind: 'start', ...supervision.where, supervisor: { pid: gate.pid, start: gate.start } });
  const link = new GateLink(socket);
  if (Number(agent) > 0) supervision.setAgent(Number(agent));
  supervision.frozen = frozen === '1';
  if (supervisor) findSudoGates(supervision);
  const gates = new Gates(supervision, link);
  supervision.setEnforcer(gates);
  socket.once('close', () => {
    if (supervision.enforcer === gates) supervision.setEnforcer(undefined);
    // A dying process closes its sockets a moment before it is dead.
    if (!supervision.instance.end) for (const delay of DEATH_CHECKS_MS) setTimeout(() => fleet.endAbandoned(), delay);
  });
  void fleet.takeOver(supervision);
  return new GateSession(fleet, supervision, link);
}

/** Returns what takes the connection's bytes. That throws on any that no gate would send. */
export function serveGate(fleet: Fleet, socket: Socket, identify: () => Identity): (chunk: Buffer) => void {
  let session: GateSession | undefined;
  return frameReader((fields) => {
    if (session) session.receive(fields);
    else session = greet(fleet, socket, identify(), fields);
  });
}
