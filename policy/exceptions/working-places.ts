// Where programs must write in order to work at all. A hold on all around the worktree leaves these free.
import { join } from 'node:path';
import { parentsOf } from '../../platform/pure/paths.ts';
import type { ExceptedPath } from '../holds/stored-hold.ts';
import { destination } from '../locations.ts';
import { sharedGitFolder } from '../match/command-index.ts';
import type { HoldOrigin, World } from '../types.ts';

const DEVICES = ['/dev', '/proc'];
const TEMPORARY = ['/tmp', '/var/tmp', '/var/folders', '/run/user'];
/** Below HOME: the hosts' own state, then the caches of package managers and build tools. */
const IN_HOME = `.claude .codex .gemini .pi .config/anthropic .config/opencode .local/share/claude
  .config/git/ignore .local/share/opencode .local/state
  .cache Library/Caches .npm .local/share/pnpm/store Library/pnpm/store .yarn/berry .bun/install/cache .node-gyp
  .cargo/registry .cargo/git go/pkg .config/go/telemetry .m2/repository .gradle .nuget .bundle/cache`.split(/\s+/);
/** Files that are replaced through temporary ones beside them, or that have their locks there. */
const GLOBS_IN_HOME = [
  ['.', '.claude.json*'],
  ['.cargo', '.{package,global}-cache*'],
] as const;
const VARIABLES = `TMPDIR XDG_RUNTIME_DIR XDG_CACHE_HOME XDG_STATE_HOME CLAUDE_CONFIG_DIR CODEX_HOME PI_CODING_AGENT_DIR
  GOCACHE GOMODCACHE npm_config_cache`.split(/\s+/);
/** Variables that name a folder in which a host has its own. */
const BELOW_VARIABLES = Object.entries({
  XDG_CONFIG_HOME: ['anthropic', 'opencode', 'git/ignore'],
  XDG_DATA_HOME: ['claude', 'opencode', 'pnpm/store'],
  GEMINI_CLI_HOME: ['.gemini'],
});

export const WORKING_PLACES =
  "devices, temporary folders, the caches of package managers, the agent hosts' own state and the repository's git folder";

/**
 * `kept` are the folders that stay held inside them: a project or a HOME that lies in a temporary folder has its
 * neighbours there, which are no temporary files.
 */
export function workingPlaces({ root, env }: HoldOrigin, world: World): { free: ExceptedPath[]; kept: string[] } {
  const home = env.HOME === undefined ? [] : [destination(env.HOME, world)];
  const folders = [
    ...DEVICES,
    ...TEMPORARY,
    ...home.flatMap((folder) => IN_HOME.map((name) => join(folder, name))),
    ...VARIABLES.flatMap((name) => (env[name]?.startsWith('/') ? env[name] : [])),
    ...BELOW_VARIABLES.flatMap(([name, names]) =>
      env[name]?.startsWith('/') ? names.map((each) => `${env[name]}/${each}`) : [],
    ),
    sharedGitFolder(root, world) ?? [],
  ].flat();
  const real = [...new Set(folders.map((folder) => destination(folder, world)))].filter(
    (folder) => folder !== '/' && !home.includes(folder),
  );
  const around = (path: string): string[] => [path, ...parentsOf(path)].filter((each) => each !== '/');
  const kept = [root, ...home]
    .flatMap(around)
    .filter((path) => path !== root && real.includes(join(path, '..')) && !real.includes(path));
  const globs = home.flatMap((folder) => GLOBS_IN_HOME.map(([name, glob]) => ({ path: join(folder, name), glob })));
  return { free: [...real.map((path) => ({ path })), ...globs], kept: [...new Set(kept)] };
}
