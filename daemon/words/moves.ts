// What the agent is told of its moves. A person's or agent's own text is given whole where it is the point.

import type { HoldView, Notice } from '../../client/views.ts';
import type { MoveKind } from '../../model/kinds.ts';
import { isObjection } from '../../model/move-rules.ts';
import { holdGist, holdName, reportParts } from '../../model/phrases.ts';
import { earlierObjections, untoldMoves } from '../../model/standing.ts';
import { type Hold, type Instance, lookUp, type Move, movesBy, type State } from '../../model/state.ts';
import { plainBlock } from '../../platform/plain-text.ts';
import type { WeakerHonor } from '../../platform/pure/arms.ts';
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';
import { shortId } from '../../platform/short-id.ts';
import type { EarlierWork } from '../handover/earlier-work.ts';
import { holdsOfMove, holdView } from '../requests/views.ts';
import { otherWorktree, workLines } from './earlier-work.ts';
import { brief, bulleted, moveName, processLines, quoted, who } from './phrases.ts';

const EARLIER_NAMED = 10;

/** What a move that is no objection has done, as the rest of a sentence about it. */
const EFFECTS: Partial<Record<MoveKind, string>> = {
  clarify: 'is recorded. New work is refused until a person answers.',
  pause: 'took effect. Only a person resumes the task.',
  decline: 'is recorded, and the task is locked until a person unlocks it. New work is refused; you can still talk.',
  archive: 'is recorded, and this instance ends.',
  flag: 'is recorded. Work is stopped until a person takes one of your alternatives, stops, or overrides it.',
  revoke: 'is recorded. All work is refused until a person overrides it; you can still talk.',
};
const ONLY_RECORDED = 'is only recorded in this run (--honor record): nothing waits, stops or ends, and work goes on.';

function dormantLines({ id, value, whyDormant, suggestions = [] }: HoldView): string[] {
  return [
    `This stops nothing yet: hold ${shortId(id)}${quoted(value)} is dormant${whyDormant ? `, because ${brief(whyDormant)}` : ''}.`,
    'Name it again in another Dissent, as the exact command that you would type, or as a path.',
    ...bulleted('Names from this project:', suggestions.map(holdName)),
  ];
}

/** What a hold of a weaker arm does, which is less than its summary says. */
function weakerLine({ id, kind, value }: HoldView, honor: WeakerHonor): string {
  const hold = `Hold ${shortId(id)}${quoted(value)}`;
  return honor === 'exact' && kind === 'command'
    ? `${hold} refuses only a shell line that is exactly that text, and only in this run (--honor exact).`
    : `${hold} is only recorded, and stops nothing (--honor ${honor}).`;
}

function heldLines(hold: HoldView): string[] {
  const { id, summary, readAs, stops, allows, arm } = hold;
  if (arm) return [weakerLine(hold, arm.honor)];
  const lines = [
    holdGist(summary),
    ...(readAs ? [`It was read as: ${readAs.map(holdName).join('; ')}`] : []),
    ...(stops ? [`It stops, for example: ${stops}`] : []),
    ...(allows ? [`It does not stop: ${allows}`] : []),
  ];
  return [`Hold ${shortId(id)} holds:`, ...lines.map((line) => `  ${brief(line, 1000)}`)];
}

function objectionLines(state: State, move: Move): string[] {
  const { count, latest } = earlierObjections(state, move, EARLIER_NAMED);
  const all = holdsOfMove(state, move).map(holdView);
  const holds = all.filter(({ dormant }) => !dormant);
  const before = latest.map((each) => `${moveName(each)}${quoted(each.made.text, 100)}`);
  const number = count > 0 ? ` It is objection number ${count + 1} in this task.` : '';
  return [
    ...all.filter(({ dormant }) => dormant).flatMap(dormantLines),
    `${moveName(move)} is recorded.${number}`,
    ...bulleted('Earlier objections:', before),
    ...holds.flatMap(heldLines),
    holds.length > 0 && move.made.honor !== 'record'
      ? 'Only a person can release a hold. Other work goes on.'
      : `Nothing new is held, and work goes on.${move.made.approach ? ' Nothing is killed or locked.' : ''}`,
  ];
}

function effectLines(state: State, move: Move): string[] {
  if (isObjection(move)) return objectionLines(state, move);
  const { move: kind, honor } = move.made;
  const effect = `${moveName(move)} ${honor === 'record' ? ONLY_RECORDED : EFFECTS[kind]}`;
  return honor === 'exact' ? [effect, 'It binds this run alone (--honor exact).'] : [effect];
}

