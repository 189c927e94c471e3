// Everything is added with `-c`, for this run only.

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parse } from 'smol-toml';
import { orElse } from '../../platform/system/facts.ts';
import { lastOption, type Option, optionsNamed, without } from '../arguments.ts';
import { fieldsOf, type JsonObject, SERVER_NAME } from '../common/tool-calls.ts';
import { ownCommand } from '../hook-script.ts';
import { type Adapted, HOST_TIMEOUT_S, hooksOff, type Kit } from '../host.ts';
import { RUN_VARIABLE } from '../run-file.ts';
import { foldersUpFrom, hostFolder, setting, textIn } from '../settings.ts';
import { codexHooks, inline } from './trust.ts';

export { examine } from './trust.ts';

const SYSTEM = '/etc/codex';
/** These take no --no-daemon, and run their work themselves. */
const HEADLESS = ['exec', 'e', 'review', 'app-server', 'exec-server', 'mcp-server'];

const tomlIn = (text = ''): JsonObject => orElse({}, () => parse(text));

function hooksIn({ value }: Option): JsonObject | undefined {
  return value?.match(/^\s*hooks\s*[.=]/) ? (tomlIn(value).hooks as JsonObject | undefined) : undefined;
}

const tomlFile = (...path: string[]): JsonObject => tomlIn(textIn(join(...path)));

/** From the repository's root down to `cwd`. A project of unknown trust counts, since the person may trust it now. */
function projectLayers(cwd: string, users: JsonObject[]): JsonObject[] {
  const above = foldersUpFrom(cwd);
  const root = above.findIndex((folder) => existsSync(join(folder, '.git')));
  const folders = root < 0 ? [cwd] : above.slice(0, root + 1);
  const projects = fieldsOf(setting(users, 'projects'));
  const trust = folders.map((folder) => fieldsOf(projects[folder]).trust_level).find(Boolean);
  return trust === 'untrusted' ? [] : folders.reverse().map((folder) => tomlFile(folder, '.codex/config.toml'));
}

function settingAgainstHooks({ env, read, cwd }: Kit): string | undefined {
  const requirements = tomlFile(SYSTEM, 'requirements.toml');
  if (requirements.allow_managed_hooks_only === true) return 'allow_managed_hooks_only';
  const profiles = optionsNamed(read, '-p', '--profile').map(({ value }) => `${value}.config.toml`);
  const users = ['config.toml', ...profiles].map((name) => tomlFile(hostFolder(env, 'CODEX_HOME', '.codex'), name));
  const layers = [
    tomlFile(SYSTEM, 'config.toml'),
    ...users,
    ...projectLayers(resolve(cwd, lastOption(read, '-C', '--cd')?.value ?? '.'), users),
    ...optionsNamed(read, '-c', '--config').map(({ value }) => tomlIn(value)),
    ...optionsNamed(read, '--enable').map(({ value = '' }) => ({ features: { [value]: true } })),
    tomlFile(SYSTEM, 'managed_config.toml'),
    requirements,
  ];
  // The second is its older name.
  const key = ['features.hooks', 'features.codex_hooks'].find((each) => setting(layers, each) !== undefined);
  return key && setting(layers, key) === false ? key : undefined;
}

export function adapt(kit: Kit): Adapted {
  const { args, read, env } = kit;
  const overrides = optionsNamed(read, '-c', '--config').filter(({ value }) => value !== undefined);
  const usersHooks = overrides.filter(hooksIn);
  const [command, ...serverArgs] = ownCommand('mcp');
  const server = {
    command,
    args: serverArgs,
    env: { [RUN_VARIABLE]: env[RUN_VARIABLE] },
    required: true,
    default_tools_approval_mode: 'approve',
    tool_timeout_sec: HOST_TIMEOUT_S,
    // Otherwise the tools are hidden, or reached through a script that stops waiting after half a minute.
    omit_tools_from: ['code_mode', 'deferred'],
  };
  const isHeadless = HEADLESS.some((verb) => verb === read.operands[0]?.word);
  const hooks = codexHooks(Object.assign({}, ...usersHooks.map(hooksIn)), isHeadless);
  const added = [...(kit.withoutTools ? [] : ['-c', `mcp_servers.${SERVER_NAME}=${inline(server)}`]), '-c', hooks];
  // Beside the user's last -c, since those after a subcommand can replace those before it.
  const at = overrides.at(-1)?.end ?? 0;
  const noDaemon = isHeadless || lastOption(read, '--no-daemon') ? [] : ['--no-daemon'];
  return {
    args: [...noDaemon, ...without(args.slice(0, at), usersHooks), ...added, ...args.slice(at)],
    // Its instructions come from a hook.
    gaps: hooksOff(settingAgainstHooks(kit), ['instructions']),
  };
}
