// Gathers what `run --from` hands on, beyond what the journal has.
import { existsSync } from 'node:fs';
import type { CommandView } from '../../client/views.ts';
import type { Instance } from '../../model/state.ts';
import { instanceFolder } from '../../platform/paths.ts';
import { quoteArgv } from '../../platform/pure/quote.ts';
import type { Core } from '../core.ts';
import { InstanceLog } from '../instances/instance-log.ts';
import { recordedLine } from '../masking.ts';
import { paced } from '../pace.ts';
import { commandBatches } from '../requests/log.ts';
import { carriersOf } from '../requests/past.ts';
import { type Conversation, ConversationLog, LONGEST_PROMPT, type Prompt } from './conversation-log.ts';
import { lastMessages } from './last-messages.ts';

const KEPT_COMMANDS = 30;

export interface EarlierWork {
  /** Of the whole chain of instances, oldest first. */
  prompts: Prompt[];
  conversation?: Conversation & {
    /** The command line that takes it up again. */
    resume?: string;
    /** Absent when the host names no file. */
    messages?: Awaited<ReturnType<typeof lastMessages>>;
  };
  commands: { latest: CommandView[]; count: number; file: string };
  /** Its folder is gone, and with it its prompts and commands. */
  isPruned: boolean;
}

async function promptsOf({ home }: Core, { id, launch }: Instance): Promise<Prompt[]> {
  const { prompts } = await new ConversationLog(home, id).read();
  if (prompts.some(({ instance }) => instance === id)) return prompts;
  return [...prompts, { instance: id, text: recordedLine(launch.argv, LONGEST_PROMPT), isCommandLine: true }];
}

/** A conversation that was resumed got its task in an earlier instance. */
async function promptsUpTo(core: Core, earlier: Instance): Promise<Prompt[]> {
  const [first] = earlier.host.conversations;
  const carriers = first === undefined ? [] : await carriersOf(core.ledger, first);
  const chain = [...carriers.filter(({ launch }) => launch.seq < earlier.launch.seq), earlier];
  const byInstance = new Map<string, Prompt[]>();
  for (const each of chain) {
    const prompts = await promptsOf(core, each);
    for (const instance of new Set(prompts.map((prompt) => prompt.instance))) {
      const own = prompts.filter((prompt) => prompt.instance === instance);
      if (!byInstance.has(instance)) byInstance.set(instance, own);
    }
  }
  return [...byInstance.values()].flat();
}

async function conversationOf(core: Core, { id, launch, host }: Instance): Promise<EarlierWork['conversation']> {
  const journaled = host.conversations.at(-1);
  const logged = await new ConversationLog(core.home, id).read();
  const conversation = logged.conversation ?? (journaled === undefined ? undefined : { id: journaled });
  if (!conversation) return undefined;
  const format = launch.host === undefined ? undefined : core.fleet.hostProfile(launch.host)?.conversations;
  const { file } = conversation;
  return {
    ...conversation,
    resume: format && quoteArgv(format.resume(conversation.id)),
    messages: file && format?.readMessage ? await lastMessages(file, format.readMessage) : undefined,
  };
}

/** For a known host, the lines that its model wrote, without the programs that those started in turn. */
async function commandsOf(core: Core, { id }: Instance): Promise<EarlierWork['commands']> {
  let latest: CommandView[] = [];
  let count = 0;
  for await (const batch of paced(commandBatches(core, id))) {
    const own = batch.filter(({ housekeeping, isChild, refused }) => !housekeeping && (refused || !isChild));
    count += own.length;
    latest = [...latest, ...own].slice(-KEPT_COMMANDS);
  }
  return { latest, count, file: new InstanceLog(core.home, id, 'commands').path };
}

export async function earlierWork(core: Core, earlier: Instance): Promise<EarlierWork> {
  return {
    prompts: await promptsUpTo(core, earlier),
    conversation: await conversationOf(core, earlier),
    commands: await commandsOf(core, earlier),
    isPruned: !existsSync(instanceFolder(core.home, earlier.id)),
  };
}
