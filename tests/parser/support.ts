import { spawnSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { loadParser } from '../../parser/load.ts';
import { parseText } from '../../parser/parse.ts';
import { flatten, programName, showWords } from '../../parser/words.ts';

await loadParser();

/** A longer hunt: FUZZ_SEED=7 FUZZ_SCALE=20 npx vitest run tests/parser */
export function fuzzing(runs) {
  return { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: runs * Number(process.env.FUZZ_SCALE ?? 1) };
}

export function parse(text, context = {}) {
  return parseText(text, { cwd: '/app', deadline: performance.now() + 30_000, ...context });
}

export function callsOf(parsed, name = 'rec') {
  return flatten(parsed.invocations).filter(({ argv, defined }) => !defined && programName(argv[0]) === name);
}

/** The arguments of each `rec`, with `?` before a branch and `…` for what is unknown, then `opaque` for unknown text. */
export function summary(text, context = {}) {
  const parsed = parse(text, context);
  const show = (word) => (word.known ? showWords([word]) : `${word.prefix}…${word.suffix}`);
  const calls = callsOf(parsed).map(
    ({ argv, path }) => (path === 'branch' ? '?' : '') + argv.slice(1).map(show).join(' '),
  );
  return [...calls, ...(parsed.unknown.length > 0 ? ['opaque'] : [])].join('; ');
}

const PROGRAMS = '/usr/local/bin:/usr/bin:/bin';

export function installed(program) {
  return PROGRAMS.split(':').some((folder) => existsSync(join(folder, program)));
}

/** A folder in which real bash runs text, with `rec` on its PATH: a stand-in that records its folder and arguments. */
export function stage() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'parser-')));
  afterAll(() => rmSync(root, { recursive: true, force: true }));
  const [bin, seen, cwd] = ['bin', 'seen', 'work'].map((name) => join(root, name));
  mkdirSync(bin);
  writeFileSync(join(bin, 'rec'), `#!/bin/sh\nprintf '%s\\0' "$(pwd -P)" "$@" > "${seen}/$$"\n`, { mode: 0o755 });
  const env = { PATH: `${bin}:${PROGRAMS}`, HOME: root, LC_ALL: 'C.UTF-8', SHELL: '/bin/sh' };
  return (text) => {
    for (const folder of [seen, cwd]) rmSync(folder, { recursive: true, force: true });
    for (const folder of [seen, join(cwd, 'sub')]) mkdirSync(folder, { recursive: true });
    const stdio = ['ignore', 'pipe', 'pipe'] as const;
    const { stderr, error } = spawnSync('bash', ['-c', '--', text], { cwd, env, stdio: [...stdio], timeout: 20_000 });
    if (error) throw error;
    const ran = readdirSync(seen).map((name) => {
      const [folder, ...args] = readFileSync(join(seen, name), 'utf8').split('\0').slice(0, -1);
      return { cwd: folder, args };
    });
    return { ran, complained: stderr.length > 0, parsed: parse(text, { cwd, env }) };
  };
}

function fits(words, args) {
  const [word, ...rest] = words;
  if (!word) return args.length === 0;
  if (word.known ? word.glob : word.splits) return [...args, ''].some((_, taken) => fits(rest, args.slice(taken)));
  if (args.length === 0) return false;
  const same = word.known ? word.text === args[0] : args[0].startsWith(word.prefix) && args[0].endsWith(word.suffix);
  return same && fits(rest, args.slice(1));
}

function describes(call, run) {
  return fits(call.argv.slice(1), run.args) && (call.cwd === undefined || call.cwd === run.cwd);
}

/** What really ran and was neither reported nor covered by unknown text. */
export function missed({ ran, parsed }) {
  return parsed.unknown.length > 0 ? [] : ran.filter((run) => !callsOf(parsed).some((call) => describes(call, run)));
}

/** What was reported on the main path and did not run, though nothing failed. */
export function invented({ ran, parsed, complained }) {
  if (complained || parsed.unknown.length > 0) return [];
  const calls = callsOf(parsed).filter((call) => call.path === 'main' && !ran.some((run) => describes(call, run)));
  return calls.map(({ argv }) => showWords(argv));
}

/** Both sides in one form, for text that must be read exactly. */
export function sides({ ran, parsed }) {
  const reported = callsOf(parsed).map(({ argv }) => JSON.stringify(argv.slice(1).map((word) => word.text)));
  return {
    reported: [...reported.sort(), ...parsed.unknown.map(({ reason }) => reason)],
    real: ran.map(({ args }) => JSON.stringify(args)).sort(),
  };
}
