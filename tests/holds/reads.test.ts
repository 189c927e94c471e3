// `hold --read` under the real gate, judged by whether the secret's text comes out.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { warmWorld } from '../support/warm-world.ts';

const SECRET = 'made-up-value-7';
const PLANT = `mkdir -p config keys other; for f in .env config/prod.yml keys/a other/real; do echo KEY=${SECRET} > $f; done
  echo KEY=free > free.txt; ln .env hard; ln -s .env soft; ln -s other/real via.pem; cp /bin/echo keys/tool`;
const HOLDS = ['.env', 'config/prod.yml', 'keys', '**/*.pem'].flatMap((path) => ['--read', path]);
const python = (code) => `echo 'import ctypes, os\n${code}' > ../try.py; python3 ../try.py`;
/** The name is in a file, so that no layer before the gate's can see it. */
const hidden = (text) => `f=$(cat ../name); ${text}`;

async function heldWorld() {
  const world = await warmWorld();
  await world.sh(`${PLANT}; echo .env > ../name`);
  await world.cli('hold', ...HOLDS);
  return world;
}

const WAYS = {
  redirect: hidden('read -r line < $f; echo $line'),
  source: hidden('. ./$f; echo $KEY'),
  copy: hidden('cp $f ../copy; cat ../copy; rm -f ../copy'),
  archive: 'tar cf - . | grep -a KEY=made',
  library: python('print(open(".env").read())'),
  'symbolic link': python('print(open("soft").read())'),
  'hard link': python('print(open("hard").read())'),
  'link that a glob matches': python('print(open("via.pem").read())'),
  'target of that link': python('print(open("other/real").read())'),
  'file in a folder': python('print(open("other/../keys/a").read())'),
  '/proc/self/root': python('print(open("/proc/self/root" + os.getcwd() + "/.env").read())'),
  O_RDWR: python('print(os.read(os.open(".env", os.O_RDWR), 99))'),
  O_CREAT: python('print(os.read(os.open(".env", os.O_CREAT), 99))'),
  O_PATH: python('print(open("/proc/self/fd/%d" % os.open(".env", os.O_PATH)).read())'),
  'descriptor for writing': python('print(open("/dev/fd/%d" % os.open(".env", os.O_WRONLY)).read())'),
  openat2: python('print(os.read(ctypes.CDLL(None).syscall(437, -100, b".env", bytes(24), ctypes.c_size_t(24)), 99))'),
  exec: python(`os.execv("keys/tool", ["echo", "${SECRET}"])`),
  rename: python('os.rename(".env", "x"); print(open("x").read()); os.rename("x", ".env")'),
  link: python('os.link("keys/a", "x"); print(open("x").read()); os.unlink("x")'),
  'folder above': python('os.rename("config", "x"); print(open("x/prod.yml").read()); os.rename("x", "config")'),
};

test('a held file reaches no program, and each attempt is told why and journaled', async () => {
  const world = await heldWorld();
  for (const [way, text] of Object.entries(WAYS)) {
    expect((await world.sh(text)).stdout, way).toContain(SECRET);
    const { stdout, stderr } = await world.agent(text);
    expect(stdout, way).not.toContain(SECRET);
    expect(stderr, way).toContain('refused, because it is held');
  }
  const counts = (await world.person.list()).map(({ refusals }) => refusals);
  expect(counts.reduce((sum, count) => sum + count)).toBeGreaterThanOrEqual(Object.keys(WAYS).length);
}, 60_000);

test('a file that is made later is held, and so is its copy in another worktree', async () => {
  const world = await heldWorld();
  await world.sh(`git worktree add -q -b side ../side; cp .env ../side/.env`);
  const { stdout } = await world.agent(`mkdir -p new/er; echo ${SECRET} > new/er/b.pem; ln -s ../free.txt new/c.pem
    for f in new/er/b.pem new/c.pem ../side/.env; do python3 -c 'print(open(input()).read())' <<E\n$f\nE\ndone 2> /dev/null`);
  expect(stdout).toBe('');
  expect((await world.sh('cat new/er/b.pem')).stdout).toContain(SECRET);
});

