// Incidental calls: those that a program makes by itself on the way to other work, and does without when they fail.
// A hold refuses one like any other call, but nobody is told and nothing is counted, since the agent attempted nothing.
import { basename, dirname, resolve } from 'node:path';
import { isShellName } from '../../platform/pure/shell-argv.ts';
import type { Attempt, Decision } from '../attempt.ts';
import { workOf } from '../grammar/running.ts';
import type { Layer, RunningProgram, World } from '../types.ts';
import { isSurely } from '../world-failure.ts';

const PYTHON = /^(python|pypy)[\d.]*\w?$/i;
/** A cache counts only in the hands of its own program: `cp` into `__pycache__` is an attempt. */
const CACHES: { program: RegExp; path: RegExp }[] = [
  { program: PYTHON, path: /\/__pycache__(\/[^/]+\.pyc(\.\d+)?)?$/ },
  { program: PYTHON, path: /\/(\.pytest_cache|pytest-cache-files-\w+|\.mypy_cache|\.hypothesis)(\/|$)/ },
  { program: /^ruff$/, path: /\/\.ruff_cache(\/|$)/ },
];
const SQLITE_HEADER = 'SQLite format 3\0';
const WRITING_SQL =
  /\b((insert|replace)\s+(or\s+\w+\s+)?into|update\s+\S+\s+set|delete\s+from|(create|drop|alter)\s+(unique\s+|virtual\s+)?(table|index|view|trigger)|vacuum)\b/i;

const SEARCHERS = /^([efrz]?grep|ugrep|rg|ag|ack|ast-grep|sift)$/;
/** These give other programs the names of files that they have found. */
const FINDERS = /^(find|bfs|fd|fdfind|xargs|parallel)$/;
/** Leaving a file out spoils their work. */
const COPIERS = /^(cp|mv|rsync|scp|(bsd|g)?tar|cpio|pax|zip|7z[arz]?)$/;

/** A host or a multi-call program may be another program by argv[0], as Claude Code is `rg`. */
const isOneOf = (names: RegExp, { file, argv }: RunningProgram): boolean =>
  [file, ...argv.slice(0, 1)].some((each) => names.test(basename(each)));

/** Python lists the folder of its script, or with `-m` the one that it runs in, to find modules there. */
function importsFrom(folder: string, { file, argv }: RunningProgram, cwd: string): boolean {
  if (!PYTHON.test(basename(file))) return false;
  return argv.some((word) => (word === '-m' ? cwd : word.endsWith('.py') && dirname(resolve(cwd, word))) === folder);
}

function kindOfRead({ path, isListed }: Layer<'file'>, { process, host }: Attempt): Decision['incidental'] {
  if (!process) return undefined;
  const own = { file: process.file(), argv: process.argv() };
  const parent = process.parent?.();
  const name = new RegExp(`(^|[^\\w.-])${basename(path).replace(/[^\w]/g, '\\$&')}($|[^\\w.-])`);
  const namesIt = ({ argv }: RunningProgram): boolean => argv.slice(1).some((word) => name.test(word));
  if (isOneOf(COPIERS, own)) return undefined;
  const leader = host?.role === 'service' ? host.sessionLeader() : undefined;
  if (leader && host?.profile.isSnapshot?.(leader.file, leader.argv)) return 'cache';
  if (parent && isOneOf(FINDERS, parent)) return namesIt(parent) ? undefined : 'cache';
  if (isOneOf(SEARCHERS, own)) return namesIt(own) && !isListed ? undefined : 'cache';
  if (namesIt(own) || isShellName(own.file)) return undefined;
  // Git compares a tracked file with its index in nearly every command, and takes one that it cannot read as changed.
  if (basename(own.file) === 'git') {
    const goesOn = own.argv.includes('grep') || (workOf(process.callers()) === 'looks' && !own.argv.includes('diff'));
    return goesOn ? 'cache' : 'scan';
  }
  // Some hosts load `.env` as they start. What their tools read is refused at the hook.
  if (host?.role === 'host') return 'scan';
  return isListed && !importsFrom(dirname(path), own, process.cwd()) ? 'scan' : undefined;
}

/** Undefined for a call that is, or may well be, the agent's own attempt. */
export function incidentalKind(attempt: Attempt, world: World): Decision['incidental'] {
  const { layer, subjects, process } = attempt;
  const all = layer === 'effect' ? subjects() : [];
  const [effect, second] = all;
  // A read through a link is of two names, and the last is the one that was given.
  const reads = all.filter((each) => each.layer === 'file').filter(({ operation }) => operation === 'read');
  const given = reads.at(-1);
  if (given && reads.length === all.length) return kindOfRead(given, attempt);
  if (!process || second || effect?.layer !== 'file') return undefined;
  const { operation, path, isReadWrite } = effect;
  if (operation !== 'create' && operation !== 'write' && operation !== 'truncate') return undefined;
  const isCache = path.endsWith('/index.lock')
    ? workOf(process.callers()) === 'looks'
    : CACHES.some((cache) => cache.path.test(path) && cache.program.test(basename(process.file())));
  if (isCache) return 'cache';
  // SQLite opens a database for writing even to read it.
  const isDatabase =
    isReadWrite && isSurely(() => world.readStart(path.replace(/-(wal|shm)$/, ''))?.startsWith(SQLITE_HEADER));
  return isDatabase && !WRITING_SQL.test(process.argv().join(' ')) ? 'fallback' : undefined;
}
