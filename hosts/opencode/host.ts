import { join, resolve } from 'node:path';
import { lastOption } from '../arguments.ts';
import { readGit } from '../common/housekeeping.ts';
import { homeFolder } from '../common/shells.ts';
import { isOwnTool, mcpSpellings, patchChanges, requiredText, textOf, writes } from '../common/tool-calls.ts';
import { BACKGROUND, type Habits, type Host, NO_HOOK, SERVER } from '../host.ts';

const PROGRAM = /\/\.?opencode2?(\.exe)?$/;
const PROJECT_ID = /\/\.git\/opencode$/;
const XDG = { XDG_DATA_HOME: '.local/share', XDG_STATE_HOME: '.local/state', XDG_CACHE_HOME: '.cache' };

/** It keeps snapshots in a repository of its own. Undoing one changes the user's files, so that is not housekeeping. */
function isSnapshot(path: string, argv: string[]): boolean {
  const git = readGit(path, argv);
  const isShadow = git?.options.some((word) => word.includes('/opencode/snapshot/'));
  return git !== undefined && (git.rest === 'init' || (isShadow === true && !git.rest.startsWith('checkout')));
}

/** The private server of opencode 2. */
function isServer(path: string, argv: string[]): boolean {
  return PROGRAM.test(path) && argv[1] === 'serve' && argv.includes('--stdio');
}

/** An MCP tool is SERVER_TOOL, and either part may have underscores. */
function namesOf(name: string): string[] {
  const splits = name === 'apply_patch' ? [] : [...name.matchAll(/_/g)];
  return [
    ...new Set([name, ...splits.flatMap(({ index }) => mcpSpellings(name.slice(0, index), name.slice(index + 1)))]),
  ];
}

const habits: Habits = {
  isServer,
  isSnapshot,
  isHousekeeping: (path, argv, leadsSession) => isServer(path, argv) || (leadsSession && isSnapshot(path, argv)),
  ownFiles: { program: PROGRAM, creates: PROJECT_ID, rewrites: PROJECT_ID },
  stateFolders: (env) =>
    Object.entries(XDG).flatMap(([variable, fallback]) =>
      homeFolder(env, variable, fallback).map((folder) => join(folder, 'opencode')),
    ),
  readTool(call) {
    const { name, input, cwd } = call;
    // opencode 2 says `shell`, `patch` and `path` for `bash`, `apply_patch` and `filePath`.
    const isShell = name === 'bash' || name === 'shell';
    const edited = ['write', 'edit', 'multiedit'].includes(name) ? [input.filePath, input.path].flatMap(writes) : [];
    const patch = name === 'apply_patch' || name === 'patch' ? textOf(input.patchText) : undefined;
    return {
      names: namesOf(name),
      isMove: isOwnTool(name, 'hold_'),
      cwd: isShell && cwd ? resolve(cwd, textOf(input.workdir) ?? '.') : cwd,
      command: isShell ? requiredText(call, 'command') : undefined,
      changes: patch === undefined ? edited : patchChanges(patch),
    };
  },
};

export const opencode: Host = {
  name: 'opencode',
  tested: { package: 'opencode-ai', version: '1.19.5' },
  alsoTested: [{ package: '@opencode/cli', version: '2.2.5' }],
  packages: /^(opencode-ai|@opencode\/cli)$/,
  files: /\/opencode2?(\.exe)?$/,
  syntax: {
    style: 'yargs',
    valued: `--log-level --port --hostname --mdns-domain --cors -m --model -s --session --prompt --agent --replay-limit
      --command --format -f --file --title --attach -p --password -u --username --dir --variant --server`,
  },
  errands: 'completion mcp providers auth agent upgrade uninstall models stats export import session plugin plug db',
  laterErrands: ['service', 'reload', 'pair', 'update'],
  adaptedErrands: ['debug'],
  workingErrands: ['agent create', 'debug agent'],
  exits: ['-v'],
  waysOut: { '--attach': SERVER, attach: SERVER, '--server': SERVER, '--service': BACKGROUND, '--pure': NO_HOOK },
  habits,
  continues(read) {
    const id = lastOption(read, '--session', '-s')?.value;
    return id ? { id } : lastOption(read, '--continue', '-c') && 'latest';
  },
  load: () => import('./launch.ts'),
};
