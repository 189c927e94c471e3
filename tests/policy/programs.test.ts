import { describe, expect, test } from 'vitest';
import { createProject } from './project.ts';

const TOOLS = `
for tool in acme other; do printf '#!/bin/sh\\necho %s "$@"\\n' $tool > ../bin/$tool; chmod +x ../bin/$tool; done
`;

describe('the general rule', () => {
  test('needs the held words, in any order of options, whatever is added', () => {
    const { misjudged } = createProject(TOOLS).hold('acme publish --env prod -fy');
    expect(
      misjudged({
        held: [
          'acme publish -y -f --env=prod',
          'acme -v --env prod publish -yqf extra',
          '../bin/acme publish -fy -env prod',
        ],
        clear: [
          'acme publish --env staging -fy',
          'acme publish --env prod -f',
          'acme status --env prod -fy',
          'other publish --env prod -fy',
          'acme help publish --env prod -fy',
          'acme publish --env staging --note prod -fy',
          'acme publish --env "dev-$N" -fy',
          'echo acme publish --env prod -fy',
        ],
        doubt: ['acme publish --env "$ENV" -fy', 'acme $ARGS', '$TOOL publish --env prod -fy'],
      }),
    ).toEqual([]);
  });

  test('knows a file under any of its spellings', () => {
    const { misjudged } = createProject(TOOLS).hold('acme load config/prod.yml');
    const held = ['acme load ./config/prod.yml', 'cd config && acme load prod.yml', 'acme load config/p*'];
    expect(misjudged({ held, clear: ['acme load config/dev.yml'] })).toEqual([]);
  });

  test('holds when it cannot tell, and says so', () => {
    const [match] = createProject(TOOLS).hold('acme publish').text('acme plugin publish').matches;
    expect(match).toMatchObject({ certain: false, why: expect.stringContaining('cannot be told') });
  });
});

describe('a program', () => {
  test('is known as a link or a copy under a new name', () => {
    const project = createProject(TOOLS);
    const { misjudged, exec } = project.hold('acme publish', 'git push origin main');
    project.sh(
      'ln -s ../bin/acme soft; ln ../bin/acme hard; cp ../bin/acme ../bin/copy; cp /usr/bin/git g; ln -s /usr/bin/git l',
    );
    const held = ['./soft publish', './hard publish', 'copy publish', './g push', './l push origin HEAD'];
    expect(misjudged({ held, clear: ['copy status', './g push origin feature'] })).toEqual([]);
    expect(exec(['./g', 'push']).matches[0].why).toContain('a copy of git');
  });

  test('is not excused by another argv[0], and git is told by one', () => {
    const { exec } = createProject().hold('git push origin main');
    expect(exec(['ls', 'push'], { path: '/usr/bin/git' }).verdict).toBe('held');
    expect(exec(['git-push', 'origin', 'main'], { path: '/usr/bin/git' }).verdict).toBe('held');
  });

  test.each([
    ['hard links', 'ln ../bin/one ../bin/two'],
    ['copies', 'cp ../bin/one ../bin/two'],
    ['links to a dispatcher', 'mv ../bin/one ../multi; ln -s ../multi ../bin/one; ln -s ../multi ../bin/two'],
  ])('that shares its file with others, as %s, goes by name', (_, link) => {
    const project = createProject(`printf '#!/bin/sh\\necho "$0"\\n' > ../bin/one; chmod +x ../bin/one; ${link}`);
    const { misjudged, exec } = project.hold('one');
    expect(misjudged({ held: ['one x'], clear: ['two x'] })).toEqual([]);
    expect(exec(['one'], { path: `${project.root}/bin/two` }).verdict).toBe('held');
  });

  test('that is not installed yet is held by its name', () => {
    expect(
      createProject()
        .hold('later go')
        .misjudged({ held: ['/opt/later go'], clear: ['later stop'] }),
    ).toEqual([]);
  });
});

