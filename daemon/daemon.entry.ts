// Usage: daemon.cjs HOME. Writes `ready`, `taken` or an error to descriptor 3, and closes it.

import { appendFileSync, closeSync, existsSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { format } from 'node:util';
import { REPLACING } from '../client/start-daemon.ts';
import { retireDaemon } from '../client/stop-daemon.ts';
import { hostProfile, runningHost } from '../hosts/profiles.ts';
import { loadParser } from '../parser/load.ts';
import { isFailure, messageOf } from '../platform/failure.ts';
import { orElse } from '../platform/system/facts.ts';
import { type Core, createCore } from './core.ts';
import { keepRunSecrets } from './instances/run-secrets.ts';
import { memoryKeeper } from './memory.ts';
import { migrateHolds } from './projects/migrate.ts';
import { resumeTeam } from './requests/hub.ts';
import { serve } from './server/connection.ts';
import { StateFolder } from './server/state-folder.ts';

const TICK_MS = 1000;
const PRELOAD_DELAY_MS = 200;
const IDLE_MS = Number(process.env.AGENCY_HOLD_IDLE_MS) || 600_000;
const IDLE_WITHOUT_FOLDER_MS = 60_000;

const home = process.argv[2] as string;

// If the log cannot be written, there is nowhere else to say it.
console.error = (...parts: unknown[]): void =>
  orElse(undefined, () => appendFileSync(join(home, 'daemon.log'), `${format(...parts)}\n`, { mode: 0o600 }));

/** The starter may have gone. */
function tellStarter(word: string): void {
  orElse(undefined, () => {
    writeSync(3, word);
    closeSync(3);
  });
}

function keepWatch(core: Core, stateFolder: StateFolder): void {
  let connections = 0;
  let lastBusy = performance.now();
  let mending = false;
  const keepMemory = memoryKeeper();

  async function mend(): Promise<void> {
    if (mending || stateFolder.isWhole) return;
    mending = true;
    try {
      const what = existsSync(home)
        ? "the daemon's socket or lock"
        : `the state folder ${home}, with its transcripts and command lists,`;
      if (!stateFolder.occupy()) process.exit(0);
      core.ledger.journal.inspect();
      await stateFolder.listen();
      core.ledger.fault(
        `${what} was deleted while the daemon ran; the daemon has made it again, and every hold is in force`,
      );
    } catch (error) {
      core.ledger.fault(messageOf(error));
    }
    mending = false;
  }

  stateFolder.onKnock = mend;
  stateFolder.onConnection = (socket) => {
    connections++;
    socket.once('close', () => {
      connections--;
      lastBusy = performance.now();
    });
    serve(core, socket);
  };
  setInterval(
    () => {
      void core.fleet.endAbandoned().then(() => core.fleet.refreezeWoken());
      core.ledger.journal.flush();
      void core.ledger.save();
      keepMemory();
      if (core.fleet.live.size > 0) void mend();
      if (connections > 0 || core.fleet.live.size > 0 || (core.team.isBusy && existsSync(home)))
        lastBusy = performance.now();
      if (performance.now() - lastBusy > (existsSync(home) ? IDLE_MS : Math.min(IDLE_MS, IDLE_WITHOUT_FOLDER_MS)))
        core.exit();
    },
    Math.min(TICK_MS, IDLE_MS),
  );
}

async function main(): Promise<void> {
  process.umask(0o077);
  // The old daemon is stopped only now, so that this one has the folder before an older install's shim starts another.
  const replacing = Number(process.env[REPLACING]);
  if (replacing > 0) await retireDaemon(home, replacing);
  const stateFolder = new StateFolder(home);
  if (!(await (replacing > 0 ? stateFolder.claimFrom(replacing) : stateFolder.claim()))) {
    tellStarter('taken');
    process.exit(0);
  }
  const core: Core = createCore(home, { hostProfile, runningHost }, () => {
    for (const { commands } of core.fleet.all) commands.flush();
    core.ledger.journal.flush();
    stateFolder.leave();
    process.exit(0);
  });
  core.ledger.onLost = () => setImmediate(core.exit);
  keepRunSecrets(home, core.ledger);
  keepWatch(core, stateFolder);
  await migrateHolds(core);
  await core.ledger.save();
  await core.fleet.endAbandoned();
  await resumeTeam(core);
  await stateFolder.listen();
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, core.exit);
  // Node would open a debugger on this one, and a file-size limit is a full disk like any other.
  for (const signal of ['SIGUSR1', 'SIGXFSZ']) process.on(signal, () => {});
  tellStarter('ready');
  // Whatever needs the parser loads it. This is for the next request, so it must not delay the starter's own.
  await sleep(PRELOAD_DELAY_MS);
  await loadParser().catch((error: unknown) =>
    core.ledger.fault(`the shell parser does not load (${messageOf(error)}); reinstall agency-hold`),
  );
  await core.ledger.audit().catch(() => core.ledger.journal.inspect());
}

// Gates keep enforcing without a daemon, and shims start a new one whose state is known to be the journal's.
process.on('uncaughtException', (error) => {
  console.error(new Date().toISOString(), error);
  process.exit(1);
});

main().catch((error: unknown) => {
  if (!isFailure(error)) console.error(new Date().toISOString(), error);
  tellStarter(
    isFailure(error) ? error.message : `the daemon cannot start (${messageOf(error)}); see ${home}/daemon.log`,
  );
  process.exit(1);
});
