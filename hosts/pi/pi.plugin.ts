// Pi's extension: the tool table as native tools, the hook, the briefing and a footer.
import { callerContext } from '../../client/connection.ts';
import type { WellnessView } from '../../client/views.ts';
import { plainLine } from '../../platform/plain-text.ts';
import { footerText as wellnessFooter } from '../../wellness/report.ts';
import { REVOCATION } from '../../wellness/texts.ts';
import { type AgentLink, currentLink, inTime, paragraphs } from '../agent-link.ts';
import { TOOLS_LISTED } from '../common/hook-events.ts';
import { SERVER_NAME } from '../common/tool-calls.ts';
import { textFrom, withoutBlanks } from '../tool.ts';
import { toolsFor } from '../tools.ts';
import type { Pi, PiContext } from './api.ts';
import { addWellness } from './wellness-command.ts';

const NAME = 'agency-hold';
const CLAIM = `${NAME}:claim`;
const FOOTER_EVERY_MS = 2000;

/** An installed copy and the one that a launch passes may both load. The first one answers for both. */
function isFirstCopy(pi: Pi): boolean {
  const claim = { taken: false };
  pi.events.emit(CLAIM, claim);
  if (!claim.taken) pi.events.on(CLAIM, (later) => Object.assign(later as object, { taken: true }));
  return !claim.taken;
}

async function footerText(link: AgentLink): Promise<string> {
  try {
    const { instance, holds } = await link.ask('contact', {});
    const added = link.run.wellness && (await wellnessFooter(link.ask));
    return [`${NAME}: ${instance?.state}`, holds.length > 0 && `${holds.length} held`, added]
      .filter(Boolean)
      .join(' · ');
  } catch {
    return `${NAME}: the daemon does not answer`;
  }
}

function addFooter(pi: Pi, link: AgentLink): void {
  let shownIn: PiContext['ui'] | undefined;
  let timer: NodeJS.Timeout | undefined;
  let busy = false;
  const refresh = async (): Promise<void> => {
    if (!shownIn || busy) return;
    busy = true;
    const text = await footerText(link);
    busy = false;
    shownIn?.setStatus(NAME, plainLine(text));
  };
  pi.on('session_start', (_, context) => {
    if (!context.hasUI) return;
    shownIn = context.ui;
    timer ??= setInterval(refresh, FOOTER_EVERY_MS).unref();
    void refresh();
  });
  pi.on('tool_execution_end', () => void refresh());
  pi.on('session_shutdown', () => {
    clearInterval(timer);
    shownIn = timer = undefined;
  });
}

function addTools(pi: Pi, link: AgentLink): void {
  for (const tool of toolsFor(link.run)) {
    pi.registerTool({
      name: `${SERVER_NAME}_${tool.name}`,
      label: tool.name,
      description: tool.description,
      parameters: tool.inputSchema,
      annotations: { readOnlyHint: tool.readOnly, destructiveHint: false, openWorldHint: false },
      // A hold must be in place before a sibling call of the same message starts.
      executionMode: 'sequential',
      prepareArguments: (input) => withoutBlanks(input, tool.inputSchema.required as string[] | undefined),
      async execute(_id, input, signal, onUpdate, { cwd }) {
        const onWait = (text: string): void => onUpdate?.({ content: [{ type: 'text', text }], details: {} });
        const text = await textFrom(tool, input, { link, cwd, env: callerContext().env, signal, onWait });
        return { content: [{ type: 'text', text }], details: {} };
      },
    });
  }
}

function addHook(pi: Pi, link: AgentLink): void {
  const hasNews = new Set<string>();
  pi.on('tool_call', async ({ toolName, toolCallId, input }, { cwd, sessionManager, signal }) => {
    const call = { tool_name: toolName, tool_input: input, cwd, session_id: sessionManager.getSessionId() };
    const isGivenUp = (): boolean => signal?.aborted === true;
    const verdict = await link.judge('pi', { ...call, host_version: link.run.hostVersion }, isGivenUp);
    if (!verdict.allowed) return { block: true, reason: verdict.message };
    if (verdict.notices.length > 0) hasNews.add(toolCallId);
    return undefined;
  });
  pi.on('tool_result', async ({ toolCallId, parentToolCallId, content }) => {
    // What a script calls is not shown to the model.
    if (!hasNews.delete(toolCallId) || parentToolCallId) return undefined;
    const text = await link.takeNews();
    return text ? { content: [...content, { type: 'text', text }] } : undefined;
  });
}

