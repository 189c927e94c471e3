// What a command's words say that it does to held paths and hosts. The kernel's view comes later, where there is a gate.
import type { Invocation, Word } from '../../parser/types.ts';
import { known } from '../../parser/words.ts';
import type { PlainEffect, ProgramCall, Reading } from '../grammar/action.ts';
import { pathTarget } from '../grammar/targets.ts';
import { absolute, destination, entryOf, isFullFolder } from '../locations.ts';
import type { Finding } from '../match/finding.ts';
import { expandGlobs } from '../match/globs.ts';
import type { HoldSet } from '../match/hold-set.ts';
import type { FileOperation, World } from '../types.ts';
import { EVERY_HOST, hostsInDoubt, hostsReached, showHost } from './hosts.ts';
import { addressesBehind } from './sockets.ts';

const OPERATIONS: Record<PlainEffect['kind'], FileOperation> = {
  delete: 'delete',
  write: 'write',
  move: 'rename-from',
  mode: 'mode',
};
/** Given to a grammar in the place of an unknown word, to learn what would be done to that path. No real path has it. */
const STAND_IN = '\u0001unknown';

export function connectionFindings(host: string, port: number, set: HoldSet, world: World): Finding[] {
  const inDoubt = hostsInDoubt(set.hosts, host, port, world).map(
    (held): Finding => ({
      holdId: held.holdId,
      result: 'unknown word',
      seenBy: 'kernel',
      why: `${held.host} does not resolve, so it cannot be told whether ${host} is its address`,
    }),
  );
  const reached = hostsReached(set.hosts, host, port, world).map(
    (held): Finding => ({
      holdId: held.holdId,
      result: 'same',
      seenBy: 'kernel',
      why: `connections to ${showHost(held)} are held${[host, EVERY_HOST].includes(held.host) ? '' : `, and ${host} is at the same address`}`,
    }),
  );
  return [...inDoubt, ...reached];
}

export function socketFindings(socket: string, set: HoldSet, world: World): Finding[] {
  if (set.hosts.length === 0) return [];
  const reached = addressesBehind(socket, world).flatMap(({ address, port }) =>
    hostsReached(set.hosts, address, port, world),
  );
  return [...new Set(reached)].map((held) => ({
    holdId: held.holdId,
    result: 'same',
    seenBy: 'kernel',
    why: `connections to ${showHost(held)} are held, and this socket leads to the same server`,
  }));
}

/** The file that the effect changes, free of links. */
export function fileReached({ kind, path, replacesLink }: PlainEffect, world: World): string {
  return kind === 'delete' || kind === 'move' || replacesLink ? entryOf(path, world) : destination(path, world);
}

function effectFindings(effect: PlainEffect, set: HoldSet, world: World): Finding[] {
  const { kind, deep } = effect;
  if (set.paths.roots.length === 0) return [];
  const reached = fileReached(effect, world);
  // Without recursion, deleting a folder fails unless it is empty.
  if (kind === 'delete' && !deep && isFullFolder(reached, world)) return [];
  return set.paths
    .hits({ operation: OPERATIONS[kind], path: reached, deep })
    .map(({ certain, ...hit }) => ({ ...hit, result: certain ? 'same' : 'unknown word', seenBy: 'kernel' }));
}

function unknownEffectFindings({ below, why }: NonNullable<Reading['unknownEffects']>, set: HoldSet): Finding[] {
  const holdId = set.paths.mayForbid('write', below, '') ?? set.paths.mayForbid('delete', below, '');
  return holdId === undefined ? [] : [{ holdId, result: 'unknown word', why }];
}

function possibleEffectFindings({ kind, path }: PlainEffect, set: HoldSet): Finding[] {
  const holdId = set.paths.mayForbid(OPERATIONS[kind], path.replace(/\/?$/, '/'), '');
  const why = `it may ${kind} held files in ${path}`;
  return holdId === undefined ? [] : [{ holdId, result: 'unknown word', seenBy: 'kernel', why }];
}

export function commandEffectFindings(reading: Reading, set: HoldSet, world: World): Finding[] {
  const { effects, possibleEffects = [], connections, unknownEffects } = reading;
  return [
    ...(unknownEffects ? unknownEffectFindings(unknownEffects, set) : []),
    ...effects.flatMap((effect) => effectFindings(effect, set, world)),
    ...possibleEffects.flatMap((effect) => possibleEffectFindings(effect, set)),
    ...connections.flatMap(({ host, port }) => connectionFindings(host, port, set, world)),
  ];
}

export function unknownPathFindings(
  word: Word,
  kind: PlainEffect['kind'],
  cwd: string | undefined,
  set: HoldSet,
  world: World,
): Finding[] {
  const target = pathTarget({ cwd, world }, word);
  if (target.kind !== 'unknown word') return [];
  const suffix = word.known ? word.text.replace(/(^|\/)\.{0,2}$/, '') : target.suffix;
  const holdId = set.paths.mayForbid(OPERATIONS[kind], target.prefix, suffix);
  return holdId === undefined
    ? []
    : [{ holdId, result: 'unknown word', why: `${target.source} may be a held path`, isUnfounded: true }];
}

/** The files that the shell opens for writing before the command starts. */
export function redirectedTo({ redirects, cwd }: Invocation, world: World): Word[] {
  return expandGlobs(
    redirects.flatMap(({ mode, target }) => (mode === 'read' ? [] : [target])),
    cwd,
    world,
  );
}

export function redirectFindings(target: Word, cwd: string | undefined, set: HoldSet, world: World): Finding[] {
  const [, host, port] = /^\/dev\/(?:tcp|udp)\/([^/]+)\/(\d+)$/.exec(target.known ? target.text : '') ?? [];
  if (host !== undefined) return connectionFindings(host, Number(port), set, world);
  const path = target.known ? absolute(target.text, cwd) : undefined;
  if (path === undefined) return unknownPathFindings(target, 'write', cwd, set, world);
  return effectFindings({ kind: 'write', path, deep: false }, set, world);
}

/** For a call with unknown words or an unknown folder: whether one of them may be a held path that it changes. */
export function unknownWordFindings(
  call: ProgramCall,
  read: (call: ProgramCall) => Reading | undefined,
  set: HoldSet,
  world: World,
): Finding[] {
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
    return unknownPathFindings(isPlaced ? { ...word, prefix: start } : word, kind, call.cwd, set, world);
  });
}
