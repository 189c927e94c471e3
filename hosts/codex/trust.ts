// Codex runs only hooks whose hash is trusted. A run trusts the hashes of its own hooks, and of no others.

import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { linesOf } from '../../platform/lines.ts';
import { VERSION } from '../../platform/paths.ts';
import { fieldsOf, type JsonObject } from '../common/tool-calls.ts';
import { type Finding, failed, PATIENCE_MS } from '../doctor/check.ts';
import { type HookPurpose, hookCommand } from '../hook-script.ts';
import { HOST_TIMEOUT_S } from '../host.ts';
import { listOf } from '../settings.ts';

const HOOKS = {
  PreToolUse: 'judge',
  SessionStart: 'context',
  UserPromptSubmit: 'context',
  SubagentStart: 'context',
  PermissionRequest: 'report',
  PostToolUse: 'report',
  Stop: 'report',
} as const;

/** `-c` takes one value, and the library writes only whole documents. */
export function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(',')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  return `{${Object.entries(value).map(([key, each]) => `${JSON.stringify(key)}=${inline(each)}`)}}`;
}

/** Keys are in order, since Codex hashes a hook as sorted JSON. Without a limit of 0 it cuts long instructions. */
function handlerFor(purpose: HookPurpose): JsonObject {
  const limit = purpose === 'context' && { additionalContextLimit: 0 };
  return { ...limit, async: false, command: hookCommand('codex', purpose), timeout: HOST_TIMEOUT_S, type: 'command' };
}

function trustedHash(event: string, handler: JsonObject): string {
  const identity = JSON.stringify({ event_name: event, hooks: [handler] });
  return `sha256:${createHash('sha256').update(identity).digest('hex')}`;
}

/** Ours come after those that the user gave with `-c`, whose trust goes by their position. */
export function codexHooks(given: JsonObject = {}, isHeadless = false): string {
  const hooks: Record<string, unknown> = { ...given };
  const state: Record<string, unknown> = { ...fieldsOf(given.state) };
  for (const [name, purpose] of Object.entries(HOOKS)) {
    // It only tells that the person has answered a question at the terminal.
    if (isHeadless && name === 'PostToolUse') continue;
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

interface Listing {
  id?: number;
  result?: { data?: { hooks: { command?: string; enabled: boolean; trustStatus: string }[] }[] };
}

/** Codex skips a hook that it does not trust without a word, so this asks it. */
async function wouldRunHook(program: string): Promise<boolean> {
  const child = spawn(program, ['-c', codexHooks(), 'app-server'], {
    stdio: ['pipe', 'pipe', 'ignore'],
    timeout: PATIENCE_MS,
  });
  const send = (message: object): void => void child.stdin.write(`${JSON.stringify(message)}\n`);
  for (const emitter of [child, child.stdin]) emitter.on('error', () => {});
  send({ id: 1, method: 'initialize', params: { clientInfo: { name: 'agency-hold', version: VERSION } } });
  send({ method: 'initialized' });
  send({ id: 2, method: 'hooks/list', params: { cwds: [process.cwd()] } });
  try {
    for await (const line of linesOf(child.stdout)) {
      const { id, result }: Listing = line.startsWith('{') ? JSON.parse(line) : {};
      if (id !== 2) continue;
      const own = result?.data?.[0]?.hooks.find(({ command }) => command === hookCommand('codex', 'judge'));
      return own?.enabled === true && own.trustStatus === 'trusted';
    }
    return false;
  } finally {
    child.stdin.end();
    child.kill();
  }
}

export async function examine(program: string, install: string): Promise<Finding | undefined> {
  if (await wouldRunHook(program)) return undefined;
  return failed(
    'it would skip the hook, so MCP tools cannot be held',
    `allow hooks in its settings, or run ${install}`,
  );
}
