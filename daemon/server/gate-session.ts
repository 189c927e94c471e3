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
import {
  CALLER_FIELDS,
  frameReader,
  readCaller,
  readEnvironment,
  readProcesses,
  recordsOf,
} from '../instances/frames.ts';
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

type Receiver = (fields: string[]) => void;

function fileEffects(fields: string[]): Effect[] {
  return recordsOf<[string, string, string]>(fields, 3).map(([given, path, identity], at, all) => {
    const [isReadWrite, isTimesOnly, isListed] = [given === 'read-write', given === 'times', given === 'read-listed'];
    const operation = (isReadWrite ? 'write' : isTimesOnly ? 'mode' : isListed ? 'read' : given) as FileOperation;
    const [previous, source] = all[at - 1] ?? [];
    const from = operation === 'rename-onto' && previous === 'rename-from' ? source : undefined;
    return {
      layer: 'file',
      operation,
      path,
      identity: identity || undefined,
      from,
      isReadWrite,
      isTimesOnly,
      isListed,
    };
  });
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

/** The frame that answers a call. */
function replyTo(supervision: Supervision, fields: string[], answer: Answer): (string | number)[] {
  const [type, call = ''] = fields;
  if (!answer.allowed) {
    const isTold = answer.manner !== 'quiet' && answer.message !== '';
    return ['refuse', call, answer.manner, isTold ? `${answer.message}\n` : ''];
  }
  const { diversion, isWatched, cache, terms } = answer;
  if (diversion && 'errno' in diversion) return ['fail', call, diversion.errno];
  if (diversion) return ['redirect', call, diversion.relay.address, diversion.relay.port, diversion.relay.ticket];
  if (isWatched) return ['allow', call, 'connections'];
  if (cache) return ['allow', call, 'cache'];
  if (type === 'exec' && awaitsExit(supervision, readCaller(fields, 2), argvOf(fields.slice(BODY))))
    return ['allow', call, 'outcome'];
  return terms ? ['allow', call, 'remember', ...terms] : ['allow', call];
}

/** Takes in a holds file that the gate has found. False if it is too early for that. */
async function takeHoldsFile({ services, where, launchEnvironment }: Supervision, folder: string): Promise<boolean> {
  if (!isProjectsHoldsFile(folder)) return true;
  const place = services.binding.projects.placeOf(folder);
  const isOwn = place.project === where.project && Object.keys(launchEnvironment).length > 0;
  return services.binding.onVisit(place, isOwn ? launchEnvironment : undefined);
}

function noteOwnRefusal(supervision: Supervision, [, pid, cause = '', detail = '']: string[]): void {
  if (!isNews(supervision, `${pid} ${cause}`, REPEAT_MS)) return;
  journalRefusal(supervision, 'gate', { holds: [], recognised: detail, cause });
  if (cause !== 'unreadable') return;
  // The gate can reach that process's stderr no more than its memory.
  const fix = system.cannotFollowUsers(supervision.instance.launch.shim.pid)
    ? `root may not read a program that has changed its user; ${OTHER_USERS.fix}`
    : 'it may be execute-only, or run as another user; make it readable, or run it outside the instance';
  tellInstead(
    supervision,
    `a call by process ${pid} (${detail}) was refused, because the gate cannot read it while something is held: ${fix}`,
  );
}

/** The agent's own exec is not asked about, and its exit code comes in the last frame. */
function noteStart(supervision: Supervision, pid: number): void {
  supervision.setAgent(pid);
  if (supervision.roles.agent) awaitsExit(supervision, supervision.roles.agent, []);
}

function hearExit(supervision: Supervision, pid: number, code: number): void {
  noteExit(supervision, pid, code);
  hearPutOff(supervision, pid, code);
}

function noteEnd(fleet: Fleet, supervision: Supervision, fields: string[]): void {
  const [, how, number] = fields;
  const { agent } = supervision.roles;
  if (agent && how !== 'signal') hearExit(supervision, agent.pid, Number(number));
  const exit = how === 'signal' ? { signal: signalName(Number(number)) } : { code: Number(number) };
  const fault = isAlive(supervision.instance.launch.shim) ? undefined : 'its shim died';
  const leftovers = readProcesses(fields, 3).map(processView);
  const record = (): void => fleet.recordEnd(supervision, { exit, fault, leftovers });
  const sudoEndings = [...sudoGatesOf(supervision).values()].flatMap(({ link }) => link?.request('end') ?? []);
  if (sudoEndings.length === 0) record();
  else void Promise.allSettled(sudoEndings).then(record);
}

/** Takes the frames after `hello`. `sudoGate` is set when they are from the gate of a sudo command. */
function receiver(fleet: Fleet, supervision: Supervision, link: GateLink, sudoGate?: ProcessId): Receiver {
  /** The holds files that the gate has found and that are being read, by the gate's keys. */
  const readings = new Map<string, Promise<unknown>>();
  return (fields) => {
    const [type, first = ''] = fields;
    if (type === 'ran') {
      const [cwd = '', path = ''] = fields.slice(BODY, BODY + 2);
      const exec = { caller: readCaller(fields, 2), cwd, path, argv: fields.slice(BODY + 2) };
      supervision.list(exec, supervision.roles.classify(exec), false, Number(first));
    } else if (type === 'exec' || type === 'file' || type === 'connect' || type === 'socket' || type === 'listener') {
      const judge = (): Promise<void> =>
        judgeCall(supervision, fields).then(
          (answer) => link.send(...replyTo(supervision, fields, answer)),
          (error: unknown) => {
            if (!isWaiting(error)) throw error;
            link.send('refuse', first, 'again', '');
          },
        );
      void (readings.size === 0 ? judge() : Promise.all(readings.values()).then(judge));
    } else if (type === 'changing') {
      link.send('allow', first);
      fleet.traces.of(supervision.instance).noteChange();
    } else if (type === 'found') {
      const [, , folder] = fields;
      if (folder === undefined || readings.has(first)) return;
      const reading = takeHoldsFile(supervision, folder)
        .then((isTaken) => isTaken && link.send('read', first))
        .catch((error: unknown) => supervision.fault(messageOf(error)))
        .finally(() => readings.delete(first));
      readings.set(first, reading);
    } else if (type === 'started') {
      if (!sudoGate) noteStart(supervision, Number(first));
    } else if (type === 'exited') hearExit(supervision, Number(first), Number(fields[3]));
    else if (type === 'refused') noteOwnRefusal(supervision, fields);
    else if (type === 'untold') tellInstead(supervision, first.trimEnd());
    else if (type === 'unseen') supervision.tellShim(refusalAlert(first.trimEnd()));
    else {
      if (type === 'ended' && sudoGate) sudoGatesOf(supervision).delete(sudoGate.pid);
      else if (type === 'ended') noteEnd(fleet, supervision, fields);
      link.receive(fields);
    }
  };
}

function joinSudoGate(
  fleet: Fleet,
  supervision: Supervision,
  socket: Socket,
  gate: ProcessId,
  [frozen, relayId = '']: string[],
): Receiver {
  const link = new GateLink(socket);
  const [pid = 0, start = 0] = relayId.split(':').map(Number);
  const gates = sudoGatesOf(supervision);
  gates.set(gate.pid, { ...gate, relay: { pid, start }, link });
  supervision.changed();
  // Before its first policy, which would start the command.
  if (supervision.frozen) link.request('freeze').catch(() => {});
  socket.once('close', () => {
    const known = gates.get(gate.pid);
    if (known?.link !== link) return;
    known.link = undefined;
    supervision.fault("a sudo command's gate went away, so that command's processes may still run; check with `ps`");
  });
  void fleet.confirmInTrees([supervision], async (_, enforcer) => {
    await applyPolicy(supervision, enforcer, true);
    if (frozen === '1' && !supervision.frozen) await link.request('thaw');
  });
  return receiver(fleet, supervision, link, gate);
}

/** Only the shim's own child is taken for the instance's gate, and only its descendant for a sudo command's. */
function greet(fleet: Fleet, socket: Socket, identity: Identity, hello: string[]): Receiver {
  const [type, id = '', agent, frozen = '', relay] = hello;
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
  return receiver(fleet, supervision, link);
}

/** Returns what takes the connection's bytes. That throws on any that no gate would send. */
export function serveGate(fleet: Fleet, socket: Socket, identify: () => Identity): (chunk: Buffer) => void {
  let receive: Receiver | undefined;
  return frameReader((fields) => {
    if (receive) receive(fields);
    else receive = greet(fleet, socket, identify(), fields);
  });
}
