// Runs git in a working tree that an agent controls. It takes no lock, and starts none of the repository's programs.
import { type ExecFileOptions, execFile } from 'node:child_process';
import { promisify } from 'node:util';

const READ_ONLY = {
  GIT_CONFIG_PARAMETERS: "'core.fsmonitor=false' 'core.hooksPath=/dev/null'",
  GIT_OPTIONAL_LOCKS: '0',
  // A partial clone's fetch would run the programs that its config names.
  GIT_NO_LAZY_FETCH: '1',
  GIT_ALLOW_PROTOCOL: '',
  LC_ALL: 'C',
};

export type GitOptions = Pick<ExecFileOptions, 'env' | 'timeout' | 'maxBuffer'>;

/** Rejects with the error of `execFile`, which has `stderr`, and `killed` if git was too slow. */
export async function readOnlyGit(cwd: string, args: string[], options: GitOptions = {}): Promise<Buffer> {
  const { timeout = 10_000, maxBuffer = 64 << 20 } = options;
  const env = { ...process.env, ...READ_ONLY, ...options.env };
  const { stdout } = await promisify(execFile)('git', args, { cwd, env, timeout, maxBuffer, encoding: 'buffer' });
  return stdout;
}

/** For a question to which git's exit code 1 means that there is none. */
export async function linesOrNone(cwd: string, args: string[]): Promise<string[]> {
  const output = await readOnlyGit(cwd, args).catch((error: { code?: unknown }) => {
    if (error.code !== 1) throw error;
  });
  return output?.toString().split('\n').filter(Boolean) ?? [];
}

/** Undefined before the first commit. */
export async function headOf(root: string): Promise<string | undefined> {
  return (await linesOrNone(root, ['rev-parse', '--verify', '--quiet', 'HEAD']))[0];
}

/** `git status --porcelain`, with the repository's filters turned off. */
export async function statusOf(root: string, ...options: string[]): Promise<Buffer> {
  const keys = await linesOrNone(root, ['config', '--name-only', '--get-regexp', '^filter\\.']);
  const env: NodeJS.ProcessEnv = { GIT_CONFIG_COUNT: String(keys.length) };
  for (const [index, key] of keys.entries()) {
    env[`GIT_CONFIG_KEY_${index}`] = key;
    env[`GIT_CONFIG_VALUE_${index}`] = key.endsWith('.required') ? 'false' : '';
  }
  return readOnlyGit(root, ['status', '--porcelain', '--ignore-submodules=dirty', ...options], { env });
}
