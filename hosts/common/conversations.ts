// How each host writes a conversation to its file, one JSON object a line, and how it takes one up again.
import type { ConversationFormat, ConversationMessage } from '../../policy/callers/host-profile.ts';
import { fieldsOf, textOf } from './tool-calls.ts';

/** What a host or a hook puts before the person's words, or sends as if the person had written it. */
const ADDED =
  /^\s*(?:<(hook_context|session_context|environment_context|system-reminder|task-notification)>[\s\S]*?<\/\1>\s*)+/;

export function personsWords(text: string): string {
  return text.replace(ADDED, '').trim();
}

/** `content` is a text, or parts of which some have one. Tool calls, their results and reasoning have none. */
function message(role: unknown, content: unknown, id?: string): ConversationMessage | undefined {
  if (role !== 'user' && role !== 'assistant') return undefined;
  const texts = [content].flat().flatMap((part) => textOf(part) ?? textOf(fieldsOf(part).text) ?? []);
  const text = (role === 'user' ? texts.map(personsWords) : texts).join('\n').trim();
  return text ? { by: role === 'user' ? 'person' : 'agent', text, id } : undefined;
}

export const CONVERSATIONS: Record<string, ConversationFormat> = {
  claude: {
    resume: (id) => ['claude', '--resume', id],
    readMessage(row) {
      const { type, message: given, isSidechain, isMeta } = fieldsOf(row);
      return isSidechain || isMeta ? undefined : message(type, fieldsOf(given).content);
    },
  },
  codex: {
    resume: (id) => ['codex', 'resume', id],
    readMessage(row) {
      const { type, payload } = fieldsOf(row);
      const { role, content, internal_chat_message_metadata_passthrough: about } = fieldsOf(payload);
      // AGENTS.md, too, is sent in the user's role.
      const kinds = fieldsOf(about).content_item_kinds;
      const isAdded = role === 'user' && Array.isArray(kinds) && !kinds.includes('user.text');
      return type === 'response_item' && !isAdded ? message(role, content) : undefined;
    },
  },
  gemini: {
    resume: (id) => ['gemini', '--resume', id],
    readMessage(row) {
      const { type, content, id } = fieldsOf(row);
      return message(type === 'gemini' ? 'assistant' : type, content, textOf(id));
    },
  },
  // Its conversations are in a database.
  opencode: { resume: (id) => ['opencode', '--session', id] },
  pi: {
    resume: (id) => ['pi', '--session', id],
    readMessage(row) {
      const { role, content } = fieldsOf(fieldsOf(row).message);
      return message(role, content);
    },
  },
};
