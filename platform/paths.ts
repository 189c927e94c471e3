import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';

declare const BUILT_VERSION: string | undefined;

export const VERSION: string = typeof BUILT_VERSION === 'string' ? BUILT_VERSION : '0.0.0';
export const SOCKET_NAME = 'daemon.sock';
export const PID_NAME = 'daemon.pid';

/** Source folders and `dist` are siblings, so this holds for both. */
export function distFile(name: string): string {
  return join(import.meta.dirname, '..', 'dist', name);
}

export function gateBinary(): string {
  return distFile(`gate-${process.arch}`);
}

/** The state folder that the environment names. Inside an instance, that instance's folder wins: see `locate`. */
export function configuredHome(env: NodeJS.ProcessEnv = process.env): string {
  if (env.AGENCY_HOLD_HOME) return resolve(env.AGENCY_HOLD_HOME);
  const state = env.XDG_STATE_HOME;
  return join(state && isAbsolute(state) ? state : join(homedir(), '.local', 'state'), 'agency-hold');
}

export function instanceFolder(home: string, instance: string): string {
  return join(home, 'instances', instance);
}

export function transcriptFile(home: string, instance: string): string {
  return join(instanceFolder(home, instance), 'transcript.cast');
}
