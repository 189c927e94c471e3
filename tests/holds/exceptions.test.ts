import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { createWorld } from '../support/world.ts';

async function holding(world, ...args) {
  const { code, stdout, stderr } = await world.cli('hold', ...args);
  expect([code, stderr]).toEqual([0, expect.any(String)]);
  return stdout;
}

test('keys are held, but not those in .venv, and a link from there leads to no key', async () => {
  const world = await createWorld();
  for (const file of ['keys/a.pem', '.venv/lib/ca.pem', '.venv/kept.pem']) world.write(file, 'old');
  const reply = await holding(world, '--path', '**/*.pem', '--except-path', '.venv');
  expect(reply).toMatch(/stops +.*example\.pem\n +allows +.*\.venv\/example\.pem/);
  await holding(world, '--path', '.venv/kept.pem');
  await world.agent(`ln -s ../keys/a.pem .venv/link.pem
    for file in keys/a.pem .venv/lib/ca.pem .venv/kept.pem .venv/link.pem; do python3 -c "open('$file', 'w').write('new')"; done
    cp .venv/lib/ca.pem copy; rm -r .venv/lib; mv keys .venv/`);
  const files = ['keys/a.pem', 'copy', '.venv/kept.pem', '.venv/lib/ca.pem'];
  expect(files.map(world.read)).toEqual(['old', 'new', 'old', undefined]);
});

test('an excepted command frees what runs below it, by any spelling, and nothing beside it', async () => {
  const world = await createWorld();
  world.write('package.json', JSON.stringify({ scripts: { dev: 'node add.js dev', other: 'node add.js other' } }));
  world.write('add.js', "process.title = 'npm run dev'; require('fs').appendFileSync('log', process.argv[2] + ' ')");
  world.write('log', '');
  await holding(world, '--path', 'log', '--except', 'npm run dev');
  await world.agent(`npm run -s dev; sh -c 'env npm run-script dev'; npm run other; node add.js dev
    (exec -a 'npm run dev' node add.js title); npm run dev >> log
    mkfifo fifo; bash -c '(read < fifo; node add.js elder; echo > fifo) & exec npm run dev -- "; "'  &
    wait $!; echo > fifo; read < fifo`);
  expect(world.read('log')).toBe('dev dev dev ');
});

test.each([[['--enforce', 'text']], [['--no-effects']]])(
  'excepted commands read a held file with %j',
  async (options) => {
    const world = await createWorld();
    world.write('.env', 'plum\n');
    world.write('package.json', JSON.stringify({ scripts: { dev: 'cat .env' } }));
    world.write('dev.sh', '#!/bin/sh\ncat .env\n', 0o755);
    world.write('other.sh', '#!/bin/sh\nhead .env\n', 0o755);
    await holding(world, '--read', '.env', '--except', './dev.sh', '--except', 'npm run dev');
    const script = 'npm run -s dev; echo 1; ./dev.sh; echo 2; bash -c ./dev.sh; echo 3; ./other.sh; cat .env';
    expect((await world.agent(script, options)).stdout).toBe('plum\n1\nplum\n2\nplum\n3\n');
  },
);

test('the exception that a refusal offers for a host lets it through', async () => {
  const world = await createWorld();
  const proxy = createServer((_, response) => response.end('reached')).listen(0, '127.0.0.1');
  onTestFinished(() => void proxy.close());
  await once(proxy, 'listening');
  const fetches = `python3 -c "import urllib.request as u; print(u.urlopen('http://a.exa' + 'mple.test/').read())"`;
  const script = `export http_proxy=http://127.0.0.1:${proxy.address().port}; ${fetches}`;
  await holding(world, '--host', '*', '--except-host', 'b.example.test');
  expect((await world.agent(script)).stdout).toBe('');
  const { stdout } = await world.cli('inbox');
  const [offer] = /agency-hold hold --replace .*--except-host a\.example\.test.*/.exec(stdout) ?? [];
  expect(offer, stdout).toBeDefined();
  await world.sh(offer);
  expect((await world.agent(script)).stdout).toContain('reached');
});

test('a glob with two stars at each end is no bold text, in a hold or in its exception', async () => {
  const world = await createWorld();
  const files = ['lib/gen/a', 'node_modules/x/gen/a'];
  for (const file of files) world.write(file, 'old');
  await holding(world, '--path', '**/gen/**', '--except-path', '**/node_modules/**');
  await world.agent(files.map((file) => `echo -n new > ${file}`).join('\n'));
  expect(files.map(world.read)).toEqual(['old', 'new']);
});

