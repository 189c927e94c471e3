import { basename } from 'node:path';
import { lastOption } from '../arguments.ts';
import { command, homeFolder, isNamed, isOwnHook, quotedWords, SERVICE, shellText } from '../common/shells.ts';
import { isOwnTool, patchChanges, requiredText } from '../common/tool-calls.ts';
import { BACKGROUND, CLOUD, type Habits, type Host, NO_HOOK, SERVER } from '../host.ts';

/** The wrapper restores a snapshot of the user's shell, and its last line is `exec 'SHELL' -c 'TEXT'`. */
function unwrap(text: string): string | undefined {
  const at = /^(__CODEX_SNAPSHOT|if \. '.*shell_snapshots)/.test(text) ? text.indexOf("\nexec '") : -1;
  const words = at < 0 ? [] : quotedWords(text.slice(at));
  return words.length === 4 ? words[3] : undefined;
}

/** It takes the snapshot, then checks that it loads. */
function isSnapshot(text: string | undefined): boolean {
  if (text === undefined) return false;
  const takes = /^if \[.*^(echo|print) '# Snapshot file'$/ms.test(text) && unwrap(text) === undefined;
  return takes || /^set -e; \. "[^"]*\/shell_snapshots\/[^"]*"$/.test(text);
}

const habits: Habits = {
  checksInLate: true,
  shellPurpose(argv, _cwd, viaHelper) {
    const text = shellText(argv);
    if (text === undefined) return command(text);
    const inner = unwrap(text);
    // Every command comes through a helper. Older versions have none, but give a command a login shell or the wrapper.
    const isHook = !viaHelper && argv[1] === '-c' && !text.includes('shell_snapshots');
    return inner === undefined && (isHook || isOwnHook(text) || isSnapshot(text)) ? SERVICE : command(inner ?? text);
  },
  isHelper: (path, argv) =>
    isNamed(path, argv, ['bwrap', 'codex-linux-sandbox']) || (argv[1]?.startsWith('--codex-run-as-') ?? false),
  isHousekeeping: (path, argv) =>
    isSnapshot(shellText(argv)) ||
    ['true', 'codex-code-mode-host'].includes(basename(path)) ||
    // Its own copy of the list of plugins.
    (/^git(-remote-https)?$/.test(basename(path)) &&
      argv.some((word) => /\/\.tmp\/plugins|github\.com\/openai\/plugins\.git$/.test(word))),
  stateFolders: (env) => homeFolder(env, 'CODEX_HOME', '.codex'),
  readTool: (call) => ({
    isMove: isOwnTool(call.name, 'mcp__hold__'),
    command: call.name === 'Bash' ? requiredText(call, 'command') : undefined,
    changes: call.name === 'apply_patch' ? patchChanges(requiredText(call, 'command')) : [],
  }),
};

export const codex: Host = {
  name: 'codex',
  tested: { package: '@openai/codex', version: '0.177.3' },
  files: /\/codex(\.js|-(x86_64|aarch64)-[\w-]+)?$/,
  hasSandbox: true,
  syntax: {
    style: 'getopt',
    valued: `-c --config --enable --disable --remote --remote-auth-token-env --env -i --image -m --model --local-provider
      -p --profile -s --sandbox -C --cd --add-dir -a --ask-for-approval --thread-source --cyber-access-program
      --output-schema --color -o --output-last-message --base --commit --title --listen`,
  },
  errands: 'login logout mcp plugin completion update doctor sandbox debug archive unarchive delete features help',
  adaptedErrands: ['exec help', 'e help', 'migrate-rollouts', 'migrate-nfs-db'],
  workingErrands: ['sandbox', 'debug app-server'],
  exits: ['-V'],
  waysOut: {
    '--remote': SERVER,
    '--cloud': CLOUD,
    '--disable hooks': NO_HOOK,
    '--disable codex_hooks': NO_HOOK,
    '-c features.hooks=false': NO_HOOK,
    '--config features.hooks=false': NO_HOOK,
    cloud: CLOUD,
    'cloud-tasks': CLOUD,
    agents: BACKGROUND,
    queue: SERVER,
    'remote-control': BACKGROUND,
    'app-server daemon': BACKGROUND,
    'app-server proxy': SERVER,
  },
  habits,
  continues(read) {
    const words = read.operands.map(({ word }) => word);
    const [verb, id] = words.slice(words[0] === 'exec' || words[0] === 'e' ? 1 : 0);
    if (verb !== 'resume' && verb !== 'fork') return undefined;
    return lastOption(read, '--last') ? 'latest' : id ? { id } : undefined;
  },
  load: () => import('./launch.ts'),
};
