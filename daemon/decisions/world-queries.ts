// The two programs that the daemon asks questions of. Both come from its own PATH, never from a caller's.
import { execFile, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { isProgram } from '../../platform/files.ts';
import { singleQuote } from '../../platform/pure/quote.ts';
import type { Environment, World } from '../../policy/types.ts';
import { WorldFailure } from '../../policy/world-failure.ts';

/** The gate gives up on an answer after 5 s. */
export const QUERY_PATIENCE_MS = 3500;
const BLOCKING_TIMEOUT_MS = 3000;
const MOST_AT_ONCE = 8;
const MAX_OUTPUT_BYTES = 32 << 20;

/** These read only config, refs and commits: they touch no index, work tree or network, and so start no helper. */
const GIT_QUERIES = new Set(['config', 'for-each-ref', 'merge-base', 'rev-parse', 'symbolic-ref']);
/** These list paths, each with the options that keep it from starting a program. Filters are turned off by name. */
const PATH_QUERIES: Record<string, string[]> = {
  'diff-index': ['--no-ext-diff', '--no-textconv', '--ignore-submodules'],
  'diff-tree': ['--no-ext-diff', '--no-textconv', '--ignore-submodules'],
  log: ['--no-ext-diff', '--no-textconv', '--ignore-submodules', '--no-show-signature', '--no-follow'],
  'ls-files': [],
};
const SELECTS_CONFIG_OR_REPOSITORY =
  /^(HOME|XDG_CONFIG_HOME|GIT_(DIR|COMMON_DIR|INDEX_FILE|WORK_TREE|CEILING_DIRECTORIES|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|PARAMETERS|COUNT|KEY_\d+|VALUE_\d+)))$/;
/** In an entry of `git config --list -z`, a newline parts the key from its value. */
const FILTER_KEY = /^filter\..*\.(?:clean|process|required)(?=\n|$)/;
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
  const folders = [...(process.env.PATH?.split(':') ?? []), '/usr/bin', '/bin', '/usr/local/bin'];
  return folders.filter((folder) => isAbsolute(folder) && !folder.includes('/node_modules/'));
}

interface Query {
  name: string;
  args: string[];
  cwd: string;
  env: Environment;
}

/** `status` is null when the program did not exit by itself, and `code` then says why. */
interface QueryReply {
  status: number | null;
  stdout: string;
  code?: string | null;
}

/** What programs have answered during one request, which it must not outlive. */
export type QueryReplies = Map<string, QueryReply>;

type Runner = (query: Query) => QueryReply;

function commandOf({ name, cwd, env }: Query, timeout: number) {
  const folders = trustedFolders();
  const program = found.get(name) ?? folders.map((folder) => join(folder, name)).find(isProgram);
  if (program === undefined) throw new WorldFailure(`${name} is not on the daemon's PATH`);
  found.set(name, program);
  const limits = { timeout, killSignal: 'SIGKILL', maxBuffer: MAX_OUTPUT_BYTES } as const;
  return { program, options: { cwd, env: { ...env, PATH: folders.join(':') }, encoding: 'utf8', ...limits } as const };
}

function runBlocking(query: Query): QueryReply {
  const { program, options } = commandOf(query, BLOCKING_TIMEOUT_MS);
  const { status, stdout, error, signal } = spawnSync(program, query.args, options);
  return { status: error ? null : status, stdout, code: (error as NodeJS.ErrnoException)?.code ?? signal };
}

function runInBackground(query: Query, timeout: number): Promise<QueryReply> {
  return new Promise<QueryReply>((resolve) => {
    const { program, options } = commandOf(query, timeout);
    execFile(program, query.args, options, (error, stdout) => {
      if (error?.killed) resolve({ status: null, stdout, code: 'ETIMEDOUT' });
      else if (!error || typeof error.code === 'number') resolve({ status: Number(error?.code ?? 0), stdout });
      else resolve({ status: null, stdout, code: error.code ?? error.signal });
    }).stdin?.end();
  }).catch((error: NodeJS.ErrnoException) => ({ status: null, stdout: '', code: error.code ?? error.message }));
}

