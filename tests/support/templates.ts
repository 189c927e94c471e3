// Projects that the global set-up makes once with real git, and that each test copies.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { FIXTURES } from '../conformance/cases.ts';

const repository = (firstCommit) => `
set -e
mkdir app bin home
git init -q --template= --bare -b main remote.git
cd app
git init -q --template= -b main
mkdir .git/hooks .git/info ../remote.git/hooks
git remote add origin ../remote.git
${firstCommit}
git add .
git commit -qm first
git push -qu origin main
git commit -qm second --allow-empty
git branch feature
`;

const TEMPLATES = {
  conformance: fs.readFileSync(join(FIXTURES, 'world.sh'), 'utf8'),
  world: repository(`
    git config user.name dev
    git config user.email dev@example.invalid
    echo hello > README.md`),
  policy: `${repository(`
    git config --global user.name dev
    git config --global user.email dev@example.invalid
    git config alias.p push
    git config alias.st status
    mkdir -p src build/sub config
    for file in src/main.c build/a.o build/sub/b.o config/prod.yml config/dev.yml; do echo "$file" > "$file"; done
    echo build > .gitignore`)}
    git tag v1`,
};

export function makeTemplates(folder) {
  for (const [name, script] of Object.entries(TEMPLATES)) {
    const cwd = join(folder, name);
    fs.mkdirSync(cwd, { recursive: true });
    execFileSync('sh', ['-c', script], { cwd, env: { PATH: '/usr/bin:/bin', HOME: join(cwd, 'home') } });
  }
}

/** Copies what is in a folder into one that exists, and gives it to `owner`, if there is one. */
export function copyInto(from, to, owner = {}) {
  for (const entry of fs.readdirSync(from, { withFileTypes: true })) {
    const [source, copy] = [from, to].map((folder) => join(folder, entry.name));
    if (entry.isDirectory()) {
      fs.mkdirSync(copy);
      copyInto(source, copy, owner);
    } else fs.copyFileSync(source, copy);
    if (owner.uid !== undefined) fs.chownSync(copy, owner.uid, owner.gid);
  }
}
