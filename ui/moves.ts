// Moves and waiting items, as lines of output. The full-screen inbox shows the same facts.
import type { InboxItem, MoveView, StopReport } from '../client/views.ts';
import { takesOwnWords } from '../model/choices.ts';
import { GRANT_STAYS } from '../model/grant-stays.ts';
import {
  ago,
  author,
  holdTitle,
  moveTitle,
  processName,
  RESUME_A_FLAG,
  reportParts,
  standing,
} from '../model/phrases.ts';
import type { ProcessView } from '../model/records.ts';
import { whoName } from '../model/who.ts';
import { armMarks } from '../platform/pure/arms.ts';
import { shortId } from '../platform/short-id.ts';
import { elsewhereNote, heldLine, offeredCommands, refusedThings, repairCommands } from './holds.ts';
import { waitsInTerminal } from './notices.ts';
import { type Line, paint } from './output.ts';
import { field, type Labelled, localTime, prose, said, spaced } from './words.ts';

const fields = (facts: Labelled[]): Line[] => facts.flatMap((fact) => field(...fact));

export function processField(label: string, processes: ProcessView[]): Line[] {
  return field(label, processes.map(processName));
}

export function reportFacts(report: StopReport | undefined): Labelled[] {
  return reportParts(report).map(({ part, label, commands }) => [
    label,
    part === 'handedOff' ? commands.map((command) => `${command} (may still be running)`) : commands,
  ]);
}

export function reportLines(report: StopReport | undefined): Line[] {
  return fields(reportFacts(report));
}

/** Two worktrees may end in the same name, so one that is not the project's own folder is given in full. */
export function placeFacts({ project, who }: Pick<InboxItem, 'project' | 'who'>): Labelled[] {
  const isApart = who?.worktree !== project && who?.machine === undefined;
  return [
    ['project', [project]],
    ['worktree', isApart && who?.worktree ? [who.worktree] : []],
  ];
}

/** An attempt of another agent than the item's own says whose it was. */
function refusedFacts({ holds, refused = [], who: own }: InboxItem): string[] {
  const latest = refused.map(({ what, who }) =>
    who && who.instance !== own?.instance ? `${what}, tried by ${whoName(who)}` : what,
  );
  return refusedThings(holds, latest);
}

function moveFacts(move: MoveView): Labelled[] {
  const { unplaced = [], earlier } = move;
  return [
    ['weaker arm', armMarks(move)],
    ['grant', move.grantStays ? [GRANT_STAYS] : []],
    ['not held', unplaced.map(({ value, why }) => `${value} (${why})`)],
    ['earlier', earlier.map(({ id, text }) => (text ? `${shortId(id)} ${text}` : shortId(id)))],
  ];
}

/**
 * What a person must know to decide an item, besides its author's words and what it stopped.
 * `holds` is all that a release lets go. Earlier objections are left out if they are released, or `listed` themselves.
 */
export function itemFacts(item: InboxItem, listed?: ReadonlySet<string>): { holds: string[]; rest: Labelled[] } {
  const { move, holds, project, ask } = item;
  const stillStands = ({ id, released }: MoveView['earlier'][number]): boolean => !released && !listed?.has(id);
  const released = holds.filter(({ state }) => state !== 'held');
  return {
    holds: holds.map(heldLine),
    rest: [
      ['recognised', ask?.recognised.filter((each) => each !== ask.attempt) ?? []],
      ['in', ask && ask.cwd !== project ? [ask.cwd] : []],
      ['now', released.map((hold) => `${standing(hold, localTime)}: ${holdTitle(hold)}`)],
      ['repair', holds.flatMap(repairCommands)],
      ['refused', refusedFacts(item)],
      ['to except', holds.flatMap(offeredCommands)],
      ['note', [...new Set(holds.flatMap(elsewhereNote))]],
      ...(move ? moveFacts({ ...move, earlier: move.earlier.filter(stillStands) }) : []),
      ...placeFacts(item),
    ],
  };
}

/** A move's title, its author, and their words. */
function openingLines(move: MoveView): Line[] {
  const repeat = (move.number ?? 1) > 1 ? `  objection ${move.number} of its task` : '';
  const options = move.options.map((option, index) => `${index + 1}. ${option}`);
  return [
    paint('bold', moveTitle(move)) + repeat,
    ...prose(move.kind === 'clarify' ? 'asks' : 'says', move.text),
    ...field('options', options),
    ...field('by', `${move.by.kind === 'agent' ? whoName(move.who) : author(move.by)}, ${ago(move.at)}`),
    ...field('agent', move.by.kind === 'agent' ? undefined : whoName(move.who)),
  ];
}

export function moveLines(move: MoveView): Line[] {
  const { resolution } = move;
  return [
    ...openingLines(move),
    ...fields(moveFacts(move)),
    ...reportLines(move.report),
    ...(resolution ? said(resolution.how, resolution) : []),
  ];
}

/** The command for each of an item's actions. */
function nextSteps({ id, move, actions }: InboxItem): string[] {
  return actions.flatMap((action) => {
    if (action === 'once') return `agency-hold release ${shortId(id)} --once`;
    const command = `agency-hold ${action} ${shortId(id)}`;
    if (!move || takesOwnWords(move)) return action === 'answer' ? `${command} TEXT` : command;
    if (action === 'answer') return move.options.length > 0 ? `${command} NUMBER` : [];
    return action === 'resume' ? `${command}  # ${RESUME_A_FLAG}` : command;
  });
}

function titleLine({ id, at, ask, question, instance }: InboxItem): Line {
  const title =
    question === undefined ? `${ask ? 'Waiting attempt' : 'Hold'} ${shortId(id)}` : waitsInTerminal(instance);
  return `${paint('bold', title)}  ${ago(at)}`;
}

function inboxItemLines(item: InboxItem, listed: ReadonlySet<string>): Line[] {
  const { holds, rest } = itemFacts(item, listed);
  return [
    ...(item.move ? openingLines(item.move) : [titleLine(item)]),
    ...prose('asks', item.question),
    ...prose('attempt', item.ask?.attempt),
    ...field('agent', item.move ? undefined : item.who && whoName(item.who)),
    ...fields([['holds', holds], ...rest, ...reportFacts(item.move?.report), ['next', nextSteps(item)]]),
  ];
}

export function inboxLines(items: InboxItem[]): Line[] {
  if (items.length === 0) return ['Nothing is waiting for a person.'];
  const listed = new Set(items.map(({ id }) => id));
  return spaced(items.map((item) => inboxItemLines(item, listed)));
}
