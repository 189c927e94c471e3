// Codex runs only hooks whose hash is trusted. This run trusts the hashes of its own hooks, and of no others.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { type Adapter, EVERYTHING, type Kit, withoutHook } from '../adapter.ts';
import { type Option, optionsNamed, readArguments, without } from '../arguments.ts';
import { type Fields, fieldsOf, SERVER_NAME } from '../common/tool-calls.ts';
import { hookCommand, ownCommand } from '../hook-script.ts';
import { HOST_TIMEOUT_S } from '../patience.ts';
import { RUN_VARIABLE } from '../run-file.ts';
import { hostFolder, listOf, setting, textIn } from '../settings.ts';

const HOOKS = { PreToolUse: 'judge', SessionStart: 'context', UserPromptSubmit: 'context' } as const;
/** These take no --no-daemon, and run their work themselves. */
const HEADLESS = ['exec', 'e', 'review', 'app-server', 'exec-server', 'mcp-server'];

function tomlIn(text: string | undefined): Fields {
  try {
    return parse(text ?? '');
  } catch {
    return {};
  }
}

/** `-c` takes one value, and the library writes only whole documents. */
function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(',')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  return `{${Object.entries(value).map(([key, each]) => `${JSON.stringify(key)}=${inline(each)}`)}}`;
}

/** Keys are in order, since Codex hashes a hook as sorted JSON. Without a limit of 0 it cuts long instructions. */
function handlerFor(purpose: 'judge' | 'context'): Fields {
  const limit = purpose === 'context' && { additionalContextLimit: 0 };
  return { ...limit, async: false, command: hookCommand('codex', purpose), timeout: HOST_TIMEOUT_S, type: 'command' };
}

function trustedHash(event: string, handler: Fields): string {
  const identity = JSON.stringify({ event_name: event, hooks: [handler] });
  return `sha256:${createHash('sha256').update(identity).digest('hex')}`;
}

/** Ours come after those that the user gave with `-c`, whose trust goes by their position. */
export function codexHooks(given: Fields = {}): string {
  const hooks: Record<string, unknown> = { ...given };
  const state: Record<string, unknown> = { ...fieldsOf(given.state) };
  for (const [name, purpose] of Object.entries(HOOKS)) {
    const handler = handlerFor(purpose);
    const earlier = listOf(given[name]);
    const event = name.replace(/(?<=.)[A-Z]/g, '_$&').toLowerCase();
    hooks[name] = [...earlier, { hooks: [handler] }];
    state[`/<session-flags>/config.toml:${event}:${earlier.length}:0`] = {
      trusted_hash: trustedHash(event, handler),
      enabled: true,
    };
  }
  return `hooks=${inline({ ...hooks, state })}`;
}

function hooksIn({ value }: Option): Fields | undefined {
  return /^\s*hooks\s*[.=]/.test(value ?? '') ? (tomlIn(value).hooks as Fields | undefined) : undefined;
}

function hooksAreOff({ env, args }: Kit): boolean {
  const read = readArguments('codex', args);
  if (optionsNamed(read, '--enable').some(({ value }) => value === 'hooks')) return false;
  const profiles = optionsNamed(read, '-p', '--profile').map(({ value }) => `${value}.config.toml`);
  const files = ['config.toml', ...profiles].map((name) => textIn(join(hostFolder(env, 'CODEX_HOME', '.codex'), name)));
  const overrides = optionsNamed(read, '-c', '--config').map(({ value }) => value);
  return setting([...files, ...overrides].map(tomlIn), 'features.hooks') === false;
}

export const codex: Adapter = (kit) => {
  const { args, env } = kit;
  const read = readArguments('codex', args);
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
  const hooks = codexHooks(Object.assign({}, ...usersHooks.map(hooksIn)));
  const added = ['-c', `mcp_servers.${SERVER_NAME}=${inline(server)}`, '-c', hooks];
  // Beside the user's last -c, since those after a subcommand can replace those before it.
  const at = overrides.at(-1)?.end ?? 0;
  const isHeadless = HEADLESS.includes(read.operands[0]?.word ?? '');
  const noDaemon = isHeadless || optionsNamed(read, '--no-daemon').length > 0 ? [] : ['--no-daemon'];
  return {
    args: [...noDaemon, ...without(args.slice(0, at), usersHooks), ...added, ...args.slice(at)],
    env: {},
    ...(hooksAreOff(kit) ? withoutHook('features.hooks') : { enforced: EVERYTHING, warnings: [] }),
  };
};
