import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { NODES } from './set-up.ts';
import { it, stock } from './user.ts';

const DEMO_END = 'Only now did main move';
// Git refuses another user's repository, and npm a path with a space in a git URL.
const OWN_SOURCE = 'source=$(mktemp -d); trap \'rm -rf "$source"\' EXIT; cp -r "$STOCK/source/." "$source"';
const CLONE = 'cp -r "$STOCK/source" clone; cd clone';

const packed = (path) => execFileSync('tar', ['-xzOf', stock.tarball, `package/${path}`], { maxBuffer: 1 << 26 });

describe.each(NODES)('on Node %i, unprivileged', (major) => {
  it('the tarball needs no install script and no compiler', async ({ newUser }) => {
    const user = newUser(major, { compiler: false });
    expect(await user.must('node -v; id -u; command -v cc gcc clang musl-gcc || true')).toMatch(
      new RegExp(`^v${major}\\.\\S+\\n[1-9]\\d*\\n$`),
    );
    await user.must('npm install -g --ignore-scripts "$TARBALL"');
    expect(await user.must('agency-hold demo')).toContain(DEMO_END);
    // The demo has no terminal, so only this loads node-pty's binary.
    const atTerminal = await user.must(`
      trap 'agency-hold daemon stop' EXIT
      agency-hold-shell -c 'echo $((6 * 7))'
      mkfifo keyboard
      script -qec 'agency-hold run -- tty' /dev/null <>keyboard`);
    expect(atTerminal).toMatch(/^42\n.*\/dev\/pts\/\d+/s);
    await user.must('npm uninstall -g agency-hold; ! command -v agency-hold');
  });

  it('a git URL installs into an empty package', async ({ newUser }) => {
    const user = newUser(major, { compiler: true });
    await user.must(`${OWN_SOURCE}; mkdir app; cd app; echo {} >package.json; npm install -D "git+file://$source"`);
    expect(await user.must('app/node_modules/.bin/agency-hold demo')).toContain(DEMO_END);
  });
});

describe('from source', () => {
  const newest = NODES.at(-1);

  it('a git URL installs globally with --install-links', async ({ newUser }) => {
    const user = newUser(newest, { compiler: true });
    await user.must(`${OWN_SOURCE}; npm install -g --install-links "git+file://$source"`);
    expect(await user.must('agency-hold demo')).toContain(DEMO_END);
  });

  it('`npm run demo` does all the set-up on a fresh clone, and changes no tracked file', async ({ newUser }) => {
    const user = newUser(NODES[0], { compiler: true });
    expect(await user.must(`${CLONE}; npm run demo`)).toContain(DEMO_END);
    await user.must('cd clone; npm run build && npm link');
    expect(await user.must('agency-hold --version')).toMatch(/^\d+\.\d+/);
    expect(await user.must('git -C clone status --short')).toBe('');
  });

  it('`npm test` does all the set-up on a fresh clone', async ({ newUser }) => {
    const user = newUser(newest, { compiler: true });
    expect(await user.must(`${CLONE}; NO_COLOR=1 npm test -- tests/ci/format`)).toMatch(/Tests +\d+ passed/);
  });

  it('a build says whether the compiler or the C library is missing, and how to get it', async ({ newUser }) => {
    const user = newUser(newest, { compiler: false });
    const withNone = await user.sh(`${CLONE}; npm run -s build`);
    const withoutHeaders = await user.sh(
      "cd clone; PATH=$PATH:/usr/bin CC='gcc --sysroot=/var/empty' npm run -s build",
    );
    for (const [{ code, output }, cause] of [
      [withNone, 'no C compiler'],
      [withoutHeaders, "lacks the C library's header"],
    ]) {
      expect([code, output.trimEnd().split('\n').at(-1)]).toEqual([1, expect.stringContaining(cause)]);
      expect(output).toContain('apt install gcc libc6-dev');
      expect(output).not.toMatch(/^\s+at /m);
    }
  });
});

describe('the tarball', () => {
  it.for([
    ['x64', 62, 'x86_64'],
    ['arm64', 183, 'aarch64'],
  ])('has a static gate for %s that starts', async ([arch, machine, qemuName], { newUser }) => {
    const elf = packed(`dist/gate-${arch}`);
    const segmentAt = (index) => Number(elf.readBigUInt64LE(32)) + index * elf.readUInt16LE(54);
    const segments = Array.from({ length: elf.readUInt16LE(56) }, (_, index) => elf.readUInt32LE(segmentAt(index)));
    const [LOAD, INTERPRETER] = [1, 3];
    expect([elf.readUInt16LE(18), segments.includes(LOAD), segments.includes(INTERPRETER)]).toEqual([
      machine,
      true,
      false,
    ]);
    const emulator = arch === process.arch ? '' : `qemu-${qemuName}-static`;
    const user = newUser(NODES[0], { compiler: false });
    const said = await user.must(`tar -xzf "$TARBALL"; ${emulator} package/dist/gate-${arch} help 2>&1 || true`);
    expect(said).toContain("the gate has no command 'help'");
    expect(packed(`dist/calls-${arch}.node`).readUInt16LE(18)).toBe(machine);
  });

  it('gives a TypeScript program the library, with types that catch a mistake', async ({ newUser }) => {
    const user = newUser(NODES[0], { compiler: false });
    const output = await user.must(`
      export GIT_AUTHOR_NAME=a GIT_AUTHOR_EMAIL=a@b GIT_COMMITTER_NAME=a GIT_COMMITTER_EMAIL=a@b
      git init -q --bare -b main remote.git; git init -q -b main app; cd app
      git commit -qm first --allow-empty; git remote add origin ../remote.git
      echo '{"type": "module"}' >package.json; npm install --ignore-scripts "$TARBALL" typescript@5 @types/node@20
      cp node_modules/agency-hold/docs/examples/library.ts .
      tsc='npx tsc --strict --module nodenext --target es2023'
      sed 's/holds.0.?.id/holds[0]?.by.kind.toFixed()/' library.ts >wrong.ts; ! $tsc --noEmit wrong.ts
      trap 'npx agency-hold daemon stop' EXIT
      $tsc library.ts; node library.js; git -C ../remote.git log --format=%s main`);
    expect(output).toContain("Property 'toFixed' does not exist");
    expect(output).toContain(
      'refused: git push -q origin main\nthe script exited with 0, and 0 holds are open\nfirst\n',
    );
  });

  it('has no install script, and the licences of what it bundles', () => {
    const { scripts } = JSON.parse(packed('package.json'));
    expect(Object.keys(scripts).filter((name) => /^(pre|post)?install$/.test(name))).toEqual([]);
    for (const name of ['chokidar', 'commander', 'tree-sitter-bash', 'zod', 'gate-arm64']) {
      expect(packed('dist/THIRD-PARTY-NOTICES.txt').toString()).toContain(name);
    }
    expect(fs.readdirSync(join(stock.folder, 'source'))).not.toContain('dist');
  });
});