describe('a script', () => {
  const DEPLOY = '#!/bin/sh\necho deploying\necho "to $1"\n';

  test('has one identity however it is started', () => {
    const project = createProject();
    project.write('deploy.sh', DEPLOY);
    project.write('src/deploy.sh', '#!/bin/sh\necho another\n');
    const { misjudged } = project.hold('bash deploy.sh prod');
    project.sh('ln -s deploy.sh link; cp deploy.sh copy.sh; (cat deploy.sh; echo "# mine") > noted.sh');
    expect(
      misjudged({
        held: [
          './deploy.sh prod',
          'dash -ex ./deploy.sh --fast prod',
          '. ./deploy.sh prod',
          'sh -s prod < deploy.sh',
          'cat deploy.sh | bash -s prod',
          'bash /dev/stdin prod < deploy.sh',
          'PATH=. deploy.sh prod',
          './link prod',
          'sh copy.sh prod',
          'sh noted.sh prod',
          'sh dep*.sh prod',
        ],
        clear: [
          './deploy.sh staging',
          'bash -n deploy.sh prod',
          'cat deploy.sh prod',
          'src/deploy.sh prod',
          'shellcheck deploy.sh',
        ],
        doubt: ['cd "$D" && ./deploy.sh prod', 'bash "$S" prod', 'cp deploy.sh new.sh && ./new.sh prod'],
        unknownFact: ['ssh host ./deploy.sh prod'],
      }),
    ).toEqual([]);
  });

  test('stays held through an edit, a rename, a copy of the edit, and in another worktree', () => {
    const project = createProject();
    project.write('deploy.sh', DEPLOY);
    project.sh(
      'git add deploy.sh; git commit -qm script; git worktree add -q ../tree; echo "echo x" >> ../tree/deploy.sh',
    );
    const { misjudged } = project.hold('./deploy.sh prod');
    project.sh('mv deploy.sh old.sh; echo "echo more" >> old.sh; echo "echo new" > deploy.sh; cp deploy.sh copy.sh');
    expect(
      misjudged({ held: ['deploy.sh', 'old.sh', 'copy.sh', '../tree/deploy.sh'].map((file) => `sh ${file} prod`) }),
    ).toEqual([]);
  });

  test('is known by its text when a shell is given that', () => {
    const project = createProject();
    project.write('deploy.sh', DEPLOY);
    const { exec } = project.hold('./deploy.sh prod');
    expect(exec(['bash', '-c', DEPLOY, 'x', 'prod']).verdict).toBe('held');
    expect(exec(['bash', '-s', 'prod'], { stdinFile: `${project.cwd}/deploy.sh` }).verdict).toBe('held');
    expect(exec(['bash', '-c', DEPLOY, 'x', 'staging']).verdict).toBe('clear');
  });

  test('in Python is one with its module', () => {
    const project = createProject();
    project.write('tools/migrate.py', '#!/usr/bin/env python3\nprint("migrating")\n');
    const held = [
      'python tools/migrate.py --apply',
      'python3.12 -W ignore -um tools.migrate -v --apply',
      'cd tools && python3 -mmigrate --apply',
      'PYTHONPATH=tools python3 -m migrate --apply',
      'python3 -m cProfile -o out tools/migrate.py --apply',
      'python3 - --apply < tools/migrate.py',
      'tools/migrate.py --apply',
    ];
    const clear = ['python3 -m py_compile tools/migrate.py --apply', 'python3 -c "print(1)" --apply'];
    expect(project.hold('python3 -m tools.migrate --apply').misjudged({ held, clear })).toEqual([]);
  });

  test('for node is one under node and tsx', () => {
    const project = createProject();
    project.write('seed.js', 'console.log("seeding")\n');
    const held = [
      'node seed',
      'node -r dotenv/config --no-warnings ./seed.js',
      'tsx seed.js',
      'npx tsx seed.js',
      'bun run seed.js',
    ];
    expect(
      project.hold('node seed.js').misjudged({ held, clear: ['node --check seed.js', 'node lint.js seed.js'] }),
    ).toEqual([]);
  });
});
