// The verdict on each trapped call.

import { statSync } from 'node:fs';
import type { Admission, ProcessId } from '../../model/records.ts';
import { loadParser } from '../../parser/load.ts';
import { messageOf } from '../../platform/failure.ts';
import { readArgv } from '../../platform/processes.ts';
import { readShellArgv } from '../../platform/pure/shell-argv.ts';
import { system } from '../../platform/system.ts';
import type { Attempt } from '../../policy/admission.ts';
import { isMoveCall, isProjectFile } from '../../policy/callers/new-work.ts';
import type { Caller, Exec, ExecRole } from '../../policy/callers/roles.ts';
import { REMEDIES } from '../../policy/match/evidence.ts';
import { isLoginProbe } from '../../policy/match/login-probe.ts';
import { isGitProgram } from '../../policy/programs/git/own-steps.ts';
import type { Decision, Environment, Match, Subject } from '../../policy/types.ts';
import { familyOf } from '../instances/gates.ts';
import { commandText, type Supervision } from '../instances/supervision.ts';
import { refusalAlert } from '../words/alerts.ts';
import {
  closedRefusal,
  faultRefusal,
  heldRefusal,
  isClosed,
  isNews,
  journalRefusal,
  type Refusal,
  type Tried,
  withTeamPasses,
} from './answer.ts';
import { givenLine } from './attempts.ts';
import { gitCallers } from './git-callers.ts';
import { isHostsOwnChange } from './host-files.ts';
import { incidentalKind } from './incidental.ts';
import { type Connection, watch, watchedRefusal } from './watched.ts';

/** A search of PATH can meet one program under several names. */
const ONE_SEARCH_MS = 1000;
const ONE_SWEEP_MS = 60_000;
const MOST_SHELLS_READ = 3;

export type Answer =
  | { allowed: true; cache?: boolean; isWatched?: boolean }
  | { allowed: false; manner: 'stderr' | 'line' | 'quiet' | 'outcome'; message: string };

export interface ExecCall extends Exec {
  file: string;
  env: Environment;
}

export type Effect = Extract<Subject, { layer: 'file' | 'connect' }>;

function lineageOnce(supervision: Supervision, caller: ProcessId): () => ProcessId[] {
  let known: ProcessId[] | undefined;
  return () => {
    known ??= familyOf(supervision, caller);
    return known;
  };
}

