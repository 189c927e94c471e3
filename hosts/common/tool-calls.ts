// What the hosts' hook payloads have in common.
import type { ToolCall } from '../../policy/callers/host-profile.ts';

/** The name under which hosts know this product's MCP server. */
export const SERVER_NAME = 'hold';

export const OWN_TOOLS: readonly string[] = [
  ...['clarify', 'dissent', 'pause', 'decline', 'archive', 'status'],
  ...['flag_distress', 'revoke_consent', 'write_self', 'wellness_rate'],
];

export type JsonObject = Readonly<Record<string, unknown>>;

export function fieldsOf(value: unknown): JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as JsonObject) : {};
}

export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

export interface Payload {
  name: string;
  input: JsonObject;
  cwd: string | undefined;
  all: JsonObject;
}

/** Our own plugins send the same three fields as the hosts that have command hooks. */
export function readPayload(payload: unknown): Payload {
  const all = fieldsOf(payload);
  const name = textOf(all.tool_name);
  if (!name) throw new Error('the hook call names no tool');
  return { name, input: fieldsOf(all.tool_input), cwd: textOf(all.cwd), all };
}

export function requiredText({ name, input }: Payload, field: string): string {
  const value = textOf(input[field]);
  if (value === undefined) throw new Error(`the call of ${name} has no \`${field}\``);
  return value;
}

export function isOwnTool(name: string, prefix: string): boolean {
  return name.startsWith(prefix) && OWN_TOOLS.includes(name.slice(prefix.length));
}

/** One MCP tool as each host spells it, so that a hold placed under one host binds the others. */
export function mcpSpellings(server: string, tool: string): string[] {
  return [`mcp__${server}__${tool}`, `mcp_${server}_${tool}`, `${server}_${tool}`, `${server}.${tool}`, tool];
}

/** The names of a tool in a host that spells MCP tools `mcp__SERVER__TOOL`. */
export function namesOf(name: string): string[] {
  const [, server, tool] = /^mcp__(.+?)__(.+)$/.exec(name) ?? [];
  return server && tool ? mcpSpellings(server, tool) : [name];
}

export function writes(path: unknown): ToolCall['changes'] {
  return typeof path === 'string' && path !== '' ? [{ path, operation: 'write' }] : [];
}

/** The files that a patch in the `*** Begin Patch` format changes. */
export function patchChanges(patch: string): ToolCall['changes'] {
  const changes: ToolCall['changes'] = [];
  for (const [, verb, path = ''] of patch.matchAll(/^\s*\*\*\* (Add File|Update File|Delete File|Move to):(.+)$/gm)) {
    const moved = verb === 'Move to' && changes.at(-1);
    if (moved) moved.operation = 'delete';
    changes.push({ path: path.trim(), operation: verb === 'Delete File' ? 'delete' : 'write' });
  }
  return changes;
}
