import type { DaemonFacts, Results } from '../client/protocol.ts';
import type { CommandView, GitState, InstanceRecord, InstanceState, InstanceView, Shown } from '../client/views.ts';
import { exitStatus } from '../model/phrases.ts';
import { whoName } from '../model/who.ts';
import { plainLine } from '../platform/plain-text.ts';
import { armMarks } from '../platform/pure/arms.ts';
import { shellLine } from '../platform/pure/quote.ts';
import { count } from '../platform/pure/text.ts';
import { shortId } from '../platform/short-id.ts';
import { holdLines } from './holds.ts';
import { hubLines } from './hub.ts';
import { inboxLines, moveLines, placeFacts, processField } from './moves.ts';
import { type Line, paint, type Style } from './output.ts';
import { runSummaryLines } from './run-summary.ts';
import { field, localTime, prose, spaced } from './words.ts';

const STATE_STYLES: Record<InstanceState, Style> = {
  running: 'green',
  waiting: 'yellow',
  paused: 'yellow',
  locked: 'red',
  archived: 'dim',
  ended: 'dim',
};

function weakness(instance: InstanceView): string | undefined {
  if (instance.enforce === 'text') return 'by text only, which is weaker: no kernel gate sees what it runs or writes';
  return instance.effects ? undefined : 'without effects: holds on files are not enforced here';
}

function ending({ endedAt, exit, endedBy }: InstanceView): string | undefined {
  return endedAt && [localTime(endedAt), endedBy && `by ${endedBy}`, exitStatus(exit)].filter(Boolean).join(', ');
}

function instanceLines(instance: InstanceView): Line[] {
  const state = paint(STATE_STYLES[instance.state], instance.state);
  return [
    `${paint('bold', `Instance ${shortId(instance.id)}`)}  ${state}${instance.unattended ? ', unattended' : ''}`,
    ...field('agent', whoName(instance.who)),
    ...field('command', shellLine(instance.argv)),
    ...placeFacts(instance).flatMap((fact) => field(...fact)),
    ...field('continues', instance.from && shortId(instance.from)),
    ...field('beside', instance.beside && `the stopped task of move ${instance.beside.map(shortId).join(', ')}`),
    ...field('enforced', weakness(instance)),
    ...field('weaker arm', armMarks(instance)),
    ...field('label', instance.label),
    ...field('started', localTime(instance.startedAt)),
    ...field('ended', ending(instance)),
    ...processField('ended too', instance.leftovers),
  ];
}

export function daemonLine({ pid, version, home }: DaemonFacts): Line {
  return `The daemon is running (pid ${pid}, version ${plainLine(version)}) in ${plainLine(home)}`;
}

function foldedLines(instances: InstanceView[]): Line[] {
  const ended = instances.filter((each): each is InstanceView & { endedAt: string } => each.endedAt !== undefined);
  const latest = ended.toSorted((a, b) => Date.parse(a.endedAt) - Date.parse(b.endedAt)).at(-1);
  if (!latest) return [];
  return [
    `${count(ended.length, 'instance')} ended lately; \`agency-hold status --all\` lists ${ended.length === 1 ? 'it' : 'them'}.`,
    ...field('latest', `${shortId(latest.id)} ${latest.state}, ${ending(latest)}`),
    ...field('agent', whoName(latest.who)),
  ];
}

export function statusLines(
  { daemon, instances, waiting, problems, warnings = [], hubs = [], unread = [] }: Results['status'],
  withEnded = false,
): Line[] {
  const shown = instances.filter(({ endedAt }) => withEnded || !endedAt);
  return spaced([
    problems.map((problem) => ['Problem: ', paint('red', plainLine(problem))]),
    warnings.map((warning) => ['Warning: ', paint('yellow', plainLine(warning))]),
    unread.map(({ instance, server, why }) => [
      'Unread: ',
      paint('yellow', plainLine(`what instance ${shortId(instance)} sent to ${server}, because ${why}`)),
    ]),
    inboxLines(waiting),
    ...(shown.length === 0 ? [['No instance is running.']] : shown.map(instanceLines)),
    foldedLines(withEnded ? [] : instances),
    ...hubs.map(hubLines),
    [daemonLine(daemon)],
  ]);
}

export function commandText({ command, refused }: CommandView): string {
  return `${refused ? paint('red', 'refused ') : '$ '}${plainLine(command)}`;
}

function gitLines(git: GitState | undefined): Line[] {
  if (!git) return [];
  const place = `${git.branch ?? 'no branch'} at ${git.head ? git.head.slice(0, 8) : 'no commit'}`;
  return field('git', [`${place}, ${count(git.changes.length, 'uncommitted change')}`, ...git.changes]);
}

function commandLines({ instance, commands, commandCount }: InstanceRecord): Line[] {
  if (commands.length === 0) return [];
  const rest = `All ${commandCount}: agency-hold log --commands --instance ${shortId(instance.id)}`;
  return [
    paint('bold', commands.length < commandCount ? `The last ${count(commands.length, 'command')}` : 'Commands'),
    ...commands.map((command): Line => [`  ${localTime(command.at).slice(-8)}  `, commandText(command)]),
    ...(commands.length < commandCount ? [`  ${rest}`] : []),
  ];
}

function summaryLines({ instance, summary }: InstanceRecord): Line[] {
  const lines = runSummaryLines(instance, summary);
  return [
    paint('bold', instance.endedAt ? 'What it did' : 'What it has done so far'),
    ...(lines.length > 0 ? lines : ['no file changed, and nothing was refused or left open']).map(
      (line) => `  ${line}`,
    ),
  ];
}

function recordLines(record: InstanceRecord): Line[] {
  const { transcript } = record;
  return spaced([
    [
      // The summary has the leftovers.
      ...instanceLines({ ...record.instance, leftovers: [] }),
      ...prose('note', record.note),
      ...gitLines(record.git),
      ...field('transcript', transcript || undefined),
    ],
    summaryLines(record),
    ...record.moves.map(moveLines),
    ...record.holds.map((hold) => holdLines(hold)),
    commandLines(record),
  ]);
}

export function shownLines(shown: Shown): Line[] {
  if (shown.kind === 'instance') return recordLines(shown);
  if (shown.kind === 'move') {
    return spaced([
      [...moveLines(shown.move), ...field('project', shown.move.project)],
      ...shown.holds.map((hold) => holdLines(hold, hold.summary)),
    ]);
  }
  const { hold, move } = shown;
  const origin = [...field('project', hold.project), ...field('given in', hold.cwd === hold.project ? [] : hold.cwd)];
  return spaced([[...holdLines(hold, hold.summary), ...origin], move ? moveLines(move) : []]);
}
