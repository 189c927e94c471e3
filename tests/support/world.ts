// A throwaway machine for one test: a project with a remote, a state folder, a HOME, and the built product on PATH.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, inject, onTestFinished } from 'vitest';
import { daemonPidOf, killDaemon } from './daemons.ts';
import { copyPackage, projectRoot } from './install.ts';
import { personOf } from './person.ts';
import { copyInto } from './templates.ts';

const NOBODY = 65534;

export { projectRoot };

/** Where identity or the gate matters, root runs a test as both users: `describe.each(users)('as $name', (user) => …)`. */
export const users =
  process.getuid() === 0
    ? [{ name: 'root' }, { name: 'nobody', uid: NOBODY, gid: NOBODY }]
    : [{ name: 'the current user' }];
export const unprivileged = users.at(-1);

/** Its caller must `remove` it. */
export function buildWorld(user, borrowedState = undefined) {
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'ah-')));
  const [app, home, bin] = ['app', 'home', 'bin'].map((name) => join(root, name));
  const state = borrowedState ?? join(root, 'state');
  const ids = user.uid === undefined ? {} : { uid: user.uid, gid: user.gid };
  const own = (path) => ids.uid !== undefined && fs.chownSync(path, ids.uid, ids.gid);
  own(root);
  copyInto(join(inject('templates'), 'world'), root, ids);
  const cliPath = join(inject('packageFolder'), 'dist', 'agency-hold.cjs');
  fs.symlinkSync(cliPath, join(bin, 'agency-hold'));
  const env = {
    PATH: `${bin}:${dirname(process.execPath)}:/usr/bin:/bin`,
    HOME: home,
    LANG: 'C.UTF-8',
    TERM: 'xterm-256color',
    AGENCY_HOLD_HOME: state,
    WORLD: root,
    // npm would ask its registry for a newer version of itself, and wait for the answer.
    npm_config_update_notifier: 'false',
  };
  const children = new Set();

  /** Starts a program as the world's user. `done` gives `{code, signal, stdout, stderr}`; `output` is live. */
  function start(argv, options = {}) {
    const child = spawn(argv[0], argv.slice(1), { cwd: options.cwd ?? app, env: { ...env, ...options.env }, ...ids });
    children.add(child);
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (chunk) => {
        output[name] += chunk;
      });
    }
    child.stdin.on('error', () => {});
    if (!options.keepStdin) child.stdin.end(options.input);
    const done = new Promise((resolve, reject) => {
      child.on('error', reject).on('close', (code, signal) => resolve({ code, signal, ...output }));
    });
    return { child, output, done };
  }

  const run = (argv, options) => start(argv, options).done;
  const world = {
    root,
    app,
    home,
    bin,
    state,
    env,
    ids,
    cliPath,
    /** All worlds share one installed package. This gives the test a copy that it may change, and returns its `dist`. */
    ownPackage() {
      const dist = join(root, 'package', 'dist');
      if (fs.existsSync(dist)) return dist;
      copyPackage(inject('packageFolder'), dirname(dist));
      world.cliPath = join(dist, 'agency-hold.cjs');
      fs.rmSync(join(bin, 'agency-hold'), { force: true });
      fs.symlinkSync(world.cliPath, join(bin, 'agency-hold'));
      return dist;
    },
    start,
    run,
    /** Shell text, run by a person. */
    sh: (text, options) => run(['bash', '-c', text], options),
    cli: (...args) => run(['agency-hold', ...args]),
    async json(...args) {
      const { stdout, stderr } = await world.cli(args[0], '--json', ...args.slice(1));
      if (stdout === '') throw new Error(`agency-hold ${args.join(' ')} printed no JSON: ${stderr}`);
      return JSON.parse(stdout);
    },
    /** Writes a file that the world's user owns. A relative path is in the project. */
    write(path, content, mode = 0o644) {
      const file = path.startsWith('/') ? path : join(app, path);
      const made = fs.mkdirSync(dirname(file), { recursive: true });
      for (let folder = dirname(file); made && folder.startsWith(made); folder = dirname(folder)) own(folder);
      fs.writeFileSync(file, content, { mode });
      own(file);
      return file;
    },
    /** A file's text, or undefined. A relative path is in the project. */
    read(path) {
      const file = path.startsWith('/') ? path : join(app, path);
      return fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : undefined;
    },
    /** Starts a bash script as the agent of a new instance. */
    startAgent(script, runOptions = [], options = {}) {
      const file = world.write(join(root, `agent-${children.size}.sh`), script);
      return start(['agency-hold', 'run', ...runOptions, '--', 'bash', file], options);
    },
    agent: (script, runOptions, options) => world.startAgent(script, runOptions, options).done,
    /** Whether the remote's main has the project's second commit. */
    pushed: async () => (await world.sh('git -C ../remote.git log --format=%s main')).stdout.includes('second'),
    /** Kills what the test started, and the daemon. */
    async endProcesses({ keepsDaemon = false } = {}) {
      for (const child of children) child.kill('SIGKILL');
      if (!keepsDaemon) await killDaemon(state);
      await world.person.close();
    },
    async remove(options = {}) {
      await world.endProcesses(options);
      fs.rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    },
    /** The daemon that this world started, if it is alive. */
    daemonPid: () => daemonPidOf(state),
  };
  world.person = personOf(world);
  return world;
}

/** Call it inside a test. Everything that it started or made is gone when the test ends. */
export async function createWorld(user = unprivileged, atEnd = onTestFinished) {
  const world = buildWorld(user);
  atEnd(() => world.remove());
  return world;
}

/** One world and one daemon for the tests of a file or a `describe` that cannot disturb each other. Call it outside them. */
export const sharedWorld = (user = unprivileged) => createWorld(user, afterAll);
