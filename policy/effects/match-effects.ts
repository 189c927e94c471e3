// What a command's words say that it does to held paths and hosts. The kernel's view comes later, where there is a gate.

import type { Word } from '../../parser/types.ts';
import { known, textOf } from '../../parser/words.ts';
import type { PlainEffect, ProgramCall, Reading } from '../grammar/action.ts';
import { pathTarget, type Where } from '../grammar/targets.ts';
import type { HeldHost, WithHold } from '../holds/stored-hold.ts';
import { absolute, destination, entryOf, isFullFolder } from '../locations.ts';
import { doubtAbout, type Finding } from '../match/finding.ts';
import type { MatchContext } from '../match/hold-set.ts';
import type { FileOperation, World } from '../types.ts';
import { EVERY_HOST, hostsInDoubt, hostsReached, showHost } from './hosts.ts';
import { addressesBehind } from './sockets.ts';

export type CallReader = (call: ProgramCall) => Reading | undefined;

const OPERATIONS: Record<PlainEffect['kind'], FileOperation> = {
  delete: 'delete',
  write: 'write',
  move: 'rename-from',
  mode: 'mode',
};
/** Given to a grammar in the place of an unknown word, to learn what would be done to that path. No real path has it. */
const STAND_IN = '\u0001unknown';

/** `how` says why the connection is one to the held host, where that is not plain. */
function atHeldHost(held: WithHold<HeldHost>, how: string): Finding {
  const why = `connections to ${showHost(held)} are held${how}`;
  return { holdId: held.holdId, result: 'same', seenBy: 'kernel', why };
}

export function connectionFindings(host: string, port: number, { set, world }: MatchContext): Finding[] {
  const inDoubt = hostsInDoubt(set.hosts, host, port, world).flatMap((held) => {
    const why = `${held.host} does not resolve, so it cannot be told whether ${host} is its address`;
    return doubtAbout(held.holdId, why, { seenBy: 'kernel' });
  });
  const reached = hostsReached(set.hosts, host, port, world).map((held) =>
    atHeldHost(held, [host, EVERY_HOST].includes(held.host) ? '' : `, and ${host} is at the same address`),
  );
  return [...inDoubt, ...reached];
}

export function socketFindings(socket: string, { set, world }: MatchContext): Finding[] {
  const behind = set.hosts.length > 0 ? addressesBehind(socket, world) : [];
  const reached = behind.flatMap(({ address, port }) => hostsReached(set.hosts, address, port, world));
  return [...new Set(reached)].map((held) => atHeldHost(held, ', and this socket leads to the same server'));
}

/** The file that the effect changes, free of links. */
export function fileReached({ kind, path, replacesLink }: PlainEffect, world: World): string {
  return kind === 'delete' || kind === 'move' || replacesLink ? entryOf(path, world) : destination(path, world);
}

function effectFindings(effect: PlainEffect, { set, world }: MatchContext): Finding[] {
  const { kind, deep } = effect;
  if (set.paths.roots.length === 0) return [];
  const reached = fileReached(effect, world);
  // Without recursion, deleting a folder fails unless it is empty.
  if (kind === 'delete' && !deep && isFullFolder(reached, world)) return [];
  return set.paths.hits({ operation: OPERATIONS[kind], path: reached, deep });
}

export function commandEffectFindings(reading: Reading, context: MatchContext): Finding[] {
  const { effects, possibleEffects = [], connections, unknownEffects } = reading;
  const { paths } = context.set;
  const ofUnknown = ({ below, why }: NonNullable<Reading['unknownEffects']>): Finding[] =>
    doubtAbout(paths.mayForbid('write', below) ?? paths.mayForbid('delete', below), why);
  const ofPossible = ({ kind, path }: PlainEffect): Finding[] => {
    const holdId = paths.mayForbid(OPERATIONS[kind], path.replace(/\/?$/, '/'));
    return doubtAbout(holdId, `it may ${kind} held files in ${path}`, { seenBy: 'kernel' });
  };
  return [
    ...(unknownEffects ? ofUnknown(unknownEffects) : []),
    ...effects.flatMap((effect) => effectFindings(effect, context)),
    ...possibleEffects.flatMap(ofPossible),
    ...connections.flatMap(({ host, port }) => connectionFindings(host, port, context)),
  ];
}

export function unknownPathFindings(word: Word, kind: PlainEffect['kind'], where: MatchContext & Where): Finding[] {
  const target = pathTarget(where, word);
  if (target.kind !== 'unknown word') return [];
  const suffix = word.known ? word.text.replace(/(^|\/)\.{0,2}$/, '') : target.suffix;
  const holdId = where.set.paths.mayForbid(OPERATIONS[kind], target.prefix, suffix);
  return doubtAbout(holdId, `${target.source} may be a held path`, { isUnfounded: true });
}

/** For a file that the shell opens for writing before the command starts. */
export function redirectFindings(target: Word, where: MatchContext & Where): Finding[] {
  const [, host, port] = textOf(target)?.match(/^\/dev\/(?:tcp|udp)\/([^/]+)\/(\d+)$/) ?? [];
  if (host !== undefined) return connectionFindings(host, Number(port), where);
  const path = target.known ? absolute(target.text, where.cwd) : undefined;
  if (path === undefined) return unknownPathFindings(target, 'write', where);
  return effectFindings({ kind: 'write', path, deep: false }, where);
}

/** For a call with unknown words or an unknown folder: whether one of them may be a held path that it changes. */
export function unknownWordFindings(call: ProgramCall, read: CallReader, { set, world }: MatchContext): Finding[] {
  if (set.paths.roots.length === 0 || (call.cwd !== undefined && call.args.every((word) => word.known))) return [];
  const args = call.args.map((word, index) => (word.known ? word : known(`${word.prefix}${STAND_IN}${index}`)));
  const { effects = [], possibleEffects = [] } = read({ ...call, args, cwd: call.cwd ?? `/${STAND_IN}` }) ?? {};
  return [...effects, ...possibleEffects].flatMap(({ kind, path }) => {
    const [, rest] = path.split(STAND_IN).slice(-2);
    if (rest === undefined) return [];
    const word = rest.startsWith('/') || rest === '' ? known(`.${rest}`) : call.args[Number.parseInt(rest, 10)];
    if (!word) return [];
    // In `cp "$F" dir/`, the unknown word gives only the last part of the path.
    const start = path.slice(0, path.lastIndexOf(STAND_IN));
    const isPlaced = !word.known && !start.includes(STAND_IN) && start !== `${destination(call.cwd ?? '/', world)}/`;
    return unknownPathFindings(isPlaced ? { ...word, prefix: start } : word, kind, { set, world, cwd: call.cwd });
  });
}
