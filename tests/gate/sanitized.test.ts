// The gate's own C under ASan and UBSan. GATE_SEEDS=100 makes a longer run.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, test } from 'vitest';
import { createRig, users } from './rig.ts';

const FLAGS = ['-D_GNU_SOURCE', '-g', '-fsanitize=address,undefined', '-fno-sanitize-recover=all', '-no-pie'];
const SOURCES = join(import.meta.dirname, '..', '..', 'shim', 'gate');
// Seed 4 has a name beyond NAME_MAX, which only its file system may judge.
const seeds = Array.from({ length: Number(process.env.GATE_SEEDS ?? 4) }, (_, index) => index + 1);
const built = fs.mkdtempSync(join(tmpdir(), 'gate-sanitized-'));
const cc = (...args) => promisify(execFile)('cc', [...FLAGS, ...args], { cwd: built });

beforeAll(async () => {
  fs.chmodSync(built, 0o755);
  const names = fs.readdirSync(SOURCES).filter((name) => name.endsWith('.c') && name !== 'main.c');
  await cc('-c', ...names.map((name) => join(SOURCES, name)));
  const objects = fs.readdirSync(built);
  for (const name of ['differential', 'fuzz']) {
    await cc('-o', name, join(import.meta.dirname, 'programs', `${name}.c`), ...objects);
  }
  return () => fs.rmSync(built, { recursive: true });
}, 300_000);

/** Each program counts the cases that got deep, so that a generator that has gone stale fails too. */
function expectClean(user, name, seed, rounds) {
  const { status, stdout, stderr } = createRig(user).bare(`${join(built, name)} ${seed} ${rounds}`);
  expect(status, stdout + stderr).toBe(0);
  for (const [kind, count] of Object.entries(JSON.parse(stdout))) expect(count, kind).toBeGreaterThan(rounds / 200);
}

describe.each(users)('as $name', (user) => {
  test.each(seeds)('paths resolve as the kernel resolves them, seed %i', (seed) => {
    expectClean(user, 'differential', seed, 5000);
  });
});

test.each(seeds)('the decoders survive mutated input, seed %i', (seed) =>
  expectClean(users.at(-1), 'fuzz', seed, 10_000),
);
