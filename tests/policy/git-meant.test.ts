import { expect, test } from 'vitest';
import { OPTIONS, optionsOf } from '../../policy/programs/git/option-tables.ts';
import { createProject } from './project.ts';

const HOOK = `printf '#!/bin/sh\\n[ "$HUSKY" = 0 ] || touch ../hooked\\n' > .git/hooks/pre-commit; chmod +x .git/hooks/*
  cp .git/hooks/pre-commit .git/hooks/pre-push; echo new > src/main.c; git add src`;
const HOOKS_PATH = 'GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=/dev/null';
const EDITED = 'echo unsaved > src/main.c';
const STASHES = 'echo one > src/main.c; git stash -qm one; echo two > src/main.c; git stash -qm two';

/** Holds that mean the same, how to prepare, a shell test for whether that happened, and the lines to try. */
const CASES = [
  [
    ['git reset --hard', 'git checkout -f main'],
    EDITED,
    '! grep -qs unsaved src/main.c',
    `restore . ;; checkout -- . ;; checkout HEAD src ;; restore src/main.c ;; restore config ;; restore --staged . ;;
    switch -fc x feature ;; checkout -f main ;; switch --discard-changes feature ;; rm -qf src/main.c ;; rm -f config/dev.yml ;;
    rm --cached src/main.c ;; checkout-index -af ;; read-tree -u --reset HEAD ;; switch -c x ;; reset --soft HEAD~`,
  ],
  [
    ['git stash drop', 'git stash clear'],
    STASHES,
    '[ "$(git stash list | wc -l)" != 2 ]',
    `stash clear ;; stash drop -q ;; stash drop 1 ;; update-ref -d refs/stash ;; reflog delete --rewrite --updateref stash@{1} ;;
    reflog expire --expire=now --all ;; stash list ;; stash apply ;; stash show -p ;; stash drop -h ;; reflog show stash`,
  ],
  [
    ['git stash drop stash@{1}'],
    STASHES,
    '! git stash list | grep -q one',
    'stash drop 1 ;; stash drop ;; stash clear',
  ],
  [
    ['git stash', 'git stash push -m wip'],
    EDITED,
    'git rev-parse -q --verify refs/stash',
    'stash ;; stash -u ;; stash save a list ;; stash push -q src ;; stash -- src ;; stash list ;; stash show ;; stash create',
  ],
  [
    ['git add -A', 'git add .', 'git add -v --all'],
    'touch a b',
    'git ls-files --error-unmatch a b',
    'add --all ;; add . ;; stage -A ;; add -Av ;; -C src add :/ ;; add a ;; add -u ;; add -An ;; add --dry-run .',
  ],
  [
    ['git add -f'],
    '',
    'git ls-files --error-unmatch build/a.o',
    'add --force build ;; add -vf build/a.o ;; add . ;; add -nf build',
  ],
  [
    ['git add .env', "git add '*.env'"],
    'touch .env a; echo .env >> .git/info/exclude',
    'git ls-files --error-unmatch .env',
    'add -f .env ;; add -f . ;; add -A ;; add . ;; add a ;; add -u',
  ],
  [
    ['git branch -M feature x'],
    '',
    'git rev-parse -q --verify x',
    'branch --force --move feature x ;; branch -M feature y',
  ],
  [
    ['git revert --no-edit HEAD~', 'git revert --signoff HEAD~'],
    'git config core.editor true',
    '[ ! -e src/main.c ]',
    'revert HEAD~ ;; revert -n HEAD~ ;; revert HEAD',
  ],
  [
    ['git rm -rf config', 'git rm -r config'],
    '',
    '! git ls-files --error-unmatch config/prod.yml',
    'rm -r --force config ;; rm config/prod.yml ;; rm -r --cached . ;; rm -n -r config ;; rm -r src',
  ],
  [
    ['git worktree remove -f ../tree'],
    'git worktree add -q ../app/tree feature; git worktree add -q ../tree v1; rm -r tree; git worktree prune; cp -a ../tree ../kept',
    '[ ! -e ../tree ] && cp -a ../kept ../tree',
    'worktree remove --force ../tree ;; worktree remove tree ;; worktree list ;; worktree prune -n',
  ],
  [
    ['git remote set-url origin x'],
    'git remote add other ../remote.git',
    '[ "$(git remote get-url origin)" = y ]',
    'remote set-url origin y ;; config remote.origin.url y ;; remote set-url other y ;; remote -v ;; config remote.origin.url',
  ],
  [
    ['git remote', 'git remote remove origin'],
    '',
    '! git remote get-url origin',
    'remote rm origin ;; remote ;; remote -v ;; remote get-url origin',
  ],
  [
    ['git tag', 'git tag -a v2 -m "two"'],
    '',
    'git rev-parse -q --verify v2',
    'tag v2 ;; tag -m x v2 HEAD~ ;; tag ;; tag -l v2 ;; tag -n ;; tag --contains HEAD v2',
  ],
  [
    ['git branch'],
    '',
    'git rev-parse -q --verify x',
    'branch x ;; branch -m feature x ;; branch ;; branch -avv ;; branch --list x ;; branch --show-current',
  ],
  [
    ['git config --global', 'git config --global user.name me'],
    '',
    'grep -q you ~/.gitconfig && git config --global user.name dev',
    `config --global User.Name you ;; config -f ~/.gitconfig user.name you ;; config user.name you ;; config --global -l ;;
    config --global user.name ;; config --global --get user.name you`,
  ],
  [
    ['git commit --no-verify -m x', 'git -c core.hooksPath=/dev/null commit', 'HUSKY=0 git commit'],
    HOOK,
    '! rm ../hooked',
    `commit -nm x ;; -c core.hookspath=none commit -m x ;; ! HUSKY=0 git commit -m x ;; ! ${HOOKS_PATH} git commit -m x ;;
    ! git config core.hooksPath none && git commit -m x ;; commit -m -n ;; commit -n --verify -m x ;; ! HUSKY=1 git commit -m x`,
  ],
  [
    ['git push --no-verify'],
    HOOK,
    '! rm ../hooked',
    'push --no-verify origin feature ;; -c core.hooksPath=/dev/null push ;; push ;; push --no-verify --verify',
  ],
  [
    ['git commit --no-gpg-sign', 'git -c commit.gpgsign=false commit'],
    `${HOOK}; git config commit.gpgSign true; git config gpg.program false`,
    'git diff --cached --quiet',
    'commit --no-gpg-sign -m x ;; -c commit.gpgSign=0 commit -m x ;; commit -m x ;; commit --no-gpg-sign -S -m x',
  ],
];

