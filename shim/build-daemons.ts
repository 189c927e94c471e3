// Gives an instance's build daemons places of their own. Its clients then never meet the person's daemons, which they
// would kill or unregister on failing to reach them, and the person's clients never meet its daemons.
import { closeSync, existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../platform/failure.ts';
import { takeLock } from '../platform/lock.ts';
import { parentsOf } from '../platform/pure/paths.ts';
import { orElse } from '../platform/system/facts.ts';

type Variables = Record<string, string>;

const BAZEL_WORKSPACE_FILES = ['MODULE.bazel', 'REPO.bazel', 'WORKSPACE.bazel', 'WORKSPACE'];
/** Gradle's scripts give GRADLE_OPTS to a shell, and a socket's path has about 100 bytes. */
const SHORT_PLAIN_PATH = /^[\w/.+-]{1,50}$/;

/**
 * Bazel's place also has its outputs, so it is kept, and the next instance builds on from them. Returns the first
 * that no live instance has, and the descriptor that has its lock.
 */
function takeBazelPlace(env: Variables): { folder: string; lock: number } {
  const root = env.TEST_TMPDIR || join(env.XDG_CACHE_HOME || join(env.HOME || homedir(), '.cache'), 'bazel');
  for (let number = 1; ; number++) {
    const folder = join(root, `agency-hold-${number}`);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const lock = takeLock(join(folder, 'lock'));
    if (lock !== undefined) return { folder, lock };
  }
}

function withPlaces(
  { SPRING_SOCKET: _socket, SPRING_PIDFILE: _pidFile, ...env }: Variables,
  folder: string,
): Variables {
  const registry = `-Dorg.gradle.daemon.registry.base=${join(folder, 'gradle')}`;
  return {
    ...env,
    GRADLE_OPTS: env.GRADLE_OPTS ? `${env.GRADLE_OPTS} ${registry}` : registry,
    MVND_DAEMON_STORAGE: join(folder, 'mvnd'),
    SBT_GLOBAL_SERVER_DIR: join(folder, 'sbt'),
    SPRING_TMP_PATH: folder,
    // Nx registers its daemon in the workspace, beside data that its cache needs. It builds as well without one.
    NX_DAEMON: 'false',
  };
}

/** Returns the agent's environment, and adds to `cleanups` what gives the places up. */
export function ownDaemonPlaces(
  given: Variables,
  cwd: string,
  cleanups: (() => void)[],
  warn: (message: string) => void,
): Variables {
  let env = given;
  const isWorkspace = (each: string): boolean => BAZEL_WORKSPACE_FILES.some((name) => existsSync(join(each, name)));
  try {
    const makeIn = (parent: string): string => mkdtempSync(join(parent, 'ahb-'));
    const folder =
      orElse(undefined, () => (SHORT_PLAIN_PATH.test(tmpdir()) ? makeIn(tmpdir()) : undefined)) ?? makeIn('/tmp');
    cleanups.push(() => orElse(undefined, () => rmSync(folder, { recursive: true, force: true })));
    env = withPlaces(env, folder);
    if (![cwd, ...parentsOf(cwd)].some(isWorkspace)) return env;
    const bazel = takeBazelPlace(env);
    cleanups.push(() => closeSync(bazel.lock));
    // The one variable that moves the output root in every version of Bazel, and no other program's cache.
    return { ...env, TEST_TMPDIR: bazel.folder };
  } catch (error) {
    warn(`the agent's builds may restart your own build daemons (${messageOf(error)}); make that folder writable`);
    return env;
  }
}
