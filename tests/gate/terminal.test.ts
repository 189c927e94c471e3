// The gate's own share of the terminal. tests/shim has the whole of it, through the product.
import { expect, test } from 'vitest';
import { createRig, unprivileged } from './rig.ts';

// Stands in for the shim: it starts the gate on a PTY, with another as the person's terminal, and then follows `steps`.
const shim = (steps) => `
import os, socket, subprocess, sys, termios, tty
(master, slave), (_, outer), (ours, theirs) = os.openpty(), os.openpty(), socket.socketpair()
subprocess.run(["stty", "iutf8", "erase", "^H"], stdin=outer)
before, argv = termios.tcgetattr(outer), sys.argv[1:]
argv[6:8] = ["--control-fd", str(theirs.fileno()), "--terminal-fd", str(outer)]
gate = subprocess.Popen(argv, stdin=slave, stdout=slave, stderr=slave, pass_fds=[theirs.fileno(), outer])
lines = ours.makefile()
def hear(): print(lines.readline().strip())
def see(text, seen=b""):
    while text not in seen: seen += os.read(master, 999)
lines.readline()
see(b"ready")
${steps}
ours.shutdown(socket.SHUT_RDWR)
gate.wait()
print("restored" if termios.tcgetattr(outer) == before else "changed")`;

async function atTerminal(steps) {
  const argv = ['/usr/bin/python3', '-c', 'import signal; signal.signal(2, signal.SIG_DFL); input("ready")'];
  const { stdout, stderr } = await createRig(unprivileged).run(argv, { through: ['python3', '-c', shim(steps)] });
  return stdout + stderr;
}

test("the agent's terminal has the person's settings", async () => {
  expect(await atTerminal('print(termios.tcgetattr(slave) == before)')).toBe('True\nrestored\n');
});

test('Ctrl-Z and Ctrl-C reach the agent, and not the gate', async () => {
  const steps = 'os.write(master, b"\\x1a"); hear(); ours.send(b"continue\\n"); os.write(master, b"\\x03"); hear()';
  expect(await atTerminal(steps)).toBe('stopped 20\nsignaled 2\nrestored\n');
});

test("a dead shim's raw mode is undone, but not the settings of a shell that has taken over", async () => {
  expect(await atTerminal('tty.setraw(outer)')).toBe('restored\n');
  expect(await atTerminal('tty.setcbreak(outer)')).toBe('changed\n');
});
