// The holds file as it is committed at a git ref.
import { EXIT, errorCode, Failure } from '../../platform/failure.ts';
import { type GitOptions, readOnlyGit } from '../read-only-git.ts';
import { FOLDER, HOLDS_FILE, MAX_FILE_BYTES } from './format.ts';
import { decodeHoldsFile, type HoldsSource, sourceOf } from './parse.ts';

/** Without `output`, git has failed. `complaint` is the first line of what it said, if it said anything. */
export async function git(
  root: string,
  args: string[],
  limits: GitOptions = { maxBuffer: MAX_FILE_BYTES },
): Promise<{ output?: Buffer; complaint?: string }> {
  try {
    // In a container job the checkout belongs to another user.
    return {
      output: await readOnlyGit(root, ['--no-replace-objects', '-c', `safe.directory=${root}`, ...args], limits),
    };
  } catch (error) {
    const [said] = (error as { stderr?: Buffer }).stderr?.toString().split('\n') ?? [];
    return { complaint: errorCode(error) === 'ENOENT' ? 'git is not installed' : said };
  }
}

export async function isIgnored(root: string): Promise<boolean> {
  return (await git(root, ['check-ignore', '-q', '--', HOLDS_FILE])).output !== undefined;
}

export async function commitOf(root: string, ref: string): Promise<string> {
  const { output, complaint } = await git(root, ['rev-parse', '-q', '--verify', '--end-of-options', `${ref}^{commit}`]);
  const commit = output?.toString().trim();
  if (commit && /^[0-9a-f]{40,64}$/.test(commit)) return commit;
  const branch = /^origin\/(.+)/.exec(ref)?.[1];
  const source = branch ? `${branch}:refs/remotes/${ref}` : /^[0-9a-f]{40,64}$/.test(ref) ? ref : `${ref}:${ref}`;
  const message = complaint
    ? `cannot read the base ${ref} in ${root} (${complaint}); correct that, or name no base`
    : `the base ${ref} is no commit of ${root}; check its spelling, or fetch it with \`git fetch origin ${source}\``;
  throw new Failure(message, EXIT.usage);
}

/** Undefined only when the commit has no holds file. `ref` is how messages name the commit. */
export async function readHoldsAt(root: string, commit: string, ref: string): Promise<HoldsSource | undefined> {
  const name = `${ref}:${HOLDS_FILE}`;
  const read = async (...args: string[]): Promise<Buffer> => {
    const { output, complaint } = await git(root, args);
    if (output) return output;
    const fix = `in a partial clone, fetch it with \`git show ${name}\``;
    throw new Failure(`cannot read ${name} (${complaint || 'too large or too slow'}); ${fix}`, EXIT.usage);
  };
  const listing = (await read('ls-tree', '-t', '--full-tree', commit, '--', FOLDER, HOLDS_FILE)).toString();
  const rows = listing.split('\n').map((row) => row.split(/[ \t]/));
  const [folder, file] = [FOLDER, HOLDS_FILE].map((path) => rows.find((row) => row[3] === path));
  if ((folder && folder[1] !== 'tree') || (file && !file[0]?.startsWith('100'))) {
    throw new Failure(`${name} is a link or otherwise not a regular file; commit a real file there`, EXIT.usage);
  }
  if (!file?.[2]) return undefined;
  return sourceOf(decodeHoldsFile(await read('cat-file', 'blob', file[2]), name), name);
}
