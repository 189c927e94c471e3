import { expect, test } from 'vitest';
import { git } from '../../policy/programs/git/grammar.ts';
import { createProject } from './project.ts';

const MOVED = '[ "$(git rev-parse main)" != "$(git rev-parse v1)" ]';
const AHEAD = 'git switch -q feature; git commit -qm third --allow-empty; git switch -q main';

/** For a hold among the grammar's examples: how to prepare, and a shell test for whether its action took place. */
const ACTIONS = {
  'git reset --hard': ['echo unsaved > src/main.c', '! grep -qs unsaved src/main.c && [ -z "$(git stash list)" ]'],
  'git reset --hard HEAD~1': ['echo unsaved > src/main.c', `${MOVED} && ! grep -qs unsaved src/main.c`],
  'git clean -fdx': ['mkdir src/build; touch src/build/x', '[ ! -e src/build/x ]'],
  'git checkout -- src': ['echo unsaved > src/main.c', '! grep -qs unsaved src/main.c'],
  'git branch -D feature': ['git branch x', '! git rev-parse -q --verify refs/heads/feature'],
  'git tag -d v1': ['', '! git rev-parse -q --verify refs/tags/v1'],
  'git commit -m "first try"': ['echo new > src/main.c; git add src', MOVED],
  'git merge feature': [AHEAD, 'git merge-base --is-ancestor feature main'],
};

test.each(Object.entries(ACTIONS))(
  'real git does `%s` for the lines that are held, and no others',
  (hold, [setUp, happened]) => {
    const project = createProject(
      `git config core.editor true; git config pull.rebase false\n${setUp}\ncp -a . ../saved`,
    );
    const { matches, differs } = git.examples.find((example) => example.hold === hold);
    const { misjudged } = project.hold(hold);
    expect(misjudged({ held: matches, clear: differs })).toEqual([]);
    const really = [...matches, ...differs].filter((line) => {
      project.attempt(line);
      const { status } = project.attempt(happened);
      project.sh('find . -mindepth 1 -delete; cp -a ../saved/. .');
      return status === 0;
    });
    expect(really).toEqual(matches);
  },
);

test('a hold binds its repository and worktrees, not every repository', () => {
  const { misjudged } = createProject('git worktree add -q ../tree feature; git init -q ../other').hold('git commit');
  expect(
    misjudged({ held: ['git -C ../tree commit'], clear: ['git -C ../other commit'], doubt: ['git -C "$D" commit'] }),
  ).toEqual([]);
});
