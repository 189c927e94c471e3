import type { HostProfile } from '../policy/state/host-profile.ts';
import { claude } from './claude/profile.ts';
import { codex } from './codex/profile.ts';
import { gemini } from './gemini/profile.ts';
import { opencode } from './opencode/profile.ts';
import { pi } from './pi/profile.ts';

const PROFILES: readonly HostProfile[] = [pi, codex, claude, gemini, opencode];

export function hostProfile(name: string): HostProfile | undefined {
  return PROFILES.find((profile) => profile.name === name);
}
