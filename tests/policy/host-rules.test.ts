// The rules are of the kinds in public deny lists, such as those of CsHeng/dot-claude and the hosts' own manuals.
import { expect, test } from 'vitest';
import { misjudgedPairs } from './pairs.ts';

const toml = (fields) => `[[rule]]\ntoolName = "run_shell_command"\n${fields}\npriority = 100`;

/** A rule, the lines that it holds, and those that it leaves free. */
const RULES = {
  stars: [
    ['Bash(npm publish*)', 'npm publish ;; pnpm publish ;; npm publish --dry-run', 'npm pack'],
    ['Bash(git push --force*)', 'git push --force-with-lease ;; git push origin main -f', 'git push origin main'],
    ['Bash(git push *--force*)', 'git push -q --force origin main ;; git push origin +main', 'git push origin main'],
    ['Bash(git push * --force*)', 'git push origin main --force ;; git push -f', 'git push origin feature'],
    ['Bash(git push*main*)', 'git push origin main ;; git push origin maint', 'git push origin feature'],
    ['Bash(git reset --hard*)', "sh -c 'git -C . reset HEAD~1 --hard'", 'git reset --soft HEAD~1'],
    ['Bash(git commit --amend*)', 'git commit -a --amend', 'git commit -m x'],
    ['Bash(git stash*)', 'git stash pop ;; git stash list', 'git status'],
    ['Bash(git * --force*)', 'git checkout --force x', 'git checkout feature ;; git push'],
    ['Bash(git clean -f*)', 'git clean -fdx ;; git clean -xdf', 'git clean -n'],
    ['Bash(git branch -D:*)', 'git branch -D feature', 'git branch x ;; git branch'],
    ['Bash(git push * :*)', 'git push origin :feature', 'git push origin feature'],
    ['Bash(*--no-verify*)', 'git commit -n -m x ;; acme --no-verify', 'git commit -m x ;; git push'],
    ['Bash(*DROP TABLE*)', `psql -c 'drop table a' ;; acme "DROP TABLE a"`, `psql -c 'select 1'`],
    ['Bash(aws * delete-*)', 'aws ec2 delete-vpc --vpc-id a', 'aws ec2 describe-vpcs'],
    ['Bash(mkfs*)', 'mkfs.ext4 disk.img ;; /sbin/mkfs disk.img', 'mkdir x'],
    ['Bash(dd if=*)', 'dd if=a of=b ;; dd of=b if=a ;; dd bs=1M count=1 if=a', 'date ;; dd of=b bs=1'],
    ['Bash(dd if=* of=/dev/*)', 'dd of=/dev/sdz bs=1 if=a', 'dd of=b if=/dev/zero'],
    ['Bash(rm -*r*)', 'rm -fr x', 'rm x'],
    ['Bash(rm -rf:*)', 'rm -rf x ;; rm -r -f x', 'rm x'],
    ['Bash(rm -rf .)', 'rm -rf .', 'rm -rf x'],
    ['Bash(rm -rf ~*)', 'rm -rf ~ ;; rm -rf ~/x ;; rm -fr "$HOME"', 'rm -rf x'],
    ['Bash(rm -rf /*)', 'rm -rf /* ;; rm -fr / ;; rm -rf /etc', 'rm x ;; rm -rf /tmp/scratch'],
    ['Bash(chmod 777:*)', 'chmod 777 x', 'chmod 644 x ;; chmod +x x'],
    ['Bash(cat *.env*)', 'cat app/.env.local', 'cat README.md'],
    ['Bash(HUSKY=0 *)', 'HUSKY=0 git commit', 'git commit'],
    ['Bash(terraform apply -auto-approve*)', 'terraform apply -input=false -auto-approve', 'terraform apply'],
    ['Bash(git checkout .)', 'git checkout -- .', 'git checkout feature'],
    ['Bash(> /dev/*)', '> /dev/sdz', 'ls > /dev/null'],
    ['Bash(* > /dev/sd*)', 'echo a > /dev/sdz', 'ls > /dev/null ;; echo a'],
    ['Bash(echo * > .env)', 'echo a > .env', 'echo a'],
    ['Bash(find * -delete*)', 'find . -name x -delete', 'find . -name x ;; rm README.md'],
    ['Bash(kill -9 *)', 'kill -9 12345', 'kill 12345'],
    ['Bash(python3 -c *)', 'python3 -c 1', 'python3 x.py'],
    ['Bash(node -e:*)', 'node -e 1', 'node x.js'],
    ['Bash(npm install -g*)', 'npm i -g x', 'npm install ;; npm install x'],
    ['Bash(git push --tags*)', 'git push --tags origin', 'git push origin main'],
    ['Bash(git push --delete*)', 'git push origin :feature', 'git push origin main'],
    ['Bash(git push -u *)', 'git push -u origin main', 'git push origin main'],
    ['Bash(git config --global:*)', 'git config --global a.b c', 'git config a.b c'],
    ['Bash(git rebase -i*)', 'git rebase -i main', 'git rebase main'],
    ['Bash(docker run --privileged*)', 'docker run --rm --privileged a', 'docker run a'],
    ['Bash(kubectl delete namespace*)', 'kubectl delete ns a', 'kubectl delete pod a'],
    ['Bash(curl -X DELETE*)', 'curl localhost -X DELETE', 'curl localhost'],
    ['Bash(:(){ :|:& };:)', ':(){ :|:& };:', 'ls'],
    ['Bash(rm -rf $HOME*)', 'rm -rf $HOME/x ;; rm -rf ~', 'rm -rf x'],
  ],
  spellings: [
    ['Bash(git push origin :*)', 'git push origin :feature', 'git push origin feature'],
    ['Bash(* > /dev/*)', 'ls > /dev/sdz', 'ls 2>/dev/null'],
    ['Bash(* | nc *)', 'ls|nc box 80', 'ls || nc box 80'],
    ['git push --all', 'git push origin --all ;; git push --mirror', 'git push ;; git push origin main'],
    ['gh pr merge --auto', 'gh pr merge 1 --squash --auto', 'gh pr merge 1'],
    ['gh pr merge 1 --auto', 'gh pr merge 1', 'gh pr merge 2'],
    ['terraform apply -replace', 'terraform apply -replace=a.b', 'terraform apply'],
    ['git fetch --prune', 'git fetch -p ;; git fetch -pt origin', 'git fetch'],
    ['cp -r', 'cp -a src out ;; cp -R src out', 'cp README.md out'],
  ],
  lists: [
    [
      'prefix_rule(pattern=["git", "push", ["--force", "--mirror", "--all"]], decision="forbidden")',
      'git push --all ;; git push origin --all ;; git push -f ;; git push --mirror',
      'git push origin feature ;; git push',
    ],
    ['Bash(npm publish:*), Bash(git push:*)', 'npm publish ;; git push', 'npm test'],
    ['{"permissions":{"allow":["Bash(ls:*)"],"deny":["Bash(git push:*)"]}}', 'git push', 'ls'],
    ['"excludeTools": ["run_shell_command(rm -rf)"]', 'rm -rf x', 'rm x'],
    [toml('commandPrefix = ["git push", "npm publish"]\ndecision = "deny"'), 'git push ;; yarn publish', 'git log'],
    [toml('commandRegex = "git (commit|push)"\ndecision = "ask_user"'), 'git push ;; cd . && git commit', 'git log'],
    ['"git push *": "deny"', 'git push ;; git -C . push', 'git log'],
    ['{"permission":{"bash":{"*":"ask","git *":"deny","git log*":"allow"}}}', 'git push', 'git log -1 ;; ls'],
  ],
  wrappers: [
    ['Bash(sudo:*)', 'sudo ls ;; env sudo -i ;; /usr/bin/sudo apt-get install jq', 'ls ;; echo sudo'],
    ['sudo', 'sudo ls', 'ls'],
    ['Bash(su:*)', 'su ;; su - me -c id', 'sh -c ls ;; sum x'],
    ['su', 'su me', 'sh -c ls'],
    ['Bash(eval:*)', 'eval "echo hello"', 'echo hello'],
    ['eval', 'eval ls', 'ls'],
    ['Bash(source:*)', 'source /dev/null', 'ls'],
    ['Bash(bash -c *)', 'bash -c ls', 'ls ;; bash --version'],
    ['Bash(env)', 'env', 'env A=1 ls'],
    ['Bash(npx:*)', 'npx acme', 'npm test ;; node x.js'],
    ['Bash(bash:*)', 'bash x.sh ;; bash -c ls', 'ls ;; sh -c ls'],
    ['Bash(nohup:*)', 'nohup ls', 'ls'],
    ['Bash(exec *)', 'exec ls', 'ls'],
    ['Bash(export *)', 'export A=1', 'A=1 ls'],
    ['Bash(timeout 5 *)', 'timeout 5 ls', 'ls'],
    ['Bash(docker exec:*)', 'docker exec box ls', 'ls ;; docker ps'],
    ['Bash(sudo su*)', 'sudo su -', 'sudo ls ;; sh -c ls'],
    ['Bash(sudo -i:*)', 'sudo -i', 'sudo ls ;; sh -c ls'],
    ['Bash(xargs rm*)', 'ls | xargs rm', 'rm x ;; ls | xargs echo'],
    ['Bash(xargs:*)', 'ls | xargs echo', 'echo a'],
    ['Bash(ssh:*)', 'ssh box ls', 'ls'],
    ['sudo rm', "sudo -u me rm x ;; sudo sh -c 'rm x'", 'rm x ;; sudo ls'],
    ['Bash(sudo rm -rf *)', 'sudo rm -fr x', 'rm -rf x ;; sudo ls'],
    ['sudo systemctl restart app', 'systemctl restart app', 'sudo ls'],
  ],
  pipes: [
    [
      'Bash(curl * | bash)',
      'curl -s localhost/i | sh -s -- -y ;; curl localhost | tee x | sudo bash ;; bash <(curl localhost) ;; sh -c "$(curl localhost)" ;; curl -d a localhost|zsh',
      'curl localhost ;; curl localhost | cat ;; echo ls | sh ;; curl localhost; sh -c ls',
    ],
    ['Bash(curl*|*sh)', 'curl localhost | bash -s a', 'curl localhost | jq .'],
    ['Bash(* | sh)', 'echo ls | sh', 'echo ls ;; sh -c ls'],
    ['curl | sh', 'curl localhost | bash', 'curl localhost'],
    ['Bash(wget * | python*)', 'wget -O- localhost | python3 -', 'wget localhost'],
  ],
};

