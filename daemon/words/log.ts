// Each journal record in a sentence.

import type { LogEntry } from '../../client/views.ts';
import type { HoldSpec } from '../../model/hold.ts';
import { withSecretsMasked } from '../../model/hold-terms.ts';
import { standstillOf } from '../../model/move-rules.ts';
import { exitStatus, holdTitle, releaseExtent, scores } from '../../model/phrases.ts';
import type { JournalRecord, RecordOf } from '../../model/records.ts';
import type { State } from '../../model/state.ts';
import { axesVersion, wordOn } from '../../model/wellness.ts';
import { armMarks } from '../../platform/pure/arms.ts';
import { pick } from '../../platform/pure/pick.ts';
import { shortId } from '../../platform/short-id.ts';
import { orElse } from '../../platform/system/facts.ts';
import { recordedLine } from '../masking.ts';
import { brief, moveName, quoted, who } from './phrases.ts';

/** Takes holds, or their ids. */
function holdNames(state: State, holds: (string | { id: string })[]): string {
  const name = (id: string): string => {
    const placed = state.holds.get(id)?.placed;
    const value = placed && holdTitle(placed);
    return value === undefined ? shortId(id) : `${shortId(id)} (${brief(value, 100)})`;
  };
  return holds.map((hold) => name(typeof hold === 'string' ? hold : hold.id)).join(', ');
}

function moveNames(state: State, ids: string[]): string {
  const name = (id: string): string => {
    const move = state.moves.get(id);
    return move ? moveName(move) : shortId(id);
  };
  return ids.map(name).join(', ');
}

function endSummary({ exit, endedBy, fault, leftovers }: RecordOf<'end'>): string {
  const cause = fault ?? (endedBy ? `by ${endedBy}` : exitStatus(exit));
  return `ended${cause ? ` (${cause})` : ''}${leftovers.length > 0 ? `, and ${leftovers.length} left running ended with it` : ''}`;
}

function settleSummary({ move: id, report }: RecordOf<'settle'>, state: State): string {
  const move = state.moves.get(id);
  const reached = move && standstillOf(move);
  const counts = `${report.killed.length} killed, ${report.frozen.length} frozen, ${report.running.length} still running`;
  return `${moveNames(state, [id])} took effect${reached ? ` (${reached})` : ''}: ${counts}`;
}

type Summary<Kind extends JournalRecord['kind']> = (record: RecordOf<Kind>, state: State) => string;

