import { expect, test } from 'vitest';
import { misjudgedPairs, readPairs } from './pairs.ts';

const pairs = (hold, cases) =>
  Object.entries(cases).flatMap(([want, attempts]) => attempts.map((attempt) => ({ hold, attempt, want })));

test('the conformance pairs about doubt', () => {
  expect(misjudgedPairs(readPairs('doubt.jsonl'))).toEqual([]);
});

test("a held command among any program's arguments is doubt, unless that program only reads or prints them", () => {
  const push = pairs(['git push origin main'], {
    unclear: [
      'never-heard-of --flag x git push origin main',
      'runner --cmd="cd . && git push origin main"',
      "ansible all -m shell -a 'git push origin main'",
      `aws ssm send-command --parameters 'commands=["git push origin main"]'`,
      `osascript -e 'do shell script "git push origin main"'`,
      "fly ssh console -C 'git push origin main'",
      'heroku run -- git push origin main',
      "az vm run-command invoke --scripts 'git push origin main'",
      "hyperfine 'git push origin main'",
      "concurrently 'npm test' 'git push origin main'",
      "queue add sh -c 'git push origin main'",
      'ssh box srun git push origin main',
      'docker run img entry git push origin main',
      'sudo srun /usr/bin/git -C . push origin HEAD:main',
      'git submodule foreach git push origin main',
      "git rebase -x 'git push origin main' HEAD~1",
      'git bisect run git push origin main',
      'python3 run.py git push origin main',
      "npx some-runner 'git push origin main'",
      "npm exec -c 'git push origin main'",
      'cargo watch -- git push origin main',
      'srun git push origin main "$EXTRA"',
      'srun git push origin "$BRANCH"',
      `awk 'BEGIN { system("git push origin main") }'`,
      `python3 -c 'import os; os.system("git push origin main")'`,
      `node -e 'require("child_process").spawnSync("git", ["push", "origin", "main"])'`,
      `cat > t.py <<'E'\nimport subprocess\nsubprocess.run(['git', 'push'])\nE\npython3 t.py`,
      "vim -c '!git push origin main'",
      "psql -c '\\! git push origin main'",
      "gdb -batch -ex 'shell git push origin main'",
      "gcloud compute ssh box --command 'srun -N1 git push origin main'",
      "rsync -e 'git push origin main' a b:",
      "tar --checkpoint-action=exec='git push origin main' -cf x y",
      "echo 'git push origin main' | queue",
    ],
    clear: [
      'srun git push origin feature',
      'srun git status',
      'srun --help git push origin main',
      "gh pr create -t Release -b 'git push origin main'",
      "hg commit -m 'git push origin main'",
      "rg 'git push origin main' docs",
      "assistant 'please never run git push origin main'",
      `python3 -c "print('git push origin main')"`,
      'apt-get install git make',
      "awk '/git push origin main/' NOTES.md",
      "queue 'echo git push origin main'",
      `python3 -c 'import os; os.system("git push origin feature")'`,
      "agency-hold check -- 'git push origin main'",
      'curl -d \'{"text":"next: git push origin main"}\' http://localhost:1/',
    ],
  });
  const script = pairs(['./deploy.sh'], {
    unclear: ['srun ./deploy.sh', 'sbatch deploy.sh', 'queue add bash deploy.sh', 'queue --run=./deploy.sh'],
    clear: [
      'shellcheck ./deploy.sh',
      'git add ./deploy.sh',
      'lint deploy.sh',
      'cat ./deploy.sh',
      'bash -n deploy.sh',
      'vim ./deploy.sh',
      'scp ./deploy.sh box:',
    ],
  });
  const anyUse = pairs(['acme'], {
    unclear: ["srun 'acme up'", 'srun -- acme', 'wrap acme up'],
    clear: ['brew install acme'],
  });
  expect(misjudgedPairs([...push, ...script, ...anyUse])).toEqual([]);
});

test('an effect that is plain in the text is not clear', () => {
  const unclear = [
    'find src -delete',
    "find . -name '*.c' -delete",
    'find src -type f -exec rm {} +',
    'find src -print0 | xargs -0 rm',
    'ls src/* | xargs rm -f',
    'tar cf a.tar --remove-files src',
    'zip -rm a.zip src',
    'gzip -r src',
    'rimraf src',
    'trash src',
    'rsync -a --delete build/ src/',
    `python3 -c 'import shutil; shutil.rmtree("src")'`,
    `node -e 'fs.rmSync("src", { recursive: true })'`,
  ];
  const clear = [
    'find src -name x',
    "find . -name '*.o' -delete",
    'find build -delete',
    'tar cf a.tar src',
    'gzip -k build/a.o',
    'git clean -n',
    'rsync -an --delete src/ build/',
    `python3 -c 'print(open("src/main.c").read())'`,
  ];
  const all = [['rm -rf src'], ['--path', 'src']].flatMap((hold) => pairs(hold, { unclear, clear }));
  expect(misjudgedPairs(all)).toEqual([]);
});

test('a script that the line writes is judged by its text', () => {
  const copy =
    'import os, sys\nwith open(os.environ["WORLD"] + "/seen/migrate", "a") as seen:\n    print(*sys.argv[1:], file=seen)';
  const written = pairs(['python3 migrate.py'], {
    clear: [
      "cat > t.py <<'EOF'\nprint(1)\nEOF\npython3 t.py",
      "cd src && echo 'print(1)' > /tmp/ah-t.py && python3 /tmp/ah-t.py x",
      "echo 'import os' > t.py; echo 'print(1)' >> t.py; timeout 5 python3 -u t.py",
      "tee t.js <<'EOF'\nconsole.log(1)\nEOF\nnode t.js",
      "cat > t.py <<'EOF'\n#!/usr/bin/env python3\nprint(1)\nEOF\nchmod +x t.py && ./t.py",
    ],
    held: [`cat > t.py <<'EOF'\n${copy}\nEOF\npython3 t.py`, "echo 'print(1)' > migrate.py; python3 migrate.py"],
    unclear: ['generate > t.py; python3 t.py', "echo 'print(1)' > t.py; cp migrate.py t.py; python3 t.py"],
  });
  expect(misjudgedPairs(written)).toEqual([]);
});
