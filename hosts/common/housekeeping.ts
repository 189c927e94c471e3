// What hosts run for themselves. A user's MCP server or hook may run the same programs, so only read-only calls are listed.
import { basename } from 'node:path';
import { isNamed, isOwnHook, shellText } from './shells.ts';

const GIT_VALUED = ['-c', '-C', '--git-dir', '--work-tree', '--namespace'];
const GIT_LOOKS = new RegExp(
  `^(${[
    'rev-parse|rev-list|status|log|show|show-ref|diff|diff-files|diff-index|diff-tree|ls-files|ls-tree|ls-remote|cat-file',
    'check-ignore|check-attr|for-each-ref|merge-base|describe|version|worktree list|stash list|remote get-url',
    'branch --show-current|config (\\S+ )*(--get\\S*|--list)',
  ].join('|')})( |$)|^(|remote( -v)?|(config|symbolic-ref)( -\\S+)* [^-\\s]\\S*)$`,
);
/** Calls that only find the repository. */
const GIT_LOCATES = /^(rev-parse|symbolic-ref|remote get-url|worktree list)/;
/** Hosts harden their own calls with these. */
const HOST_OPTIONS = /^(--no-optional-locks|safe\.bareRepository=explicit|core\.hooksPath=\/dev\/null)$/;

/** git's own options, and what follows them. */
export function readGit(path: string, argv: string[]): { options: string[]; rest: string } | undefined {
  if (basename(path) !== 'git') return undefined;
  let at = 1;
  while (argv[at]?.startsWith('-')) at += GIT_VALUED.includes(argv[at] as string) ? 2 : 1;
  return { options: argv.slice(1, at), rest: argv.slice(at).join(' ') };
}

/** Our own hook and MCP server. Their arguments name the state folder, and a hold must never cut them off. */
function isOwnService(path: string, argv: string[]): boolean {
  const [, first = '', second] = argv;
  return (
    isOwnHook(shellText(argv)) ||
    /\/(launch|agency-hold)\/hook\.sh$/.test(first) ||
    (/^gate-\w+$/.test(basename(path)) && first === 'hook') ||
    (basename(first) === 'agency-hold.cjs' && (second === 'mcp' || second === 'hook'))
  );
}

export function isCommonHousekeeping(path: string, argv: string[], leadsSession: boolean): boolean {
  const git = readGit(path, argv);
  if (!git) return isOwnService(path, argv) || (isNamed(path, argv, ['pgrep']) && argv[1] === '-P');
  const isHosts = leadsSession || GIT_LOCATES.test(git.rest) || git.options.some((word) => HOST_OPTIONS.test(word));
  return isHosts && GIT_LOOKS.test(git.rest);
}
