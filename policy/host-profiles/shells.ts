// What the hosts' ways of starting a shell have in common.
import { basename, isAbsolute, join } from 'node:path';
import type { HostProfile } from '../host-profile.ts';
import type { Environment } from '../types.ts';

export type Purpose = ReturnType<HostProfile['shellPurpose']>;

export const SERVICE: Purpose = { role: 'service' };

export function command(text: string | undefined): Purpose {
  return { role: 'command', text };
}

/** The text after `-c`, or undefined for a shell that reads a script or its input. */
export function shellText(argv: string[]): string | undefined {
  const flag = argv.findIndex((word, index) => index > 0 && /^-[a-zA-Z]*c[a-zA-Z]*$/.test(word));
  return flag < 0 ? undefined : argv.slice(flag + 1).find((word) => !/^(-[a-zA-Z]+|--)$/.test(word));
}

export function isNamed(path: string, argv: string[], names: readonly string[]): boolean {
  return names.includes(basename(path)) || names.includes(basename(argv[0] ?? ''));
}

/** A folder that a variable may move, and that otherwise lies below HOME. */
export function homeFolder(env: Environment, variable: string, ...fallback: string[]): string[] {
  const moved = env[variable];
  if (moved && isAbsolute(moved)) return [moved];
  return env.HOME ? [join(env.HOME, ...fallback)] : [];
}
