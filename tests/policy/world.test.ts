import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { WorldFailure } from '../../policy/world-failure.ts';
import { createProject } from './project.ts';

test('only regular files are read, so a FIFO or a device cannot stall a decision', () => {
  const { world, cwd } = createProject('mkfifo pipe');
  for (const read of [world.readText, world.readStart, world.digest]) {
    expect(
      [`${cwd}/pipe`, '/dev/zero', cwd, `${cwd}/missing`, 'a\0b'].map((path) => read(path)).filter(Boolean),
    ).toEqual([]);
    expect(read(`${cwd}/src/main.c`)).toBeTruthy();
  }
});

test("a caller's /dev/fd never names one of the daemon's own files", () => {
  const { world, cwd } = createProject();
  const fd = fs.openSync(`${cwd}/src/main.c`, 'r');
  onTestFinished(() => fs.closeSync(fd));
  expect([world.readText(`/dev/fd/${fd}`), world.stat(`/proc/self/fd/${fd}`)]).toEqual([undefined, undefined]);
  expect(world.readText(`/proc/${process.pid}/fd/${fd}`)).toBe('src/main.c\n');
});

test('git is asked only questions', () => {
  const { world, cwd, env, sh } = createProject();
  expect(world.git(['symbolic-ref', 'HEAD'], cwd, env)).toBe('refs/heads/main\n');
  expect(() => world.git(['tag', 'made'], cwd, env)).toThrow(WorldFailure);
  expect(sh('git tag')).toBe('v1');
});

test('a digest follows an edit that keeps the size', () => {
  const { world, cwd, write } = createProject();
  const digests = ['one', 'two'].map((text) => {
    write('file', text);
    return world.digest(`${cwd}/file`);
  });
  expect(new Set(digests).size).toBe(2);
});

test('git saying no is absent, and a git that cannot work has failed', () => {
  const { world, root, cwd, env, write } = createProject();
  expect(world.git(['rev-parse', '-q', '--verify', 'missing'], cwd, env)).toBeUndefined();
  expect(world.git(['rev-parse', '--git-dir'], root, env)).toBeUndefined();
  write('.git/config', '[broken');
  expect(() => world.git(['rev-parse', '--git-dir'], cwd, env)).toThrow(WorldFailure);
});

test('a text past the size limit has failed, and is not absent', () => {
  const { world, cwd } = createProject('truncate -s 9M big');
  expect(() => world.readText(`${cwd}/big`)).toThrow(/over 8 MB/);
});
