// The hosts, as the daemon sees them.

import { readShellArgv } from '../platform/pure/shell-argv.ts';
import type { HostProfile } from '../policy/callers/host-profile.ts';
import { readArguments } from './arguments.ts';
import { CONVERSATIONS } from './common/conversations.ts';
import { hookReply, readHookEvent } from './common/hook-events.ts';
import { isCommonHousekeeping } from './common/housekeeping.ts';
import { command, shellText } from './common/shells.ts';
import { namesOf, readPayload } from './common/tool-calls.ts';
import { detectHost, splitAtProgram, startsNoAgent } from './detect.ts';
import { HOSTS } from './known-hosts.ts';

const PROFILES = HOSTS.map(
  (host): HostProfile => ({
    shellPurpose: (argv) => command(shellText(argv)),
    isHelper: () => false,
    hookContext: (text) => hookReply('PreToolUse', text),
    ...host.habits,
    isHousekeeping: (...exec) => isCommonHousekeeping(...exec) || host.habits.isHousekeeping?.(...exec) === true,
    readToolCall(payload) {
      const call = readPayload(payload);
      return { names: namesOf(call.name), cwd: call.cwd, ...host.habits.readTool(call) };
    },
    name: host.name,
    conversations: CONVERSATIONS[host.name],
    readHookEvent,
    startsAgent: (argv) => !startsNoAgent(host, splitAtProgram(argv).args),
    continues: (argv) => host.continues(readArguments(host.syntax, splitAtProgram(argv).args)),
  }),
);

export function hostProfile(name: string): HostProfile | undefined {
  return PROFILES.find((profile) => profile.name === name);
}

/** The host whose agent a process is, given its command line and its program. A script shows its shell first. */
export function runningHost(argv: string[], program: string): string | undefined {
  const shell = readShellArgv(argv);
  const words = shell && shell.text === undefined ? argv.slice(1) : argv;
  const name = detectHost(words, words === argv ? program : words[0]);
  return name && hostProfile(name)?.startsAgent(words) ? name : undefined;
}
