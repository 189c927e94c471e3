// Starts an instance's relay when the daemon asks for one. It is the shim's child, and so outside the gate.
import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import type { Socket } from 'node:net';
import { coverInherited } from '../client/start-daemon.ts';
import { distFile } from '../platform/paths.ts';
import type { Authority } from '../wire/tls/authority.ts';
import type { DaemonLink } from './daemon-link.ts';

function spawnRelay(home: string, instance: string): ChildProcess {
  const nothing = openSync('/dev/null', 'r');
  try {
    // In a session of its own, since the terminal's signals are meant for the agent.
    return spawn(process.execPath, [distFile('relay.cjs'), home, instance], {
      cwd: '/',
      env: { TMPDIR: process.env.TMPDIR },
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore', nothing, ...coverInherited(nothing)],
    });
  } finally {
    closeSync(nothing);
  }
}

/**
 * Each relay reads the authority from a pipe, as one line of JSON, and ends when that pipe closes. Returns what closes it.
 * A relay that does not start is the daemon's to report, since that refuses the connection.
 */
export function keepRelay(link: DaemonLink, instance: string, authority: Authority): () => void {
  let running: ChildProcess | undefined;
  link.onRelayNeeded = () => {
    if (running) return;
    const relay = spawnRelay(link.home, instance);
    const forget = (): void => {
      if (running === relay) running = undefined;
    };
    running = relay.on('error', forget).on('exit', forget);
    relay.unref();
    const pipe = relay.stdin as Socket | null;
    pipe?.on('error', () => {}).unref();
    pipe?.write(`${JSON.stringify(authority)}\n`);
  };
  return () => {
    link.onRelayNeeded = undefined;
    running?.stdin?.destroy();
  };
}
