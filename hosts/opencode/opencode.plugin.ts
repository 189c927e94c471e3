// opencode's plugin: the hook and the briefing. Its tools come from the MCP server.

import { currentLink, paragraphs } from '../agent-link.ts';
import { isOwnTool, SERVER_NAME } from '../common/tool-calls.ts';

interface ToolEvent {
  tool: string;
  sessionID: string;
  callID: string;
}

interface ChatMessage extends Responder {
  sessionID: string;
}

interface Sent {
  message?: ChatMessage;
  /** A part that is `synthetic` was added by opencode, such as the content of a mentioned file. */
  parts?: { text?: string; synthetic?: boolean }[];
}

interface BusEvent {
  type: string;
  properties: {
    sessionID?: string;
    info?: { id: string; parentID?: string };
    permission?: string;
    patterns?: string[];
    questions?: unknown[];
  };
}

/** Who answered the person's last message. Without it a prompt goes to the default agent, which may do more. */
interface Responder {
  agent?: string;
  model?: { providerID: string; modelID: string };
  variant?: string;
}

interface Prompt {
  path: { id: string };
  body: Responder & { parts: { type: 'text'; text: string }[] };
  throwOnError: true;
}

interface PluginInput {
  directory: string;
  client: {
    session: { promptAsync(prompt: Prompt): Promise<unknown> };
    tui: { showToast(toast: { body: { message: string; variant: 'warning' } }): Promise<unknown> };
  };
}

/** A built-in tool gives `output`, an MCP tool `content`. */
interface ToolResult {
  output?: string;
  content?: { type: string; text?: string }[];
}

export async function AgencyHold({ directory, client }: PluginInput): Promise<object> {
  const link = currentLink();
  if (!link) return {};
  const hasNews = new Set<string>();
  let modelName: string | undefined;
  /** A subagent works in a session of its own, below the conversation's. */
  const parents = new Map<string, string>();
  const responders = new Map<string, Responder>();
  const conversationOf = (id: string): string => {
    const parent = parents.get(id);
    return parent === undefined ? id : conversationOf(parent);
  };
  const actor = (id = ''): object => ({
    session_id: conversationOf(id),
    model: modelName,
    ...(parents.has(id) && { agent_id: id, agent_type: responders.get(id)?.agent }),
  });
  /** By session. A call that still waits for a person when its turn ends has been given up. */
  const endedTurns = new Map<string, number>();
  const send = (id: string, text: string): Promise<unknown> =>
    client.session.promptAsync({
      path: { id },
      body: { ...responders.get(id), parts: [{ type: 'text', text }] },
      throwOnError: true,
    });
  await link.report('SessionStart');
  return {
    async event({ event: { type, properties } }: { event: BusEvent }): Promise<void> {
      const { sessionID, info, permission, patterns, questions } = properties;
      if (type === 'session.created' && info?.parentID) parents.set(info.id, info.parentID);
      if (type === 'session.idle' && sessionID) {
        endedTurns.set(sessionID, (endedTurns.get(sessionID) ?? 0) + 1);
        if (!parents.has(sessionID)) void link.wakeOnNews((text) => send(sessionID, text));
      }
      const [, step] = /^(?:permission|question)\.(asked|replied|rejected)$/.exec(type) ?? [];
      if (!step) return;
      const asked = { tool_name: permission, tool_input: { questions, command: patterns?.join(', ') } };
      await link.report(step === 'asked' ? 'PermissionRequest' : 'Answered', { ...actor(sessionID), ...asked });
    },
    // The system prompt is also built for titles and summaries, so the turn's text is fetched here, once.
    async 'chat.message'({ sessionID, agent, model, variant }: ChatMessage, output?: Sent): Promise<void> {
      responders.set(sessionID, { agent, model, variant });
      modelName ??= (model ?? output?.message?.model)?.modelID;
      if (!parents.has(sessionID)) link.cancelWaking();
      const prompt = paragraphs(...(output?.parts ?? []).map(({ text, synthetic }) => (synthetic ? undefined : text)));
      if (prompt && !parents.has(sessionID)) await link.reportPrompt(prompt, actor(sessionID));
      await link.beginTurn();
      const message = !parents.has(sessionID) && (await link.warnings());
      if (message) client.tui.showToast({ body: { message, variant: 'warning' } }).catch(() => {});
    },
    async 'tool.execute.before'({ tool, sessionID, callID }: ToolEvent, { args }: { args: unknown }): Promise<void> {
      const call = { tool_name: tool, tool_input: args, cwd: directory, ...actor(sessionID) };
      const turns = endedTurns.get(sessionID);
      const verdict = await link.judge('opencode', call, () => endedTurns.get(sessionID) !== turns);
      if (!verdict.allowed) throw new Error(verdict.message);
      if (verdict.notices.length > 0 && !isOwnTool(tool, `${SERVER_NAME}_`)) hasNews.add(callID);
    },
    async 'tool.execute.after'({ callID }: ToolEvent, result: ToolResult | undefined): Promise<void> {
      const text = hasNews.delete(callID) && result && (await link.takeNews());
      if (!text) return;
      if (result.content) result.content.push({ type: 'text', text });
      else result.output = paragraphs(result.output, text);
    },
    async 'experimental.chat.system.transform'(_: unknown, { system }: { system: string[] }): Promise<void> {
      const text = await link.instructions();
      // Some providers take only one system message.
      system.push(paragraphs(system.pop(), text));
    },
  };
}
