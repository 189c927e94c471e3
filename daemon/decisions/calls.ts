// Gathers the facts of each trapped call, and answers it as `decide` says.

import { statSync } from 'node:fs';
import type { ProcessId } from '../../model/records.ts';
import { readArgv } from '../../platform/processes.ts';
import { readShellArgv } from '../../platform/pure/shell-argv.ts';
import { system } from '../../platform/system.ts';
import type { Attempt, Decision } from '../../policy/attempt.ts';
import { isMoveCall, isProjectFile } from '../../policy/callers/new-work.ts';
import type { Caller, Exec, ExecRole, Role } from '../../policy/callers/roles.ts';
import { processReaderOf } from '../../policy/grammar/running.ts';
import { isLoginProbe } from '../../policy/match/login-probe.ts';
import type { Environment, Layer, Match, RunningProgram, Subject } from '../../policy/types.ts';
import { isEngineSocket } from '../containers/sockets.ts';
import { familyOf } from '../instances/gates.ts';
import { commandText, perInstance, type Supervision } from '../instances/supervision.ts';
import { type Diversion, divert, divertToEngine, type Opening } from '../wire/redirect.ts';
import { unjudgedAt } from '../wire/routes.ts';
import { refusalAlert } from '../words/alerts.ts';
import { answerAttempt, isClosed, isNews, journalRefusal, type Refusal, type Tried } from './answer.ts';
import { givenLine } from './attempts.ts';
import { needsBlank } from './blank-reads.ts';
import { callersOf, processFacts } from './process-facts.ts';
import { termsFor } from './standing-verdicts.ts';
import { type Connecting, watch, watchedRefusal } from './watched.ts';

/** A search of PATH can meet one program under several names. */
const ONE_SEARCH_MS = 1000;
const ONE_SWEEP_MS = 60_000;
const MOST_SHELLS_READ = 3;

export type Answer =
  | { allowed: true; cache?: boolean; terms?: string[]; isWatched?: boolean; diversion?: Diversion }
  | { allowed: false; manner: 'stderr' | 'line' | 'quiet' | 'outcome' | 'blank'; message: string };

export interface ExecCall extends Exec {
  file: string;
  env: Environment;
}

export type Effect = Layer<'file' | 'connect'>;

function lineageOnce(supervision: Supervision, caller: ProcessId): () => ProcessId[] {
  let known: ProcessId[] | undefined;
  return () => {
    known ??= familyOf(supervision, caller);
    return known;
  };
}

function inputOf({ services, where }: Supervision, pid: number): { stdinFile?: string; isPiped?: boolean } {
  const folder = system.descriptorFolder(pid);
  // Where the system has no folder of descriptors, looking starts a process, which is worth it only under a hold.
  if (folder === undefined && !services.binding.holdSets.watchOf(where).execs) return { isPiped: true };
  try {
    const path = folder === undefined ? system.streamOf(pid, 0) : `${folder}/0`;
    const facts = statSync(path, { throwIfNoEntry: folder === undefined });
    return facts?.isFile() ? { stdinFile: path } : { isPiped: facts?.isFIFO() || facts?.isSocket() };
  } catch {
    // An input that cannot be looked at is as unknown as a pipe.
    return { isPiped: true };
  }
}

function isShell(pid: number): boolean {
  return readShellArgv(readArgv(pid)) !== undefined;
}

/** A refusal that its caller does not get to read goes to the person now, and to the agent at its next contact. */
export function tellInstead(supervision: Supervision, message: string, offered?: string[]): void {
  supervision.tellShim(refusalAlert(message, offered));
  supervision.tellAgentLater(message, true);
}

/** Whether writing to this process's stderr could land in the middle of a host's own screen. */
function wouldGarble({ instance, roles }: Supervision, caller: Caller): boolean {
  if (roles.roleOf(caller) === 'command') return false;
  const onTerminal = system.streamOf(caller.pid, 2).startsWith('/dev/pts/');
  return instance.launch.host ? onTerminal || roles.roleOf(caller) === 'host' : onTerminal && !isShell(caller.pid);
}

