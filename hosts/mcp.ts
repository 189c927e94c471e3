// `agency-hold mcp`: the tool table, served over stdio.
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type CallToolResult,
  type Tool as ListedTool,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { callerContext } from '../client/connection.ts';
import { messageOf } from '../platform/failure.ts';
import { VERSION } from '../platform/paths.ts';
import { type AgentLink, currentLink, noticeText, paragraphs } from './agent-link.ts';
import { TOOLS_LISTED } from './common/hook-events.ts';
import { HOST_TIMEOUT_MS } from './host.ts';
import { INSTRUCTIONS } from './instructions.ts';
import type { Tool } from './tool.ts';
import { toolsFor } from './tools.ts';

const PROGRESS_EVERY_MS = 2000;
/** After a Pause, a client's timeout may fire as soon as it wakes. The reply waits this long for its cancellation. */
const WAKING_MS = 400;
/** Past this, a client that we did not configure may have given up without saying so. */
const UNKNOWN_CLIENT_PATIENCE_MS = 25_000;

const OUTSIDE =
  'this agent is not supervised, so the move was not made and nothing is held; ' +
  'a person can start it with `agency-hold run -- COMMAND`';

function listed({ name, description, inputSchema, readOnly }: Tool): ListedTool {
  return { name, description, inputSchema, ...(readOnly && { annotations: { readOnlyHint: true } }) } as ListedTool;
}

function failed(message: string): CallToolResult {
  return { content: [{ type: 'text', text: `agency-hold: ${message}` }], isError: true };
}

/** Many clients restart their timeout at each progress notification. */
function reportProgress({ mcpReq }: ServerContext, message: string): NodeJS.Timeout | undefined {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let progress = 0;
  const send = (): void => {
    const params = { progressToken, progress: ++progress, message };
    mcpReq.notify({ method: 'notifications/progress', params }).catch(() => {});
  };
  send();
  return setInterval(send, PROGRESS_EVERY_MS);
}

async function callTool(tool: Tool, input: unknown, link: AgentLink, context: ServerContext): Promise<CallToolResult> {
  const { signal } = context.mcpReq;
  const began = Date.now();
  let progress: NodeJS.Timeout | undefined;
  let waited = false;
  const onWait = (message: string): void => {
    waited = true;
    progress ??= reportProgress(context, message);
  };
  try {
    const { text, notices } = await tool.run(input, { link, ...callerContext(), signal, onWait });
    if (waited) await sleep(WAKING_MS);
    const patience = link.run.host ? HOST_TIMEOUT_MS : UNKNOWN_CLIENT_PATIENCE_MS;
    // By then the SDK has written the reply, unless the call was cancelled.
    setImmediate(() => {
      if (signal.aborted || Date.now() - began > patience) return;
      process.stdout.write('', (error) => void (error || link.delivered(notices)));
    });
    return { content: [{ type: 'text', text: paragraphs(text, noticeText(notices), link.outdated) }] };
  } catch (error) {
    return failed(paragraphs(messageOf(error), link.outdated));
  } finally {
    clearInterval(progress);
  }
}

/** A known host gets its instructions from its adapter. */
async function instructionsFor(link: AgentLink | undefined): Promise<string | undefined> {
  if (!link || link.run.host) return undefined;
  return paragraphs(link.run.briefing ?? INSTRUCTIONS, await link.beginTurn());
}

/** With `onlyInside`, a server that is installed for good offers nothing to an agent that is not supervised. */
export async function serveMcp({ onlyInside = false }: { onlyInside?: boolean }): Promise<void> {
  const link = currentLink();
  const tools = onlyInside && !link ? [] : toolsFor(link?.run);
  const instructions = await instructionsFor(link);
  serveStdio(() => {
    const options = { capabilities: { tools: {} }, instructions };
    const server = new Server({ name: 'agency-hold', version: VERSION }, options);
    server.setRequestHandler('tools/list', () => {
      if (link) void link.report(TOOLS_LISTED);
      return { tools: tools.map(listed) };
    });
    server.setRequestHandler('tools/call', ({ params }, context) => {
      const tool = tools.find(({ name }) => name === params.name);
      if (!tool) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `there is no tool named ${params.name}`);
      return link ? callTool(tool, params.arguments, link, context) : failed(OUTSIDE);
    });
    return server;
  });
}