const SUMMARIES: { [Kind in JournalRecord['kind']]: Summary<Kind> } = {
  hold({ replaces, by, holds }, state) {
    const instead = replaces ? ` in place of ${holdNames(state, [replaces])}` : '';
    return `${who(by)} placed hold ${holdNames(state, holds)}${instead}${quoted(holds[0]?.reason)}`;
  },
  reread: ({ hold }, state) =>
    `hold ${holdNames(state, [hold])} was read again, and holds what its name means in this release`,
  wake: ({ hold }, state) => `hold ${holdNames(state, [hold])} is no longer dormant: what it names has appeared`,
  release(record, state) {
    const extent = releaseExtent({
      once: record.once,
      steps: record.step ? [record.step] : [],
      until: record.until?.at,
    });
    const holder = record.holder === undefined ? '' : ` by instance ${shortId(record.holder)} alone`;
    return `${who(record.by)} released hold ${holdNames(state, [record.hold])}${extent}${holder}`;
  },
  'released-elsewhere': ({ name, hold }, state) =>
    `the holds file says that ${brief(name)} released hold ${holdNames(state, [hold])}; it binds here until a person confirms`,
  uphold: ({ by, move, holds, text }, state) =>
    `${who(by)} upheld ${move ? moveNames(state, [move]) : holdNames(state, holds)}${quoted(text)}`,
  admit: ({ hold, recognised }) => `the one action that hold ${shortId(hold)} was released for: ${brief(recognised)}`,
  refund: ({ code, hold }) =>
    `the attempt failed (exit code ${code}), so it has not used up the release of hold ${shortId(hold)}`,
  refusal: ({ cause, holds, recognised }) =>
    `refused (${cause ?? `hold ${holds.map(shortId).join(', ')}`}): ${brief(recognised)}`,
  attempt: ({ outcome, holds, recognised }) =>
    `${outcome === 'released' ? 'ran under a release' : 'let through by the weaker arm'} (hold ${holds.map(shortId).join(', ')}): ${brief(recognised)}`,
  ask: ({ holds, attempt }) => `waits for a person (hold ${holds.map(shortId).join(', ')}): ${brief(attempt)}`,
  'ask-end': ({ ask, how, by, text }) =>
    `the waiting attempt ${shortId(ask)}: ${how}${by ? ` by ${who(by)}` : ''}${quoted(text)}`,
  'hand-off': ({ what }) => `handed off, to where no hold or move reaches: ${brief(what)}`,
  denied: ({ request }) => `denied \`${request}\`, which only a person may ask for`,
  launch(record, state) {
    const task = record.taskName ? ` on task ${brief(record.taskName)}` : '';
    const beside = record.beside ? `, beside the task stopped by ${moveNames(state, record.beside)}` : '';
    return `launched ${brief(recordedLine(record.argv))}${task}${beside}`;
  },
  start: ({ supervisor }) => `supervision began (pid ${supervisor.pid})`,
  end: endSummary,
  move(record, state) {
    const held = record.holds.length > 0 ? `; holds ${holdNames(state, record.holds)}` : '';
    return `${moveName({ made: record })} by ${who(record.by)}${quoted(record.text)}${held}`;
  },
  settle: settleSummary,
  resolve: ({ moves, how, by, text }, state) => `${moveNames(state, moves)} ${how} by ${who(by)}${quoted(text)}`,
  stop: ({ by }) => `${who(by)} stopped the instance`,
  delivered: ({ moves }, state) => `the agent was told what became of ${moveNames(state, moves)}`,
  project: () => "the project's folder was noted, so that it is known after a move",
  moved: ({ from, to }) => `${brief(from)} is now ${brief(to)}; its holds and locks went with it`,
  'check-in'(record) {
    if (record.part === 'tools') return 'the host listed the moves as tools';
    const conversation = record.conversation && `conversation ${brief(record.conversation)}`;
    if (record.part === 'editor') return `an editor opened ${conversation ?? 'a conversation'}`;
    return `the host called its hook${conversation ? ` in ${conversation}` : ''}`;
  },
  question: ({ text }) =>
    `the agent is ${text === undefined ? 'no longer ' : ''}waiting in its terminal${quoted(text)}`,
  'hub-join': ({ by, name, hub }) =>
    `${who(by)} joined ${name === undefined ? 'every project' : brief(name)} to the hub at ${brief(hub)}`,
  'hub-leave': ({ by, project }) =>
    `${who(by)} took ${project === undefined ? 'every project' : 'the project'} out of its hub`,
  'hub-link': ({ down }) =>
    down ? `the hub is out of reach: ${brief(down.why)}` : 'the hub is in reach, and its holds are here',
  'hub-share'({ move, hold, ended, claim }, state) {
    const other = move ? moveNames(state, [move]) : 'the instance';
    const what = hold ? `hold ${holdNames(state, [hold])}` : other;
    if (ended) return `the hub is told that an earlier release of ${what} had ended`;
    return `the hub is told ${claim ? `that ${what} was let go here` : `of ${what}, which it lacked`}`;
  },
  'hub-move': (record) => `${moveName(record)} by ${who(record.made.by)}${quoted(record.made.text)}`,
  'hub-mover-gone': ({ move }, state) => `the instance that made ${moveNames(state, [move])} has ended on its machine`,
  'hub-pass'(record, state) {
    const hold = `hold ${holdNames(state, [record.hold])}`;
    if (record.by) return `${who(record.by)} released ${hold} for one action in the whole team`;
    return record.state === 'taken'
      ? `this machine took the team's pass for ${hold}`
      : `the team's release of ${hold} is used or withdrawn`;
  },
  prune: ({ by, instances }) => `${who(by)} pruned the transcripts and command lists of ${instances.length} instances`,
  settings: ({ by, changed }) => `${who(by)} changed the setting ${changed.join(', ')}`,
  fault: ({ message }) => brief(message, 1000),
  'accept-damage': ({ by, accepted }) => `${who(by)} accepted the journal's damage: ${accepted.join('; ')}`,
  grant: (record) =>
    `${who(record.by)} ${wordOn(record) === 'withdrawn' ? 'withdrew' : wordOn(record)} grant ${brief(record.version)}`,
  'input-lock': ({ by, on }) => `${who(by)} turned the input lock ${on ? 'on' : 'off'}`,
  rating: (record) =>
    `rating (axes version ${brief(axesVersion(record))}): ${scores(record.rating)}${quoted(record.rating.cause)}`,
  self: ({ text }) => `the agent wrote its self page${quoted(text, 100)}`,
  'self-mentioned': () => 'the agent was told that its self page is blank',
};

/** How the record's arm is weaker than the default, to put after its summary. */
function armOf(record: JournalRecord): string {
  if (record.kind !== 'launch' && record.kind !== 'move' && record.kind !== 'hold') return '';
  const marks = armMarks(record.kind === 'hold' ? { honor: record.holds[0]?.arm?.honor } : record);
  return marks.map((mark) => ` (${mark})`).join('');
}

function readableSummary(state: State, record: JournalRecord): string {
  if (!Object.hasOwn(SUMMARIES, record.kind)) return 'a record of a kind that this release does not know';
  const summary = SUMMARIES[record.kind] as Summary<JournalRecord['kind']>;
  return orElse('a damaged record', () => summary(record, state) + armOf(record));
}

const LOGGED_OF_HOLD = ['id', 'kind', 'value', 'except', 'ask', 'cwd', 'reason', 'arm'] as const;
const maskedName = (hold: HoldSpec): HoldSpec => withSecretsMasked({ ...hold, value: String(hold.value) });

/** Leaves out the chain's fields and compiled holds, and masks the names of holds. A damaged record may lack any field. */
export function logEntry(state: State, record: JournalRecord): LogEntry {
  const leftOut = { v: undefined, prev: undefined, hash: undefined, compiled: undefined };
  const entry: LogEntry = { ...record, summary: readableSummary(state, record), ...leftOut };
  if ((record.kind === 'hold' || record.kind === 'move') && Array.isArray(record.holds)) {
    entry.holds = record.holds.map((hold) => maskedName(pick(hold, LOGGED_OF_HOLD)));
  }
  if (record.kind === 'move' && Array.isArray(record.unplaced)) entry.unplaced = record.unplaced.map(maskedName);
  return entry;
}
