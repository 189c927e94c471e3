import type { HostProfile } from '../host-profile.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { gemini } from './gemini.ts';
import { opencode } from './opencode.ts';
import { pi } from './pi.ts';

const PROFILES: readonly HostProfile[] = [pi, codex, claude, gemini, opencode];

export function hostProfile(name: string): HostProfile | undefined {
  return PROFILES.find((profile) => profile.name === name);
}