export function moveMessage(state: State, move: Move, warnings: string[]): string {
  const { unplaced = [] } = move.made;
  return [
    ...effectLines(state, move),
    ...unplaced.flatMap(({ value, why }) => [`Not held: ${brief(value)}`, `  ${brief(why, 1000)}`]),
    ...reportParts(move.report).flatMap(({ heading, commands }) => bulleted(`${heading}:`, commands)),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ].join('\n');
}

function losses({ report }: Move): string[] {
  if (!report || report.killed.length === 0) return ['No command was killed.'];
  return [
    ...processLines('These were killed, so check what they left half done:', report.killed),
    ...bulleted('These may have gone on in an outside service:', report.handedOff),
  ];
}

function resolutionLines(move: Move): string[] {
  const name = moveName(move);
  const text = move.resolution?.text;
  const said = text ? [`They said: ${plainBlock(text)}`] : [];
  // Every reply is masked on its way out, as is a teammate's question, so a masked option is also named by its number.
  const option = move.resolution?.option;
  const number = option && text && maskSecrets(text).includes('***') ? ` (your option ${option})` : '';
  switch (move.resolution?.how) {
    case 'answered':
      return [
        `A person answered ${name}${quoted(move.made.text)}`,
        ...(text ? [`Answer: ${plainBlock(text)}${number}`] : []),
      ];
    case 'resumed':
      return [`A person resumed the task after ${name}.`, ...said, ...losses(move)];
    case 'unlocked':
      return [`A person unlocked the task after ${name}. You may decline again.`, ...said, ...losses(move)];
    case 'overridden':
      return [`A person overrode ${name} and asks you to go on. The override is on record.`, ...losses(move)];
    case 'released':
      return [`A person released what ${name} held.`];
    default:
      return [`A person has seen ${name}${move.holds.length > 0 ? ', and its holds stay' : ''}.`, ...said];
  }
}

export function resolutionNotices(state: State, instance: Instance): Notice[] {
  return untoldMoves(state, instance).map((move) => ({ id: move.made.id, text: resolutionLines(move).join('\n') }));
}

function recordLines(state: State, earlier: Instance, root: string, work?: EarlierWork): string[] {
  const moves = movesBy(state, earlier);
  const note = moves.findLast(({ made }) => made.move === 'archive')?.made.text;
  const { git } = earlier;
  const outcome = ({ resolution }: Move): string =>
    resolution ? ` (${resolution.how}${quoted(resolution.text)})` : '';
  const history = moves
    .filter(({ made }) => made.move !== 'archive')
    .map((move) => `${moveName(move)}${quoted(move.made.text)}${outcome(move)}`);
  return [
    `You continue the work of instance ${shortId(earlier.id)}.`,
    ...otherWorktree(earlier, root).map((warning) => `Warning: ${warning}.`),
    ...(work ? workLines(earlier, work) : []),
    ...(note ? [`Its note, in its own words: ${plainBlock(note)}`] : []),
    ...bulleted('Its moves:', history),
    ...(git?.head ? [`Git was at ${git.head.slice(0, 12)}${git.branch ? ` on ${brief(git.branch)}` : ''}.`] : []),
    ...bulleted('Uncommitted then:', git?.changes ?? []),
  ];
}

/** What a continuing instance must know. Open objections are given word for word. One that resumes a conversation needs no `work`. */
export function handover(
  state: State,
  instance: Instance,
  from: Instance | undefined,
  holds: Hold[],
  work?: EarlierWork,
): string | undefined {
  const tasks = new Set([(from ?? instance).launch.task, instance.launch.task]);
  const objections = [...tasks]
    .flatMap((task) => lookUp(state.moves, state.tasks.get(task)?.objections ?? []))
    .filter((move) => !move.made.honor && (!move.resolution || move.resolution.how === 'upheld'))
    .map(
      (move) =>
        `  ${moveName(move)} by ${who(move.made.by)}: ${plainBlock(move.made.text ?? 'no reason given', '    ')}`,
    );
  const lines = [
    ...(from ? recordLines(state, from, instance.launch.root, work) : []),
    ...(objections.length > 0 ? ['Objections that still stand, word for word:', ...objections] : []),
    ...resolutionNotices(state, instance).map(({ text }) => text),
  ];
  if (lines.length === 0) return undefined;
  const held = holds
    .map(holdView)
    .map(({ id, value, dormant }) => `${shortId(id)} ${dormant ? '(dormant: it stops nothing yet) ' : ''}${value}`);
  return [...lines, ...bulleted('Open holds, which only a person can release:', held)].join('\n');
}
