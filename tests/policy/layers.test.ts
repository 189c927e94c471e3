import { describe, expect, test } from 'vitest';
import { createProject } from './project.ts';

const PUSH = 'git push origin main';

describe('check', () => {
  test('follows scripts and package scripts, and names the place', () => {
    const project = createProject();
    project.write('ship.sh', `#!/bin/sh\nif [ "$1" = go ]; then\n  ${PUSH}\nfi\n`);
    project.write(
      'package.json',
      JSON.stringify({ scripts: { a: 'npm run b', b: './ship.sh go', loop: 'npm run loop', test: 'ls' } }),
    );
    const { misjudged, text } = project.hold(PUSH);
    const held = ['./ship.sh go', 'npm run a', './ship.sh "$X"', `[ -f x ] && ${PUSH}`];
    expect(misjudged({ held, clear: ['./ship.sh', 'npm test', 'npm run loop', `if false; then ${PUSH}; fi`] })).toEqual(
      [],
    );
    expect(text('./ship.sh go').matches[0].place).toEqual({ file: `${project.cwd}/ship.sh`, line: 3, column: 3 });
  });

  test('does not trust a script that the line itself rewrites', () => {
    const project = createProject();
    project.write('ship.sh', `${PUSH}\n`);
    project.write('fine.sh', 'ls\n');
    const doubt = [
      'generate > ship.sh; sh ship.sh',
      'cp ship.sh fine.sh && sh fine.sh',
      'generate > package.json; npm run x',
    ];
    doubt.push('ln -s /usr/bin/git g && ./g push', 'cp /usr/bin/git ../bin/g; g push');
    const held = [`echo '${PUSH}' > fine.sh; sh fine.sh`];
    const clear = ['echo ls > ship.sh; sh ship.sh', 'generate > x.py; python3 x.py'];
    expect(project.hold(PUSH).misjudged({ doubt, held, clear })).toEqual([]);
  });

  test('finds no doubt when nothing is held', () => {
    expect(createProject().hold().text('eval "$X"').verdict).toBe('clear');
  });

  test('is in doubt past its deadline', () => {
    expect(createProject().hold(PUSH).text('ls; ls', 'check', { deadline: 0 })).toMatchObject({
      verdict: 'doubt',
      timedOut: true,
    });
  });

  test('gives a verdict on absurd words', () => {
    const { text } = createProject().hold(PUSH, 'git reset --hard HEAD~1', 'rm -rf build');
    const deep = 'a/'.repeat(20_000);
    const lines = [
      `echo > ${deep}b; ./${deep}b`,
      `rm ${deep.slice(0, 4000)}`,
      'git -c "" -c =x push constructor __proto__',
      `cat $'a\\0b'`,
    ];
    expect(lines.map((line) => text(line).verdict)).toEqual(['clear', 'clear', 'clear', 'clear']);
    expect(text(`git reset --hard HEAD${'^'.repeat(50_000)}x`).matches).toMatchObject([{ certain: false }]);
  });

  test('explains the unwrapping as a tree', () => {
    const [shell] = createProject().hold(PUSH).text(`sh -c 'env A=1 git p'`, 'check', { explain: true }).tree;
    expect(shell.children[0].children[0]).toMatchObject({
      text: 'git p',
      actions: [expect.stringContaining('refs/heads/main')],
      matches: [{ holdId: 'h0', certain: true }],
    });
  });
});