function addReports(pi: Pi, link: AgentLink): void {
  pi.on('session_start', (_, { sessionManager, model }) =>
    Promise.all([
      link.report('SessionStart', { session_id: sessionManager.getSessionId(), model: model?.id }),
      link.report(TOOLS_LISTED),
    ]),
  );
  // Pi itself asks nothing, but the person's other extensions may. A custom screen need not be a question.
  pi.on(
    'ui_prompt_start',
    ({ kind, title }) => kind !== 'custom' && link.report('Notification', { message: title ?? kind }),
  );
  pi.on('ui_prompt_end', () => link.report('Answered'));
}

function addBriefing(pi: Pi, link: AgentLink): void {
  pi.on('before_agent_start', async (event, { ui, sessionManager }) => {
    const conversation = {
      session_id: sessionManager.getSessionId(),
      transcript_path: sessionManager.getSessionFile(),
    };
    const [turn, news, warnings] = await Promise.all([
      link.beginTurn(),
      link.takeNews(),
      link.warnings(),
      link.report('UserPromptSubmit', { prompt: event.prompt, ...conversation }),
    ]);
    if (warnings) ui.notify(warnings, 'warning');
    const text = paragraphs(link.run.briefing, turn);
    const options = event.systemPromptOptions;
    const sections = options?.forceSystemPrompt === undefined ? options?.sections : undefined;
    if (sections) sections.agency_hold = text;
    return {
      ...(!sections && { systemPrompt: paragraphs(event.systemPrompt, text) }),
      ...(news && { message: { customType: NAME, content: news, display: true } }),
    };
  });
}

/** Pi keeps each turn's instructions in the conversation, so the grant and the notice change places in all of them. */
function addStanding(pi: Pi, link: AgentLink): void {
  if (!link.run.wellness) return;
  let caller: WellnessView['caller'];
  pi.on('context_with_system', async ({ messages }) => {
    caller = (await inTime(link.ask('wellness', {})).catch(() => ({ caller }))).caller;
    if (!caller?.grant) return undefined;
    const [was, is] = caller.revoked ? [caller.grant.text, REVOCATION.text] : [REVOCATION.text, caller.grant.text];
    // Whole paragraphs only: the person's own grant may be a few words that other instructions have too.
    const swapped = (text: string): string => `\n${text}\n`.replaceAll(`\n${was}\n`, () => `\n${is}\n`).slice(1, -1);
    const swap = (_: string, value: unknown): unknown => (typeof value === 'string' ? swapped(value) : value);
    return {
      messages: messages.map((each) => (each.role === 'system' ? JSON.parse(JSON.stringify(each), swap) : each)),
    };
  });
}

function addWaking(pi: Pi, link: AgentLink): void {
  const send = (content: string): void =>
    pi.sendMessage({ customType: NAME, content, display: true }, { triggerTurn: true });
  pi.on('agent_settled', (_, { hasUI }) => void (hasUI && link.wakeOnNews(send)));
  pi.on('agent_start', () => link.cancelWaking());
  pi.on('session_shutdown', () => link.cancelWaking());
}

export default function agencyHold(pi: Pi): void {
  if (!isFirstCopy(pi)) return;
  const link = currentLink();
  if (!link) {
    pi.on('session_start', (_, { ui }) => ui.setStatus(NAME, `${NAME}: off (start with: agency-hold run -- pi)`));
    return;
  }
  for (const add of [addTools, addHook, addReports, addBriefing, addStanding, addWaking, addFooter, addWellness])
    add(pi, link);
}
