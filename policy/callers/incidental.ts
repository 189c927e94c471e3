// Incidental calls: those that a program makes by itself on the way to other work, and does without when they fail.
// A hold refuses one like any other call, but nobody is told and nothing is counted, since the agent attempted nothing.
import { basename } from 'node:path';
import type { Attempt, Decision } from '../attempt.ts';
import { workOf } from '../grammar/running.ts';
import type { World } from '../types.ts';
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

/** Undefined for a call that is, or may well be, the agent's own attempt. */
export function incidentalKind({ layer, subjects, process }: Attempt, world: World): Decision['incidental'] {
  const [effect, second] = layer === 'effect' ? subjects() : [];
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
