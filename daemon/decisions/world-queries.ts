// The two programs that the daemon asks questions of. Both come from its own PATH, never from a caller's.
import { spawnSync } from 'node:child_process';
import { isAbsolute, join } from 'node:path';
import { isProgram } from '../../platform/files.ts';
import type { Environment } from '../../policy/types.ts';

const TIMEOUT_MS = 1500;
const MAX_OUTPUT_BYTES = 32 << 20;

/** These read only config and refs: they touch no index, work tree or network, and so start no helper. */
const GIT_QUERIES = new Set(['config', 'for-each-ref', 'rev-parse', 'symbolic-ref']);
const SELECTS_CONFIG_OR_REPOSITORY =
  /^(HOME|XDG_CONFIG_HOME|GIT_(DIR|COMMON_DIR|WORK_TREE|CEILING_DIRECTORIES|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|PARAMETERS|COUNT|KEY_\d+|VALUE_\d+)))$/;
const NOTHING_RUNS = ['core.hooksPath=/dev/null', 'core.fsmonitor=false', 'credential.helper='];
const QUIET_GIT = {
  // A partial clone would otherwise fetch a missing object, through a transport that its config names.
  GIT_ALLOW_PROTOCOL: '',
  GIT_NO_LAZY_FETCH: '1',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_TERMINAL_PROMPT: '0',
  GIT_TRACE2: '0',
  GIT_TRACE2_EVENT: '0',
  GIT_TRACE2_PERF: '0',
  LC_ALL: 'C',
};

const found = new Map<string, string>();

/** npm puts a project's own programs on the PATH of what it starts, and the agent can write there. */
function trustedFolders(): string[] {
  const folders = [...(process.env.PATH ?? '').split(':'), '/usr/bin', '/bin', '/usr/local/bin'];
  return folders.filter((folder) => isAbsolute(folder) && !folder.includes('/node_modules/'));
}

function ask(name: string, args: string[], cwd: string, env: Environment): string | undefined {
  const folders = trustedFolders();
  const program = found.get(name) ?? folders.map((folder) => join(folder, name)).find(isProgram);
  if (program === undefined) return undefined;
  found.set(name, program);
  try {
    const { status, stdout } = spawnSync(program, args, {
      cwd,
      env: { ...env, PATH: folders.join(':') },
      stdio: ['ignore', 'pipe', 'ignore'],
      encoding: 'utf8',
      timeout: TIMEOUT_MS,
      killSignal: 'SIGKILL',
      maxBuffer: MAX_OUTPUT_BYTES,
    });
    return status === 0 ? stdout : undefined;
  } catch {
    // An argument or variable with a NUL in it.
    return undefined;
  }
}

export function queryGit(args: string[], cwd: string, env: Environment): string | undefined {
  if (!GIT_QUERIES.has(args[0] ?? '')) return undefined;
  const selecting = Object.entries(env).filter(([name]) => SELECTS_CONFIG_OR_REPOSITORY.test(name));
  const options = ['--no-pager', ...NOTHING_RUNS.flatMap((setting) => ['-c', setting])];
  return ask('git', [...options, ...args], cwd, { ...Object.fromEntries(selecting), ...QUIET_GIT });
}

export function queryTmuxPane(socket: string, target: string, from: string | undefined): string | undefined {
  // A trailing semicolon would end the command.
  if (target.endsWith(';')) return undefined;
  // `display-message` falls back to another pane when the target is missing; `show-options` fails first.
  const query = ['show-options', '-p', '-t', target, ';', 'display-message', '-p', '-t', target, '#{pane_id}'];
  const output = ask('tmux', ['-S', socket, ...query], '/', from === undefined ? {} : { TMUX_PANE: from });
  return output?.trimEnd().split('\n').at(-1);
}
