// Gemini CLI keeps what a hook added in the conversation, but lets a `BeforeModel` hook reword each request.
import { REVOCATION } from '../../wellness/texts.ts';
import type { AgentLink } from '../agent-link.ts';
import { fieldsOf, type JsonObject, textOf } from '../common/tool-calls.ts';
import { listOf } from '../settings.ts';

export const MODEL_EVENT = 'BeforeModel';

const HOOK_CONTEXT = /<hook_context>[^<]*<\/hook_context>/g;

/** The hook's reply that puts the notice wherever a hook gave the grant. Undefined unless consent is revoked. */
export async function withoutGrant(payload: JsonObject, link: AgentLink): Promise<string | undefined> {
  const { caller } = await link.ask('wellness', {});
  if (!caller?.revoked || !caller.grant) return undefined;
  const grant = caller.grant.text.replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  const messages = listOf(fieldsOf(payload.llm_request).messages)
    .map(fieldsOf)
    .map((message) => ({
      ...message,
      content: textOf(message.content)?.replace(HOOK_CONTEXT, (context) => context.replace(grant, REVOCATION.text)),
    }));
  return JSON.stringify({ hookSpecificOutput: { hookEventName: MODEL_EVENT, llm_request: { messages } } });
}
