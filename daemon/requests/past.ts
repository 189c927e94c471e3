// What requests ask of the whole history. Each answer is in the order of the journal.
import { readdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Hold, Instance, Move } from '../../model/state.ts';
import { errorCode } from '../../platform/failure.ts';
import { instanceFolder } from '../../platform/paths.ts';
import type { Continued, HostProfile } from '../../policy/callers/host-profile.ts';
import type { Core } from '../core.ts';
import { inOrder } from '../journal/history.ts';
import * as keys from '../journal/keys.ts';
import type { Ledger } from '../journal/ledger.ts';
import { paced } from '../pace.ts';
import { type Candidate, choose, ofHold, ofInstance, ofMoveItself } from './choose.ts';

/** A hold, move or instance by its id, so that a long list of candidates keeps none of them in memory. */
export interface Named {
  kind: 'holds' | 'moves' | 'instances';
  id: string;
}

/** Only the thing's own id fits it, and for an instance its task's name. A move is not found through its instances. */
export function candidateFor({ state }: Ledger, { kind, id }: Named): Candidate<Named> {
  const whole = (): Candidate<unknown> => {
    if (kind === 'holds') return ofHold(state.holds.get(id) as Hold);
    if (kind === 'instances') return ofInstance(state.instances.get(id) as Instance);
    return ofMoveItself(state.moves.get(id) as Move);
  };
  const { project, taskName } = whole();
  return { thing: { kind, id }, project, taskName, ids: [id], label: () => whole().label() };
}

export async function holdsAndMovesStarting(ledger: Ledger, prefix: string): Promise<Candidate<Named>[]> {
  if (prefix === '') return [];
  const ranges = [keys.idsStarting(prefix)];
  const named = (kind: Named['kind'], id: string): Candidate<Named> | false =>
    id.startsWith(prefix) && candidateFor(ledger, { kind, id });
  const holds = await ledger.history.select('holds', ranges, ({ placed }) => named('holds', placed.id));
  return holds.concat(await ledger.history.select('moves', ranges, ({ made }) => named('moves', made.id)));
}

/** The instances that an ID or a task's name may mean. With neither, those of the project. */
export async function instancesMeant(ledger: Ledger, project: string, id?: string): Promise<Candidate<Named>[]> {
  if (id === '') return [];
  const { history } = ledger;
  const ofTask = id === undefined ? [] : (history.taskNamed(project, id)?.instances ?? []);
  const ranges =
    id === undefined ? history.under(project, keys.instancesIn) : [keys.idsStarting(id), ...ofTask.map(keys.withId)];
  return history.select('instances', ranges, ({ id: own, launch }) => {
    const isHere = launch.project === project;
    const fits = id === undefined ? isHere : own.startsWith(id) || (isHere && launch.taskName === id);
    return fits && candidateFor(ledger, { kind: 'instances', id: own });
  });
}

export async function chooseInstance(ledger: Ledger, project: string, id: string): Promise<Instance> {
  const candidates = await instancesMeant(ledger, project, id);
  const [chosen] = choose(candidates, project, id, { what: 'instance', lister: 'status' });
  return ledger.state.instances.get(chosen.id) as Instance;
}

/** The `count` latest instances that have ended, in this project or else in any. */
export function lastEnded({ history }: Ledger, count: number, project: string | undefined): Promise<Instance[]> {
  const ranges = project === undefined ? [keys.ALL_INSTANCES] : history.under(project, keys.instancesIn);
  const isWanted = ({ end, launch }: Instance): boolean => !!end && (project ?? launch.project) === launch.project;
  return history.latest(count, ranges, isWanted);
}

/**
 * Calls `pick` with the holds of these projects and those that bind every project, and perhaps with others. Holds
 * that were released before the record `sinceSeq` may be skipped.
 */
export function holdsEverIn<Picked>(
  ledger: Ledger,
  projects: string[],
  pick: (hold: Hold) => Picked | false,
  sinceSeq = 0,
): Promise<Picked[]> {
  const ranges = [...new Set(projects)].flatMap((project) => ledger.history.under(project, keys.holdsIn));
  return ledger.history.select('holds', [...ranges, keys.HOLDS_EVERYWHERE], pick, () => sinceSeq);
}

/** The instances whose host has reported this conversation. */
export function carriersOf(ledger: Ledger, conversation: string): Promise<Instance[]> {
  const pick = (each: Instance): Instance | false => each.host.conversations.includes(conversation) && each;
  return ledger.history.select('instances', [keys.carrying(conversation)], pick);
}

/** The tasks in which the conversation that a host takes up again was carried. */
export async function tasksContinued(
  ledger: Ledger,
  profile: HostProfile,
  continued: Continued,
  cwd: string,
): Promise<string[]> {
  const { history } = ledger;
  if (continued !== 'latest') {
    const pick = ({ launch, host }: Instance): string | false =>
      launch.host === profile.name && host.conversations.some((id) => id.startsWith(continued.id)) && launch.task;
    return history.select('instances', [keys.carryingPrefix(continued.id)], pick);
  }
  const isWanted = ({ launch }: Instance): boolean =>
    launch.host === profile.name && launch.cwd === cwd && profile.startsAgent(launch.argv);
  return (await history.latest(1, history.under(cwd, keys.hostedIn), isWanted)).map(({ launch }) => launch.task);
}

/** The ids of the wanted instances that run, or still have a folder. */
export async function instancesWithFolders(
  { home, ledger: { state } }: Core,
  isWanted: (instance: Instance) => boolean,
): Promise<string[]> {
  const names = await readdir(dirname(instanceFolder(home, 'any'))).catch((error: unknown) => {
    if (errorCode(error) === 'ENOENT') return [];
    throw error;
  });
  const ranked: [number, string][] = [];
  for await (const id of paced(new Set([...names, ...state.liveInstances]))) {
    const instance = state.instances.get(id);
    if (instance && isWanted(instance)) ranked.push([instance.launch.seq, id]);
  }
  return inOrder(ranked);
}
