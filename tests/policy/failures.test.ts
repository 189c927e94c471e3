import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { examine } from '../../policy/examine.ts';
import { compileHold } from '../../policy/holds/compile-hold.ts';
import { createHoldSet } from '../../policy/match/hold-set.ts';
import { findProgram } from '../../policy/match/program-files.ts';
import { WorldFailure } from '../../policy/world-failure.ts';
import { createProject } from './project.ts';

const SET_UP = `
printf '#!/bin/sh\\necho deploying\\n' > deploy.sh; chmod +x deploy.sh; cp deploy.sh copy.sh; ln -s config settings
printf '#!/bin/sh\\n. ./deploy.sh\\n' > outer.sh; chmod +x outer.sh; echo 'DROP TABLE users;' > drop.sql
echo '{"name":"app","scripts":{"release":"git push origin main"}}' > package.json
for name in psql ssh; do cp /bin/true ../bin/$name; done`;
const HOLDS = [
  'git push origin main',
  './deploy.sh',
  'rm -rf src',
  "psql -c 'DROP TABLE users'",
  { kind: 'path', value: 'config' },
];
/** Nothing after these execs would show the action. */
const LAST_EXECS = [
  'git push',
  'git p origin HEAD',
  './copy.sh',
  './outer.sh',
  'psql -f drop.sql',
  'ssh box git push origin main',
];
const LINES = [...LAST_EXECS, 'npm run release', 'rm -r s*c', 'echo x > settings/prod.yml', 'cd src && . ../copy.sh'];

/** The real world, with each answer kept, and with one chosen question failing. */
function unreliable(real) {
  const answers = new Map();
  const control = { asked: 0, failAt: -1 };
  const asking =
    (name) =>
    (...args) => {
      if (control.asked++ === control.failAt) throw new WorldFailure('it failed');
      const key = JSON.stringify([name, args]);
      if (!answers.has(key)) answers.set(key, real[name](...args));
      return answers.get(key);
    };
  const world = { ...Object.fromEntries(Object.keys(real).map((name) => [name, asking(name)])), now: real.now };
  /** What `work` gives with each of its questions failing in turn. */
  function* eachFailure(work) {
    Object.assign(control, { asked: 0, failAt: -1 });
    work();
    const all = [...Array(control.asked).keys()];
    // Placing a hold may look at every program in a folder, one question each.
    const chosen =
      all.length > 200 ? [...all.slice(0, 20), ...fc.sample(fc.constantFrom(...all), { seed: 11, numRuns: 10 })] : all;
    for (const at of chosen) {
      Object.assign(control, { asked: 0, failAt: at });
      yield work();
    }
    control.failAt = -1;
  }
  return { world, eachFailure };
}

function heldSubjects({ cwd, env, world }) {
  const execs = LAST_EXECS.map((line) => {
    const argv = line.split(' ');
    const path = findProgram(argv[0], cwd, env.PATH, world);
    return { layer: 'exec', path, file: world.realPath(path), argv, cwd, env };
  });
  const texts = LINES.flatMap((text) => ['check', 'gate'].map((mode) => ({ layer: 'text', text, cwd, env, mode })));
  return [...execs, ...texts, { layer: 'file', operation: 'delete', path: `${cwd}/src/main.c` }];
}

const allowedFor = ({ layer }) => (layer === 'text' ? ['held', 'doubt'] : ['held']);

test('no failed question to the world frees what is held', () => {
  const project = createProject(SET_UP);
  const { world, eachFailure } = unreliable(project.world);
  const set = createHoldSet(project.hold(...HOLDS).holds, world);
  for (const subject of heldSubjects(project)) {
    const verdict = () => examine(subject, set, world, { deadline: Infinity }).verdict;
    const name = String(subject.text ?? subject.argv ?? subject.path);
    expect(verdict(), name).toBe('held');
    for (const each of eachFailure(verdict)) expect(allowedFor(subject), name).toContain(each);
  }
});

test('no deadline frees what is held', () => {
  const project = createProject(SET_UP);
  const { world } = unreliable(project.world);
  const set = createHoldSet(project.hold(...HOLDS).holds, world);
  let time = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => time++);
  const property = fc.property(fc.constantFrom(...heldSubjects(project)), fc.nat(60), (subject, ticks) => {
    expect(allowedFor(subject)).toContain(examine(subject, set, world, { deadline: time + ticks }).verdict);
  });
  try {
    fc.assert(property, { seed: 11, numRuns: 600 });
  } finally {
    clock.mockRestore();
  }
});

test('a hold is placed whole or not at all, whichever question fails', () => {
  const { cwd, env, world: real } = createProject(SET_UP);
  const { world, eachFailure } = unreliable({ ...real, now: () => 1 });
  for (const value of ['git push', './deploy.sh', 'rm -rf src', 'npm run release', 'psql -f drop.sql']) {
    const compile = () => {
      try {
        const { commands, paths } = compileHold({ kind: 'command', value }, { cwd, root: cwd, env }, world);
        return { commands, paths };
      } catch (error) {
        if (error instanceof WorldFailure) return 'not placed';
        throw error;
      }
    };
    const whole = compile();
    for (const each of eachFailure(compile)) expect([whole, 'not placed']).toContainEqual(each);
  }
});

test('a held name with no address holds the addresses that it could have', () => {
  const project = createProject();
  const { set } = project.hold({ kind: 'host', value: 'db.invalid:5432' });
  const verdicts = (hasFailed) =>
    [
      ['10.0.0.5', 5432],
      ['192.0.2.1', 5432],
      ['127.0.0.1', 5432],
      ['10.0.0.5', 443],
    ].map(
      ([address, port]) =>
        examine({ layer: 'connect', address, port }, set, { ...project.world, lookupFailed: () => hasFailed }).verdict,
    );
  expect(verdicts(true)).toEqual(['held', 'held', 'clear', 'clear']);
  expect(verdicts(false)).toEqual(['held', 'clear', 'clear', 'clear']);
});

test('text for another machine that cannot be read is refused where it could be the held action', () => {
  const project = createProject(SET_UP);
  const { exec } = project.hold("ssh prod 'systemctl restart app'", 'git push origin main', 'rm -rf src');
  const refusing = (args, more) => exec(['ssh', ...args], more).matches.map(({ holdId }) => holdId);
  expect(refusing(['prod', 'f() echo hi; systemctl restart app'])).toEqual(['h0']);
  expect(refusing(['box', 'f() echo hi; git push origin main'])).toEqual(['h1']);
  expect(refusing(['box', 'git push $REMOTE main'])).toEqual(['h1']);
  expect(refusing(['box', 'queue git push origin main'])).toEqual(['h1']);
  expect(refusing(['box', 'bash'], { isPiped: true })).toContain('h1');
  const below = (...texts) => ({
    isPiped: true,
    shells: texts.map((text) => ({ argv: ['sh', '-c', text], cwd: project.cwd })),
  });
  expect(refusing(['box'], below('ssh box'))).toEqual([]);
  expect(refusing(['box'], below('echo uptime | ssh box'))).toEqual([]);
  expect(refusing(['box'], below('ssh box', "generate | sh -c 'ssh box'"))).toContain('h1');
  for (const text of [
    'rm -rf $TMPDIR/cache',
    'eval "$(rbenv init -)"; uptime',
    '. ~/.profile; git status',
    'sh /opt/report.sh',
    'bash',
  ])
    expect(refusing(['box', text]), text).toEqual([]);
});
