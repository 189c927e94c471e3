// How a person ends a wait, a pause, a lock or an instance.

import type { Command } from 'commander';
import type { Results } from '../../client/protocol.ts';
import { moveTitle } from '../../model/phrases.ts';
import { EXIT, Failure } from '../../platform/failure.ts';
import { shortId } from '../../platform/short-id.ts';
import { processField } from '../../ui/moves.ts';
import { print, tellAll } from '../../ui/output.ts';
import { prose } from '../../ui/words.ts';
import { idAndText } from '../id-or-text.ts';
import { withText } from '../options.ts';
import { isAgent, withDaemon } from '../session.ts';

/** Repeats the person's words, which shows how an argument was read. */
async function printResolved({ move, warnings = [] }: Results['answer'], outcome: string): Promise<void> {
  await print([`${moveTitle(move)} is ${outcome}.`, ...prose('you said', move.resolution?.text)]);
  await tellAll(warnings);
}

function answer(words: string[]): Promise<void> {
  return withDaemon(async (client, connection) => {
    const { id, text = '' } = await idAndText(client, connection, words, true);
    if (text.trim() === '' && !(await isAgent(connection))) {
      throw new Failure(`the answer is missing; use \`agency-hold answer ${id || '[ID]'} TEXT\``, EXIT.usage);
    }
    await printResolved(await client.answer(id, text), 'answered');
  });
}

function resume(words: string[]): Promise<void> {
  return withDaemon(async (client, connection) => {
    const { id, text } = await idAndText(client, connection, words);
    await printResolved(await client.resume(id, text), 'over, and work goes on');
  });
}

async function unlock(id: string | undefined): Promise<void> {
  await printResolved(await withDaemon((client) => client.unlock(id)), 'lifted, and its task is unlocked');
}

async function stop(id: string | undefined): Promise<void> {
  const { instances, warnings = [] } = await withDaemon((client) => client.stop(id));
  const lines = instances.flatMap((instance) => [
    `Instance ${shortId(instance.id)} is stopped.`,
    ...processField('ended too', instance.leftovers),
  ]);
  const nothing =
    warnings.length > 0 ? 'Nothing of it was running on this machine.' : 'Stopped. No instance was still running.';
  await print(lines.length > 0 ? lines : [nothing]);
  await tellAll(warnings);
}

export function declare(program: Command): void {
  withText(program, 'answer')
    .summary("Answer an agent's question")
    .description("Answer an agent's question. A number picks that option, unless it is itself the text of one.")
    .usage('[id] <text>')
    .argument('[words...]')
    .action(answer);
  withText(program, 'resume')
    .description('Let a paused task go on')
    .usage('[id] [text]')
    .argument('[words...]')
    .action(resume);
  program
    .command('unlock')
    .description('Unlock a task that its agent declined')
    .argument('[id]', 'An instance, or its move')
    .action(unlock);
  program
    .command('stop')
    .description('End an instance, whatever its state')
    .argument('[id]', 'An instance, or its move')
    .action(stop);
}
