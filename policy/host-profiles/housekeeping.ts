// What hosts run for themselves. A user's MCP server or hook may run the same programs, so only what looks is listed.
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
const PROBES = ['rg', 'fd', 'fdfind', 'pgrep', 'ps', 'uname', 'getconf', 'lsb_release', 'which', 'ldd', 'locale'];

/** git's own options, and what follows them. */
export function readGit(path: string, argv: string[]): { options: string[]; rest: string } | undefined {
  if (basename(path) !== 'git') return undefined;
  let at = 1;
  while (argv[at]?.startsWith('-')) at += GIT_VALUED.includes(argv[at] ?? '') ? 2 : 1;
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

export function isCommonHousekeeping(path: string, argv: string[]): boolean {
  const git = readGit(path, argv);
  return git ? GIT_LOOKS.test(git.rest) : isNamed(path, argv, PROBES) || isOwnService(path, argv);
}
