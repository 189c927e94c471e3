// What a hook call says of the conversation, and what a hook prints back. The hosts that have command hooks share
// these shapes, and our own plugins send the same.
import type { HookEvent } from '../../policy/callers/host-profile.ts';
import { personsWords } from './conversations.ts';
import { fieldsOf, type JsonObject, textOf } from './tool-calls.ts';

/** Before the model reads what the person typed. */
export const PROMPT_EVENTS = ['UserPromptSubmit', 'BeforeAgent'];
/** The host takes text for the model at these. */
export const CONTEXT_EVENTS = [...PROMPT_EVENTS, 'SessionStart', 'SubagentStart', 'AfterTool'];
/** The host has put a question to the person. */
const ASKING_EVENTS = ['PermissionRequest', 'Notification'];
const REPORT_EVENTS = [
  'PostToolUse',
  'PostToolUseFailure',
  'Stop',
  'SubagentStop',
  'AfterAgent',
  'Answered',
  'Prompted',
];
/** Sent by our MCP server and by Pi's extension. */
export const TOOLS_LISTED = 'ToolsListed';

function questionIn(payload: JsonObject): string {
  const input = fieldsOf(payload.tool_input);
  const questions = Array.isArray(input.questions) ? input.questions : [];
  const asked = questions.flatMap((each) => textOf(fieldsOf(each).question) ?? []).join(' ');
  const tool = textOf(payload.tool_name);
  const subject = textOf(input.command ?? input.file_path ?? input.url);
  return asked || (textOf(payload.message) ?? `Allow ${tool ?? 'a tool'}${subject ? `: ${subject}` : ''}?`);
}

/** An event that is not known here counts as a tool call, which is refused unless it can be read. */
function kindOf(name: string | undefined): HookEvent['kind'] {
  if (name === undefined) return 'call';
  if (name === TOOLS_LISTED) return 'tools';
  if (PROMPT_EVENTS.includes(name)) return 'prompt';
  return [CONTEXT_EVENTS, ASKING_EVENTS, REPORT_EVENTS].some((names) => names.includes(name)) ? 'report' : 'call';
}

export function readHookEvent(given: unknown): HookEvent {
  const payload = fieldsOf(given);
  const name = textOf(payload.hook_event_name);
  const prompt = textOf(payload.prompt);
  return {
    kind: kindOf(name),
    conversation: textOf(payload.session_id) || undefined,
    conversationFile: textOf(payload.transcript_path) || undefined,
    prompt: (prompt && personsWords(prompt)) || undefined,
    // A main conversation that was started as a named agent has the type and no id.
    subagent: payload.agent_id ? textOf(payload.agent_type) || textOf(payload.agent_id) : undefined,
    model: payload.agent_id ? undefined : textOf(payload.model) || undefined,
    question: name && ASKING_EVENTS.includes(name) ? questionIn(payload) : undefined,
    input: fieldsOf(payload.tool_input),
  };
}

/** `forModel` is added to the conversation, and `forPerson` is shown in the host's own screen. */
export function hookReply(hookEventName: string, forModel: string, forPerson?: string): string {
  const hookSpecificOutput = { hookEventName, additionalContext: forModel };
  return JSON.stringify({ hookSpecificOutput, systemMessage: forPerson });
}
