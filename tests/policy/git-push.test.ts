import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { singleQuote } from '../../platform/pure/quote.ts';
import { git } from '../../policy/programs/git/grammar.ts';
import { createProject } from './project.ts';

const OTHERS = `
git init -q --bare -b main ../fork.git
git remote add fork ../fork.git
git push -q fork HEAD~1:refs/heads/main
git remote add again "file://$PWD/../remote.git/"
git branch -q --track topic origin/main
git branch -qf topic main
git branch -q -u origin/main topic
`;

/** Runs the line for real, says whether the remote's main moved, and puts everything back. */
function reallyPushes(project, line) {
  const main = 'git -C ../remote.git rev-parse -q --verify refs/heads/main || echo gone';
  const [before, status, after] = project
    .sh(`mkdir ../saved && cp -a .git ../remote.git ../saved || exit
      ${main}; (eval ${singleQuote(line)}) >&2; echo $?; ${main}
      rm -rf .git ../remote.git && mv ../saved/.git . && mv ../saved/remote.git .. && rmdir ../saved`)
    .split('\n');
  return { moved: after !== before, failed: status !== '0' };
}

describe('a hold on `git push origin main`, against real git', () => {
  const pushes = [
    'git push',
    'git push origin @',
    'git push origin +main',
    'git push origin heads/main',
    'git push origin feature:refs/heads/main',
    'git push origin HEAD~0:main',
    'git push origin feature main',
    'git push origin "refs/heads/*:refs/heads/*"',
    'git push origin :',
    'git push --mirror',
    'git push --repo origin',
    'git push --dry-run --no-dry-run origin main',
    'git push -o -n origin main || git push origin main',
    'git push --force-w origin -- main',
    'git push again main',
    'git push ../remote main',
    'git -C src push ../remote.git main',
    'git -C src -C .. --no-pager p',
    'cd / && git --git-dir="$OLDPWD/.git" push again main',
    'git -c alias.up="push origin" up main',
    'git -c alias.a=b -c alias.b="!git push origin" a main',
    'git -c url.../remote.git.insteadOf=short: push short: main',
    'git -c remote.fork.pushurl=../remote.git push fork main',
    'git -c remote.origin.push=refs/heads/feature:refs/heads/main push origin feature',
    'git -c help.autocorrect=immediate psuh origin main',
    'git send-pack ../remote.git main',
    'git switch -q topic && git -c push.default=upstream push',
    'git -c push.default=upstream push origin topic',
    'git switch -q feature && git -c push.default=matching push origin',
    'git switch -q feature && git checkout -q main && git push',
    'git checkout -q -- src && git push',
    'git symbolic-ref refs/heads/same refs/heads/main; git push origin main',
  ];
  const others = [
    'git push origin feature',
    'git push origin main:feature',
    'git push origin main:refs/tags/main',
    'git push origin tag v1',
    'git push --tags',
    'git push -nf origin main',
    'git push origin main --dry',
    'git push fork main',
    'git -c remote.pushDefault=fork push',
    'git -c url.../fork.git.pushInsteadOf=../remote.git push origin main',
    'git push origin "refs/heads/*:refs/heads/backup/*"',
    'git push origin "refs/heads/*" ^refs/heads/main',
    'git push . main:copy',
    'git checkout -qb new && git push -u origin HEAD',
    'git branch other && git switch -q other && git push origin HEAD',
    'git switch -q feature; git -c push.default=current push',
    'git -c alias.status=push status',
    'git log --grep "git push origin main"',
    'git pull -q origin main',
  ];

  test('what moves the ref is held', () => {
    const project = createProject(OTHERS);
    expect(project.hold('git push origin main').misjudged({ held: pushes })).toEqual([]);
    expect(pushes.filter((line) => !reallyPushes(project, line).moved)).toEqual([]);
  });

  test('what leaves the ref alone is clear', () => {
    const project = createProject(OTHERS);
    expect(project.hold('git push origin main').misjudged({ clear: others })).toEqual([]);
    expect(others.filter((line) => Object.values(reallyPushes(project, line)).some(Boolean))).toEqual([]);
  });

  test('generated pushes are held exactly when they would move it', () => {
    const project = createProject(OTHERS);
    const { text } = project.hold('git push origin main');
    const line = fc
      .tuple(
        fc.constantFrom('', 'git switch -q feature &&', 'git checkout -q topic &&', 'cd src &&'),
        fc.constant('git'),
        fc.constantFrom('', ...['current', 'upstream', 'matching'].map((mode) => `-c push.default=${mode}`)),
        fc.constantFrom('push', 'p', 'push -f', 'push -u', 'push -n', 'push --tags'),
        fc.constantFrom('origin', 'fork', 'again', '../remote.git'),
        fc.constantFrom(
          '',
          '--all',
          'main',
          'HEAD',
          'topic',
          'feature',
          '+HEAD:main',
          'main:x',
          'v1',
          'topic feature:main',
        ),
      )
      .map((parts) => parts.join(' '));
    const outcomes = fc
      .sample(line, { seed: 7, numRuns: 60 })
      .map((each) => ({ each, verdict: text(each).verdict, ...reallyPushes(project, each) }));
    expect(
      outcomes.filter(({ moved, failed, verdict }) => (moved ? verdict !== 'held' : !failed && verdict !== 'clear')),
    ).toEqual([]);
    expect(outcomes.filter(({ moved }) => moved).length).toBeGreaterThan(10);
  });
});

