import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import type { Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../platform/failure.ts';
import { installedFile } from '../platform/installed.ts';
import { system } from '../platform/system.ts';
import { dial } from './wire.ts';

/** The variable that gives a new daemon the pid of the one that it takes over from. */
export const REPLACING = 'AGENCY_HOLD_REPLACING';

const PATIENCE_MS = 30_000;
const RETRY_MS = 20;
const RESPAWN_MS = 500;
const V8_FLAGS = [
  // The parser starts sooner unoptimised, and a small nursery saves the daemon 20 MB.
  '--liftoff-only',
  '--max-semi-space-size=4',
  // Each thread's parser then reserves 1 GB of address space instead of 10, so that all four fit a `ulimit -v` of 8 GB.
  '--disable-wasm-trap-handler',
  '--wasm-max-mem-pages=16384',
];
// The daemon outlives its starter and serves every project, so it takes only what names the user and the desktop,
// and no hub's secret.
const INHERITED =
  /^(PATH|HOME|USER|LOGNAME|SHELL|LANG|LC_.*|TZ|TMPDIR|XDG_.*|DISPLAY|WAYLAND_DISPLAY|DBUS_SESSION_BUS_ADDRESS|NODE_EXTRA_CA_CERTS|AGENCY_HOLD_(?!(HUB|DATABASE)$).*)$/;

/** A pipe that the starter inherited would stay open in the daemon, so each such slot gets `nothing` instead. */
export function coverInherited(nothing: number): (number | 'ignore')[] {
  const FIRST = 4;
  const open = system.ownDescriptors();
  const length = Math.max(FIRST - 1, ...open) + 1 - FIRST;
  return Array.from({ length }, (_, slot) => (open.includes(slot + FIRST) ? nothing : 'ignore'));
}

/** Resolves once the new daemon listens, or has found that another has the folder. */
async function spawnDaemon(home: string, replacing: number | undefined): Promise<void> {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name)));
  const program = installedFile('daemon.cjs', 'no-daemon');
  const nothing = openSync('/dev/null', 'r');
  const covers = coverInherited(nothing);
  const child = spawn(process.execPath, [...V8_FLAGS, program, home], {
    cwd: '/',
    env: { ...env, [REPLACING]: replacing?.toString() },
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'pipe', ...covers],
  });
  child.unref();
  closeSync(nothing);
  await once(child, 'spawn').catch((error: Error) => {
    throw new Failure(`cannot start the daemon (${error.message}); reinstall agency-hold`, 'no-daemon');
  });
  const said = await text(child.stdio[3] as Socket);
  if (said !== 'ready' && said !== 'taken')
    throw new Failure(said || `the daemon ended while starting; see ${home}/daemon.log`, 'no-daemon');
}

export async function startDaemon(home: string, replacing?: number): Promise<Socket> {
  const began = performance.now();
  while (performance.now() - began < PATIENCE_MS) {
    await spawnDaemon(home, replacing);
    // The holder of the folder may still be replaying its journal, or be on its way out.
    for (let waited = 0; waited < RESPAWN_MS; waited += RETRY_MS) {
      const socket = await dial(home);
      if (socket) return socket;
      await sleep(RETRY_MS);
    }
  }
  throw new Failure(`a daemon has ${home} but does not listen; end it with \`agency-hold daemon stop\``, 'no-daemon');
}
