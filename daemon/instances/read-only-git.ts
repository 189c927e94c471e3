// Runs git in a working tree that an agent controls. It takes no lock, and starts none of the repository's programs.
import { execFile } from 'node:child_process';

const PATIENCE_MS = 10_000;

export type GitSettings = [key: string, value: string][];

/** Rejects with the error of `execFile`, which has `killed` if git was too slow. */
export function readOnlyGit(
  cwd: string,
  args: string[],
  config: GitSettings = [],
  encoding: BufferEncoding = 'utf8',
): Promise<string> {
  const settings: GitSettings = [['core.fsmonitor', 'false'], ['core.hooksPath', '/dev/null'], ...config];
  const readOnly = { GIT_OPTIONAL_LOCKS: '0', GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: '' };
  const env: NodeJS.ProcessEnv = { ...process.env, ...readOnly, GIT_CONFIG_COUNT: String(settings.length) };
  for (const [index, [key, value]] of settings.entries()) {
    env[`GIT_CONFIG_KEY_${index}`] = key;
    env[`GIT_CONFIG_VALUE_${index}`] = value;
  }
  const options = { cwd, env, encoding, timeout: PATIENCE_MS, maxBuffer: 64 << 20 };
  return new Promise((resolve, reject) =>
    execFile('git', args, options, (error, stdout) => (error ? reject(error) : resolve(stdout))),
  );
}

/** For a question to which git's exit code 1 means that there is none. */
export function noneIfAbsent(error: { code?: unknown }): string {
  if (error.code !== 1) throw error;
  return '';
}

/** The settings that turn the repository's filters off, for a command that reads the working tree's files. */
export async function withoutFilters(root: string): Promise<GitSettings> {
  const keys = await readOnlyGit(root, ['config', '--name-only', '--get-regexp', '^filter\\.']).catch(noneIfAbsent);
  return keys
    .split('\n')
    .filter(Boolean)
    .map((key) => [key, key.endsWith('.required') ? 'false' : '']);
}
