// The file and a real journal, without the daemon around them.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { HoldsFiles } from '../../daemon/holds-file/sync.ts';
import { Ledger } from '../../daemon/journal/ledger.ts';
import { entry, FILE, fileOf, PUSH, RELEASED } from './support.ts';

const by = { kind: 'person', user: 'dev' };
const compiled = { v: 1, summary: [], holdsFiles: false, hostnames: [] };

function setUp() {
  const home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'ah-')));
  const ledger = new Ledger(home);
  const seen = { problems: [] };
  const files = new HoldsFiles({
    ledger,
    compile: async ({ value }) => (value === '(' ? Promise.reject(new Error('it does not parse')) : compiled),
    problem: (_, message) => seen.problems.push(message),
  });
  onTestFinished(async () => {
    await files.close();
    fs.rmSync(home, { recursive: true });
  });
  const project = (name) => {
    const root = join(home, name);
    const path = join(root, FILE);
    const open = () => [...(ledger.state.openHolds.get(root) ?? [])].map((id) => ledger.state.holds.get(id));
    fs.mkdirSync(root);
    return {
      root,
      path,
      open,
      values: () => open().map(({ placed }) => placed.value),
      entries: () => JSON.parse(fs.readFileSync(path, 'utf8')).holds,
      sync: (base) => files.sync(root, root, { env: {}, base }),
      export: () => files.export(root, root),
      git: (...args) =>
        execFileSync('git', ['-c', 'user.name=dev', '-c', 'user.email=dev@example.invalid', ...args], {
          cwd: root,
          env: { PATH: process.env.PATH },
        }),
      write(text) {
        fs.mkdirSync(dirname(path), { recursive: true });
        fs.writeFileSync(path, text);
      },
      hold(id, value, more) {
        const holds = [{ id, kind: 'command', value, cwd: root, root, compiled, ...more }];
        ledger.commit({ kind: 'hold', project: root, holds, by });
      },
      release(hold) {
        ledger.commit({ kind: 'release', project: root, hold, by });
        return files.recordRelease(root, root, [hold]);
      },
    };
  };
  return { app: project('app'), project, ledger, files, seen };
}

it('journals a hold once, however many ask at the same time', async () => {
  const { app } = setUp();
  app.write(fileOf(entry('a'), entry('a'), entry('b', 'ls', RELEASED)));
  await Promise.all(Array.from({ length: 20 }, () => app.sync()));
  expect(app.values()).toEqual([PUSH]);
});

it('keeps two clones on one machine apart', async () => {
  const { app, project } = setUp();
  const clone = project('clone');
  for (const each of [app, clone]) {
    each.write(fileOf(entry('a')));
    await each.sync();
  }
  await clone.export();
  await clone.release(clone.open()[0].placed.id);
  expect([app.values(), clone.values()]).toEqual([[PUSH], []]);
  expect(clone.entries()).toMatchObject([{ id: 'a', released: { by: 'dev' } }]);
});

it('adds an edited entry beside the hold that it was, and exports both once', async () => {
  const { app } = setUp();
  for (const value of ['one', 'two']) {
    app.write(fileOf(entry('a', value)));
    await app.sync();
  }
  await app.export();
  await app.export();
  expect(app.values()).toEqual(['one', 'two']);
  expect(
    app
      .entries()
      .map(({ value }) => value)
      .sort(),
  ).toEqual(['one', 'two']);
});

it('names an entry that cannot be held every time, and holds the others', async () => {
  const { app, files } = setUp();
  app.write(fileOf(entry('a', '('), entry('b')));
  for (const _ of [1, 2])
    await expect(app.sync()).rejects.toThrow(':7:16: holds[0].value cannot be held: it does not parse');
  expect([app.values(), files.problems(app.root).length]).toEqual([[PUSH], 1]);
});

it('watches a file that comes, breaks, is mended, and goes with its folder and returns', async () => {
  const { app, files, seen } = setUp();
  await app.sync();
  app.write(fileOf(entry('a', 'one')));
  await expect.poll(app.values).toContain('one');
  app.write('{"version": 1,');
  await expect.poll(() => seen.problems.join()).toContain(':1:15: not valid JSON');
  for (const value of ['two', 'three', 'four']) {
    fs.rmSync(dirname(app.path), { recursive: true });
    app.write(fileOf(entry(value, value)));
    await expect.poll(app.values).toContain(value);
  }
  app.write(fileOf(entry('five', 'five')));
  await expect.poll(app.values).toContain('five');
  expect(files.problems(app.root)).toEqual([]);
});

