import { join } from 'node:path';
import { lastOption } from '../arguments.ts';
import { command, homeFolder, isNamed, quotedWords, SERVICE, shellText, temporaryFolder } from '../common/shells.ts';
import { isOwnTool, readPayload, requiredText, textOf, writes } from '../common/tool-calls.ts';
import { BACKGROUND, CLOUD, type Habits, type Host, NO_HOOK, SERVER } from '../host.ts';

const MAX_LAYERS = 8;
const PROBE = /^\s*(\\builtin echo '--- claude-code-snapshot-|SNAPSHOT_FILE=|env$)|__cc_lib_.*\} && env$/s;
const EDIT_TOOLS = ['Write', 'Edit', 'MultiEdit', 'NotebookEdit'];
/** The actions of RemoteTrigger that start nothing. */
const TRIGGER_READS = ['list', 'get', 'list_runs', 'get_run_log'];

/** The innermost layer ends `eval TEXT [< /dev/null] && pwd -P >| FILE`. Each layer of the sandbox ends with the next. */
function unwrap(argv: string[]): string | undefined {
  let layer = argv.at(-1);
  for (let depth = 0; depth < MAX_LAYERS && layer?.includes('pwd -P >|'); depth++) {
    const words = quotedWords(layer);
    if (words.slice(-5, -1).join(' ') === '&& pwd -P >|') {
      const at = words.at(-7) === '<' ? -8 : -6;
      return words.at(at - 1) === 'eval' ? words.at(at) : undefined;
    }
    layer = words.at(-1);
  }
  return undefined;
}

/** The shells with which it learns the user's functions and environment. */
function isProbe(argv: string[]): boolean {
  const inner = unwrap(argv);
  if (inner !== undefined)
    return inner.startsWith('\\builtin echo;') && inner.endsWith("'--- claude-code-env-keys ---'");
  return Boolean(shellText(argv)?.match(PROBE));
}

function readHandOff(payload: unknown): string | undefined {
  const { name, input } = readPayload(payload);
  const described = (where: string, ...details: unknown[]): string =>
    [`${name} (${where})`, ...details.flatMap((detail) => textOf(detail) || [])].join(' ');
  if ((name === 'Agent' || name === 'Task') && input.isolation === 'remote')
    return described('in the cloud', input.description);
  if (name === 'Workflow' && input.remote === true) return described('in the cloud', input.name);
  if (name === 'RemoteTrigger' && !TRIGGER_READS.includes(String(input.action)))
    return described('in the cloud', input.action, input.trigger_id);
  // These addresses name another session, on this machine or not. A plain name may be a subagent of this one.
  if (name === 'SendMessage' && /^(uds|bridge):/.test(String(input.to)))
    return described('to another session', input.to);
  return undefined;
}

const habits: Habits = {
  readHandOff,
  shellPurpose(argv) {
    if (isProbe(argv)) return SERVICE;
    const inner = unwrap(argv);
    const text = shellText(argv);
    // Hooks and the status line get a bare /bin/sh. Commands get bash or zsh, or a sandbox as a further argument.
    const isHook = inner === undefined && argv.length === 3 && argv[0] === '/bin/sh' && !text?.match(/\bbwrap\b/);
    return isHook ? SERVICE : command(inner ?? text);
  },
  isHelper: (path, argv) =>
    isNamed(path, argv, ['bwrap']) ||
    argv[0] === '/proc/self/fd/3' ||
    (isNamed(path, argv, ['socat']) && argv.some((word) => /\/claude-\w+-\w+\.sock/.test(word))),
  isHousekeeping: (_path, argv) =>
    isProbe(argv) ||
    // It lists the files that its sandbox must protect.
    (argv[0] === 'rg' && (argv.includes('--version') || argv.includes('**/.git/hooks/**'))),
  // It makes whichever of git's own entries are missing, so that its sandbox can protect them.
  ownFiles: {
    program: /\/claude(\.exe|\/versions\/[^/]+)?$/,
    creates: /\/(\.git\/.+|\.claude|\.claude\/\.cc-writes)$/,
  },
  stateFolders: (env) => [
    ...homeFolder(env, 'CLAUDE_CONFIG_DIR', '.claude'),
    ...(env.HOME ? [join(env.HOME, '.claude.json'), join(env.HOME, '.cache/claude-cli-nodejs')] : []),
    temporaryFolder(env, `claude-${process.getuid?.()}`),
  ],
  readTool(call) {
    const { name, input } = call;
    return {
      isMove: isOwnTool(name, 'mcp__hold__') || name === 'ToolSearch',
      command:
        name === 'Bash' || (name === 'Monitor' && 'command' in input) ? requiredText(call, 'command') : undefined,
      changes: EDIT_TOOLS.includes(name) ? writes(input.file_path ?? input.notebook_path) : [],
    };
  },
};

export const claude: Host = {
  name: 'claude',
  tested: { package: '@anthropic-ai/claude-code', version: '2.1.358' },
  files: /\/(claude(\.exe)?|claude-code\/cli\.js|claude\/versions\/[^/]+)$/,
  hasSandbox: true,
  syntax: {
    style: 'getopt',
    valued: `--add-dir --agent --agents --allowedTools --allowed-tools --append-system-prompt --append-system-prompt-file
      --autocompact --betas --debug-file --disallowedTools --disallowed-tools --effort --environment --fallback-model
      --file --input-format --json-schema --max-budget-usd --max-turns --mcp-config --model -n --name --output-format
      --permission-mode --permission-prompts --permission-prompt-tool --plugin-dir --plugin-url --session-id
      --remote-control-session-name-prefix --setting-sources --settings --system-prompt --system-prompt-file
      --system-prompt-snapshot --teammate-mode --tools`,
    optional: '-r --resume -d --debug -w --worktree',
  },
  errands: `accept-program auth auto-mode doctor import install logs mcp plugin plugins purge rm setup-token stop kill
    update upgrade`,
  workingErrands: ['mcp serve', 'plugin eval', 'plugins eval', 'plugin test', 'plugins test'],
  exits: ['-v'],
  waysOut: {
    '--bg': BACKGROUND,
    '--background': BACKGROUND,
    '--cloud': CLOUD,
    '--remote': CLOUD,
    '--environment': CLOUD,
    '--desktop': 'hands the work to the desktop app',
    '--tmux': 'hands the work to a tmux server',
    '--teammate-mode tmux': 'hands teammates to a tmux server',
    '--bare': NO_HOOK,
    '--safe-mode': NO_HOOK,
    agents: BACKGROUND,
    attach: SERVER,
    respawn: BACKGROUND,
    ultrareview: CLOUD,
  },
  habits,
  continues(read) {
    const id = lastOption(read, '--resume', '-r')?.value;
    return id ? { id } : lastOption(read, '--continue', '-c') && 'latest';
  },
  load: () => import('./launch.ts'),
};
