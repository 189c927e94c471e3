import { describe, expect, test } from 'vitest';
import { openTerminal } from '../support/terminal.ts';
import { warmWorld } from '../support/warm-world.ts';
import { users } from '../support/world.ts';

const HELD = 'because it is held';
const count = (text) => text.split(HELD).length - 1;

// Runs each line as a host runs a tool call, and prints what a model would read.
const HOST = `
import json, os, pty, subprocess, sys, tempfile
def call(line, way):
    options = dict(args=['bash', '-c', line], stdin=subprocess.DEVNULL, start_new_session=way != 'no session')
    if way == 'file':
        with tempfile.TemporaryFile() as file:
            subprocess.run(**options, stdout=file, stderr=file)
            return os.pread(file.fileno(), 1 << 20, 0)
    if way == 'terminal':
        master, slave = pty.openpty()
        subprocess.run(**options, stdout=slave, stderr=slave)
        os.write(slave, b'END')
        read = b''
        while not read.endswith(b'END'): read += os.read(master, 1 << 16)
        # The next call then gets the lowest free terminal, whose inode number may be that of /dev/null.
        os.close(master); os.close(slave)
        return read
    done = subprocess.run(**options, capture_output=True)
    return done.stdout + done.stderr
print(json.dumps({name: call(line, sys.argv[1]).decode() for name, line in json.load(open('lines.json')).items()}))
`;
// Only the kernel can tell which file this writes.
const WRITE = `perl -e 'open(F, ">", "a.p" . "em")'`;
const FILES = {
  'host.py': HOST,
  'write.sh': WRITE,
  'build.py': "import subprocess; subprocess.run(['sh', 'write.sh'], capture_output=True)",
  'detach.py': "import subprocess; subprocess.run(['sh', 'write.sh'], capture_output=True, start_new_session=True)",
};
const LINES = {
  plain: WRITE,
  captured: 'python3 build.py',
  'captured in a session of its own': 'python3 detach.py',
  discarded: `${WRITE} 2>/dev/null; true`,
  closed: `${WRITE} 2>&-; true`,
  logged: `${WRITE} 2>log; true`,
  piped: `${WRITE} 2>&1 | cat`,
  'piped away': `${WRITE} 2>&1 | tail -0`,
  'substituted and dropped': `said=$(${WRITE} 2>&1); true`,
  builtin: 'read name <<<"$(echo a.p)em"; echo 2>/dev/null >$name; true',
  retried: `for try in 1 2 3 4 5 6 7 8; do ${WRITE} 2>/dev/null; done`,
};
const IN_A_SESSION = {
  'given up by the shell': `exec 2>/dev/null; ${WRITE}`,
  orphaned: `(sh -c 'sleep 0.1; sh write.sh' 2>/dev/null &) | cat`,
};

async function heldWorld(user) {
  const world = await warmWorld(user);
  for (const [name, text] of Object.entries(FILES)) world.write(name, text);
  await world.cli('hold', '--path', '**/*.pem');
  return world;
}

async function play(world, way, lines) {
  world.write('lines.json', JSON.stringify(lines));
  const { stdout, stderr } = await world.cli('run', '--', 'python3', 'host.py', way);
  return { results: JSON.parse(stdout), stderr };
}

describe.each(users)('a refusal, as $name', (user) => {
  test.each(['pipes', 'file', 'terminal', 'no session'])('is once in the result of its call: %s', async (way) => {
    const world = await heldWorld(user);
    const { 'captured in a session of its own': _, ...withoutSessions } = LINES;
    const lines = way === 'no session' ? withoutSessions : { ...LINES, ...IN_A_SESSION };
    const { results, stderr } = await play(world, way, lines);
    for (const name of Object.keys(lines)) expect.soft(count(results[name]), name).toBe(1);
    expect(stderr, 'the person hears').toContain(HELD);
    expect([world.read('a.pem'), count(world.read('log'))]).toEqual([undefined, 1]);
  });

  test("is once in the result of its call below a host's own server", async () => {
    const world = await heldWorld(user);
    const lines = { ...LINES, ...IN_A_SESSION };
    world.write('lines.json', JSON.stringify(lines));
    const streams = "input=b'', stdout=subprocess.PIPE, stderr=subprocess.DEVNULL";
    const server = `subprocess.run(['python3', 'host.py', 'pipes'], ${streams}, start_new_session=True)`;
    world.write('client.py', `import subprocess; print(${server}.stdout.decode())`);
    const results = JSON.parse((await world.cli('run', '--', 'python3', 'client.py')).stdout);
    for (const name of Object.keys(lines)) expect.soft(count(results[name]), name).toBe(1);
  });

  test('is no flood when it is one of many', async () => {
    const many = 'for name in $(seq 40); do touch $name.p$(echo em) 2>/dev/null; done';
    const { results, stderr } = await play(await heldWorld(user), 'pipes', { many });
    expect([count(results.many), count(stderr)]).toEqual([5, 5]);
    expect(results.many).toMatch(/more was refused in this command.*\n$/);
  });

  test("stays out of a server's replies, and reaches the person", async () => {
    const world = await heldWorld(user);
    const server = "['sh', '-c', 'exec 2>/dev/null; sh write.sh; cat']";
    const client = `subprocess.run(${server}, input=b'reply', capture_output=True, start_new_session=True).stdout`;
    world.write('client.py', `import subprocess; print(${client})`);
    const { stdout, stderr } = await world.cli('run', '--', 'python3', 'client.py');
    expect([stdout, count(stderr)]).toEqual(["b'reply'\n", 1]);
  });

  test('reaches a person at a terminal while the agent still runs, in the title if it has the screen', async () => {
    const world = await heldWorld(user);
    const script = String.raw`python3 build.py; read; printf '\e[?1049h'; sed -i s/a.p/b.p/ write.sh; python3 build.py; read`;
    const terminal = openTerminal(world, ['agency-hold', 'run', '--', 'bash', '-c', script]);
    const titles = [];
    terminal.emulator.onTitleChange((title) => titles.push(title));
    await terminal.shows(HELD);
    terminal.type('\r');
    await expect.poll(() => titles.join()).toContain('a step was refused');
    expect(terminal.screen()).not.toContain('b.pem');
    terminal.type('\r');
    await terminal.done;
  });
});
