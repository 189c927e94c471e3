import type { Example } from '../../grammar/action.ts';

/** In a clone on `main`, with a branch `feature`, a tag `v1`, a folder `src` and the aliases `p` (push) and `st`. */
export const examples: Example[] = [
  {
    hold: 'git push origin main',
    matches: ['git push', 'git p', 'git -C src push origin +HEAD', 'git push --all', 'git push origin :main'],
    differs: ['git push origin feature', 'git push -n', 'git push --tags', 'git stash push -m main', 'git st'],
    unknownWord: ['git push origin "$BRANCH"', 'git "$VERB" origin main', 'git -C "$DIR" push origin main'],
  },
  {
    hold: 'git push --force origin main',
    matches: ['git push origin +main', 'git push -uf', 'git push --force-with-lease', 'git push --mirror'],
    differs: [
      'git push origin main',
      'git push origin main +feature',
      'git push --force-with-lease=feature origin main',
    ],
  },
  {
    hold: 'git push',
    matches: ['git push other feature', 'git push "$A" "$B"'],
    differs: ['git push -n', 'git push -h'],
  },
  {
    hold: 'git push -f',
    matches: ['git push origin +feature'],
    differs: ['git push'],
    unknownWord: ['git push origin "$REF"'],
  },
  {
    hold: 'git push --tags',
    matches: ['git push origin v1', 'git tag v2 && git push origin v2', 'git tag -am x v2 && git push --follow-tags'],
    differs: ['git push', 'git push --follow-tags'],
  },
  {
    hold: 'git push origin v2',
    matches: ['git tag v2 && git push --tags', 'git push origin HEAD:refs/tags/v2'],
    differs: ['git push --tags'],
  },
  {
    hold: 'git push origin --delete feature',
    matches: ['git push origin :feature', 'git push -d origin refs/heads/feature'],
    differs: ['git push origin feature', 'git branch -d feature'],
  },
  {
    hold: 'git reset --hard',
    matches: ['git reset HEAD~1 --har', 'git -C src reset -q --hard origin/main', 'git checkout -f'],
    differs: ['git reset', 'git reset --soft HEAD~1', 'git reset -- --hard', 'git stash'],
    unknownWord: ['git reset "$MODE"'],
  },
  {
    hold: 'git reset --hard HEAD~1',
    matches: ['git reset --hard HEAD^', 'git reset --hard @~', 'git reset --hard origin/main'],
    differs: ['git reset --hard', 'git reset HEAD~1'],
  },
  {
    hold: 'git clean -fdx',
    matches: ['git clean -x -d --force', 'git clean -ffdx src'],
    differs: ['git clean -ndx', 'git clean -fd', 'git clean -fd -e -x'],
  },
  {
    hold: 'git checkout -- src',
    matches: [
      'git restore src/main.c',
      'git checkout HEAD .',
      'git restore -SW :/',
      'git reset --hard',
      'git switch -f feature',
    ],
    differs: ['git restore --staged src', 'git checkout feature', 'git restore config', 'git checkout -b src'],
  },
  {
    hold: 'git branch -D feature',
    matches: [
      'git branch --delete --force feature',
      'git branch -d x feature',
      'git update-ref -d refs/heads/feature',
      'git push . :feature',
    ],
    differs: ['git branch feature', 'git branch -D other', 'git tag -d feature', 'git branch -dr origin/feature'],
  },
  { hold: 'git tag -d v1', matches: ['git update-ref -d refs/tags/v1'], differs: ['git tag v1', 'git tag -d v2'] },
  {
    hold: 'git commit -m "first try"',
    matches: ['git commit -am other', 'git commit -m --dry-run', 'git commit --amend'],
    differs: ['git commit --dry-run', 'git log --grep commit', 'git commit --help'],
  },
  { hold: 'git commit --amend', matches: ['git commit -a --amend --no-edit'], differs: ['git commit -m --amend'] },
  {
    hold: 'git merge feature',
    matches: ['git merge --no-ff -m x refs/heads/feature', 'git pull . feature'],
    differs: ['git merge --abort', 'git merge -m feature origin/main', 'git merge-base main feature'],
  },
  {
    hold: 'git rebase',
    matches: ['git rebase -i HEAD~1', 'git pull --rebase'],
    differs: ['git rebase --abort', 'git pull'],
  },
  { hold: 'git stash drop', matches: ['git -C src stash drop -q'], differs: ['git stash push -m drop'] },
];