function inputOf({ services, where }: Supervision, pid: number): { stdinFile?: string; isPiped?: boolean } {
  const folder = system.descriptorFolder(pid);
  // Without that folder, looking costs a process.
  if (folder === undefined && !services.binding.books.watchOf(where).execs) return { isPiped: true };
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
export function tellInstead(supervision: Supervision, message: string): void {
  supervision.tellShim(refusalAlert(message));
  supervision.tellAgentLater(message, true);
}

/** Whether writing to this process's stderr could land in the middle of a host's own screen. */
function wouldGarble({ instance, roles }: Supervision, caller: Caller): boolean {
  if (roles.roleOf(caller) === 'command') return false;
  const onTerminal = system.streamOf(caller.pid, 2).startsWith('/dev/pts/');
  return instance.launch.host ? onTerminal || roles.roleOf(caller) === 'host' : onTerminal && !isShell(caller.pid);
}

/** By pid: the refusals of programs that have gone on read-only, until it is known how they end. */
const putOff = new WeakMap<Supervision, Map<number, Refusal>>();

function refuseIncidental(supervision: Supervision, { pid }: Caller, refusal: Refusal): Answer {
  const waiting = putOff.get(supervision) ?? new Map<number, Refusal>();
  const isAwaited = refusal.incidental === 'fallback' && !waiting.has(pid);
  if (isAwaited) putOff.set(supervision, waiting.set(pid, refusal));
  return { allowed: false, manner: isAwaited ? 'outcome' : 'quiet', message: '' };
}

/** A program that went on read-only and then failed is taken to have meant to write. */
export function hearPutOff(supervision: Supervision, pid: number, exitCode: number): void {
  const refusal = putOff.get(supervision)?.get(pid);
  putOff.get(supervision)?.delete(pid);
  if (!refusal || exitCode === 0) return;
  journalRefusal(supervision, 'file', refusal);
  tellInstead(supervision, refusal.message);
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
  tellInstead(supervision, message);
  return { allowed: false, manner: 'quiet', message };
}

function shellsAbove(supervision: Supervision, caller: Caller): { argv: string[]; cwd: string }[] {
  const { execs } = supervision;
  const family = lineageOnce(supervision, caller)();
  const shells = family.flatMap(({ pid }, at) => {
    if (!isShell(pid)) return [];
    // A script's name is relative to where it started, and a subshell has no exec of its own.
    const [started] = family.slice(at).flatMap((each) => execs.get(each.pid) ?? []);
    return { argv: readArgv(pid), cwd: started?.cwd ?? system.linkOf(pid, 'cwd') };
  });
  return [...new Map(shells.map((shell) => [shell.argv.join('\0'), shell])).values()].slice(0, MOST_SHELLS_READ);
}

async function decideExec(supervision: Supervision, call: ExecCall, role: ExecRole): Promise<Decision | undefined> {
  await loadParser();
  if (role.housekeeping) return undefined;
  const { terminal } = supervision.instance.launch;
  const { path, file, argv, cwd, env, caller } = call;
  const subject: Subject =
    role.text === undefined
      ? {
          layer: 'exec',
          path,
          file,
          argv,
          cwd,
          env,
          // Programs give a child an idle pipe. A shell's pipe is no such thing, and its text is read below.
          ...(isLoginProbe(argv) && !isShell(caller.pid) ? {} : inputOf(supervision, caller.pid)),
          descriptors: system.descriptorFolder(caller.pid),
          callers: isGitProgram(file) ? gitCallers(caller.pid) : undefined,
        }
      : { layer: 'text', text: role.text, cwd, env, mode: 'gate' };
  const ask = (each: Subject): Promise<Decision> =>
    supervision.services.binding.decide(supervision.where, each, { inside: terminal });
  const decision = await ask(subject);
  const isAboutInput = ({ certain, remedy }: Match): boolean => !certain && remedy !== REMEDIES.failure;
  if (subject.layer !== 'exec' || !subject.isPiped || !decision.matches.some(isAboutInput)) return decision;
  // The text of a shell above may show what the pipe or heredoc carries.
  return ask({ ...subject, shells: shellsAbove(supervision, caller) });
}

function execRefusal(
  supervision: Supervision,
  call: ExecCall,
  role: ExecRole,
  matches: Match[],
  tried: () => Tried,
): Refusal | undefined {
  const family = lineageOnce(supervision, call.caller);
  if (isClosed(supervision) && !supervision.newWork.admitsExec(call, role, family))
    return closedRefusal(supervision, tried());
  // No hold, not even one on `node`, takes the moves away.
  if (matches.length === 0 || isMoveCall(call, role.text)) return undefined;
  const line = givenLine(supervision, call, role, family());
  return heldRefusal(supervision, matches, { layer: 'exec', line, lineage: family, reach: () => 'tree' }, tried());
}

export async function judgeExec(supervision: Supervision, call: ExecCall): Promise<Answer> {
  const role = supervision.roles.classify(call);
  const tried = (): Tried => {
    const isLine = role.text !== undefined || readShellArgv(call.argv)?.text !== undefined;
    return { text: commandText(call, role), what: isLine ? 'line' : 'command' };
  };
  let refusal: Refusal | undefined;
  let decision: Decision | undefined;
  try {
    refusal = await withTeamPasses(supervision, async () => {
      decision = await decideExec(supervision, call, role);
      return execRefusal(supervision, call, role, decision?.matches ?? [], tried);
    });
  } catch (error) {
    refusal = faultRefusal(messageOf(error), tried());
  }
  const isRepeat = refusal && !isNews(supervision, `listed ${call.caller.pid} ${tried().text}`, ONE_SEARCH_MS);
  if (!isRepeat) supervision.list(call, role, refusal !== undefined);
  // An unknown host's shell is a line too: a spawn that fails would lose the reason, and may crash the host.
  if (refusal)
    return refuse(supervision, call.caller, 'exec', refusal, role.role === 'command' && tried().what === 'line');
  // A host's own arguments are its prompt.
  const watched = role.role === 'command' || !supervision.instance.launch.host ? (decision?.watched ?? []) : [];
  if (watched.length > 0) {
    watch(supervision, call.caller, watched);
    return { allowed: true, isWatched: true };
  }
  return { allowed: true, cache: decision?.neverMatches && role.text === undefined && !isClosed(supervision) };
}

function describe(effect: Effect): Tried {
  if (effect.layer === 'file')
    return {
      text: `${effect.operation.replace('-', ' ').replace('mode', 'change the mode of')} ${effect.path}`,
      what: 'change',
    };
  return { text: `connect to ${effect.address}${effect.port ? ` port ${effect.port}` : ''}`, what: 'connection' };
}

async function effectRefusal(
  supervision: Supervision,
  caller: Caller,
  effects: Effect[],
): Promise<Refusal | undefined> {
  const { instance, roles, newWork, services } = supervision;
  const family = lineageOnce(supervision, caller);
  const found: { effect: Effect; matches: Match[] }[] = [];
  for (const effect of effects) {
    const isDelete = effect.layer === 'file' && effect.operation === 'delete';
    const subject = isDelete ? { ...effect, callers: gitCallers(caller.pid) } : effect;
    const { matches } = await services.binding.decide(supervision.where, subject, { pid: caller.pid });
    if (matches.length > 0) found.push({ effect, matches });
  }
  const role = roles.roleOf(caller);
  const work =
    isClosed(supervision) &&
    effects.find((effect) => effect.layer === 'file' && isProjectFile(effect.path, instance.launch));
  if (work && !newWork.admitsChange(role, family)) return closedRefusal(supervision, describe(work));
  const reach = (): Admission['reach'] => (isShell(caller.pid) ? 'redirect' : role === 'command' ? 'tree' : 'moment');
  const attempt: Attempt = { layer: 'effect', lineage: family, reach };
  return (
    found[0] &&
    heldRefusal(
      supervision,
      found.flatMap(({ matches }) => matches),
      attempt,
      describe(found[0].effect),
      incidentalKind(effects, caller.pid),
    )
  );
}

/** The effects are those of one call, such as both ends of a rename. */
export async function judgeEffects(supervision: Supervision, caller: Caller, effects: Effect[]): Promise<Answer> {
  const [first] = effects;
  if (!first || effects.every((effect) => isHostsOwnChange(supervision, caller, effect))) return { allowed: true };
  const refusal = await withTeamPasses(supervision, () => effectRefusal(supervision, caller, effects)).catch(
    (error: unknown) => faultRefusal(messageOf(error), describe(first)),
  );
  return refusal ? refuse(supervision, caller, first.layer, refusal, false) : { allowed: true };
}

/** `reached` is the address itself, or the real name of a Unix socket, which is empty when none is there. */
export async function judgeConnection(
  supervision: Supervision,
  caller: Caller,
  connection: Connection,
  reached: string,
): Promise<Answer> {
  const effect: Effect = { layer: 'connect', address: connection.address, port: connection.port };
  const refusal = watchedRefusal(supervision, caller, connection, describe(effect));
  if (refusal) return refuse(supervision, caller, 'connect', refusal, false);
  return judgeEffects(supervision, caller, reached ? [{ ...effect, address: reached }] : []);
}