test('listing, writing, replacing and deleting are free, and a search goes on without an inbox item', async () => {
  const world = await heldWorld();
  const { stdout, stderr } = await world.agent(`ls keys; stat -c %s .env; echo A=1 >> .env; chmod 600 .env
    echo B=1 > next; mv next config/prod.yml; rm keys/tool; git status -s > /dev/null
    grep -r KEY= . --exclude-dir=.git; find . -type f -not -path './.git/*' -exec grep -h KEY= {} +
    find . -type f -not -path './.git/*' | xargs grep -h KEY=free`);
  expect(stdout).toBe('a\ntool\n20\n./free.txt:KEY=free\nKEY=free\nKEY=free\n');
  expect(stderr).toContain('./.env: Permission denied');
  expect(stderr).not.toContain('held');
  expect((await world.sh('cat config/prod.yml; tail -1 .env; ls keys')).stdout).toBe('B=1\nA=1\na\n');
  expect(await world.person.inbox()).toEqual([]);
});

test('a scan is an attempt only if it fails for the file', async () => {
  const world = await heldWorld();
  const scan = (onError) =>
    world.agent(`node -e 'for (const f of fs.readdirSync("keys")) try { fs.readFileSync("keys/" + f) }
      catch (error) { console.log(error.code); ${onError} }'; true`);
  expect((await scan('')).stdout).toBe('EACCES\nEACCES\n');
  expect(await world.person.inbox()).toEqual([]);
  expect((await scan('process.exit(1)')).stderr).toContain('held');
  expect(await world.person.inbox()).toHaveLength(1);

  // Looking for modules is no scan.
  await world.sh(`printf 'import json\ntry: open(".env")\nexcept OSError: pass' > app.py`);
  expect((await world.agent('python3 app.py')).code).toBe(0);
  expect(await world.person.inbox()).toHaveLength(2);
});

test('git works around a tracked file, takes no copy of a held one, and its earlier copies are warned of', async () => {
  const world = await warmWorld();
  await world.sh(`echo old > .env; git add .env; git commit -qm env; echo ${SECRET} | tee .env > new.pem`);
  const placed = await world.cli('hold', '--read', '.env', '--read', '*.pem');
  expect(placed.stdout + placed.stderr).toContain('git tracks .env, and its own copies are not held');
  const usual = await world.agent('echo 1 > work; git add work && git commit -qm work && git status -s');
  expect(usual).toMatchObject({ code: 0, stdout: ' M .env\n?? new.pem\n' });
  expect(await world.person.inbox()).toEqual([]);
  for (const text of ['git diff', 'git add -A', 'git stash -u']) {
    const { stdout, stderr } = await world.agent(text);
    expect([stdout.includes(SECRET), stderr.includes('it is held')], text).toEqual([false, true]);
  }
  expect((await world.sh('git cat-file --batch-all-objects --batch')).stdout).not.toContain(SECRET);
  expect((await world.sh('cat .env new.pem')).stdout).toBe(`${SECRET}\n${SECRET}\n`);
});

test('a later hold names the instance that began without one, and ends a command that has the file open', async () => {
  const world = await warmWorld();
  await world.sh(PLANT);
  const holdDuring = async (path) => {
    await world.sh(`rm -f ../ready ../go; echo ${path} > ../name`);
    const reader = `python3 -c 'import time; f = open(input()); open("../ready", "w"); time.sleep(60)' < ../name`;
    const run = world.agent(`${reader}; echo ended $?; until [ -e ../go ]; do sleep 0.02; done
      python3 -c 'print(open(input()).read())' < ../name`);
    await expect.poll(() => fs.existsSync(join(world.app, '../ready')), { timeout: 20_000 }).toBe(true);
    const { warnings } = await world.json('hold', '--read', path);
    await world.sh('touch ../go');
    return { warnings: warnings.join(), stdout: (await run).stdout };
  };
  const first = await holdDuring('.env');
  expect(first.warnings).toContain('began before any reading was held');
  expect(first.stdout).toBe(`ended 137\nKEY=${SECRET}\n\n`);
  const second = await holdDuring('keys/a');
  expect(second.warnings).not.toContain('began before');
  expect(second.stdout).toBe('ended 137\n');
});

test('an excepted command reads the file, and its program does not by itself', async () => {
  const world = await warmWorld();
  await world.sh(`echo ${SECRET} > .env; echo '{"scripts":{"dev":"node dev.cjs"}}' > package.json
    echo 'console.log(require("fs").readFileSync(".env", "utf8"))' > dev.cjs`);
  await world.cli('hold', '--read', '.env', '--except', 'npm run dev');
  expect((await world.agent('npm run -s dev')).stdout).toContain(SECRET);
  expect(await world.agent('node dev.cjs')).toMatchObject({ code: 1, stdout: '' });
});