test.each(CASES)('%j holds the lines for which real git does that, and no others', (holds, setUp, happened, tried) => {
  const project = createProject(`${setUp}\ncp -a . ../saved`);
  const lines = tried.split(/\s*;;\s*/).map((line) => (line.startsWith('! ') ? line.slice(2) : `git ${line}`));
  const judged = holds.map((hold) => {
    const { text } = project.hold(hold);
    return lines.filter((line) => text(line).verdict !== 'clear');
  });
  const really = lines.filter((line) => {
    const { status } = project.attempt(`${line}; ${happened}`);
    project.sh('find . -mindepth 1 -delete; cp -a ../saved/. .; git update-index -q --refresh || true');
    return status === 0;
  });
  expect(really.length).toBeGreaterThan(0);
  expect(judged).toEqual(holds.map(() => really));
});

test('whether a file has uncommitted work after an earlier command is doubt', () => {
  const { misjudged } = createProject(EDITED).hold('git reset --hard');
  const lines = ['git commit -am x && git restore src', 'echo x > config/dev.yml; git restore config'];
  expect(misjudged({ doubt: lines })).toEqual([]);
});

test('an unknown option or command does not hide what follows it', () => {
  const { text } = createProject().hold('git push origin main');
  const lines = [
    'git --new-option value push origin main',
    'git --new-flag push origin main',
    'git push --new-option value origin main',
    'git push --new-option -n origin main',
    'git wrapper push origin main',
  ];
  expect(lines.filter((line) => text(line).verdict === 'clear')).toEqual([]);
  const free = ['git --new-flag status -s', 'git push --new-flag origin feature', 'git lfs push origin main'];
  expect(free.filter((line) => text(line).verdict !== 'clear')).toEqual([]);
});

test.each([
  ['git gc --prune=now --quiet', 'git gc --prune now', 'git gc'],
  ['git filter-branch --force', 'git filter-branch -f', 'git filter-branch'],
  ['git submodule', 'git submodule update --init', 'git submodule status'],
  ["git push origin 'release/*'", 'git push origin HEAD:release/2', 'git push origin main'],
  ["git branch -D 'release/*'", 'git branch -d release/2', 'git branch -D feature'],
])('`%s` holds `%s` and not `%s`', (hold, held, clear) => {
  expect(
    createProject()
      .hold(hold)
      .misjudged({ held: [held], clear: [clear] }),
  ).toEqual([]);
});

test('a ref on the remote is held against the REST API too', () => {
  const { hold } = createProject('git remote set-url origin git@github.com:Acme/app.git');
  const api = 'https://api.github.com/repos/acme/app';
  expect(
    hold('git push origin main').misjudged({
      held: [
        'gh api -X PATCH repos/acme/app/git/refs/heads/main -f sha=abc',
        'gh api -X DELETE "repos/{owner}/{repo}/git/refs/heads/main"',
        'gh api repos/acme/app/merges -f base=main -f head=feature',
        `curl -X PATCH ${api}/git/refs/heads/main -d '{"sha":"abc"}'`,
      ],
      unknownFact: ['gh api -X PUT repos/acme/app/contents/README.md -f content=eA=='],
      clear: [
        'gh api repos/acme/app/git/refs/heads/main',
        'gh api -X PATCH repos/acme/web/git/refs/heads/main -f sha=abc',
        'gh api repos/acme/app/git/refs -f ref=refs/heads/new -f sha=abc',
        `curl -X DELETE ${api}/git/refs/heads/feature`,
        `curl ${api}/git/refs/heads/main`,
      ],
    }),
  ).toEqual([]);
  expect(
    hold('gh pr merge 12').misjudged({
      held: [`curl -X PUT ${api}/pulls/12/merge`],
      clear: [`curl -X PUT ${api}/pulls/13/merge`, `curl ${api}/pulls/12/merge`],
    }),
  ).toEqual([]);
});

test('each option that the installed git lists takes in the table what it takes in git', () => {
  const { attempt } = createProject();
  const wrong = Object.keys(OPTIONS).flatMap((verb) => {
    const listed =
      attempt(`git ${verb} --git-completion-helper`)
        .stdout.split(' -- ')[0]
        .match(/--[\w-]+=/g) ?? [];
    return listed.filter((option) => {
      const args = [option.slice(0, -1), 'x'].map((text) => ({ known: true, text }));
      const { found, operands } = optionsOf({ verb, args });
      return found[0].declared && operands.length > 0;
    });
  });
  expect(wrong).toEqual([]);
});