it('exports a hold that was released elsewhere only once a person has upheld it', async () => {
  const { app, ledger } = setUp();
  app.hold('a', PUSH);
  app.write(fileOf(entry('a', PUSH, RELEASED)));
  expect(await app.export()).toMatchObject({ holds: 0, warnings: [expect.stringContaining('dev released it')] });
  ledger.commit({ kind: 'uphold', project: app.root, holds: ['a'], by });
  expect(await app.export()).toMatchObject({ holds: 1, warnings: [] });
  await app.sync();
  expect(app.open()).toMatchObject([{ releasedElsewhere: { seen: true } }]);
});

it('makes paths relative where that keeps their meaning, and warns where not', async () => {
  const { app } = setUp();
  const { root } = app;
  app.hold('a', `git -C ${root} push`, { cwd: join(root, 'sub') });
  app.hold('b', `${root}/data`, { kind: 'path', cwd: join(root, 'sub') });
  app.hold('c', `rm ${root}-backup '${root}/x'`);
  app.hold('d', `cd /srv && ${root}/deploy.sh`);
  expect((await app.export()).warnings).toEqual([expect.stringContaining('hold d names')]);
  expect(app.entries().map(({ value, cwd }) => [value, cwd])).toEqual([
    ['git -C .. push', 'sub'],
    ['data', undefined],
    [`rm ${root}-backup './x'`, undefined],
    [`cd /srv && ${root}/deploy.sh`, undefined],
  ]);
  await app.sync();
  expect(app.open()).toHaveLength(4);
});

it('writes a no-break space in a form that it reads back', async () => {
  const { app } = setUp();
  app.hold('a', 'rm "my\u00a0file"');
  await app.export();
  await app.sync();
  expect(app.entries().map(({ value }) => value)).toEqual(app.values());
});

it('keeps secrets out of the file, and says when git ignores it', async () => {
  const { app } = setUp();
  app.git('init', '-q');
  fs.writeFileSync(join(app.root, '.gitignore'), '.*\n');
  app.hold('a', 'mysql --password=swordfish -e "drop table t"');
  app.hold('b', PUSH, { reason: 'it leaks API_TOKEN=swordfish' });
  expect((await app.export()).warnings).toEqual([
    expect.stringContaining('secret'),
    expect.stringContaining('git ignores'),
  ]);
  expect(app.entries()).toMatchObject([{ id: 'b', reason: 'it leaks API_TOKEN=***' }]);
});

it('changes only the released entry, keeping line ends, indentation and unknown fields', async () => {
  const { app } = setUp();
  const layOut = (document) => `${JSON.stringify(document, undefined, '\t')}\n`.replaceAll('\n', '\r\n');
  const holds = [entry('a', PUSH, { ticket: 7 }), entry('b', 'ls')];
  app.write(layOut({ $schema: 'x', version: 1, holds }));
  await app.sync();
  await app.release('a');
  const marked = { id: 'a', released: app.entries()[0].released, ...holds[0] };
  expect(marked.released.by).toBe('dev');
  expect(fs.readFileSync(app.path, 'utf8')).toBe(layOut({ $schema: 'x', version: 1, holds: [marked, holds[1]] }));
});

it('makes no file for a release, and warns when the file cannot take one', async () => {
  const { app } = setUp();
  for (const id of ['a', 'b']) app.hold(id, id);
  expect([await app.release('a'), fs.readdirSync(app.root)]).toEqual([[], []]);
  app.write('{');
  expect(await app.release('b')).toEqual([expect.stringContaining('not in the holds file')]);
});

it('follows no link in place of the file or its folder', async () => {
  const { app, project } = setUp();
  const target = project('target');
  target.write(fileOf());
  app.hold('a', PUSH);
  for (const pick of [dirname, String]) {
    fs.mkdirSync(dirname(pick(app.path)), { recursive: true });
    fs.symlinkSync(pick(target.path), pick(app.path));
    await expect(app.sync()).rejects.toThrow('is a link');
    await expect(app.export()).rejects.toThrow('is a link');
    fs.unlinkSync(pick(app.path));
  }
  expect(target.entries()).toEqual([]);
});

it('reads a base again when its ref has moved, and takes its releases over an old branch', async () => {
  const { app } = setUp();
  const commit = (text) => {
    app.write(text);
    app.git('add', '-A');
    app.git('commit', '-qm', 'change');
    app.write(fileOf(entry('a')));
  };
  app.git('init', '-qb', 'main');
  commit(fileOf(entry('a', PUSH, RELEASED)));
  await app.sync('main');
  expect(app.values()).toEqual([]);
  commit(fileOf(entry('a', PUSH, RELEASED), entry('b', 'two')));
  await app.sync('main');
  expect(app.values()).toEqual(['two']);
  commit('[');
  await expect(app.sync('main')).rejects.toThrow(`main:${FILE}:1:2: not valid JSON`);
});