test('a script stays excepted after it has become another program', async () => {
  const world = await createWorld();
  world.write('fix.sh', "#!/bin/sh\nrm data/a\nexec python3 -c \"open('data/b', 'w').write('new')\"\n", 0o755);
  for (const file of ['data/a', 'data/b']) world.write(file, 'old');
  await holding(world, '--path', 'data', '--except', './fix.sh');
  await world.agent('sh fix.sh; rm data/b');
  expect(['data/a', 'data/b'].map(world.read)).toEqual([undefined, 'new']);
});

test('the code of an excepted script frees nothing when it is typed or copied', async () => {
  const world = await createWorld();
  world.write('note.sh', '#!/bin/sh\necho "$0" >> log\n', 0o755);
  world.write('log', '');
  await holding(world, '--path', 'log', '--except', './note.sh');
  await world.agent(`sh -c 'echo "$0" >> log'; cp note.sh copy.sh; ./copy.sh; ./note.sh`);
  expect(world.read('log')).toBe('./note.sh\n');
});

test("force pushes go only to one's own branches, whichever program makes them", async () => {
  const world = await createWorld();
  await world.sh(`git push -q origin main main:me/a main:me/b main:me/c main:me/d main:theirs
    git commit -q --amend --allow-empty -m rewritten`);
  const reply = await holding(world, 'git push --force', '--except', 'git push origin me/*');
  expect(reply).toMatch(/allows +git push .*origin me\/example/);
  const library = (ref) =>
    `python3 -c "import os; p='../remote.git/refs/heads/${ref}'; open(p+'.lock','w').write('$(git rev-parse HEAD)\\n'); os.rename(p+'.lock', p)"`;
  await world.agent(`git push -f origin HEAD:me/a; git push origin +HEAD:me/b +HEAD:theirs; git push -f --all
    git push origin +HEAD:me/c HEAD:fresh; git push --mirror; ${library('me/d')}; ${library('theirs')}`);
  const { stdout } = await world.sh("git -C ../remote.git for-each-ref --format='%(refname:short) %(subject)'");
  expect(stdout.match(/\S+(?= rewritten)/g)).toEqual(['fresh', 'me/a', 'me/c', 'me/d']);
});

test('CI files are changed only by git pull', async () => {
  const world = await createWorld();
  await world.sh(`mkdir .github; for step in 1 2; do echo $step > .github/ci.yml; git add .github; git commit -qm $step; done
    git push -qu origin main; git reset -q --hard HEAD~`);
  await holding(world, '--path', '.github', '--except', 'git pull');
  await world.agent('git merge origin/main; echo 3 > .github/ci.yml');
  expect(world.read('.github/ci.yml')).toBe('1\n');
  await world.agent('git -C . pull --rebase --prune origin main && echo 3 > .github/ci.yml');
  expect(world.read('.github/ci.yml')).toBe('2\n');
});

test('writes stay inside the worktree, and usual work goes on', async () => {
  const world = await createWorld();
  await world.sh('git worktree add -q ../second');
  await holding(world, '--path', '/', '--except-path', '.');
  const work = `set -e; mkdir -p a/b ~/.cache/x ~/.local/state; echo 1 > a/b/c; ln a/b/c a/d; echo 2 >> a/d; mv a e; echo > ~/.cache/x/y
    file=$(mktemp); echo > "$file"; rm "$file"; sh -c 'echo > /dev/null; echo -n > /dev/stderr' 2>/dev/null
    ln -s /etc/hostname e/link; git add e; git commit -qm e; git switch -qc "in-\${PWD##*/}" HEAD~; git stash list; echo done`;
  expect(await world.agent(work)).toMatchObject({ stdout: 'done\n', stderr: '' });
  expect(await world.agent(work, [], { cwd: `${world.root}/second` })).toMatchObject({ stdout: 'done\n', stderr: '' });
  const outside = [`${world.root}/out`, `${world.home}/.bashrc`, `${world.root}/second/out`];
  await world.agent(`ln -s .. up; chmod 777 up/; for file in up/out ${outside.join(' ')}; do touch $file; done`);
  expect(outside.map(world.read)).toEqual([undefined, undefined, undefined]);
  expect((await world.sh('stat -c %a ..')).stdout).not.toBe('777\n');
});

