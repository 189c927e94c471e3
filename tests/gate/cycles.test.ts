// The gate's files depend on each other in one direction only. The linker's symbols tell, whatever the headers say.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';

const SOURCES = join(import.meta.dirname, '..', '..', 'shim', 'gate');

test.runIf(process.platform === 'linux')('no file of the gate uses one that leads back to it', () => {
  const cwd = fs.mkdtempSync(join(tmpdir(), 'gate-cycles-'));
  onTestFinished(() => fs.rmSync(cwd, { recursive: true }));
  const sources = fs.readdirSync(SOURCES).filter((name) => name.endsWith('.c'));
  execFileSync('cc', ['-c', '-D_GNU_SOURCE', '-DBUILD_STAMP=""', ...sources.map((name) => join(SOURCES, name))], {
    cwd,
  });
  const listing = execFileSync('nm', ['-AgP', ...fs.readdirSync(cwd)], { cwd, encoding: 'utf8' });
  const symbols = [...listing.matchAll(/^(\S+)\.o: (\S+) (\w)/gm)].map(([, file, name, type]) => ({
    file,
    name,
    type,
  }));
  const definedIn = new Map(symbols.filter(({ type }) => type !== 'U').map(({ name, file }) => [name, file]));
  let uses = symbols
    .filter(({ type, name }) => type === 'U' && definedIn.has(name))
    .map(({ file, name }) => ({ from: file, name, to: definedIn.get(name) }));
  expect(uses.length).toBeGreaterThan(sources.length);

  // A use in a cycle has one before it and one after it.
  for (const _ of sources) {
    const [users, used] = [new Set(uses.map(({ from }) => from)), new Set(uses.map(({ to }) => to))];
    uses = uses.filter(({ from, to }) => used.has(from) && users.has(to));
  }
  expect(uses.map(({ from, name, to }) => `${from}.c uses ${name} of ${to}.c`)).toEqual([]);
});
