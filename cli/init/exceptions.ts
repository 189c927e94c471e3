// In its host, a deny rule binds what the agent itself types or opens. A hold also binds every program below that, so
// `Read(.env)` or `Bash(rm -rf:*)` would stop the project's own work unless that is excepted.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { HoldException, HoldSpec } from '../../model/hold.ts';
import { isWithin } from '../../platform/pure/paths.ts';
import { withDepth } from '../../platform/pure/rule-paths.ts';
import type { OwnCommands } from './own-commands.ts';
import { listFiles, type Repository } from './repository.ts';
import { DEPENDENCY_FOLDERS, ENV_TEMPLATE } from './secrets.ts';

const FILE_RULE = /^(Read|(?:Multi|Notebook)?Edit|Write)\((.*)\)$/s;
/** A rule about commands that starts with a program, in each host's syntax. Any other may be about every command. */
const PROGRAM_RULE = /^(?:(?:Bash|run_shell_command|ShellTool)\(|\{"bash":\{"|prefix_rule\(pattern=\[)((?!\*).*)/s;
const READ_BY_ALL = /^\/(?:usr(?:\/\w+)?|s?bin|lib(?:64)?|proc(?:\/self)?|sys|etc(?:\/(?:passwd|group|hosts|ssl))?)$/;
const WRITTEN_BY_ALL = /^\/(?:tmp|dev)$/;
/** A hold on one of these also holds the others. */
const KIN = [/^(?:p?np[mx]|yarn|bunx?)$/, /^(?:python|pip|uv)[\d.]*$/, /^(?:docker|podman)$/, /^(?:terraform|tofu)$/];

const gitVerbs = (verbs: string): string[] => verbs.split(' ').map((verb) => `git ${verb}`);
export const GIT_WITH_REMOTES = gitVerbs('fetch pull push clone');
export const GIT_BRINGS_FILES = gitVerbs('pull merge rebase cherry-pick revert switch checkout stash');

export const commands = (values: string[]): HoldException[] =>
  [...new Set(values)].map((value) => ({ kind: 'command', value }));

export const excepting = (hold: HoldSpec, more: HoldException[]): HoldSpec =>
  more.length === 0 ? hold : { ...hold, except: [...(hold.except ?? []), ...more] };

const wordsOf = (text: string | undefined): string[] => text?.match(/\w[\w.]*/g) ?? [];

/** A command that the rule itself may be about is never excepted. */
function forCommandRule(rule: string, { everyday }: OwnCommands): HoldException[] {
  const named = wordsOf(PROGRAM_RULE.exec(rule)?.[1]);
  const isNamed = (word: string): boolean =>
    named.some((each) => each === word || KIN.some((kin) => kin.test(each) && kin.test(word))) ||
    named.some((each) => word.startsWith(each) && rule.includes(`${each}*`));
  // Git starts ssh, and its hooks.
  const work = named.length > 0 ? [...everyday, ...GIT_WITH_REMOTES, 'git commit'] : [];
  return commands(work.filter((command) => !wordsOf(command.replace(/ .*/, '')).some(isNamed)));
}

async function forFileRule(
  pattern: string,
  isRead: boolean,
  { root, hasGit }: Repository,
  own: OwnCommands,
): Promise<HoldException[]> {
  const work = [...own.everyday, ...(isRead && pattern.includes('env') ? own.envLoaders : [])];
  if (/(?:^|\/)\.git(?:config|ignore|attributes)?(?:\/|$)/.test(pattern)) return commands([...work, 'git']);
  if (/^(?:~|\/\/)|(?:^|\/)\.\.(?:\/|$)/.test(pattern)) return commands([...work, ...GIT_WITH_REMOTES]);
  const glob = withDepth(pattern)
    .replace(/^\.?\/+/, '')
    .replace(/\/$/, '/**');
  const tracked = hasGit ? await listFiles(root, '--', `:(glob)${glob}`) : [];
  // A rule about `.env.*` is not about `.env.example`, nor one about `*.pem` about a dependency's certificates.
  const templates = isRead && glob.includes('*') ? tracked.filter((file) => ENV_TEMPLATE.test(file)) : [];
  const folders = DEPENDENCY_FOLDERS.filter((name) => glob.startsWith('**/') && !glob.includes(name));
  const ofGit = [...GIT_BRINGS_FILES, ...gitVerbs(isRead ? 'worktree add commit diff grep' : 'worktree')];
  return [
    // A file whose edits are held, such as a lock file, may be committed later or on another branch.
    ...commands([...work, ...(!isRead || tracked.length > templates.length ? ofGit : [])]),
    ...[...templates, ...folders.map((name) => `**/${name}/**`)].map((value) => ({ kind: 'path' as const, value })),
  ];
}

/** Whether a rule is about the whole project, or about files without which no program runs. No exception mends that. */
export function stopsAllWork({ value }: HoldSpec, { root }: Repository): boolean {
  const [, tool, pattern] = FILE_RULE.exec(value) ?? [];
  if (pattern === undefined) return false;
  const base = pattern.replace(/(?:(?<=^|\/)\*+\/?)+$/, '');
  const start = base[0] === '~' ? join(homedir(), base.slice(1)) : join(root, base);
  const folder = resolve(base.startsWith('//') ? base : start);
  return isWithin(root, folder) || WRITTEN_BY_ALL.test(folder) || (tool === 'Read' && READ_BY_ALL.test(folder));
}

export async function withWorkExcepted(hold: HoldSpec, repository: Repository, own: OwnCommands): Promise<HoldSpec> {
  const [, tool, pattern] = FILE_RULE.exec(hold.value) ?? [];
  return excepting(
    hold,
    pattern === undefined
      ? forCommandRule(hold.value, own)
      : await forFileRule(pattern, tool === 'Read', repository, own),
  );
}
