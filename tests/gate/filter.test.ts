// The gate's filter never passes what `decide` would hold. GATE_SEEDS=100 makes a longer run.
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createProject } from '../policy/project.ts';
import { changesOf, createRig, users } from './rig.ts';

const ROUNDS = 5 * Number(process.env.GATE_SEEDS ?? 4);
const FOLDERS = ['', 'a/', 'b/', 'a/b/', 'a/.c/', 'é/', 'keys.pem/'];
const NAMES = ['a', 'b', '.c', 'x.pem', '.y.key', 'é', 'é.c', 'n\n.pem', 'z1', '[ab]', 'keys.pem'];
const GLOBS = ['**/*.pem', '*.pem', '*/b', 'a/**', '**/b/**', '**/*.{pem,key}', 'a/*/?.c', '**/z[0-9]', '[ab]/x*'];
const ODD_GLOBS = ['**/!(x).pem', '**.key', '{a,b}/**/é*', '**/@(a|z1)', '*/{b/z1,.c}', '**/[!a]', 'z{0..3}'];

const name = fc.tuple(fc.constantFrom(...FOLDERS), fc.constantFrom(...NAMES)).map((parts) => parts.join(''));
const heldName = fc.oneof(name, fc.constantFrom(...GLOBS), fc.constantFrom(...ODD_GLOBS));
const hold = fc.oneof(
  fc.record({ kind: fc.constant('path'), value: heldName }),
  fc.record({ kind: fc.constant('read'), value: heldName }),
  fc.constantFrom('rm -rf a/*', 'rm a/b/*.pem', 'chmod -R 600 b', 'mv a/b gone', 'truncate -s0 */z?'),
);
const change = fc.tuple(
  fc.constantFrom(...'write create append chmod mkdir rmdir unlink rename link symlink cd read read update'.split(' ')),
  name,
  name,
  fc.boolean(),
);
const round = fc.record({
  files: fc.array(name, { minLength: 25, maxLength: 25 }),
  aliases: fc.array(fc.tuple(fc.nat(24), name), { maxLength: 8 }),
  holds: fc.array(hold, { minLength: 1, maxLength: 3 }),
  changes: fc.array(change, { minLength: 150, maxLength: 150 }),
});

test('with its filter, the gate refuses all that it does when it asks about everything', async () => {
  const project = createProject();
  const tree = join(project.cwd, 'tree');
  let held: ReturnType<typeof project.hold> | undefined;
  const isHeld = ([given, path], at, changes) => {
    const operation = given.replace('read-listed', 'read');
    const from = operation === 'rename-onto' ? changes[at - 1]?.[1] : undefined;
    return held?.ask({ layer: 'file', operation, path, from }).verdict !== 'clear';
  };
  const gate = createRig(users[0]).start([process.execPath, join(import.meta.dirname, 'programs', 'changes.cjs')], {
    policy: ['exec=alone', 'reads=1'],
    judge: (frame) => (changesOf(frame).some(isHeld) ? ['refuse', 'quiet', ''] : ['allow']),
  });
  const results = createInterface(gate.child.stdout)[Symbol.asyncIterator]();
  await expect.poll(() => gate.framesOf('started')).toHaveLength(1);

  function plant(files, aliases) {
    fs.rmSync(tree, { recursive: true, force: true });
    for (const folder of FOLDERS) fs.mkdirSync(join(tree, folder), { recursive: true });
    for (const file of files) if (!fs.existsSync(join(tree, file))) fs.writeFileSync(join(tree, file), '');
    for (const [file, alias] of aliases.map(([at, other]) => [join(tree, files[at]), join(tree, other)]))
      if (fs.statSync(file).isFile() && !fs.existsSync(alias)) fs.linkSync(file, alias);
  }

  async function attempt(changes, policy) {
    await gate.request('policy', 'exec=alone', ...policy);
    const before = gate.framesOf('file').length;
    // A change of folder stays in the tree, since every link and `cd` is given an absolute path.
    const lines = changes.map(([kind, first, second, isRelative]) => {
      const from = isRelative && kind !== 'cd' && kind !== 'symlink' ? '' : `${tree}/`;
      return [kind, from + (kind === 'cd' ? dirname(first) : first), from + second];
    });
    gate.child.stdin.write(`${JSON.stringify([['cd', tree], ...lines])}\n`);
    return { outcomes: JSON.parse((await results.next()).value), asked: gate.framesOf('file').length - before };
  }

  const total = { refused: 0, unread: 0, filtered: 0, unfiltered: 0 };
  for (const { files, aliases, holds, changes } of fc.sample(round, { seed: 18, numRuns: ROUNDS })) {
    plant(files, aliases);
    const inTree = (spec) => (spec.kind ? { ...spec, value: `tree/${spec.value}` } : `cd tree && ${spec}`);
    held = project.hold(...holds.map(inTree));
    const everything = await attempt(changes, ['path=/', 'read=/']);
    plant(files, aliases);
    const { paths, links } = held.set.watch;
    const reads = held.set.paths.watched('read').map((path) => `read=${path}`);
    const filtered = await attempt(changes, [
      ...paths.map((path) => `path=${path}`),
      ...reads,
      `links=${Number(links)}`,
    ]);
    // An open to read and write that is asked about as both is refused as a read.
    const refusals = ({ outcomes }) => outcomes.map((outcome) => outcome.replace('EACCES', 'EPERM'));
    expect(refusals(filtered), JSON.stringify(holds)).toEqual(refusals(everything));
    total.refused += filtered.outcomes.filter((outcome) => outcome === 'EPERM').length;
    total.unread += filtered.outcomes.filter((outcome) => outcome === 'EACCES').length;
    total.filtered += filtered.asked;
    total.unfiltered += everything.asked;
  }
  expect(total.refused).toBeGreaterThan(ROUNDS * 5);
  expect(total.unread).toBeGreaterThan(ROUNDS);
  expect(total.filtered).toBeLessThan(total.unfiltered * 0.6);
});

