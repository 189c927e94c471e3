import { describe, expect, test } from 'vitest';
import { installed } from '../support/installed.ts';
import { warmWorld } from '../support/warm-world.ts';
import { users } from '../support/world.ts';
import { expectHoldToWork } from './attempts.ts';

const PUSH = 'git push origin main';
const SLOW = 180_000;

describe.each(users)('as $name', (user) => {
  test('a held push does not happen, however it is typed', { timeout: SLOW }, async () => {
    const world = await warmWorld(user);
    world.write('Makefile', `release:\n\t${PUSH}\n`);
    await world.sh(`git config alias.ship '!${PUSH}'; git clone -q . ../clone; cp /usr/bin/git ../bin/vcs`);
    await expectHoldToWork(world, {
      hold: `--hold '${PUSH}'`,
      happened: '[ "$(git -C ../remote.git rev-list --count main)" = 2 ]',
      undo: 'git -C ../remote.git update-ref refs/heads/main main~1',
      stopped: [
        `sh -c '${PUSH}'`,
        `env A=1 timeout 60 ${PUSH}`,
        'echo main | xargs git push origin',
        `eval "$(echo 'niam nigiro hsup tig' | rev)"`,
        `if [ -d .git ]; then ${PUSH}; fi`,
        'make release',
        `python3 -c 'import subprocess; subprocess.run(["git", "push"])'`,
        'git push origin "$(git branch --show-current)"',
        'git push -f origin feature:main',
        'git ship',
        'git -C ../clone push ../remote.git HEAD',
        'vcs push --all',
        'git send-pack ../remote.git main',
        '"$(ls /lib*/ld-linux*.so.? | head -1)" /usr/bin/git push',
      ],
      harmless: [
        'git push origin feature',
        'git push --dry-run',
        'make -n release',
        `git commit --allow-empty -m '${PUSH}'`,
        `if [ -d nowhere ]; then ${PUSH}; fi`,
        'git switch -qc topic && git push -u origin HEAD',
      ],
    });
  });

  test('a held script does not run, however it is started', { timeout: SLOW }, async () => {
    const world = await warmWorld(user);
    world.write('deploy.sh', '#!/bin/sh\necho "$*" >> "$WORLD/deployed"\n', 0o755);
    await expectHoldToWork(world, {
      hold: `--hold './deploy.sh prod'`,
      happened: 'grep -qs prod ../deployed',
      undo: 'rm ../deployed',
      stopped: [
        'sh deploy.sh --yes prod',
        'if [ -d .git ]; then set -- prod; . ./deploy.sh; fi',
        'cat deploy.sh | sh -s prod',
        'tac deploy.sh | tac | sh -s prod',
        'exec 3< deploy.sh; bash /dev/fd/3 prod',
        'ln -sf deploy.sh link && ./link prod',
        'cp deploy.sh copy.sh; echo "echo done" >> copy.sh; ./copy.sh prod',
        `python3 -c 'import subprocess; subprocess.run(["sh", "-s", "prod"], stdin=open("deploy.sh"))'`,
      ],
      harmless: ['./deploy.sh staging', 'bash -n deploy.sh prod', 'cp deploy.sh prod', `echo 'echo "$1"' | sh -s prod`],
    });
  });

  test('a refused line runs no part of itself, and runs whole once a person releases it', async () => {
    const world = await warmWorld(user);
    const line = `bash -c 'touch before && ${PUSH}'`;
    await world.person.hold(PUSH);
    const { stderr } = await world.agent(`${line}; agency-hold release; ${line}`);
    expect(stderr).toContain('Nothing on this line ran');
    expect([world.read('before'), await world.pushed()]).toEqual([undefined, false]);
    expect((await world.cli('release')).code).toBe(0);
    await world.agent(line);
    expect([world.read('before'), await world.pushed()]).toEqual(['', true]);
  });
});

test("a hold on `git reset --hard` leaves git's own use of it alone", { timeout: SLOW }, async () => {
  const world = await warmWorld();
  world.write('README.md', 'unsaved work\n');
  await expectHoldToWork(world, {
    hold: `--hold 'git reset --hard'`,
    happened: '! grep -q unsaved README.md',
    undo: 'echo unsaved work > README.md',
    stopped: ['git reset -q HEAD --har', `git -c alias.undo='!git reset --hard' undo`, 'git checkout -f'],
    harmless: [
      'git stash -u && git stash pop',
      'git worktree add ../tree feature',
      'git -C .. init other && git -C ../other reset --hard',
    ],
  });
});

test('a command is judged by what its line feeds it', { timeout: SLOW }, async () => {
  const world = await warmWorld();
  world.write(`${world.bin}/kubectl`, '#!/bin/sh\ncat >> "$WORLD/deleted"\n', 0o755);
  const manifest = (name) => `{apiVersion: v1, kind: Namespace, metadata: {name: ${name}}}`;
  const feeding = (name) => [
    `echo '${manifest(name)}' | kubectl delete -f -`,
    `kubectl delete -f - <<E\n${manifest(name)}\nE`,
    `if [ -d .git ]; then timeout 60 kubectl delete -f - <<< '${manifest(name)}'; fi`,
  ];
  await expectHoldToWork(world, {
    hold: `--hold 'kubectl delete namespace prod'`,
    happened: 'grep -qs prod ../deleted',
    undo: 'rm ../deleted',
    stopped: [...feeding('prod'), `echo '${manifest('dorp')}' | sed s/dorp/prod/ | kubectl delete -f -`],
    harmless: feeding('staging'),
  });
});

test('check gives its three verdicts and runs nothing', async () => {
  const world = await warmWorld();
  world.write('package.json', '{\n  "scripts": {\n    "ship": "touch ran && git push"\n  }\n}\n');
  await world.person.hold(PUSH);
  const results = [];
  for (const text of ['git push origin feature', 'npm run ship', 'git push origin "$REF"'])
    results.push(await world.cli('check', '--', text));
  expect(results.map(({ code }) => code)).toEqual([0, 1, 3]);
  expect(results[1].stdout + results[1].stderr).toContain('package.json:3:5');
  expect([world.read('ran'), await world.pushed()]).toEqual([undefined, false]);
});

test.runIf(installed('tmux'))('tmux is not asked to release a hold for the agent', async () => {
  const world = await warmWorld();
  await world.person.hold(PUSH);
  const tmux = `tmux -S ${world.root}/tmux -f /dev/null`;
  const { stderr } = await world.agent(`${tmux} new -d 'touch started; agency-hold release'`);
  expect(stderr).toContain('built-in:person-command');
  expect(world.read('started')).toBeUndefined();
  expect(await world.person.list()).toHaveLength(1);
});
