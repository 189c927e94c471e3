// The mounts that keep a held path from a container. tests/wire/mounts.test.ts shows their effect on a real engine.
import { linkSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { createWorld } from '../../daemon/decisions/world.ts';
import { dockerCreation, requested } from '../../policy/containers/api.ts';
import { coversOf, exposuresOf, reachOfCopy, withCovers } from '../../policy/containers/covers.ts';

const root = realpathSync(mkdtempSync(join(tmpdir(), 'ah-covers-')));
afterAll(() => rmSync(root, { recursive: true }));
for (const folder of ['app/conf/live', 'app/src']) mkdirSync(join(root, folder), { recursive: true });
for (const file of ['app/prod.yml', 'app/conf/live/db.yml']) writeFileSync(join(root, file), '');
symlinkSync('app', join(root, 'link'));
symlinkSync('prod.yml', join(root, 'app/now.yml'));
mkdirSync(join(root, 'twins'));
writeFileSync(join(root, 'key'), '');
linkSync(join(root, 'key'), join(root, 'twins/copy'));
const world = createWorld();

const box = (binds, isPrivileged = false) => ({
  name: 'box',
  isPrivileged,
  mounts: binds.split(' ').map((bind) => {
    const [source, target, mode] = bind.split(':');
    return { source: source ? join(root, source) : undefined, target, isReadOnly: mode === 'ro' };
  }),
});
const held = (paths, rest) =>
  paths.split(' ').map((path) => ({ holdId: path, kind: 'change', path: join(root, path), ...rest }));
const shown = (covers) =>
  covers.map((each) => `${relative(root, each.source)}:${each.target}${each.isReadOnly ? ':ro' : ''}`).join(' ');

it.each([
  ['app:/w', 'app/prod.yml', 'app/prod.yml:/w/prod.yml:ro'],
  ['link:/w', 'app/prod.yml', 'app/prod.yml:/w/prod.yml:ro'],
  ['.:/w', 'app/prod.yml', 'app:/w/app app/prod.yml:/w/app/prod.yml:ro'],
  ['app:/w', 'app/conf/live/db.yml app/conf', 'app/conf:/w/conf:ro'],
  ['app/conf/live:/c', 'app/conf', 'app/conf/live:/c:ro'],
  ['app:/w :/w/conf/live', 'app/conf/live/db.yml', 'app/conf:/w/conf'],
  ['app:/w:ro app/conf:/w/conf', 'app/conf/live', 'app/conf/live:/w/conf/live:ro'],
  ['app:/w:ro', 'app/prod.yml app/absent', ''],
  ['app/src:/w', 'app/prod.yml key', ''],
  ['twins:/w', 'key', 'twins/copy:/w/copy:ro'],
  ['app/src:/w', 'app', '', { glob: '*.yml' }],
  ['app/src:/w', 'app', '', { glob: 'conf/**/*.yml' }],
  ['app:/w', 'app/prod.yml', 'app/prod.yml:/w/prod.yml', { kind: 'removal', names: [] }],
  ['app:/w', 'app/absent', '', { kind: 'removal', names: [] }],
  ['app:/w', '.', '', { kind: 'removal', names: ['app'], spares: join(root, 'app') }],
])('%s under a hold on %s gets "%s", and then needs no more', (binds, paths, expected, rest = {}) => {
  const exposures = exposuresOf(box(binds), held(paths, rest), world);
  const covers = coversOf(exposures);
  expect(shown(covers)).toBe(expected);
  expect(exposuresOf(withCovers(box(binds), covers), held(paths, rest), world)).toEqual([]);
});

it.each([
  [box('app:/w'), held('app/absent'), 'does not exist yet'],
  [box('app/absent:/w:ro'), held('app/absent'), 'would make that folder'],
  [box('app:/w'), held('app/now.yml'), 'the link now.yml'],
  [box('app:/w'), held('app', { glob: '*.yml' }), 'a pattern'],
  [box('app/src:/w'), held('app', { glob: '**/*.yml' }), 'a pattern'],
  [box('app/conf/live:/w'), held('app', { glob: 'c*' }), 'a pattern'],
  [box('app:/w:ro', true), held('app/prod.yml'), 'privileged'],
])('names the mount that cannot be covered: %#', (container, paths, obstacle) => {
  const [{ why, covers }] = exposuresOf(container, paths, world);
  expect(covers).toBeUndefined();
  expect(why).toContain(obstacle);
  expect(why).toContain(`${container.mounts[0].source}:/w`);
});

it.each([
  ['app:/w', '/tmp', true, false],
  ['app:/w', '/w/src', false, false],
  ['app:/w', '/w', true, true],
  ['app:/w', '/', true, true],
  ['app:/w app/prod.yml:/w/prod.yml:ro', '/w', true, false],
  ['app:/w app/prod.yml:/w/prod.yml:ro', '/w', false, true],
])('with %s, a copy to %s (running: %s) reaches prod.yml: %s', (binds, path, isRunning, reaches) => {
  const exposures = exposuresOf(reachOfCopy(box(binds), path, isRunning), held('app/prod.yml'), world);
  expect(exposures.length > 0).toBe(reaches);
});

it("keeps the rest of a request, and a mount's own options", async () => {
  const Binds = [`${root}/app/conf:/c/:rw,z`, `${root}/app:/w`];
  const request = { Image: 'box', HostConfig: { Binds, Memory: 5 } };
  const container = await requested(request, async () => undefined);
  expect(dockerCreation(request).bodyWith(coversOf(exposuresOf(container, held('app/conf'), world)))).toEqual({
    Image: 'box',
    HostConfig: {
      Memory: 5,
      Binds: [`${root}/app/conf:/c/:z,ro`, Binds[1]],
      Mounts: [{ Type: 'bind', Source: `${root}/app/conf`, Target: '/w/conf', ReadOnly: true }],
    },
  });
});
