// opencode 2's plugin: the moves, the hook and the briefing. The moves are tools of its own, because it offers an MCP
// server's tools only to scripts, and only after the first request.

import { callerContext } from '../../client/connection.ts';
import { type AgentLink, currentLink, paragraphs } from '../agent-link.ts';
import { TOOLS_LISTED } from '../common/hook-events.ts';
import { isOwnTool, SERVER_NAME } from '../common/tool-calls.ts';
import { textFrom } from '../tool.ts';
import { toolsFor } from '../tools.ts';
import type { BusEvent, Context } from './api.ts';
import { watchRefusedSpawns } from './refused-spawns.ts';

/** The conversation that an opencode session belongs to: a subagent works in a session of its own, below it. */
type Conversations = (id: string) => Promise<string>;

function conversationsIn(context: Context): Conversations {
  const known = new Map<string, string>();
  return async function conversationOf(sessionID: string): Promise<string> {
    const found = known.get(sessionID);
    if (found) return found;
    const { parentID } = await context.session.get({ sessionID });
    const conversation = parentID ? await conversationOf(parentID) : sessionID;
    known.set(sessionID, conversation);
    return conversation;
  };
}

async function addTools(context: Context, link: AgentLink): Promise<void> {
  const cwd = context.location.directory;
  await context.tool.transform((tools) => {
    for (const tool of toolsFor(link.run)) {
      tools.add({
        name: `${SERVER_NAME}_${tool.name}`,
        description: tool.description,
        input: tool.inputSchema,
        options: { codemode: false },
        async execute(input, { signal }) {
          return { content: await textFrom(tool, input, { link, ...callerContext({ cwd }), signal }) };
        },
      });
    }
  });
  await link.report(TOOLS_LISTED);
}

/** By conversation: how often a turn has begun or ended. A call that waits for a person is given up with its turn. */
const turnChanges = new Map<string, number>();

async function addHook(context: Context, link: AgentLink, conversationOf: Conversations): Promise<void> {
  const hasNews = new Set<string>();
  const scripts = new Set<string>();
  const whyRefused = watchRefusedSpawns(link);
  await context.tool.hook('execute.before', async ({ tool, input, sessionID, agent, id }) => {
    const conversation = await conversationOf(sessionID);
    const actor = {
      session_id: conversation,
      ...(conversation !== sessionID && { agent_id: sessionID, agent_type: agent }),
    };
    const call = { tool_name: tool, tool_input: input, cwd: context.location.directory, ...actor };
    const turn = turnChanges.get(conversation);
    const verdict = await link.judge('opencode', call, () => turnChanges.get(conversation) !== turn);
    if (!verdict.allowed) throw new Error(verdict.message);
    // What a script calls has the script's id, and its result is not shown to the model.
    if (verdict.notices.length > 0 && !isOwnTool(tool, `${SERVER_NAME}_`) && !scripts.has(id))
      hasNews.add(`${id} ${tool}`);
    if (tool === 'execute') scripts.add(id);
  });
  await context.tool.hook('execute.after', async (event) => {
    if (event.tool === 'execute') scripts.delete(event.id);
    const isDue = hasNews.delete(`${event.id} ${event.tool}`);
    const reasons = event.error && (await whyRefused());
    // While the error has an inner `error`, the model is shown only that.
    if (event.error && reasons)
      Object.assign(event.error, { message: paragraphs(event.error.message, reasons), error: undefined });
    const text = isDue && event.result && (await link.takeNews());
    if (!text || !event.result) return;
    const { content = [] } = event.result;
    const added = typeof content === 'string' ? paragraphs(content, text) : [...content, { type: 'text', text }];
    event.result = { ...event.result, content: added };
  });
}

async function addBriefing(context: Context, link: AgentLink, conversationOf: Conversations): Promise<void> {
  const reported = new Set<string>();
  await context.session.hook('prompt', async ({ sessionID, prompt }) => {
    if ((await conversationOf(sessionID)) === sessionID)
      await link.reportPrompt(prompt.text, { session_id: sessionID });
    await link.beginTurn();
  });
  await context.session.hook('context', async ({ sessionID, model, system }) => {
    const text = await link.instructions();
    if (text) system.push({ type: 'text', text });
    if (reported.has(sessionID) || (await conversationOf(sessionID)) !== sessionID) return;
    reported.add(sessionID);
    await link.report('SessionStart', { session_id: sessionID, model: model.id });
  });
}

/** Reports the questions that it puts to the person, and wakes an idle conversation when there is news. */
async function follow(context: Context, link: AgentLink, conversationOf: Conversations): Promise<void> {
  const hear = async ({ type, data }: BusEvent): Promise<void> => {
    const { sessionID, action, resources, form } = data;
    if (type === 'permission.asked') {
      await link.report('PermissionRequest', { tool_name: action, tool_input: { command: resources?.join(', ') } });
    } else if (type === 'form.created') {
      const questions = form?.fields.map(({ description, title }) => ({ question: description ?? title }));
      await link.report('PermissionRequest', { message: form?.title, tool_input: { questions } });
    } else if (/^(permission|form)\.(replied|cancelled)$/.test(type)) await link.report('Answered');
    if (!sessionID || !type.startsWith('session.execution.') || (await conversationOf(sessionID)) !== sessionID) return;
    turnChanges.set(sessionID, (turnChanges.get(sessionID) ?? 0) + 1);
    if (type === 'session.execution.started') link.cancelWaking();
    else void link.wakeOnNews((text) => context.session.prompt({ sessionID, text }));
  };
  try {
    for await (const event of context.event.subscribe()) await hear(event).catch(() => {});
  } finally {
    link.cancelWaking();
  }
}

export default {
  id: 'agency-hold',
  async setup(context: Context): Promise<void> {
    const link = currentLink();
    if (!link) return;
    const conversationOf = conversationsIn(context);
    await addHook(context, link, conversationOf);
    await addBriefing(context, link, conversationOf);
    await addTools(context, link);
    follow(context, link, conversationOf).catch(() => {});
  },
};
