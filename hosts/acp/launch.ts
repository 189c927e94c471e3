// What the proxy changes on the way to an agent: its command line, what it is offered, and its MCP servers.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type McpServerStdio, PROTOCOL_VERSION } from '@agentclientprotocol/sdk';
import { orElse } from '../../platform/system/facts.ts';
import { fieldsOf, SERVER_NAME } from '../common/tool-calls.ts';
import type { Embedded } from '../embedded.ts';
import { ownCommand } from '../hook-script.ts';
import { listOf } from '../settings.ts';
import { type Call, withParams } from './peer.ts';

/** Each agent starts in its session's folder, so a file named from the editor's folder needs its whole path. */
export function withWholePaths(argv: string[]): string[] {
  const isFile = (word: string, at: number): boolean =>
    (at === 0 ? /\// : /[./]/).test(word) && orElse(false, () => statSync(word).isFile());
  return argv.map((word, at) => (isFile(word, at) ? resolve(word) : word));
}

/** The editor's `initialize`, without what it would run outside the gate, and at a version whose turns we know. */
export function offered(call: Call): Call {
  const { protocolVersion, clientCapabilities } = fieldsOf(call.params);
  return withParams(call, {
    protocolVersion: Number(protocolVersion) > PROTOCOL_VERSION ? PROTOCOL_VERSION : protocolVersion,
    clientCapabilities: {
      ...fieldsOf(clientCapabilities),
      terminal: false,
      fs: { readTextFile: false, writeTextFile: false },
    },
  });
}

/** A known host has the moves from its launch already. */
export function withMoves(call: Call, { id, home, parts }: Embedded): Call {
  if (parts.includes('tools')) return call;
  const servers = listOf(fieldsOf(call.params).mcpServers);
  const [command, ...args] = ownCommand('mcp');
  const server: McpServerStdio = {
    name: servers.some((each) => fieldsOf(each).name === SERVER_NAME) ? 'agency-hold' : SERVER_NAME,
    command,
    args,
    env: [
      { name: 'AGENCY_HOLD_HOME', value: home },
      { name: 'AGENCY_HOLD_INSTANCE', value: id },
    ],
  };
  return withParams(call, { mcpServers: [...servers, server] });
}
