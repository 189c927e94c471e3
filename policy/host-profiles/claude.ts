import type { HostProfile } from '../host-profile.ts';
import { command, homeFolder, isNamed, shellText } from './shells.ts';
import { additionalContext, isOwnTool, namesOf, readPayload, requiredText, writes } from './tool-calls.ts';

export const claude: HostProfile = {
  name: 'claude',
  shellPurpose: (argv) => command(shellText(argv)),
  isHelper: (path, argv) => isNamed(path, argv, ['bwrap']),
  isHousekeeping: (path, argv) => isNamed(path, argv, ['git', 'rg']),
  stateFolders: (env) => homeFolder(env, '', '.claude'),
  readToolCall(payload) {
    const call = readPayload(payload);
    return {
      names: namesOf(call.name),
      isMove: isOwnTool(call.name, 'mcp__hold__'),
      cwd: call.cwd,
      command: call.name === 'Bash' ? requiredText(call, 'command') : undefined,
      changes: /^(write|edit|replace)/i.test(call.name) ? writes(call.input.file_path ?? call.input.path) : [],
    };
  },
  hookContext: additionalContext,
};
