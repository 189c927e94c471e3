// The journal and the command lists.
import type { Command } from 'commander';
import { checkedId } from '../../client/api.ts';
import { ask, isDisconnection } from '../../client/connection.ts';
import type { Params } from '../../client/protocol.ts';
import type { CommandView, LogEntry } from '../../client/views.ts';
import { EXIT, Failure } from '../../platform/failure.ts';
import { plainJson, plainLine } from '../../platform/plain-text.ts';
import { count } from '../../platform/pure/text.ts';
import { shortId } from '../../platform/short-id.ts';
import { commandText } from '../../ui/instances.ts';
import { type JsonOption, type Line, print, printAs, write } from '../../ui/output.ts';
import { parseDuration } from '../../ui/times.ts';
import { localTime } from '../../ui/words.ts';
import { collect, JSON_FLAG } from '../options.ts';
import { readSince, readUntil } from '../period.ts';
import { withDaemon } from '../session.ts';

interface LogOptions extends JsonOption, Omit<Params<'log'>, 'cwd' | 'kinds'> {
  kind?: string[];
}

const KIND_WIDTH = 9;

function entryLine({ at, kind, summary, instance }: LogEntry): Line {
  const where = instance && !summary.includes(shortId(instance)) ? ` [instance ${shortId(instance)}]` : '';
  return [`${localTime(at)}  ${plainLine(kind).padEnd(KIND_WIDTH)} `, plainLine(summary) + where];
}

function commandLine(command: CommandView): Line {
  return [`${localTime(command.at)}  ${shortId(command.instance)}  `, commandText(command)];
}

function problemLines(problems: string[]): Line[] {
  return problems.map((problem) => ['  - ', plainLine(problem)]);
}

async function verify(options: JsonOption): Promise<void> {
  const result = await ask('verify', {});
  if (!result.ok) process.exitCode = EXIT.failed;
  await printAs(options, result, ({ ok, records, problems }) => [
    `The journal is ${ok ? 'intact' : 'damaged'}: ${count(records, 'record')} read.`,
    ...problemLines(problems),
  ]);
}

async function acceptDamage(options: JsonOption): Promise<void> {
  await printAs(options, await ask('acceptDamage', {}), ({ accepted }) =>
    accepted.length === 0
      ? ['The journal has no damage to accept.']
      : ['What is readable in the journal now counts as the state. Accepted:', ...problemLines(accepted)],
  );
}

/** A slow reader holds the daemon back, so that a long log never piles up here. */
async function printAll<T>(
  options: JsonOption,
  batches: AsyncIterable<T[]>,
  render: (record: T) => Line,
): Promise<void> {
  for await (const batch of batches) {
    if (options.json) await write(batch.map((record) => `${plainJson(record)}\n`).join(''));
    else await print(batch.map(render));
  }
}

async function stream(options: LogOptions): Promise<void> {
  const { all, housekeeping, follow, since, until } = options;
  const filter = { all, follow, instance: checkedId(options.instance), since, until };
  const kinds = options.kind?.flatMap((each) => each.split(','));
  try {
    await withDaemon((client) =>
      options.commands || housekeeping
        ? printAll(options, client.commands({ ...filter, housekeeping }), commandLine)
        : printAll(options, client.log({ ...filter, kinds }), entryLine),
    );
  } catch (error) {
    if (!follow || !isDisconnection(error)) throw error;
    throw new Failure('the daemon stopped, so the log ends here; run the command again to follow a new one');
  }
}

async function prune(options: JsonOption & { olderThan: string; dryRun?: boolean }): Promise<void> {
  const { dryRun } = options;
  const olderThanMs = parseDuration('--older-than', options.olderThan);
  const pruned = await withDaemon((client) => client.prune({ olderThanMs, dryRun }));
  await printAs(options, pruned, ({ instances, bytes }) => {
    if (instances.length === 0) return [`Nothing to prune that is older than ${plainLine(options.olderThan)}.`];
    const size = bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
    const what = `the transcripts and command lists of ${count(instances.length, 'instance')} (${size})`;
    return [`${dryRun ? 'Would delete' : 'Deleted'} ${what}:`, `  ${instances.map(shortId).join(' ')}`];
  });
}

export function declare(program: Command): void {
  const filters = ['follow', 'instance', 'kind', 'since', 'until', 'commands', 'housekeeping'];
  program
    .command('log')
    .description("Print the project's journal, or the commands that were run")
    .option('-f, --follow', 'Keep printing what is added')
    .option('--instance <id>', 'Print only what concerns this instance')
    .addOption(
      program
        .createOption('--kind <kind>', 'Print only records of this kind (repeatable)')
        .argParser(collect)
        .conflicts(['commands', 'housekeeping']),
    )
    .option('--since <time>', 'Start at this date or this long ago, such as 2026-03-01T14:30 or 10m', readSince)
    .option('--until <time>', 'End at this date or this long ago', readUntil)
    .option('--all', 'Apply to every project')
    .option('--commands', 'Print the commands that instances ran, with secrets masked')
    .option('--housekeeping', 'Print those commands, and also the ones that hosts ran for themselves')
    .addOption(program.createOption('--verify', "Check the journal's hash chain; exit 1 on damage").conflicts(filters))
    .addOption(
      program
        .createOption('--accept-damage', 'For a person: go on from the readable part of a damaged journal')
        .conflicts([...filters, 'verify']),
    )
    .option('--json', 'Print JSON Lines')
    .action((options) => (options.acceptDamage ? acceptDamage : options.verify ? verify : stream)(options));
  program
    .command('prune')
    .description('Delete old transcripts and command lists, never the journal')
    .option('--older-than <duration>', 'Delete those of instances that ended at least this long ago', '30d')
    .option('--dry-run', 'Only say what would be deleted')
    .option(...JSON_FLAG)
    .action(prune);
}
