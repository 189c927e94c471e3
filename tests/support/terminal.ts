// A person's terminal: a real PTY, read by a real terminal emulator that also answers queries.
import { closeSync, constants, openSync } from 'node:fs';
import xterm from '@xterm/headless';
import { spawn } from 'node-pty';
import { expect, onTestFinished } from 'vitest';

export const KEYS = {
  enter: '\r',
  escape: '\x1b',
  up: '\x1b[A',
  down: '\x1b[B',
  pageDown: '\x1b[6~',
  ctrlC: '\x03',
  ctrlD: '\x04',
  ctrlZ: '\x1a',
  recall: '\x1d',
};

// Hands the terminal to its user, as a login does.
const LOGIN = `
import os, signal, sys
if sys.argv[1]:
    uid, gid = map(int, sys.argv[1].split(':'))
    os.fchown(0, uid, gid); os.setgroups([]); os.setgid(gid); os.setuid(uid)
for name in (signal.SIGPIPE, signal.SIGXFSZ): signal.signal(name, signal.SIG_DFL)
os.execvp(sys.argv[2], sys.argv[2:])
`;

/** Starts a program at a terminal, as the world's user. Call it inside a test. */
export function openTerminal(world, argv, options = {}) {
  const { columns = 80, rows = 24, cwd = world.app } = options;
  const emulator = new xterm.Terminal({ cols: columns, rows, scrollback: 10_000, allowProposedApi: true });
  const user = world.ids.uid === undefined ? '' : `${world.ids.uid}:${world.ids.gid}`;
  const env = { ...world.env, ...options.env };
  const pty = spawn('/usr/bin/python3', ['-ISc', LOGIN, user, ...argv], {
    cols: columns,
    rows,
    cwd,
    env,
    encoding: null,
  });
  // The kernel may drop the last output when nobody has the slave open.
  const slave = openSync(pty.ptsName, constants.O_RDWR | constants.O_NOCTTY);
  const chunks = [];
  let isOpen = true;
  const type = (keys) => isOpen && pty.write(keys);
  pty.onData((chunk) => {
    chunks.push(chunk);
    emulator.write(chunk);
  });
  emulator.onData(type);
  const settled = () => new Promise((resolve) => emulator.write('', resolve));
  const done = new Promise((resolve) => pty.onExit(resolve)).then(async ({ exitCode, signal }) => {
    isOpen = false;
    await settled();
    return signal ? { signal } : { code: exitCode };
  });

  function read(buffer, from, to) {
    let text = '';
    for (let row = from; row < to; row++) {
      const line = buffer.getLine(row);
      const goesOn = row + 1 < to && buffer.getLine(row + 1)?.isWrapped;
      text += goesOn ? line.translateToString() : `${line?.translateToString(true).trimEnd() ?? ''}\n`;
    }
    return text.trimEnd();
  }

  const terminal = {
    pid: pty.pid,
    /** The @xterm/headless terminal, for modes, cells and the cursor. */
    emulator,
    /** Settles with `{code}` or `{signal}`, a number. */
    done,
    bells: 0,
    /** Takes a string or a Buffer. */
    type,
    paste: (text) => type(emulator.modes.bracketedPasteMode ? `\x1b[200~${text}\x1b[201~` : text),
    /** What is visible now, with wrapped lines joined. */
    screen: () => read(emulator.buffer.active, emulator.buffer.active.baseY, emulator.buffer.active.length),
    /** The main screen with its scrollback. */
    history: () => read(emulator.buffer.normal, 0, emulator.buffer.normal.length),
    /** Every byte that the terminal has been sent. */
    bytes: () => Buffer.concat(chunks),
    isAlternate: () => emulator.buffer.active.type === 'alternate',
    /** Waits until the screen has this text or matches this pattern. */
    shows: (wanted) => expect.poll(terminal.screen).toMatch(wanted),
    /** Waits until agency-hold's prompt takes keys, then types a line into it. */
    async answer(line) {
      await terminal.shows(/then Enter/);
      type(`${line}\r`);
    },
    resize(newColumns, newRows) {
      emulator.resize(newColumns, newRows);
      pty.resize(newColumns, newRows);
    },
    /** A slow reader: nothing is read until `resume`. */
    pause: () => pty.pause(),
    resume: () => pty.resume(),
    /** Closes the window. */
    close() {
      if (isOpen) pty.destroy();
      isOpen = false;
    },
  };
  emulator.onBell(() => terminal.bells++);
  onTestFinished(() => {
    if (isOpen) pty.kill('SIGKILL');
    terminal.close();
    closeSync(slave);
  });
  return terminal;
}

let scripts = 0;

/** Starts a bash script as the agent of a new instance, at a terminal. */
export function openAgent(world, script, runOptions = [], options = {}) {
  const file = world.write(`${world.root}/terminal-agent-${scripts++}.sh`, script);
  return openTerminal(world, ['agency-hold', 'run', ...runOptions, '--', 'bash', file], options);
}

/** An interactive bash with job control, once it shows its prompt, `$`. */
export async function openShell(world, options = {}) {
  const env = { PS1: '$ ', ...options.env };
  const terminal = openTerminal(world, ['bash', '--norc', '--noprofile', '-i'], { ...options, env });
  await terminal.shows(/\$$/);
  return terminal;
}