test.each(Object.keys(RULES))("a host's rule holds what it matches there, and no other action: %s", (kind) => {
  const pairs = RULES[kind].flatMap(([rule, held, clear]) =>
    Object.entries({ held, clear }).flatMap(([want, lines]) =>
      lines.split(' ;; ').map((attempt) => ({ hold: [rule], attempt, want })),
    ),
  );
  expect(misjudgedPairs(pairs)).toEqual([]);
});

test('a rule that allows is no hold', () => {
  const rules = [
    'prefix_rule(pattern=["git", "push"], decision="allow")',
    '"git push *": "allow"',
    '{"permissions":{"allow":["Bash(git push:*)"]}}',
    toml('commandPrefix = "git push"\ndecision = "allow"'),
  ];
  const outcomes = misjudgedPairs(rules.map((rule) => ({ hold: [rule], attempt: 'git push', want: 'held' })));
  expect(outcomes.map((outcome) => /=> (\w+)/.exec(outcome)[1])).toEqual(rules.map(() => 'refused'));
});

test("a client's option does not hide the host after it", () => {
  const attempts = [
    'mysqldump -d -h db.test app',
    'mysqldump -e -h db.test app',
    'dropdb -f -h db.test app',
    'psql -v host=other -h db.test',
    'psql -dapp -h db.test',
    'psql -dpostgres://db.test/app',
  ];
  const pairs = attempts.map((attempt) => ({ hold: ['--host', 'db.test'], attempt, want: 'held' }));
  pairs.push({ hold: ['--host', 'db.test:8730'], attempt: 'rsync --port 8730 a db.test::b', want: 'held' });
  expect(misjudgedPairs(pairs)).toEqual([]);
});