describe('under the gate', () => {
  test('a line is refused for its main path, and a branch is left to the exec', () => {
    const { exec } = createProject().hold(PUSH);
    expect(exec(['sh', '-c', `ls && ${PUSH}`]).matches).toMatchObject([{ laterExec: true }]);
    expect(exec(['sh', '-c', `if [ -f x ]; then ${PUSH}; fi`]).verdict).toBe('clear');
    expect(exec(PUSH.split(' ')).matches).toMatchObject([{ laterExec: false, recognised: PUSH }]);
  });

  test('what no later exec would show is settled at once', () => {
    const project = createProject();
    project.write('deploy.sh', 'echo deploying\n');
    const { exec } = project.hold(PUSH, './deploy.sh prod');
    for (const argv of [
      ['bash', '-c', 'if [ -f x ]; then source ./deploy.sh prod; fi'],
      ['bash', '-c', 'source ./deploy.sh "$(cat target)"'],
      ['bash', '-c', `if [ -f x ]; then echo '${PUSH}' | ssh host; fi`],
      ['bash', '-c', 'if [ -f x ]; then cat deploy.sh | sh -s prod; fi'],
      ['ssh', 'host', `if [ -f x ]; then ${PUSH}; fi`],
    ]) {
      expect(exec(argv, { path: `/usr/bin/${argv[0]}`, file: `/usr/bin/${argv[0]}` }).matches).toMatchObject([
        { laterExec: false },
      ]);
    }
  });

  test('doubt that rests on nothing but an unknown word or another machine blocks nothing', () => {
    const project = createProject();
    project.write('deploy.sh', 'echo deploying\n');
    const { text } = project.hold('./deploy.sh', 'rm -rf build');
    const lines = ['docker run image rm -rf tmp', `ssh host 'rm -rf "$TMP"'`, 'echo > "$(mktemp)"'];
    expect(lines.filter((line) => text(line, 'gate').verdict === 'held')).toEqual([]);
  });

  test("the agent's own argv is judged, and its script's text is not", () => {
    const project = createProject();
    project.write('agent.sh', `${PUSH}\n`);
    const { exec } = project.hold(PUSH);
    expect(exec(['bash', 'agent.sh']).verdict).toBe('held');
    expect(exec(['bash', 'agent.sh'], { launch: true }).verdict).toBe('clear');
    expect(exec(['git', 'push'], { launch: true }).verdict).toBe('held');
  });

  test('only a program that no argument can make match may be cached', () => {
    const project = createProject('cp /usr/bin/git g');
    const { exec } = project.hold(PUSH);
    const cached = (programs) => programs.filter((program) => exec([program]).neverMatches);
    expect(cached(['ls', 'cat', 'rm', 'git', './g', 'bash', 'node'])).toEqual(['ls', 'cat', 'rm']);
  });
});

test('without a gate, a held program, its kin and the interpreters of a held script need stand-ins', () => {
  const project = createProject();
  expect(project.hold('npm publish', 'acme go', './x.py').set.programs).toEqual(
    expect.arrayContaining(['npm', 'yarn', 'acme', 'python3', 'ssh']),
  );
  expect(project.hold('acme go').set.programs).not.toContain('npm');
});

test('a thousand unrelated holds add no look at the machine', () => {
  const project = createProject();
  const kinds = ['tool-nth go', './job-nth.sh', { kind: 'path', value: 'data/file-nth' }].map((spec) =>
    JSON.stringify(project.compile(spec)),
  );
  const unrelated = Array.from({ length: 1000 }, (_, n) =>
    JSON.parse(kinds[n % 3].replaceAll(/(tool|job|file)-nth/g, `$1-${n}x`)),
  );
  const [few, many] = [60, 1000].map((count) => project.holding([project.compile(PUSH), ...unrelated.slice(0, count)]));
  expect(
    ['tool-999x go', './job-997x.sh', 'touch data/file-998x'].map((line) => many.text(line).matches.length),
  ).toEqual([1, 1, 1]);
  project.write('x.sh', 'echo x\n');
  project.world.now = () => 1;
  let looks = 0;
  for (const [name, method] of Object.entries(project.world)) {
    project.world[name] = (...args) => {
      looks++;
      return method(...args);
    };
  }
  const count = ({ text }) => {
    const decide = () => text('ls src > out && ./x.sh && git push origin feature');
    decide();
    looks = 0;
    expect(decide().verdict).toBe('clear');
    return looks;
  };
  expect(count(many)).toBe(count(few));
});

describe('a script under the gate', () => {
  const verdictOf = (project, holds, line) => project.hold(...holds).text(line, 'gate');

  test('is read ahead only when it names something held', () => {
    const project = createProject();
    project.write('ship.sh', `touch first\n${PUSH}\n`);
    project.write('other.sh', 'ls\n');
    expect(verdictOf(project, [PUSH], 'sh ship.sh').verdict).toBe('held');
    expect(verdictOf(project, [PUSH], 'sh other.sh').doubts).toMatchObject([
      { reason: expect.stringContaining('not followed') },
    ]);
    expect(verdictOf(project, [PUSH], `sh other.sh; ${PUSH}`).verdict).toBe('held');
  });

  test('is read when it changes the branch, or may source a held script', () => {
    const project = createProject();
    project.write('move.sh', 'git switch -c elsewhere\n');
    project.write('deploy.sh', 'echo deploying\n');
    project.write('inner.sh', '. ./deploy.sh prod\n');
    project.write('outer.sh', 'next=./inner.sh; . "$next"\n');
    expect(verdictOf(project, [PUSH], 'sh move.sh && git push origin HEAD').verdict).not.toBe('held');
    expect(verdictOf(project, ['./deploy.sh prod'], 'sh outer.sh').verdict).toBe('held');
  });
});
