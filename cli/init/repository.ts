// What `init` learns of the project from git. No ignored folder is walked, so a large node_modules costs nothing.
import { execFile } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { decodeText } from '../../platform/decode.ts';
import { errorCode, Failure } from '../../platform/failure.ts';
import { readAtMost } from '../../platform/files.ts';
import { orElse } from '../../platform/system/facts.ts';

const MAX_FILE_BYTES = 1 << 20;
const USUAL_BRANCHES = ['main', 'master', 'trunk', 'develop'];

export interface Repository {
  root: string;
  /** False for a folder without git. */
  hasGit: boolean;
  /** The project's files down to three folders deep, from the root. */
  files: string[];
}

/** Undefined when git answers "no", which it does with exit code 1. */
export function git(cwd: string, ...args: string[]): Promise<string | undefined> {
  const options = { cwd, maxBuffer: 1 << 28, env: { ...process.env, GIT_OPTIONAL_LOCKS: '0' } };
  return new Promise((resolve, reject) =>
    execFile('git', ['-c', 'core.fsmonitor=false', ...args], options, (error, stdout, stderr) => {
      if (!error || error.code === 1) return resolve(error ? undefined : stdout);
      const cause = stderr.split('\n')[0] || errorCode(error);
      reject(new Failure(`nothing was placed, because \`git ${args[0]}\` failed (${cause}); make git work here`));
    }),
  );
}

export async function listFiles(root: string, ...args: string[]): Promise<string[]> {
  return (await git(root, 'ls-files', '-z', ...args))?.split('\0').slice(0, -1) ?? [];
}

export const isFile = (path: string): boolean => orElse(false, () => statSync(path).isFile());

export const namesIn = (folder: string): string[] => orElse([], () => readdirSync(folder));

/** Undefined for anything but a small regular file. */
export function textOf(path: string): string | undefined {
  const bytes = isFile(path) ? orElse(undefined, () => readAtMost(path, MAX_FILE_BYTES)) : undefined;
  return bytes && decodeText(bytes);
}

export async function openRepository(root: string): Promise<Repository> {
  const hasGit = namesIn(root).includes('.git');
  const nearTheTop = ['*', '*/*', '*/*/*', '*/*/*/*'].map((glob) => `:(glob)${glob}`);
  const tracked = hasGit ? await listFiles(root, '--', ...nearTheTop) : [];
  const atTheTop = namesIn(root).filter((name) => isFile(join(root, name)));
  return { root, hasGit, files: [...new Set([...atTheTop, ...tracked])] };
}

/** The default branch, and the remotes that count as its home. The branch is undefined when nothing points to one. */
export async function defaultBranch({ root }: Repository): Promise<{ branch?: string; remotes: string[] }> {
  const [listed, refs, configured, current] = await Promise.all([
    git(root, 'remote'),
    git(root, 'for-each-ref', '--format=%(refname) %(symref)', 'refs/heads', 'refs/remotes'),
    git(root, 'config', 'init.defaultBranch'),
    git(root, 'symbolic-ref', '--quiet', '--short', 'HEAD'),
  ]);
  const all: string[] = listed?.match(/.+/g) ?? [];
  const usual = ['origin', 'upstream'].filter((name) => all.includes(name));
  const remotes = usual.length > 0 ? usual : all;
  const targets = new Map(refs?.match(/.+/g)?.map((line) => line.split(' ') as [string, string]));
  const folders = remotes.map((remote) => `refs/remotes/${remote}/`);
  const pointedTo = folders.map((folder) => targets.get(`${folder}HEAD`)?.slice(folder.length)).find(Boolean);
  const names = [...(configured ? [configured.trim()] : []), ...USUAL_BRANCHES];
  const [likely] = [...folders, 'refs/heads/'].flatMap((folder) => names.filter((name) => targets.has(folder + name)));
  return { branch: pointedTo ?? likely ?? current?.trim(), remotes };
}