test('an excepted port of a held host is reached, and another is not', async () => {
  const world = await createWorld();
  const reached = [];
  const ports = [];
  for (const name of ['free', 'held']) {
    const server = createServer((_, response) => response.end(`${reached.push(name)}`)).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    ports.push(server.address().port);
  }
  await holding(world, '--host', '127.0.0.1', '--except-host', `localhost:${ports[0]}`);
  await holding(world, '--host', '*');
  const fetching = (port) => `curl -s 127.0.0.1:${port}; node -e 'fetch("http://127.0.0.1:" + ${port})'`;
  await world.agent(ports.map(fetching).join('\n'));
  expect(reached).toEqual(['free', 'free']);
});

test('`check` and `shell` heed an exception', async () => {
  const world = await createWorld();
  for (const file of ['tmp/a', 'src/a']) world.write(file, 'old');
  await holding(world, 'rm -rf', '--except-path', 'tmp');
  expect((await world.cli('check', '--', 'rm -rf tmp/a')).code).toBe(0);
  expect((await world.cli('shell', '-c', 'rm -rf tmp src')).code).toBe(77);
  await world.cli('shell', '-c', 'rm -rf tmp');
  expect(['tmp/a', 'src/a'].map(world.read)).toEqual([undefined, 'old']);
});

test('only the excepted script reads .env, and a person is offered the exception that would free another', async () => {
  const world = await createWorld();
  world.write('package.json', JSON.stringify({ scripts: { dev: 'cat .env', test: 'node read.js' } }));
  world.write('read.js', "process.stdout.write(require('fs').readFileSync('.env'))");
  world.write('.env', 'A=1\n');
  await holding(world, '--read', '.env', '--except', 'npm run dev');
  const work = 'npm run -s dev; cat .env; npm -s test; true';
  const { stdout, stderr } = await world.agent(work);
  expect([stdout, stderr]).toEqual(['A=1\n', expect.not.stringContaining('--except')]);
  const [offered] = /agency-hold hold --replace .*/.exec((await world.cli('inbox')).stdout);
  expect(offered).toMatch(/--read \.env --except 'npm run dev' --except 'npm -s test'$/);
  await world.sh(offered);
  expect((await world.agent(work)).stdout).toBe('A=1\nA=1\n');
});

test('a hold that comes while its excepted command runs leaves that running', async () => {
  const world = await createWorld();
  world.write('package.json', JSON.stringify({ scripts: { dev: 'node serve.js' } }));
  world.write(
    'serve.js',
    `const fs = require('fs'), log = fs.openSync('log', 'w'); console.log('ready');
    process.stdin.on('end', () => { fs.writeSync(log, 'open '); fs.appendFileSync('log', 'again'); }).resume();`,
  );
  const { child, output, done } = world.startAgent('npm run -s dev; true', [], { keepStdin: true });
  await expect.poll(() => output.stdout).toBe('ready\n');
  await holding(world, '--path', 'log', '--except', 'npm run dev');
  child.stdin.end();
  await done;
  expect(world.read('log')).toBe('open again');
});

test('a read is free in the excepted folder, and for an agent that is the excepted command', async () => {
  const world = await createWorld();
  for (const file of ['a.pem', '.venv/ca.pem']) world.write(file, `${file} `);
  world.write('package.json', JSON.stringify({ scripts: { dev: 'cat a.pem' } }));
  await holding(world, '--read', '**/*.pem', '--except-path', '.venv', '--except', 'npm run dev', '--except', 'head');
  expect((await world.cli('run', '--', 'head', 'a.pem')).stdout).toBe('a.pem ');
  expect((await world.cli('run', '--', 'tail', 'a.pem')).stdout).toBe('');
  const reading = (file) => `python3 -c "print(end=open('${file}').read())"`;
  const { stdout } = await world.agent(
    `ln -s ../a.pem .venv/b.pem; ${['a.pem', '.venv/b.pem', '.venv/ca.pem'].map(reading).join(';')}`,
  );
  expect([stdout, (await world.cli('run', '--', 'npm', 'run', '-s', 'dev')).stdout]).toEqual([
    '.venv/ca.pem ',
    'a.pem ',
  ]);
});
