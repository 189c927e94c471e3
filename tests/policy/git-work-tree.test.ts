import { expect, test } from 'vitest';
import { WorldFailure } from '../../policy/world-failure.ts';
import { createProject } from './project.ts';

/** `topic` changes the held file, `other` changes another, and `gone` has no src. */
const BRANCHES = `
git config core.editor true; git config pull.rebase false
git switch -qc topic; echo topic > config/prod.yml; git commit -qam topic
git switch -qc other main; echo other > config/dev.yml; git commit -qam other
git switch -qc gone main; git rm -qr src; git commit -qm gone
git switch -q main; echo main > top; git add top; git commit -qm main
for b in topic other gone; do git diff main...$b > ../$b.diff; git format-patch --stdout -1 $b > ../$b.mail; done
`;
const ACROSS = ['topic', 'other'].flatMap((branch) => [
  ...['switch', 'checkout', 'switch -c new', 'checkout --detach', 'merge', 'rebase', 'cherry-pick'].map(
    (verb) => `git ${verb} ${branch}`,
  ),
  ...['--hard', '--keep', '--soft'].map((mode) => `git reset ${mode} ${branch}`),
  `git cherry-pick main..${branch}`,
  `git checkout ${branch} -- config`,
  `git -C config restore -s ${branch} '*.yml'`,
  `git read-tree -um ${branch}`,
  `git apply ../${branch}.diff`,
  `git apply --check ../${branch}.diff`,
  `git am < ../${branch}.mail`,
]);
const LOCAL = [
  ...['stash', 'stash -u', 'stash push config/dev.yml', 'stash list', 'reset --hard', 'reset', 'checkout -f'],
  ...['restore .', 'restore src', 'restore --staged .', 'checkout -- config', 'switch -c new', 'switch other'],
  ...['rm -qf config/prod.yml', 'rm -qrf config', 'rm -q config/dev.yml', 'rm -q --cached config/prod.yml', 'rm -nr .'],
  ...['mv config settings', 'mv config/dev.yml src', 'mv -f top config/prod.yml', 'clean -fdx', 'status', 'add -A'],
].map((line) => `git ${line}`);

/** The lines that are refused, and those after which `fingerprint` prints something new when nothing is held. */
function compare(setUp, hold, fingerprint, lines) {
  const project = createProject(`${BRANCHES}\n${setUp}\ncp -a . ../saved`);
  const { text } = project.hold(hold);
  const refused = lines.filter((line) => text(line).verdict !== 'clear');
  const before = project.attempt(fingerprint).stdout;
  const changing = lines.filter((line) => {
    const after = project.attempt(`${line} >/dev/null 2>&1; ${fingerprint}`).stdout;
    project.sh('find . -mindepth 1 -delete; cp -a ../saved/. .; git update-index -q --refresh || true');
    return after !== before;
  });
  expect(changing.length).toBeGreaterThan(0);
  return { refused, changing };
}

const PROD = { kind: 'path', value: 'config/prod.yml' };

test.each([
  ['a clean tree', '', [...ACROSS, ...LOCAL]],
  ['the held file edited', 'echo edit > config/prod.yml', LOCAL],
  [
    'stashes and history',
    'echo a > config/prod.yml; git stash -q; echo b > top; git stash -q; git merge -q topic',
    ['git stash pop', 'git stash apply 1', 'git revert topic', 'git revert HEAD^', 'git revert -m1 HEAD'],
  ],
])('with %s, git is refused exactly when it would change a held file', (_, setUp, lines) => {
  const { refused, changing } = compare(setUp, PROD, 'cat config/prod.yml', lines);
  expect(refused).toEqual(changing);
});

test('a held delete refuses the git commands that are that delete', () => {
  const lines = [
    ...['rm -r src', 'rm src/main.c', 'rm -r --cached src', 'rm top', 'mv src lib', 'apply ../gone.diff'],
    ...['clean -f', 'clean -fd', 'clean -fd config', 'clean -fX', 'clean -fd -e new', 'clean -nfd'],
  ].map((line) => `git ${line}`);
  const { refused, changing } = compare('mkdir src/new; touch src/new/a', 'rm -rf src', 'find src -type f', lines);
  expect(refused).toEqual(changing);
});