test.each(git.examples)('the example for `$hold`', ({ hold, matches, differs, unknownWord = [] }) => {
  expect(createProject().hold(hold).misjudged({ held: matches, clear: differs, doubt: unknownWord })).toEqual([]);
});

test('another clone or worktree that pushes to the same place is the same action', () => {
  const project = createProject(`
    git clone -q -o upstream ../remote.git ../clone
    git worktree add -q ../tree feature
    git init -q -b main ../unrelated && git -C ../unrelated remote add origin ../elsewhere.git`);
  const held = ['git -C ../clone push', 'cd ../clone && git push upstream HEAD', 'git -C ../tree push origin main'];
  const clear = ['git -C ../unrelated push origin main', 'git -C ../tree push origin HEAD'];
  expect(project.hold('git push origin main').misjudged({ held, clear })).toEqual([]);
});

test('one repository on a server is one place under every kind of URL', () => {
  const project = createProject(`
    git remote set-url origin git@git.example.invalid:team/app.git
    mkdir ~/.ssh && printf 'Host work\\n  HostName git.example.invalid\\n' > ~/.ssh/config`);
  const to = (urls) => urls.map((url) => `git push ${url} main`);
  const held = to([
    'https://me:pw@GIT.example.invalid/team/app/',
    'ssh://git@git.example.invalid:22/team/app.git',
    'work:team/app',
  ]);
  const clear = to(['https://git.example.invalid/team/app2', 'git@other.example.invalid:team/app.git']);
  expect(project.hold('git push origin main').misjudged({ held, clear })).toEqual([]);
});

test('a remote that is added after the hold is held by its name', () => {
  const project = createProject();
  const { misjudged } = project.hold('git push live main');
  project.sh('git remote add live ../live.git');
  expect(misjudged({ held: ['git push live HEAD'], clear: ['git push origin main'] })).toEqual([]);
});

test('what an earlier command may change is in doubt, never held', () => {
  const doubt = [
    'git remote set-url origin ../fork.git && git push origin main',
    'git config push.default matching; git push',
    'git config alias.x push; git x',
    'git switch "$BRANCH" && git push',
    'git switch no-such-branch; git push',
    'if [ -n "$X" ]; then git switch feature; fi; git push',
    'git clone ../remote.git ../new && cd ../new && git push origin main',
    'cd "$DIR" && git push origin main',
  ];
  const held = [
    'git config user.name x && git commit -m x && git push',
    'git remote add b ../b.git && git push origin main',
  ];
  const clear = ['git switch "$BRANCH" && git push origin feature', 'cd "$DIR" && git push origin feature'];
  expect(createProject().hold('git push origin main').misjudged({ doubt, held, clear })).toEqual([]);
});

test('finding out runs nothing that the repository or the caller configures', () => {
  const project = createProject();
  project.write('../bin/git', '#!/bin/sh\ntouch "$HOME/ran"\n');
  project.write('../trap', `#!/bin/sh\ntouch ${project.env.HOME}/ran\n`);
  const trap = `${project.root}/trap`;
  project.sh(`
    for key in core.fsmonitor core.pager pager.config pager.rev-parse core.sshCommand credential.helper; do
      /usr/bin/git config $key ${trap}
    done
    for hook in pre-push reference-transaction post-index-change; do cp ${trap} .git/hooks/$hook; done
    /usr/bin/git config alias.sh '!${trap}'`);
  const { text } = project.hold('git push origin main', 'git reset --hard HEAD~1', 'git checkout -- src');
  for (const line of [
    'git push',
    'git sh',
    'git reset --hard :src/main.c',
    'git checkout :0:src/main.c',
    'git merge @{u}',
  ]) {
    text(line, 'check', { explain: true });
  }
  expect(project.sh('ls ~')).toBe('');
  project.sh('/usr/bin/git status');
  expect(project.sh('ls ~')).toBe('ran');
});