/** By pid: the refusals of programs that may go on read-only or without the file, until it is known how they end. */
const putOff = perInstance(() => new Map<number, Refusal & { isTold: boolean }>());

function refuseIncidental(supervision: Supervision, caller: Caller, refusal: Refusal): Answer {
  const isAwaited = refusal.incidental !== 'cache' && !putOff(supervision).has(caller.pid);
  const isTold = isAwaited && refusal.incidental === 'scan' && !wouldGarble(supervision, caller);
  if (isAwaited) putOff(supervision).set(caller.pid, { ...refusal, isTold });
  return { allowed: false, manner: isAwaited ? 'outcome' : 'quiet', message: isTold ? refusal.message : '' };
}

/** A program that went on and then failed is taken to have needed what was refused. */
export function hearPutOff(supervision: Supervision, pid: number, exitCode: number): void {
  const refusal = putOff(supervision).get(pid);
  putOff(supervision).delete(pid);
  if (!refusal || exitCode === 0) return;
  journalRefusal(supervision, 'file', refusal);
  if (!refusal.isTold) tellInstead(supervision, refusal.message);
}

function refuse(supervision: Supervision, caller: Caller, layer: string, refusal: Refusal, asLine: boolean): Answer {
  if (refusal.incidental) return refuseIncidental(supervision, caller, refusal);
  const { holds, cause, recognised, message } = refusal;
  const key = [caller.pid, caller.start, holds, cause, layer === 'exec' ? recognised : ''].join(' ');
  const news = isNews(supervision, key, layer === 'exec' ? ONE_SEARCH_MS : ONE_SWEEP_MS);
  if (news || refusal.attempt?.isNews) journalRefusal(supervision, layer, refusal);
  // Without a gate the message is the stand-in's only way to say anything.
  if (!supervision.backend.hasGate) return { allowed: false, manner: 'stderr', message };
  if (!news) return { allowed: false, manner: 'quiet', message };
  if (asLine || !wouldGarble(supervision, caller))
    return { allowed: false, manner: asLine ? 'line' : 'stderr', message };
  tellInstead(supervision, message, refusal.offered);
  return { allowed: false, manner: 'quiet', message };
}

function shellsAbove(supervision: Supervision, caller: Caller): { argv: string[]; cwd: string }[] {
  const { execs } = supervision;
  const family = familyOf(supervision, caller);
  const shells = family.flatMap(({ pid }, at) => {
    if (!isShell(pid)) return [];
    // A script's name is relative to where it started, and a subshell has no exec of its own.
    const [started] = family.slice(at).flatMap((each) => execs.get(each.pid) ?? []);
    return { argv: readArgv(pid), cwd: started?.cwd ?? system.linkOf(pid, 'cwd') };
  });
  return [...new Map(shells.map((shell) => [shell.argv.join('\0'), shell])).values()].slice(0, MOST_SHELLS_READ);
}

/** The files that each instance's host has made for itself, and may delete again while they are empty. */
const madeByHost = perInstance(() => new Set<string>());

function hostFacts(supervision: Supervision, caller: Caller, role: Role): Attempt['host'] {
  const { profile, roles } = supervision;
  if (!profile) return undefined;
  const made = madeByHost(supervision);
  const sessionLeader = (): RunningProgram => ({ file: system.linkOf(caller.sid, 'exe'), argv: readArgv(caller.sid) });
  return { profile, role, made, sessionLeader, isSandbox: () => roles.isHostsSandbox(caller, readArgv(caller.pid)) };
}