/** Undefined when the program exits with one of the codes that mean "no". */
function answerOf(query: Query, run: Runner, noes: number[]): string | undefined {
  const { name, args, cwd, env } = query;
  if ([cwd, ...args, ...Object.values(env)].some((text) => text.includes('\0')) || !existsSync(cwd)) return undefined;
  const { status, stdout, code } = run(query);
  if (status === 0) return stdout;
  if (status !== null && noes.includes(status)) return undefined;
  if (code === 'ETIMEDOUT') throw new WorldFailure(`${name} did not answer in time`);
  found.delete(name);
  throw new WorldFailure(`${name} failed in ${cwd} (${code ?? `exit code ${status}`})`);
}

/** To tell whether a file has changed, git would run the filters that these settings name. */
function withoutFilters(settings: string | undefined, env: Environment): Environment {
  const keys = settings?.split('\0').flatMap((entry) => entry.match(FILTER_KEY) ?? []) ?? [];
  const blanks = keys.map((key) => `${singleQuote(key)}=''`);
  return { GIT_CONFIG_PARAMETERS: [env.GIT_CONFIG_PARAMETERS, ...blanks].join(' ').trim() };
}

export function createQueries(run: Runner = runBlocking): Pick<World, 'git' | 'tmuxPane'> {
  return {
    git(args, cwd, callers) {
      const [query = '', ...rest] = args;
      const guards = Object.hasOwn(PATH_QUERIES, query) ? PATH_QUERIES[query] : undefined;
      if (!guards && !GIT_QUERIES.has(query)) throw new WorldFailure(`\`git ${query}\` is not a read-only query`);
      const selecting = Object.entries(callers).filter(([name]) => SELECTS_CONFIG_OR_REPOSITORY.test(name));
      const env: Environment = { ...Object.fromEntries(selecting), ...QUIET_GIT };
      const options = ['--no-pager', ...NOTHING_RUNS.flatMap((setting) => ['-c', setting])];
      const ask = (words: string[], noes: number[], more: Environment = {}): string | undefined =>
        answerOf({ name: 'git', args: [...options, ...words], cwd, env: { ...env, ...more } }, run, noes);
      const readsFiles = query === 'ls-files' && rest.includes('--modified');
      const settings = readsFiles ? withoutFilters(ask(['config', '--list', '-z'], []), env) : {};
      const answer = ask([query, ...(guards ?? []), ...rest], [1, 128], settings);
      // A broken git exits with the same codes, so "no" counts only from one that can list its settings.
      if (answer === undefined) ask(['config', '--list', '-z'], []);
      return answer;
    },

    tmuxPane(socket, target, from) {
      // A trailing semicolon would end the command.
      if (target.endsWith(';')) return undefined;
      // `display-message` falls back to another pane when the target is missing; `show-options` fails first.
      const words = ['show-options', '-p', '-t', target, ';', 'display-message', '-p', '-t', target, '#{pane_id}'];
      const env: Environment = from === undefined ? {} : { TMUX_PANE: from };
      const output = answerOf({ name: 'tmux', args: ['-S', socket, ...words], cwd: '/', env }, run, [1]);
      return output?.trimEnd().split('\n').at(-1);
    },
  };
}

/**
 * Does `work`, which must change nothing, without this thread ever waiting for a program. A query that has no answer
 * yet fails, and is run in the background; `work` is then done again, until it asks nothing new or time is up.
 */
export async function withoutBlocking<T>(
  world: World,
  patienceMs: number,
  work: (world: World) => T,
  shared?: QueryReplies,
): Promise<T> {
  const deadline = performance.now() + patienceMs;
  const replies = new Map<string, QueryReply>();
  const wanted = new Map<string, Query>();
  const queries = createQueries((query) => {
    const key = JSON.stringify(query);
    const reply = replies.get(key) ?? shared?.get(key);
    if (!reply) wanted.set(key, query);
    return reply ?? { status: null, stdout: '', code: 'ETIMEDOUT' };
  });
  for (;;) {
    const isOutOfTime = performance.now() >= deadline;
    const willRepeat = (): boolean => wanted.size > 0 && !isOutOfTime;
    try {
      const result = work({ ...world, ...queries, willRepeat });
      if (!willRepeat()) return result;
    } catch (error) {
      if (!willRepeat()) throw error;
    }
    const timeout = Math.max(1, Math.ceil(deadline - performance.now()));
    const batch = [...wanted].slice(0, MOST_AT_ONCE);
    await Promise.all(batch.map(async ([key, query]) => replies.set(key, await runInBackground(query, timeout))));
    for (const [key, reply] of replies) if (reply.status !== null) shared?.set(key, reply);
    wanted.clear();
  }
}
