// What `init` prints.
import type { Preview, Results } from '../../client/protocol.ts';
import type { HoldSpec } from '../../model/hold.ts';
import { plainLine } from '../../platform/plain-text.ts';
import { count, shortened } from '../../platform/pure/text.ts';
import { type Line, paint } from '../../ui/output.ts';
import type { Tickable } from '../../ui/screens/checklist.ts';
import type { Proposal, Untaken } from './proposals.ts';

const COMMAND_LENGTH = 200;
const EVERYDAY = 'everyday work';
const VERBS: Record<HoldSpec['kind'], string> = {
  command: '',
  path: 'changing ',
  read: 'reading ',
  host: 'connecting to ',
  tool: 'the tool ',
};

/** A proposal with what the daemon says of it, and with secrets masked. */
export type Listed = HoldSpec & Omit<Proposal, 'hold'> & Preview;

const label = ({ kind, value }: Listed): string => VERBS[kind] + value;

function remark({ standing, wouldRefuse, whyDormant }: Listed): string {
  if (standing !== 'new') return standing === 'held' ? '  (held already)' : '  (released earlier)';
  if (wouldRefuse.count > 0) return `  (would have refused ${wouldRefuse.count})`;
  return whyDormant === undefined ? '' : '  (stops nothing yet)';
}

const refused = ({ wouldRefuse }: Listed): string[] =>
  wouldRefuse.commands.map((command) => `would have refused: ${shortened(command, COMMAND_LENGTH)}`);

function exceptions({ except = [] }: Listed, everyday: string[]): string[] {
  const values = except.map(({ value }) => value);
  const hasAll = everyday.length > 0 && everyday.every((command) => values.includes(command));
  const shown = hasAll ? [EVERYDAY, ...values.filter((value) => !everyday.includes(value))] : values;
  return shown.length > 0 ? [`except: ${shown.join(', ')}`] : [];
}

export function everydayLines(everyday: string[]): Line[] {
  return everyday.length > 0 ? ['', plainLine(`Here, ${EVERYDAY} is: ${everyday.join(', ')}.`)] : [];
}

export function tickable(item: Listed, everyday: string[]): Tickable {
  const meaning = item.whyDormant === undefined ? item.summary : [`holds nothing yet: ${item.whyDormant}`];
  return {
    heading: item.why,
    label: label(item),
    remark: remark(item),
    details: [...refused(item), ...exceptions(item, everyday), ...meaning],
    ticked: item.ticked,
  };
}

export function listLines(items: Listed[], everyday: string[]): Line[] {
  return items.flatMap((item, at): Line[] => {
    const freed = item.standing === 'held' ? [] : exceptions(item, everyday);
    return [
      ...(item.why === items[at - 1]?.why ? [] : [paint('bold', plainLine(item.why))]),
      [`  [${item.ticked || item.standing === 'held' ? 'x' : ' '}] `, plainLine(label(item)) + remark(item)],
      ...[...freed, ...refused(item)].map((line): Line => ['        ', plainLine(line)]),
    ];
  });
}

export function earlierLine({ commands, isAll }: Results['init']['earlier']): string {
  if (commands === 0) return 'no earlier run to try them on';
  return `tried on ${count(commands, 'command')} of ${isAll ? 'earlier' : 'the latest'} runs`;
}

export function untakenLines(untaken: Untaken[]): Line[] {
  const lines = untaken.map(({ source, rule, problem }): Line => {
    const what = rule === undefined ? source : `${shortened(rule, COMMAND_LENGTH)} in ${source}`;
    return ['  - ', plainLine(`${what}: ${problem}`)];
  });
  return lines.length > 0 ? ['', paint('yellow', 'Not taken over:'), ...lines] : [];
}
