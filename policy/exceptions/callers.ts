// The holds that an attempt is free of as a whole: by what its caller runs below, by whose connection it is, or by all
// that its tool would do. What is excepted among a hold's own paths, hosts and actions never becomes a match.
import type { Case, Holds, IndexedHolds } from '../attempt.ts';
import { EVERY_HOST, isExceptedHost, SCHEME_PORTS } from '../effects/hosts.ts';
import type { Exceptions } from '../holds/stored-hold.ts';
import type { Examination, Layer, Subject, World } from '../types.ts';
import { isExceptedPath } from './paths.ts';

/** The holds that except each exec. A process's exec is examined once, however many calls are made below it. */
const known = new WeakMap<IndexedHolds, WeakMap<Layer<'exec'>, string[]>>();

async function excepting(exec: Layer<'exec'>, indexed: IndexedHolds, examine: Holds['examine']): Promise<string[]> {
  const byExec = known.get(indexed) ?? new WeakMap<Layer<'exec'>, string[]>();
  known.set(indexed, byExec);
  const earlier = byExec.get(exec);
  if (earlier) return earlier;
  const { exceptedFrom = [], timedOut } = await examine(indexed, exec, {});
  if (!timedOut) byExec.set(exec, exceptedFrom);
  return exceptedFrom;
}

/** Those of `holdIds` that the attempt's caller is free of. */
export async function freedByCaller(holdIds: string[], { attempt, holds }: Case): Promise<Set<string>> {
  const freed = new Set<string>();
  for (const indexed of holdIds.length > 0 && attempt.caller ? [holds.own, ...holds.others.values()] : []) {
    const { hosts, exceptions } = indexed.set;
    const onEveryHost = hosts.filter(({ host, holdId }) => host === EVERY_HOST && holdIds.includes(holdId));
    if (onEveryHost.length > 0 && attempt.layer !== 'exec' && attempt.caller?.isAgent())
      for (const { holdId } of onEveryHost) freed.add(holdId);
    if (!holdIds.some((id) => exceptions.get(id)?.commands.length)) continue;
    for (const exec of attempt.caller?.runsBelow() ?? [])
      for (const id of await excepting(exec, indexed, holds.examine)) freed.add(id);
  }
  return freed;
}

function isExceptedUrl(url: string, exceptions: Exceptions, world: World): boolean {
  if (!URL.canParse(url)) return false;
  const { hostname, port, protocol } = new URL(url);
  return isExceptedHost({ exceptions }, hostname, Number(port) || (SCHEME_PORTS[protocol.slice(0, -1)] ?? 0), world);
}

/** Whether a call of a held tool shows what it would do, and all of that is excepted. */
export function isExceptedToolCall(holdId: string, found: Map<Subject, Examination>, { holds, world }: Case): boolean {
  const exceptions = [holds.own, ...holds.others.values()].map(({ set }) => set.exceptions.get(holdId)).find(Boolean);
  const effects = [...found].filter(([subject]) => subject.layer !== 'tool' || subject.url !== undefined);
  if (!exceptions || effects.length === 0) return false;
  return effects.every(([subject, { exceptedFrom }]) => {
    if (subject.layer === 'tool' && subject.url) return isExceptedUrl(subject.url, exceptions, world);
    if (subject.layer === 'file') return isExceptedPath({ exceptions }, subject.path);
    if (subject.layer === 'message' && subject.message.kind === 'http')
      return isExceptedUrl(subject.message.url, exceptions, world);
    return exceptedFrom?.includes(holdId);
  });
}
