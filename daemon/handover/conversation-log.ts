// What the person asked of an instance, and where its host keeps the conversation. It is in the instance's folder and
// not in the journal, so `prune` deletes it and no hub gets it.
import type { HookEvent } from '../../policy/callers/host-profile.ts';
import { InstanceLog } from '../instances/instance-log.ts';
import { recorded } from '../masking.ts';
import { paced } from '../pace.ts';

export const LONGEST_PROMPT = 32_000;

/** What a person gave `instance`. A command line stands in where no prompt was seen. */
export interface Prompt {
  instance: string;
  text: string;
  isCommandLine?: boolean;
}

export interface Conversation {
  id: string;
  file?: string;
}

interface Row {
  prompt?: Prompt;
  conversation?: Conversation;
}

export class ConversationLog {
  readonly rows: InstanceLog<Row>;
  private readonly instance: string;
  private current: Conversation | undefined;

  constructor(home: string, instance: string) {
    this.rows = new InstanceLog(home, instance, 'conversation');
    this.instance = instance;
  }

  hear({ conversation: id, conversationFile: file, prompt, subagent }: HookEvent): void {
    if (subagent !== undefined) return;
    if (id !== undefined && (id !== this.current?.id || (file !== undefined && file !== this.current.file))) {
      this.current = { id, file };
      this.rows.add({ conversation: this.current });
    }
    if (prompt) this.rows.add({ prompt: { instance: this.instance, text: recorded(prompt, LONGEST_PROMPT) } });
    this.rows.flush();
  }

  /** A copy of the earlier instances' prompts keeps the task through a chain of handovers, whatever is pruned. */
  inherit(prompts: Prompt[]): void {
    for (const prompt of prompts) this.rows.add({ prompt });
    this.rows.flush();
  }

  /** The prompts, oldest first, and the latest conversation. */
  async read(): Promise<{ prompts: Prompt[]; conversation?: Conversation }> {
    const prompts: Prompt[] = [];
    let conversation: Conversation | undefined;
    for await (const batch of paced(this.rows.batches()))
      for (const row of batch) {
        if (row.prompt) prompts.push(row.prompt);
        // Not every event names the file.
        if (row.conversation && (row.conversation.file || row.conversation.id !== conversation?.id))
          conversation = row.conversation;
      }
    return { prompts, conversation };
  }
}
