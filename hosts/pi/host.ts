import type { HostHabits } from '../../policy/state/host-profile.ts';
import { lastOption } from '../arguments.ts';
import { beforeToolReply } from '../common/hook-events.ts';
import { isCommonHousekeeping } from '../common/housekeeping.ts';
import { command, homeFolder, shellText } from '../common/shells.ts';
import { isOwnTool, namesOf, readPayload, requiredText, textOf, writes } from '../common/tool-calls.ts';
import type { Host } from '../host.ts';

const habits: HostHabits = {
  shellPurpose: (argv) => command(shellText(argv)),
  isHelper: () => false,
  isHousekeeping: isCommonHousekeeping,
  stateFolders: (env) => [
    ...homeFolder(env, 'PI_CODING_AGENT_DIR', '.pi'),
    ...homeFolder(env, 'PI_CODING_AGENT_SESSION_DIR', '.pi'),
  ],
  readToolCall(payload) {
    const call = readPayload(payload);
    return {
      names: namesOf(call.name),
      isMove: isOwnTool(call.name, 'hold_'),
      cwd: call.cwd,
      command: call.name === 'bash' ? requiredText(call, 'command') : undefined,
      // Pi drops the @ with which people mention a file.
      changes: call.name === 'write' || call.name === 'edit' ? writes(textOf(call.input.path)?.replace(/^@/, '')) : [],
    };
  },
  hookContext: beforeToolReply,
};

export const pi: Host = {
  name: 'pi',
  tested: { package: '@earendil-works/pi-coding-agent', version: '1.10.0' },
  files: /\/pi-coding-agent\/dist\/(bundle\/)?cli\.js$/,
  packages: /^@[\w-]+\/pi-coding-agent$/,
  needs: 'use Node 22.19 or later',
  syntax: {
    style: 'words',
    valued: `--provider --model --api-key --system-prompt --append-system-prompt --mode --session --session-id --fork
      --session-dir --agent-dir --name -n --models --tools -t --exclude-tools -xt --thinking --extension -e --skill
      --prompt-template --theme --use-theme --export --tui-mode`,
  },
  errands: 'install remove uninstall update list config auth mcp',
  waysOut: {},
  habits,
  continues(read) {
    const id = lastOption(read, '--session', '--session-id', '--fork')?.value;
    // A session's file is named TIME_ID.jsonl.
    if (id) return { id: /([^_/]+)\.jsonl$/.exec(id)?.[1] ?? id };
    return lastOption(read, '--continue', '-c') && 'latest';
  },
  load: () => import('./launch.ts'),
};
