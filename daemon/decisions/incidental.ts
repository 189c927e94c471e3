// Incidental calls: those that a program makes by itself on the way to other work, and does without when they fail.
// A hold refuses one like any other call, but nobody is told and nothing is counted, since the agent attempted nothing.
import { closeSync, constants, openSync, readSync } from 'node:fs';
import { basename } from 'node:path';
import { readArgv } from '../../platform/processes.ts';
import { system } from '../../platform/system.ts';
import { isRefreshingIndex } from '../../policy/programs/git/own-steps.ts';
import type { Subject } from '../../policy/types.ts';
import { gitCallers } from './git-callers.ts';

/** `cache`: the work never needs it. `fallback`: the program goes on read-only, and fails later if it meant to write. */
export type Incidental = 'cache' | 'fallback';

type Change = Extract<Subject, { layer: 'file' }>;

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

function isCacheWrite({ operation, path }: Change, pid: number): boolean {
  if (operation !== 'create' && operation !== 'write' && operation !== 'truncate') return false;
  if (path.endsWith('/index.lock')) return isRefreshingIndex(gitCallers(pid));
  return CACHES.some((cache) => cache.path.test(path) && cache.program.test(basename(system.linkOf(pid, 'exe'))));
}

function isDatabase(path: string): boolean {
  const start = Buffer.alloc(SQLITE_HEADER.length);
  let fd: number | undefined;
  try {
    fd = openSync(path.replace(/-(wal|shm)$/, ''), constants.O_RDONLY | constants.O_NONBLOCK);
    readSync(fd, start);
  } catch {
    return false;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
  return start.toString('latin1') === SQLITE_HEADER;
}

/** Undefined for a call that is, or may well be, the agent's own attempt. */
export function incidentalKind(effects: Subject[], pid: number): Incidental | undefined {
  const [effect] = effects;
  if (effects.length !== 1 || effect?.layer !== 'file') return undefined;
  if (isCacheWrite(effect, pid)) return 'cache';
  // SQLite opens a database for writing even to read it.
  const mayOnlyRead = effect.isReadWrite && isDatabase(effect.path) && !WRITING_SQL.test(readArgv(pid).join(' '));
  return mayOnlyRead ? 'fallback' : undefined;
}