function execSubject(supervision: Supervision, call: ExecCall, { text }: ExecRole): Subject {
  const { path, file, argv, cwd, env, caller } = call;
  if (text !== undefined) return { layer: 'text', text, cwd, env, mode: 'gate' };
  // A program that probes the login shell gives it an idle pipe, which is no input. A shell's pipe may carry some.
  const input = isLoginProbe(argv) && !isShell(caller.pid) ? {} : inputOf(supervision, caller.pid);
  const callers = processReaderOf(file) && callersOf(caller.pid);
  const descriptors = system.descriptorFolder(caller.pid);
  return { layer: 'exec', path, file, argv, cwd, env, ...input, callers, descriptors };
}

export async function judgeExec(supervision: Supervision, call: ExecCall): Promise<Answer> {
  const role = supervision.roles.classify(call);
  const tried = (): Tried => {
    const isLine = role.text !== undefined || readShellArgv(call.argv)?.text !== undefined;
    return { text: commandText(call, role), what: isLine ? 'line' : 'command' };
  };
  const lineage = lineageOnce(supervision, call.caller);
  let subject: Subject | undefined;
  const attempt: Attempt = {
    layer: 'exec',
    subjects: () => {
      subject = execSubject(supervision, call, role);
      return [subject];
    },
    inside: supervision.instance.launch.terminal,
    isHousekeeping: role.housekeeping,
    host: hostFacts(supervision, call.caller, role.role),
    lineage,
    line: () => givenLine(supervision, call, role, lineage()),
    shells: () => shellsAbove(supervision, call.caller),
    meetsStandstill: () => isClosed(supervision) && !supervision.newWork.admitsExec(call, role, lineage),
    isOnlyMoves: () => isMoveCall(call, role.text),
  };
  const { refusal, decision } = await answerAttempt(supervision, attempt, tried);
  const isRepeat = refusal && !isNews(supervision, `listed ${call.caller.pid} ${tried().text}`, ONE_SEARCH_MS);
  if (!isRepeat) supervision.list(call, role, refusal !== undefined);
  // An unknown host's shell is a line too: a spawn that fails would lose the reason, and may crash the host.
  if (refusal)
    return refuse(supervision, call.caller, 'exec', refusal, role.role === 'command' && tried().what === 'line');
  const { watched, neverMatches, matched, exemption } = decision;
  if (watched.length > 0) {
    watch(supervision, call.caller, watched);
    return { allowed: true, isWatched: true };
  }
  if (role.text !== undefined || isClosed(supervision)) return { allowed: true };
  // A probe of the login shell is examined without its input, which the gate would check.
  const isPlain = role.role === 'command' && matched.length === 0 && !exemption && !isLoginProbe(call.argv);
  const terms = isPlain && subject?.layer === 'exec' ? termsFor(supervision, subject, call.caller.sid) : undefined;
  return { allowed: true, cache: neverMatches && !terms, terms };
}

function describe(effect: Effect): Tried {
  if (effect.layer === 'file')
    return {
      text: `${effect.operation.replace('-', ' ').replace('mode', 'change the mode of')} ${effect.path}`,
      what: effect.operation === 'read' ? 'read' : 'change',
    };
  return { text: `connect to ${effect.address}${effect.port ? ` port ${effect.port}` : ''}`, what: 'connection' };
}

