import { execFile } from 'node:child_process';
import type { GitState } from '../../model/records.ts';

const PATIENCE_MS = 10_000;
const MOST_CHANGES = 1000;

function git(cwd: string, args: string[], config: [string, string][] = []): Promise<string> {
  const settings: [string, string][] = [['core.fsmonitor', 'false'], ['core.hooksPath', '/dev/null'], ...config];
  const readOnly = { GIT_OPTIONAL_LOCKS: '0', GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: '' };
  const env: NodeJS.ProcessEnv = { ...process.env, ...readOnly, GIT_CONFIG_COUNT: String(settings.length) };
  for (const [index, [key, value]] of settings.entries()) {
    env[`GIT_CONFIG_KEY_${index}`] = key;
    env[`GIT_CONFIG_VALUE_${index}`] = value;
  }
  const options = { cwd, env, timeout: PATIENCE_MS, maxBuffer: 64 << 20 };
  return new Promise((resolve) => execFile('git', args, options, (error, stdout) => resolve(error ? '' : stdout)));
}

const linesOf = (text: string): string[] => text.split('\n').filter(Boolean);

/** Undefined outside a repository. The agent controls the repository's filters and monitor, so none of them runs. */
export async function readGitState(root: string): Promise<GitState | undefined> {
  const [head, branch, filters] = await Promise.all([
    git(root, ['rev-parse', '--verify', '--quiet', 'HEAD']),
    git(root, ['symbolic-ref', '--quiet', '--short', 'HEAD']),
    git(root, ['config', '--name-only', '--get-regexp', '^filter\\.']),
  ]);
  if (!head && !branch) return undefined;
  const disabled = linesOf(filters).map((key): [string, string] => [key, key.endsWith('.required') ? 'false' : '']);
  const changes = linesOf(await git(root, ['status', '--porcelain', '--ignore-submodules=dirty'], disabled));
  const more = changes.length > MOST_CHANGES ? [`and ${changes.length - MOST_CHANGES} more`] : [];
  return {
    head: head.trim() || undefined,
    branch: branch.trim() || undefined,
    changes: [...changes.slice(0, MOST_CHANGES), ...more],
  };
}
