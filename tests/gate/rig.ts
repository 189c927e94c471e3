// A scratch folder for one test, and ways to run programs in it with and without the gate.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { gateBinary } from '../../platform/paths.ts';
import { setGateDeadline } from '../support/deadlines.ts';
import { ScriptedGate } from './scripted-gate.ts';

export { unprivileged, users } from '../support/world.ts';

export const REFUSE = ['refuse', 'stderr', 'agency-hold: held'];
export const isInstalled = (program) => spawnSync('sh', ['-c', `command -v ${program}`]).status === 0;

/** Each program's bytes, by the command that made them. */
const compiled = new Map();

/** What the agent leaves running is ended at the gate's first look. */
export const NO_LINGERING = { idle_patience: 0 };
/** For a test in which no question is answered. */
export const IMPATIENT = { daemon_patience: 1000 };

export function createRig(user, deadlines = {}) {
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'gate-')));
  const [app, home, bin] = ['app', 'var/state', 'bin'].map((name) => join(root, name));
  const ids = { uid: user.uid, gid: user.gid };
  for (const folder of [root, app, join(root, 'var'), home, bin]) {
    fs.mkdirSync(folder, { recursive: true });
    if (user.uid !== undefined) fs.chownSync(folder, user.uid, user.gid);
  }
  const gate = join(bin, basename(gateBinary()));
  fs.copyFileSync(process.env.TEST_GATE ?? gateBinary(), gate);
  for (const [name, ms] of Object.entries(deadlines)) setGateDeadline(gate, name, ms);
  const env = { PATH: `${bin}:/usr/bin:/bin`, HOME: root, LC_ALL: 'C' };
  const started = [];
  onTestFinished(async () => {
    for (const each of started) each.control.destroy();
    await Promise.all(started.map((each) => each.done));
    execFileSync('rm', ['-rf', root]);
  });

  const rig = {
    root,
    app,
    home,
    bin,
    gate,
    env,
    ids,
    /** Takes bash text or an argv. */
    start(command, script = {}) {
      const argv = Array.isArray(command) ? command : ['/bin/bash', '-c', command];
      started.push(new ScriptedGate({ gate, home, cwd: app, argv, env, ...ids, ...script }));
      return started.at(-1);
    },
    run: (command, script) => rig.start(command, script).done,
    /** Bash text, without the gate. */
    bare: (text) => spawnSync('/bin/bash', ['-c', text], { cwd: app, env, ...ids, encoding: 'utf8' }),
    prepare: (text) => expect(rig.bare(`set -e; ${text}`)).toMatchObject({ status: 0 }),
    /** Builds programs/NAME.c onto the PATH. */
    compile(name, { compiler = 'cc', flags = [] } = {}) {
      const source = join(import.meta.dirname, 'programs', `${name}.c`);
      const args = ['-D_GNU_SOURCE', '-pthread', source, ...flags];
      const [key, program] = [[compiler, ...args].join(' '), join(bin, name)];
      if (compiled.has(key)) fs.writeFileSync(program, compiled.get(key), { mode: 0o755 });
      else {
        execFileSync(compiler, ['-o', program, ...args]);
        compiled.set(key, fs.readFileSync(program));
      }
      return program;
    },
    has: (path) => fs.existsSync(join(app, path)),
    read: (path) => fs.readFileSync(join(app, path), 'utf8'),
  };
  return rig;
}

export const printed = (gate, text) => expect.poll(() => gate.output.stdout).toContain(text);

function chunks(fields, size) {
  return Array.from({ length: fields.length / size }, (_, index) => fields.slice(index * size, (index + 1) * size));
}

export function processesIn(fields) {
  return chunks(fields, 6).map(([pid, start, parent, , state, args]) => {
    return {
      pid: Number(pid),
      id: `${pid}:${start}`,
      parent: Number(parent),
      state,
      args: args.replaceAll('\x1f', ' '),
    };
  });
}

export function execOf([, , pid, , , , , cwd, path, file, argc, ...rest]) {
  return { pid: Number(pid), cwd, path, file, argv: rest.slice(0, argc), environment: rest.slice(argc) };
}

export const changesOf = (frame) => chunks(frame.slice(7), 3);

export function stateOf(pid) {
  try {
    return /\) (\S) /.exec(fs.readFileSync(`/proc/${pid}/stat`, 'latin1'))[1];
  } catch {
    return 'gone';
  }
}