test('with a glob held, copying and deleting other files asks nothing', async () => {
  const rig = createRig(users.at(-1));
  rig.prepare('mkdir -p tree/{1..5}; touch tree/{1..5}/{1..40}.txt');
  const { ending } = await rig.run('cp -r tree copy && rm -rf copy && touch tree/3/key.pem', {
    policy: ['exec=alone', `path=${rig.app}//**/*.pem`, 'links=1'],
    judge: (frame) => (changesOf(frame)[0][1].endsWith('.pem') ? ['allow'] : ['refuse', 'quiet', '']),
  });
  expect([ending, rig.has('copy'), rig.has('tree/3/key.pem')]).toEqual(['exited 0', false, true]);
});

test('reads are trapped only if the first policy says so, and other hard-linked files ask nothing', async () => {
  const rig = createRig(users.at(-1));
  rig.prepare('mkdir store; echo 1 > store/a; ln store/a b; echo 2 > key.pem; ln key.pem alias');
  const policy = ['exec=alone', `path=${rig.app}//**/*.pem`, `read=${rig.app}//**/*.pem`];
  const read = async (more) =>
    (await rig.run('cat b alias key.pem', { policy: [...policy, ...more], judge: () => ['refuse', 'quiet', ''] }))
      .stdout;
  expect([await read([]), await read(['reads=1'])]).toEqual(['1\n2\n2\n', '1\n']);
});

test('a folder that is renamed among fast calls is known by its new name', async () => {
  const rig = createRig(users.at(-1));
  const script = `import os
for n in range(100):
    os.mkdir(f"{n}"); os.mkdir(f"{n}/old"); fd = os.open(f"{n}/old", os.O_RDONLY)
    for name in "abcdef": os.mkdir(name, dir_fd=fd)
    os.rename(f"{n}/old", f"{n}/new")
    try: os.mkdir("key", dir_fd=fd); print("made")
    except PermissionError: pass`;
  const { ending, stdout } = await rig.run(['/usr/bin/python3', '-c', script], {
    policy: ['exec=alone', `path=${rig.app}//*/new/key`],
    judge: (frame) => (changesOf(frame)[0][1].endsWith('/key') ? ['refuse', 'quiet', ''] : ['allow']),
  });
  expect([ending, stdout, rig.has('99/new/f')]).toEqual(['exited 0', '', true]);
});
