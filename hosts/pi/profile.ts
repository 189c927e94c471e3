import type { HostProfile } from '../../policy/state/host-profile.ts';
import { isCommonHousekeeping } from '../common/housekeeping.ts';
import { command, homeFolder, shellText } from '../common/shells.ts';
import {
  additionalContext,
  isOwnTool,
  namesOf,
  readPayload,
  requiredText,
  textOf,
  writes,
} from '../common/tool-calls.ts';

export const pi: HostProfile = {
  name: 'pi',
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
  hookContext: additionalContext,
};
