// opencode's plugin: the hook and the briefing. Its tools come from the MCP server.

import { isOwnTool, SERVER_NAME } from '../common/tool-calls.ts';
import { judge } from '../judge.ts';
import { currentSession, paragraphs } from '../session.ts';

interface ToolEvent {
  tool: string;
  callID: string;
}

/** A built-in tool gives `output`, an MCP tool `content`. */
interface ToolResult {
  output?: string;
  content?: { type: string; text?: string }[];
}

export async function AgencyHold({ directory }: { directory: string }): Promise<object> {
  const session = currentSession();
  if (!session) return {};
  const hasNews = new Set<string>();
  let turn: string | undefined;
  return {
    // The system prompt is also built for titles and summaries, so the turn's text is fetched here, once.
    async 'chat.message'(): Promise<void> {
      turn = await session.turnText();
    },
    async 'tool.execute.before'({ tool, callID }: ToolEvent, { args }: { args: unknown }): Promise<void> {
      const verdict = await judge(session, 'opencode', { tool_name: tool, tool_input: args, cwd: directory });
      if (!verdict.allowed) throw new Error(verdict.message);
      if (verdict.notices.length > 0 && !isOwnTool(tool, `${SERVER_NAME}_`)) hasNews.add(callID);
    },
    async 'tool.execute.after'({ callID }: ToolEvent, result: ToolResult | undefined): Promise<void> {
      const text = hasNews.delete(callID) && result && (await session.takeNews());
      if (!text) return;
      if (result.content) result.content.push({ type: 'text', text });
      else result.output = paragraphs(result.output, text);
    },
    async 'experimental.chat.system.transform'(_: unknown, { system }: { system: string[] }): Promise<void> {
      const text = paragraphs(session.run.briefing, turn);
      // Some providers take only one system message.
      system.push(paragraphs(system.pop(), text));
    },
  };
}
