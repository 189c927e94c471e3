import { join, resolve } from 'node:path';
import type { HostProfile } from '../../policy/state/host-profile.ts';
import { isCommonHousekeeping } from '../common/housekeeping.ts';
import { command, homeFolder, shellText } from '../common/shells.ts';
import { fieldsOf, isOwnTool, mcpSpellings, readPayload, requiredText, textOf, writes } from '../common/tool-calls.ts';

const WRAPPER =
  /^(?:shopt -u [a-z ]+; )?_bgpids_file=.*\n\(\n {2}trap .* EXIT\n([\s\S]*)\n\)\n__code=\$\?\nexit \$__code$/;

export const gemini: HostProfile = {
  name: 'gemini',
  shellPurpose(argv) {
    const text = shellText(argv);
    return command(WRAPPER.exec(text ?? '')?.[1] ?? text);
  },
  isHelper: () => false,
  isHousekeeping: isCommonHousekeeping,
  stateFolders: (env) => homeFolder(env, 'GEMINI_CLI_HOME').map((folder) => join(folder, '.gemini')),
  readToolCall(payload) {
    const call = readPayload(payload);
    const { name, input, cwd } = call;
    const mcp = fieldsOf(call.all.mcp_context);
    const [server, tool] = [textOf(mcp.server_name), textOf(mcp.tool_name)];
    const isShell = name === 'run_shell_command';
    return {
      names: [...new Set([name, ...(server && tool ? mcpSpellings(server, tool) : [])])],
      isMove: isOwnTool(name, 'mcp_hold_'),
      cwd: isShell && cwd ? resolve(cwd, textOf(input.dir_path) ?? '') : cwd,
      command: isShell ? requiredText(call, 'command') : undefined,
      changes: name === 'write_file' || name === 'replace' ? writes(input.file_path) : [],
    };
  },
  // Its BeforeTool hook can only refuse.
  hookContext: () => undefined,
};