/** The effects are those of one call, such as both ends of a rename. */
export async function judgeEffects(supervision: Supervision, caller: Caller, effects: Effect[]): Promise<Answer> {
  const [first] = effects;
  if (!first) return { allowed: true };
  const { instance, roles, newWork } = supervision;
  const [role, lineage] = [roles.roleOf(caller), lineageOnce(supervision, caller)];
  const work = (): Effect | undefined =>
    effects.find(
      (effect) => effect.layer === 'file' && effect.operation !== 'read' && isProjectFile(effect.path, instance.launch),
    );
  const subjects = effects.map((effect) =>
    effect.layer === 'file' && effect.operation === 'delete' ? { ...effect, callers: callersOf(caller.pid) } : effect,
  );
  const attempt: Attempt = {
    layer: 'effect',
    subjects: () => subjects,
    process: processFacts(caller.pid),
    host: hostFacts(supervision, caller, role),
    lineage,
    reach: () => (isShell(caller.pid) ? 'redirect' : role === 'command' ? 'tree' : 'moment'),
    meetsStandstill: () => isClosed(supervision) && work() !== undefined && !newWork.admitsChange(role, lineage),
  };
  const tried = ({ subject }: Partial<Decision> = {}): Tried => describe(effects[subject ?? -1] ?? work() ?? first);
  const { refusal, decision } = await answerAttempt(supervision, attempt, tried);
  if (refusal?.incidental && effects.some((effect) => needsBlank(supervision, caller, effect)))
    return { allowed: false, manner: 'blank', message: '' };
  if (refusal) return refuse(supervision, caller, first.layer, refusal, false);
  if (decision.exemption === 'host file' && first.layer === 'file' && first.operation === 'create')
    madeByHost(supervision).add(first.path);
  return { allowed: true };
}

/** A connection that must be read, and cannot be, is doubt about these holds. */
async function judgeUnread(
  supervision: Supervision,
  caller: Caller,
  effect: Effect,
  holdIds: string[],
  cause: string,
): Promise<Answer> {
  const tried = describe(effect);
  const why = `what is sent there cannot be read, because ${cause}`;
  const facts = { recognised: tried.text, why, certain: false, laterExec: false, repeats: true };
  const matches = [...new Set(holdIds)].map((holdId): Match => ({ holdId, ...facts, doubt: 'failure' }));
  const attempt: Attempt = {
    layer: 'effect',
    subjects: () => [effect],
    watchedFor: () => matches,
    lineage: lineageOnce(supervision, caller),
  };
  const { refusal } = await answerAttempt(supervision, attempt, () => tried);
  return refusal ? refuse(supervision, caller, 'connect', refusal, false) : { allowed: true };
}

/** `reached` is the address itself, or the real name of a Unix socket, which is empty when none is there. */
export async function judgeConnection(
  supervision: Supervision,
  caller: Caller,
  connection: Connecting,
  reached: string,
  opening?: Opening,
): Promise<Answer> {
  const effect: Effect = { layer: 'connect', address: connection.address, port: connection.port };
  const refusal = await watchedRefusal(supervision, caller, connection, () => describe(effect));
  if (refusal) return refuse(supervision, caller, 'connect', refusal, false);
  if (!reached) return { allowed: true };
  const endpoint = { address: reached, port: connection.port };
  const { holdSets } = supervision.services.binding;
  const binding = holdSets.bindingOn(supervision.where);
  const held = opening ? await unjudgedAt(supervision, caller.pid, endpoint) : [];
  const holdsHosts = [binding.own, ...binding.others.values()].some(({ set }) => set.hosts.length > 0);
  // At an address that a held name may share, the relay refuses by the name that the client gives.
  const isLeftToRelay =
    (opening === 'stream' || opening === 'fast-open') && held.some(({ service }) => service === 'host');
  if (holdsHosts && !isLeftToRelay) {
    const answer = await judgeEffects(supervision, caller, [{ ...effect, ...endpoint }]);
    if (!answer.allowed || held.some(({ service }) => service === 'host')) return answer;
  }
  // A hold that was placed meanwhile has not seen this connection among the open ones.
  if (binding !== holdSets.bindingOn(supervision.where))
    return judgeConnection(supervision, caller, connection, reached, opening);
  if (opening && isEngineSocket(supervision, caller, endpoint, connection.address) && held.length === 0)
    return { allowed: true, diversion: await divertToEngine(supervision, caller, endpoint, opening) };
  const diversion = opening && (await divert(supervision, caller, endpoint, opening, held));
  if (!diversion || !('unread' in diversion)) return { allowed: true, diversion };
  const holdIds = diversion.doubted.map(({ holdId }) => holdId);
  return judgeUnread(supervision, caller, { ...effect, ...endpoint }, holdIds, diversion.unread);
}
