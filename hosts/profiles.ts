// The hosts, as the daemon sees them.
import type { HostProfile } from '../policy/state/host-profile.ts';
import { readArguments } from './arguments.ts';
import { readHookEvent } from './common/hook-events.ts';
import { splitAtProgram, startsNoAgent } from './detect.ts';
import { HOSTS } from './known-hosts.ts';

const PROFILES = HOSTS.map(
  (host): HostProfile => ({
    ...host.habits,
    name: host.name,
    readHookEvent,
    startsAgent: (argv) => !startsNoAgent(host, splitAtProgram(argv).args),
    continues: (argv) => host.continues(readArguments(host.syntax, splitAtProgram(argv).args)),
  }),
);

export function hostProfile(name: string): HostProfile | undefined {
  return PROFILES.find((profile) => profile.name === name);
}
