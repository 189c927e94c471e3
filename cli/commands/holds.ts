// Placing, listing and releasing holds.

import { relative } from 'node:path';
import type { Command } from 'commander';
import { checkedId, holdSpecs } from '../../client/api.ts';
import { callerContext } from '../../client/connection.ts';
import type { HoldKind } from '../../model/kinds.ts';
import { moveTitle } from '../../model/phrases.ts';
import { EXIT, Failure } from '../../platform/failure.ts';
import { plainJson, plainLine } from '../../platform/plain-text.ts';
import { shellLine } from '../../platform/pure/quote.ts';
import { count } from '../../platform/pure/text.ts';
import { holdList, holdOutcome, placedLines } from '../../ui/holds.ts';
import { reportLines } from '../../ui/moves.ts';
import { type JsonOption, print, printAs, tellAll, write } from '../../ui/output.ts';
import { parseDuration } from '../../ui/times.ts';
import { upheldLines } from '../../ui/upheld.ts';
import { prose, spaced } from '../../ui/words.ts';
import { idAndText } from '../id-or-text.ts';
import { collect, HOLD_HELP, JSON_FLAG, withText } from '../options.ts';
import { printOutcome, printReply, withDaemon } from '../session.ts';

interface HoldOptions extends JsonOption, Partial<Record<HoldKind, string[]>> {
  except?: string[];
  exceptPath?: string[];
  exceptHost?: string[];
  ask?: boolean;
  reason?: string;
  replace?: string;
  everywhere?: boolean;
}

/** One word is shell text; several are a command's own words. */
function heldCommand(words: string[]): string[] {
  const [first, second] = words;
  if (first === undefined || second === undefined) return words;
  if (!/^[^/=]*\s/.test(first)) return [shellLine(words)];
  const fix = 'quote the whole command as one argument, and give a reason with --reason';
  throw new Failure(`hold takes one command, and '${second}' follows it; ${fix}`, EXIT.usage);
}

function readLines(endpoints: string[] = []): string[] {
  return endpoints.length > 0 ? [`So that no library does it, connections are read at: ${endpoints.join(', ')}.`] : [];
}

async function hold(words: string[], options: HoldOptions): Promise<void> {
  const { path, read, host, tool, reason, ask, everywhere } = options;
  const names = { command: heldCommand(words), path, read, host, tool };
  const except = { command: options.except, path: options.exceptPath, host: options.exceptHost };
  if (holdSpecs(names).length === 0)
    throw new Failure('nothing to hold; give a command, --path, --read, --host or --tool', EXIT.usage);
  const placed = await withDaemon((client) =>
    client.hold(names, { reason, except, ask, everywhere, replace: checkedId(options.replace) }),
  );
  await printAs(options, placed, () => [
    ...spaced(placed.holds.map(placedLines)),
    ...readLines(placed.reads),
    ...reportLines(placed.report),
    ...(placed.replaced ? [holdOutcome(placed.replaced)] : []),
  ]);
  await tellAll(placed.warnings);
}

export function list(options: JsonOption & { released?: boolean }): Promise<void> {
  return printReply(options, (client) => client.list(options), holdList);
}

async function release(
  ids: string[],
  options: { all?: boolean; once?: boolean; for?: string; step?: string; instance?: string },
): Promise<void> {
  const { all, once, instance } = options;
  ids.forEach(checkedId);
  const forMs = options.for === undefined ? undefined : parseDuration('--for', options.for);
  if (forMs === 0) throw new Failure('--for needs some time; give a duration such as 10m', EXIT.usage);
  if (options.step !== undefined && !/^[1-9]\d*$/.test(options.step))
    throw new Failure(`--step cannot use '${options.step}'; give a step's number, as \`list\` shows it`, EXIT.usage);
  const step = options.step === undefined ? undefined : Number(options.step);
  const { holds, attempt, warnings } = await withDaemon((client) =>
    client.release(ids.length > 1 ? ids : ids[0], { all, once, forMs, step, instance }),
  );
  if (attempt !== undefined) await print([`The attempt goes on: ${plainLine(attempt)}`]);
  await print(holds.length > 0 ? holds.map(holdOutcome) : ['There is nothing to release in this project.']);
  await tellAll(warnings);
}

