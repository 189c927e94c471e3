// The verdict on a host's tool call, before the tool runs.

import { lstatSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import type { Params } from '../../client/protocol.ts';
import { lockOn } from '../../model/continued.ts';
import type { Move } from '../../model/state.ts';
import { EXIT, Failure } from '../../platform/failure.ts';
import type { Attempt } from '../../policy/admission.ts';
import type { ToolCall } from '../../policy/callers/host-profile.ts';
import { isOnlyMoves } from '../../policy/callers/only-moves.ts';
import { REMEDIES } from '../../policy/match/evidence.ts';
import type { Environment, Match, Subject, TracedDoubt } from '../../policy/types.ts';
import type { Supervision } from '../instances/supervision.ts';
import { recorded } from '../masking.ts';
import { refusalAlert } from '../words/alerts.ts';
import { standstillMessage } from '../words/refusal.ts';
import {
  closedRefusal,
  heldRefusal,
  isClosed,
  journalRefusal,
  type Refusal,
  type Tried,
  withTeamPasses,
} from './answer.ts';

function withoutLinks(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(withoutLinks(dirname(path)), basename(path));
  }
}

function changeOf({ path: given, operation }: ToolCall['changes'][number], cwd: string): Subject {
  const named = resolve(cwd, given.replace(/^~(?=\/)/, homedir()));
  const path = operation === 'delete' ? join(withoutLinks(dirname(named)), basename(named)) : withoutLinks(named);
  try {
    const { dev, ino } = (operation === 'delete' ? lstatSync : statSync)(path, { bigint: true });
    return { layer: 'file', operation, path, identity: `${dev}:${ino}` };
  } catch {
    return { layer: 'file', operation: operation === 'write' ? 'create' : operation, path };
  }
}

function refusing({ holdIds, reason }: TracedDoubt, { command: recognised = '' }: ToolCall): Match[] {
  const remedy = REMEDIES.words;
  return holdIds.map((holdId) => ({ holdId, recognised, why: reason, certain: false, laterExec: false, remedy }));
}

/** `isLast` when the tool runs outside the instance, so that no later layer will see what it does. */
async function refusalOf(
  supervision: Supervision,
  call: ToolCall & { env?: Environment },
  lock: Move | undefined,
  isLast = false,
): Promise<Refusal | undefined> {
  const { instance, roles, services } = supervision;
  const { terminal, effects } = instance.launch;
  const cwd = call.cwd ?? instance.launch.cwd;
  const matchesOf = async (subjects: Subject[]): Promise<Match[]> => {
    const decisions = await Promise.all(
      subjects.map((subject) =>
        services.binding.decide(supervision.where, subject, { inside: terminal, enforces: true }),
      ),
    );
    return decisions.flatMap(({ matches, doubts }) =>
      isLast && matches.length === 0 ? doubts.flatMap((doubt) => refusing(doubt, call)) : matches,
    );
  };
  const env = (): Environment => call.env ?? supervision.environmentOf(roles.agent?.pid);
  const text = call.command;
  const mode = supervision.backend.seesEveryExec && !isLast ? 'gate' : 'step';
  const [byName, byText, byChange] = await Promise.all([
    matchesOf(call.names.map((name) => ({ layer: 'tool', name }))),
    matchesOf(text === undefined ? [] : [{ layer: 'text', text, cwd, env: env(), mode }]),
    matchesOf(call.changes.map((change) => changeOf(change, cwd))),
  ]);
  const named = [call.names[0], ...call.changes.map(({ path }) => path)].join(' ');
  const tried: Tried = text === undefined ? { text: named, what: 'tool' } : { text: recorded(text), what: 'line' };
  const mayBeRefused = isClosed(supervision) || lock || byText.length > 0;
  if (mayBeRefused && !isLast && text !== undefined && isOnlyMoves({ text }, cwd)) return undefined;
  if (isClosed(supervision)) return closedRefusal(supervision, tried);
  if (lock) {
    const message = standstillMessage(lock, tried.text, tried.what);
    return { message, holds: [], recognised: tried.text, cause: 'continued conversation' };
  }
  const as = (layer: Attempt['layer']): Attempt => ({ layer, line: text, lineage: () => [], reach: () => 'moment' });
  const all = [...byText, ...byChange, ...byName];
  const lastSeen = isLast ? all.map((match) => ({ ...match, laterExec: false })) : undefined;
  // What the kernel will see again is only looked at here; the rest uses up a partial release now.
  return (
    heldRefusal(supervision, all, as('foresight'), tried) ??
    heldRefusal(supervision, lastSeen ?? (effects ? byName : [...byName, ...byChange]), as('tool'), tried)
  );
}

/** The refusal, if there is one, of a tool that the instance's shim would run itself. */
export async function judgeOwnTool(
  supervision: Supervision,
  { name, cwd, command, writes }: Omit<Params<'ownTool'>, 'instance'>,
): Promise<string | undefined> {
  const changes = writes.map((path) => ({ path, operation: 'write' as const }));
  const call = { names: [name], isMove: false, cwd, command, changes };
  const refusal = await withTeamPasses(supervision, () => refusalOf(supervision, call, undefined, true));
  if (refusal) journalRefusal(supervision, 'hook', refusal);
  return refusal?.message;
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
  if (event.kind !== 'call') return undefined;
  const call = { ...profile.readToolCall(payload), env };
  supervision.host.sawCall(call.names[0] ?? '', call.isMove, event);
  const lock = lockOn(supervision.services.ledger.state, supervision.instance, event.conversation);
  const refusal = call.isMove ? undefined : await withTeamPasses(supervision, () => refusalOf(supervision, call, lock));
  if (!refusal) return undefined;
  journalRefusal(supervision, 'hook', refusal);
  supervision.tellShim(refusalAlert(refusal.message));
  if (call.command !== undefined) {
    const caller = { pid: supervision.roles.agent?.pid ?? 0, start: 0, ppid: 0, sid: 0, parentSid: 0 };
    const exec = { caller, cwd: call.cwd ?? supervision.instance.launch.cwd, path: '', argv: [] };
    supervision.list(exec, { role: 'command', text: call.command, housekeeping: false }, true);
  }
  return refusal.message;
}
