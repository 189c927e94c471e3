// The one list of hosts.
import { claude } from './claude/host.ts';
import { codex } from './codex/host.ts';
import { gemini } from './gemini/host.ts';
import type { Host } from './host.ts';
import { opencode } from './opencode/host.ts';
import { pi } from './pi/host.ts';

export const HOSTS: readonly Host[] = [pi, codex, claude, gemini, opencode];

export function hostNamed(name: string | undefined): Host | undefined {
  return HOSTS.find((host) => host.name === name);
}
