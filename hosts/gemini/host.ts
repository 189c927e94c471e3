import { join, resolve } from 'node:path';
import { lastOption } from '../arguments.ts';
import { command, homeFolder, shellText } from '../common/shells.ts';
import { fieldsOf, isOwnTool, mcpSpellings, readPayload, requiredText, textOf, writes } from '../common/tool-calls.ts';
import { CONTAINER, type Habits, type Host } from '../host.ts';
import { isAcpMode } from './acp-mode.ts';

const WRAPPER =
  /^(?:shopt -u [a-z ]+; )?_bgpids_file=.*\n\(\n {2}trap .* EXIT\n([\s\S]*)\n\)\n__code=\$\?\nexit \$__code$/;

const habits: Habits = {
  skipsToolHook: isAcpMode,
  shellPurpose(argv) {
    const text = shellText(argv);
    return command(text?.match(WRAPPER)?.[1] ?? text);
  },
  stateFolders: (env) => homeFolder(env, 'GEMINI_CLI_HOME').map((folder) => join(folder, '.gemini')),
  readTool(call) {
    const { name, input, cwd } = call;
    const mcp = fieldsOf(call.all.mcp_context);
    const [server, tool] = [textOf(mcp.server_name), textOf(mcp.tool_name)];
    const isShell = name === 'run_shell_command';
    return {
      names: [...new Set([name, ...(server && tool ? mcpSpellings(server, tool) : [])])],
      isMove: isOwnTool(name, 'mcp_hold_'),
      cwd: isShell && cwd ? resolve(cwd, textOf(input.dir_path) ?? '.') : cwd,
      command: isShell ? requiredText(call, 'command') : undefined,
      changes: name === 'write_file' || name === 'replace' ? writes(input.file_path) : [],
    };
  },
  async readHandOff(payload, env) {
    const { name, input, cwd } = readPayload(payload);
    if (name !== 'invoke_agent') return undefined;
    const { remoteAgents } = await import('./remote-agents.ts');
    const isRemote = remoteAgents(env(), cwd).includes(input.agent_name);
    return isRemote ? `${name} (a remote agent) ${input.agent_name}` : undefined;
  },
  // Its BeforeTool hook can only refuse.
  hookContext: () => undefined,
};

export const gemini: Host = {
  name: 'gemini',
  tested: { package: '@google/gemini-cli', version: '0.72.0' },
  files: /\/gemini-cli\/(bundle\/gemini|dist\/index)\.js$/,
  syntax: {
    style: 'yargs',
    valued: `-m --model -p --prompt -i --prompt-interactive --approval-mode --policy --admin-policy
      --allowed-mcp-server-names --allowed-tools -e --extensions --session-file --session-id --delete-session
      --include-directories -o --output-format`,
    optional: '-r --resume -w --worktree',
  },
  errands: 'mcp extensions extension skills skill hooks hook gemma models',
  exits: ['-v', '-l', '--list-extensions', '--list-models', '--list-sessions', '--delete-session'],
  waysOut: { '--sandbox': CONTAINER, '--s': CONTAINER, '-s': CONTAINER },
  habits,
  continues(read) {
    const resume = lastOption(read, '--resume', '-r');
    const id = resume?.value || 'latest';
    // A number is a place in its own list, so only its hook can tell which conversation that is.
    return !resume || /^\d+$/.test(id) ? undefined : id === 'latest' ? id : { id };
  },
  load: () => import('./launch.ts'),
};
