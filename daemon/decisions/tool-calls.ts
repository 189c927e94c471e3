// Gathers the facts of a host's tool call before the tool runs, and answers it as `decide` says.

import { lstatSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import type { Params } from '../../client/protocol.ts';
import { lockOn } from '../../model/continued.ts';
import type { Move } from '../../model/state.ts';
import { EXIT, Failure } from '../../platform/failure.ts';
import { orElse } from '../../platform/system/facts.ts';
import type { Attempt } from '../../policy/attempt.ts';
import type { ToolCall } from '../../policy/callers/host-profile.ts';
import { isOnlyMoves } from '../../policy/callers/only-moves.ts';
import { readArguments } from '../../policy/messages/tools/arguments.ts';
import { readsOfTool } from '../../policy/reads/tools.ts';
import type { Environment, Subject } from '../../policy/types.ts';
import type { Supervision } from '../instances/supervision.ts';
import { recorded } from '../masking.ts';
import { refusalAlert } from '../words/alerts.ts';
import { answerAttempt, isClosed, journalRefusal, type Refusal, type Tried } from './answer.ts';
import { handOn } from './handed-passes.ts';
import { JOURNALED_LENGTH } from './passes.ts';

type Call = ToolCall & { env?: Environment; input?: unknown; handOff?: string; reads?: string[] };

function withoutLinks(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(withoutLinks(dirname(path)), basename(path));
  }
}

const pathFrom = (cwd: string, given: string): string => resolve(cwd, given.replace(/^~(?=\/)/, homedir()));

/** What the call would read. A search needs judging only where no gate keeps it from a held file. */
function readBy(supervision: Supervision, call: Call, cwd: string, env: () => Environment): Subject[] {
  const [name] = call.names;
  if (name === undefined || !supervision.services.binding.holdSets.readsOf(supervision.where).length) return [];
  const { paths, sweep } = readsOfTool(name, call.command === undefined ? call.input : {}, cwd);
  const files = [...paths, ...(call.reads ?? [])]
    .map((given) => pathFrom(cwd, given))
    .filter((path) => orElse(false, () => statSync(path).isFile() || sweep !== undefined))
    .map((path): Subject => ({ layer: 'file', operation: 'read', path: withoutLinks(path) }));
  if (!sweep || supervision.instance.launch.trapsReads) return files;
  return [...files, { layer: 'tool', name, search: { sweep, env: env() } }];
}

function changeOf({ path: given, operation }: ToolCall['changes'][number], cwd: string): Subject {
  const named = pathFrom(cwd, given);
  const path = operation === 'delete' ? join(withoutLinks(dirname(named)), basename(named)) : withoutLinks(named);
  try {
    const { dev, ino } = (operation === 'delete' ? lstatSync : statSync)(path, { bigint: true });
    return { layer: 'file', operation, path, identity: `${dev}:${ino}` };
  } catch {
    return { layer: 'file', operation: operation === 'write' ? 'create' : operation, path };
  }
}

/** What a tool that is neither the host's shell nor one of its editors asks of a server, or of a shell of its own. */
function askedBy({ names: [name], command, changes, input }: Call, cwd: string, envOf: () => Environment): Subject[] {
  if (name === undefined || command !== undefined || changes.length > 0) return [];
  const { messages, commands } = readArguments(name, input);
  if (messages.length + commands.length === 0) return [];
  const env = envOf();
  return [
    ...messages.map((message): Subject => ({ layer: 'message', message, cwd, env })),
    ...commands.map((text): Subject => ({ layer: 'text', text, cwd, env, mode: 'step' })),
  ];
}

/**
 * Journals the refusal or the hand-off too. `isLast` when the tool runs outside the instance, so that no later layer
 * will see what it does.
 */