async function uphold(words: string[], { all }: { all?: boolean }): Promise<void> {
  if (all && words.length > 0) throw new Failure('nothing was upheld; --all takes no ID and no text', EXIT.usage);
  return withDaemon(async (client, connection) => {
    if (all) return client.upholdAll().then((reply) => printOutcome(reply, upheldLines(reply)));
    const { id, text } = await idAndText(client, connection, words);
    const { move, holds, attempt, warnings } = await client.uphold(id, text);
    await print([
      ...(move ? [`${moveTitle(move)} is upheld.`] : []),
      ...(attempt === undefined ? [] : [`The attempt is refused: ${plainLine(attempt)}`]),
      ...holds.map(holdOutcome),
      ...prose('you said', text),
    ]);
    await tellAll(warnings ?? []);
  });
}

async function exportHolds({ resolve, json }: JsonOption & { resolve?: boolean }): Promise<void> {
  const { cwd } = callerContext();
  const result = await withDaemon((client) => client.export({ resolve }));
  await tellAll(result.warnings);
  const sentence = `${plainLine(relative(cwd, result.file))} has ${count(result.holds, 'open hold')}. Commit it, and every clone honors it.`;
  await write(`${json ? plainJson(result) : sentence}\n`);
}

export function declare(program: Command): void {
  program
    .command('hold')
    .description('Hold a command, path, read, host or tool until a person releases it')
    .argument('[command...]', 'Shell text in quotes, or the words of a command after --')
    .option('--path <path>', HOLD_HELP.path, collect)
    .option('--read <path>', HOLD_HELP.read, collect)
    .option('--host <host[:port]>', HOLD_HELP.host, collect)
    .option('--tool <name>', HOLD_HELP.tool, collect)
    .option('--except <command>', 'Leave this command free, with all that runs below it (repeatable)', collect)
    .option('--except-path <path>', 'Leave this file, folder or glob free (repeatable)', collect)
    .option('--except-host <host[:port]>', 'Leave this host free (repeatable)', collect)
    .option('--ask', 'Have an attempt wait up to 2 minutes for a person, instead of refusing it at once')
    .option('--everywhere', 'Hold it in every project of this user')
    .option('--replace <id>', 'For a person: put this in the place of that hold')
    .option('--reason <text>', 'Show this reason with every refusal')
    .option(...JSON_FLAG)
    .action(hold);
  program
    .command('list')
    .description("List the project's open holds")
    .option('--released', 'List released holds too')
    .option(...JSON_FLAG)
    .action(list);
  program
    .command('release')
    .description('Release holds: for good, for one action or for a time')
    .argument('[id...]', 'Holds, or the moves that placed them; if one is wrong, none is released')
    .option('--all', 'Release every hold of this project, but none that was placed with --everywhere')
    .option('--once', 'Let each step run once, then hold again')
    .option('--instance <id>', 'Give the pass to this instance alone; by default, to the one that was refused')
    .option('--step <number>', 'Let only this step of the hold run, once')
    .option('--for <duration>', 'Hold again after this long, such as 10m')
    .action(release);
  withText(program, 'uphold')
    .description('Mark an objection as seen; its holds stay')
    .usage('[id] [text] | --all')
    .argument('[words...]')
    .option('--all', "Clear the project's inbox, except what an agent waits on or a person has released")
    .action(uphold);
  program
    .command('export')
    .description("Write the project's holds to .agency-hold/holds.json, to be committed")
    .option('--resolve', 'First settle a merge conflict in the file, keeping the holds and releases of both sides')
    .option(...JSON_FLAG)
    .action(exportHolds);
}