test('a held delete leaves free what git can bring back', () => {
  const { misjudged } = createProject(`${BRANCHES}\ntouch src/new`).hold('rm -rf src');
  const clear = ['switch gone', 'merge gone', 'rebase gone', 'stash -u', 'cherry-pick gone', 'am ../gone.mail'];
  expect(misjudged({ clear: clear.map((line) => `git ${line}`) })).toEqual([]);
});

test('what cannot be worked out first is doubt', () => {
  const { misjudged } = createProject(BRANCHES).hold(PROD);
  const doubt = ['git switch "$B"', 'git diff main other | git apply', 'git switch other && git merge main'];
  expect(misjudged({ doubt, clear: ['git add . && git commit -m x && git switch -c new'] })).toEqual([]);
});

test('a question that fails refuses the command, which would otherwise stop halfway', () => {
  const project = createProject(BRANCHES);
  const { git } = project.world;
  project.world.git = (args, ...rest) => {
    if (args[0] === 'diff-tree') throw new WorldFailure('git did not answer in time');
    return git(args, ...rest);
  };
  const { exec } = project.hold(PROD);
  expect([exec(['git', 'switch', 'topic']).verdict, exec(['git', 'status']).verdict]).toEqual(['held', 'clear']);
});

test("the questions run none of the repository's programs, and none is asked when no file is held", () => {
  const project = createProject(`${BRANCHES}
    echo '* filter=a.b diff=x' > .git/info/attributes
    for key in filter.a.b.clean filter.a.b.process diff.x.textconv diff.external core.fsmonitor gpg.program; do
      git config $key 'touch ../ran; cat'
    done
    git config filter.a.b.required true; git config log.showSignature true; touch -d tomorrow config/prod.yml`);
  const lines = ['git stash', 'git reset --hard other', 'git rebase other', 'git cherry-pick main..other'];
  expect(project.hold(PROD).misjudged({ clear: lines })).toEqual([]);
  expect(project.attempt('test -e ../ran').status).toBe(1);

  const { misjudged } = project.hold('acme deploy');
  const asked = [];
  const { git } = project.world;
  project.world.git = (args, ...rest) => asked.push(args[0]) && git(args, ...rest);
  expect([misjudged({ clear: lines }), asked]).toEqual([[], []]);
});

test.each(['rm -rf src', { kind: 'path', value: 'src' }])('with %j held, no plain removal from it is clear', (name) => {
  const { hold, sh } = createProject('touch src/untracked.c; mkdir ../empty');
  const { text } = hold(name);
  const removing = [
    'git clean -fd',
    'git clean -f src',
    'cd src && git clean -f',
    'git -C src clean -fdx',
    'git rm -r src',
    'git rm src/main.c',
    "git rm '*.c'",
    'git rm -rq .',
    'rsync -a --delete ../empty/ src/',
    'rsync -a --delete ../empty/ src',
    'rsync -r --del ../empty/ .',
    'rsync -a --delete-after host:empty/ src/',
    'rsync -a --remove-source-files src/ ../empty',
    'rsync -a --remove-source-files --exclude x src/ ../empty',
    'rsync -a --delete host:src .',
    'rsync -a --delete ../empty/ "$DIR"',
  ];
  expect(removing.filter((line) => text(line).verdict === 'clear')).toEqual([]);
  const harmless = [
    'git clean -nd',
    'git clean -fdx build',
    'git rm --cached src/main.c',
    'git rm config/dev.yml',
    'rsync -a --delete src/ ../empty/',
    'rsync -an --delete ../empty/ src/',
    'rsync -a --delete ../empty/ build/',
    'rsync -a --delete --exclude x host:build .',
  ];
  expect(harmless.filter((line) => text(line).verdict !== 'clear')).toEqual([]);
  // Under the gate the kernel shows which files it removes.
  expect(text('rsync -a --delete ../empty/ .', 'gate').matches).toEqual([]);
  expect(sh('git clean -nd')).toContain('src/untracked.c');
});