async function refusalOf(
  supervision: Supervision,
  call: Call,
  lock: Move | undefined,
  isLast = false,
): Promise<Refusal | undefined> {
  const { launch } = supervision.instance;
  const { names, changes, handOff, command: text, cwd = launch.cwd } = call;
  const env = (): Environment => call.env ?? supervision.environmentOf();
  const mode = supervision.backend.seesEveryExec && !isLast ? 'gate' : 'step';
  const asked = askedBy(call, cwd, env);
  const reads = readBy(supervision, call, cwd, env);
  const seesFiles = launch.effects && (reads.length === 0 || launch.trapsReads);
  const { url }: { url?: unknown } = Object(call.input);
  const subjects: Subject[] = [
    ...asked,
    ...reads,
    ...(text === undefined ? [] : [{ layer: 'text', text, cwd, env: env(), mode } as const]),
    ...changes.map((change) => changeOf(change, cwd)),
    ...names.map((name) => ({ layer: 'tool', name, url: typeof url === 'string' ? url : undefined }) as const),
  ];
  const attempt: Attempt = {
    layer: 'tool',
    subjects: () => subjects,
    lastSeen:
      isLast || asked.length > 0 ? ['tool', 'file', 'text', 'message'] : seesFiles ? ['tool'] : ['tool', 'file'],
    refusesDoubt: isLast,
    handOff,
    inside: launch.terminal,
    line: () => text,
    isMoveTool: call.isMove,
    meetsStandstill: () => isClosed(supervision) || lock !== undefined,
    isOnlyMoves: () => !isLast && text !== undefined && isOnlyMoves({ text }, cwd),
  };
  const readPaths = changes.length > 0 ? [] : reads.flatMap((each) => (each.layer === 'file' ? each.path : []));
  const named = handOff ?? [names[0], ...changes.map(({ path }) => path), ...readPaths].join(' ');
  const tried = (): Tried =>
    text === undefined ? { text: named, what: 'tool' } : { text: recorded(text), what: 'line' };
  const { refusal, decision } = await answerAttempt(supervision, attempt, tried, lock);
  if (refusal) journalRefusal(supervision, 'hook', refusal);
  else if (asked.length > 0) handOn(supervision, decision.uses);
  if (!refusal && handOff !== undefined)
    supervision.services.ledger.note({ kind: 'hand-off', ...supervision.where, what: handOff });
  return refusal;
}

/** The refusal, if there is one, of a tool that the instance's shim would run itself. */
export async function judgeOwnTool(
  supervision: Supervision,
  { name, cwd, command, writes, reads }: Omit<Params<'ownTool'>, 'instance'>,
): Promise<string | undefined> {
  const changes = writes.map((path) => ({ path, operation: 'write' as const }));
  const call = { names: [name], isMove: false, cwd, command, changes, reads };
  return (await refusalOf(supervision, call, undefined, true))?.message;
}

/** The refusal, if there is one. Throws when the call cannot be read. */
export async function judgeToolCall(
  supervision: Supervision,
  host: string,
  payload: unknown,
  env?: Environment,
): Promise<string | undefined> {
  const profile = supervision.services.hostProfile(host);
  if (!profile) throw new Failure(`there is no host named '${host}'; see \`agency-hold hook --help\``, EXIT.usage);
  const event = profile.readHookEvent(payload);
  supervision.host.hear(event);
  supervision.conversation.hear(event);
  if (event.kind !== 'call') return undefined;
  const elsewhere = await profile.readHandOff?.(payload, () => env ?? supervision.environmentOf());
  const handOff = elsewhere && recorded(elsewhere, JOURNALED_LENGTH);
  const call = { ...profile.readToolCall(payload), env, input: event.input, handOff };
  if (call.names[0] !== undefined) supervision.host.sawCall(call.names[0], call.isMove, event);
  const lock = lockOn(supervision.services.ledger.state, supervision.instance, event.conversation);
  const refusal = await refusalOf(supervision, call, lock);
  if (!refusal) return undefined;
  supervision.tellShim(refusalAlert(refusal.message, refusal.offered));
  if (call.command !== undefined) {
    const caller = { pid: supervision.roles.agent?.pid ?? 0, start: 0, ppid: 0, sid: 0, parentSid: 0 };
    const exec = { caller, cwd: call.cwd ?? supervision.instance.launch.cwd, path: '', argv: [] };
    supervision.list(exec, { role: 'command', text: call.command, housekeeping: false }, true);
  }
  return refusal.message;
}
