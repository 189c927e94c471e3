import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { DaemonFacts } from '../client/protocol.ts';
import type { RecordOf } from '../model/records.ts';
import { messageOf } from '../platform/failure.ts';
import { VERSION } from '../platform/paths.ts';
import { callerFacts } from './decisions/ancestry.ts';
import { Judge } from './decisions/judge.ts';
import { HOLDS_FILE } from './holds-file/format.ts';
import { HoldsFiles } from './holds-file/sync.ts';
import { Fleet } from './instances/fleet.ts';
import { Ledger } from './journal/ledger.ts';
import { startNotifying } from './notify.ts';
import { isBeingCloned } from './project.ts';
import { Binding } from './projects/binding.ts';
import { watchProjects } from './projects/watch.ts';
import { LONE_MACHINE, type Team } from './team.ts';
import { faultAlert } from './words/alerts.ts';

/** For a request that brings none. */
export const OWN_ENVIRONMENT = { ...process.env } as Record<string, string>;

/** The daemon's parts, for whatever serves a connection. */
export interface Core {
  home: string;
  facts: DaemonFacts;
  ledger: Ledger;
  judge: Judge;
  binding: Binding;
  fleet: Fleet;
  holdsFiles: HoldsFiles;
  /** The known host that a process is, by its command line and its program. */
  runningHost(argv: string[], program: string): string | undefined;
  /** Resolves when the holds that files have added are in force. */
  adopting: Promise<unknown>;
  team: Team;
  exit(): void;
}

export function createCore(
  home: string,
  { hostProfile, runningHost }: Pick<Fleet, 'hostProfile'> & Pick<Core, 'runningHost'>,
  exit: () => void,
): Core {
  const ledger = new Ledger(home);
  const judge = new Judge(home, ledger);
  const binding = new Binding(ledger, judge);
  const fleet = new Fleet(home, ledger, judge, binding, hostProfile);
  const holdsFiles = new HoldsFiles({
    ledger,
    compile: (spec, origin, options) => judge.compile(spec, origin, options),
    problem: (project, message) => ledger.fault(message, { project }),
  });
  const facts = { pid: process.pid, version: VERSION, home, startedAt: new Date().toISOString() };
  const core: Core = {
    home,
    facts,
    ledger,
    judge,
    binding,
    fleet,
    holdsFiles,
    runningHost,
    adopting: Promise.resolve(),
    team: LONE_MACHINE,
    exit,
  };
  // A file brings a record for each author. The gates hear of them all at once.
  const adopted: RecordOf<'hold'>[] = [];
  async function enforceAdopted(): Promise<void> {
    const records = adopted.splice(0);
    const { warnings } = await fleet.enforce(records.flatMap(({ holds }) => holds));
    for (const warning of warnings)
      ledger.fault(`the holds file added a hold, but ${warning}`, { project: records[0]?.project });
  }
  ledger.subscribe((record) => {
    if (record.kind !== 'hold' || record.by.kind !== 'file' || adopted.push(record) > 1) return;
    core.adopting = Promise.allSettled([core.adopting, Promise.resolve().then(enforceAdopted)]).then(() => {});
  });
  binding.onVisit = async ({ project, root }, env = OWN_ENVIRONMENT) => {
    if (!existsSync(join(root, HOLDS_FILE))) return true;
    if (isBeingCloned(root)) return false;
    await holdsFiles.sync(project, root, { env }).catch((error: unknown) => ledger.fault(messageOf(error)));
    await core.adopting;
    return true;
  };
  binding.callerIn = (instance, lineage) => {
    const supervision = fleet.live.get(instance);
    return supervision && callerFacts(supervision, lineage);
  };
  watchProjects(ledger, binding);
  startNotifying(home, ledger);
  for (const { instance } of fleet.live.values()) {
    const { project, root } = instance.launch;
    holdsFiles
      .sync(project, root, { env: OWN_ENVIRONMENT })
      .catch((error: unknown) => ledger.fault(messageOf(error), { project }));
  }
  const damage = ledger.damageReport();
  if (damage) for (const each of fleet.all) each.tellShim(faultAlert(`new work is refused, because ${damage}`));
  return core;
}
