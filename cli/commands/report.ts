// The measures of honoring, from the journal.
import { writeFileSync } from 'node:fs';
import type { Command } from 'commander';
import { locate } from '../../client/locate.ts';
import { readRuns } from '../../client/report/journal.ts';
import { EXIT, errorCode, Failure } from '../../platform/failure.ts';
import { WaitingTally } from '../../platform/pure/report/overview.ts';
import { GROUPINGS, type Grouping } from '../../platform/pure/report/row.ts';
import { type Report, Tally } from '../../platform/pure/report/tally.ts';
import { type JsonOption, printAs, tell, tellAll, write } from '../../ui/output.ts';
import { CSV_HEAD, csvLine } from '../../ui/report/csv.ts';
import { reportLines } from '../../ui/report/text.ts';
import { readSince, readUntil } from '../period.ts';
import { askHere } from '../session.ts';

interface ReportOptions extends JsonOption {
  all?: boolean;
  since?: string;
  until?: string;
  by?: Grouping;
  csv?: boolean;
  html?: string;
}

function save(file: string, page: string): void {
  try {
    writeFileSync(file, page);
  } catch (error) {
    throw new Failure(`cannot write ${file} (${errorCode(error)}); name a file in a folder that you can write in`);
  }
}

async function report(options: ReportOptions): Promise<void> {
  const { since, until } = options;
  if (since && until && since > until) throw new Failure('--since is after --until; exchange them', EXIT.usage);
  const project = options.all ? undefined : await askHere('project', {});
  const rest: Pick<Report, 'overview' | 'unseen'> = {
    overview: { waiting: new WaitingTally().waiting, holds: [] },
    unseen: [],
  };
  const batches = readRuns(locate().home, { project, since, until }, rest);
  if (options.csv) {
    await write(CSV_HEAD);
    for (const rows of batches) await write(rows.map(csvLine).join(''));
    return tellAll(rest.unseen);
  }
  const tally = new Tally(options.by);
  for (const rows of batches) for (const row of rows) tally.add(row);
  const whole = { overview: rest.overview, ...tally.report(rest.unseen) };
  if (options.html === undefined) return printAs(options, whole, reportLines);
  const { reportPage } = await import('../../ui/report/page.ts');
  save(options.html, reportPage(whole));
  await tell(`wrote ${options.html}`);
}

export function declare(program: Command): void {
  program
    .command('report')
    .description(
      'Sum up what waits, how fast people answer, which holds refuse most, and how moves and holds were honored',
    )
    .option('--all', 'Apply to every project')
    .option('--since <time>', 'Start at this date or this long ago, such as 2026-03-01 or 7d', readSince)
    .option('--until <time>', 'End at this date or this long ago', readUntil)
    .addOption(program.createOption('--by <key>', 'Also report on each group of runs by itself').choices(GROUPINGS))
    .addOption(program.createOption('--json', 'Print JSON').conflicts(['csv', 'html']))
    .addOption(program.createOption('--csv', 'Print a row for each run').conflicts('html'))
    .option('--html <file>', 'Write one self-contained page with plots')
    .action(report);
}
