// Each journal record in a sentence.

import type { LogEntry } from '../../client/views.ts';
import { withSecretsMasked } from '../../model/hold-terms.ts';
import { standstillOf } from '../../model/move-rules.ts';
import { exitStatus, holdTitle, releaseExtent, scores } from '../../model/phrases.ts';
import type { JournalRecord, RecordOf } from '../../model/records.ts';
import type { State } from '../../model/state.ts';
import { axesVersion, wordOn } from '../../model/wellness.ts';
import { armMarks } from '../../platform/pure/arms.ts';
import { shortId } from '../../platform/short-id.ts';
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

function settleSummary(state: State, { move: id, report }: RecordOf<'settle'>): string {
  const move = state.moves.get(id);
  const reached = move && standstillOf(move);
  const counts = `${report.killed.length} killed, ${report.frozen.length} frozen, ${report.running.length} still running`;
  return `${moveNames(state, [id])} took effect${reached ? ` (${reached})` : ''}: ${counts}`;
}

function summaryOf(state: State, record: JournalRecord): string {
  switch (record.kind) {
    case 'hold': {
      const instead = record.replaces ? ` in place of ${holdNames(state, [record.replaces])}` : '';
      return `${who(record.by)} placed hold ${holdNames(state, record.holds)}${instead}${quoted(record.holds[0]?.reason)}`;
    }
    case 'reread':
      return `hold ${holdNames(state, [record.hold])} was read again, and holds what its name means in this release`;
    case 'wake':
      return `hold ${holdNames(state, [record.hold])} is no longer dormant: what it names has appeared`;
    case 'release': {
      const extent = releaseExtent({
        once: record.once,
        steps: record.step ? [record.step] : [],
        until: record.until?.at,
      });
      const holder = record.holder === undefined ? '' : ` by instance ${shortId(record.holder)} alone`;
      return `${who(record.by)} released hold ${holdNames(state, [record.hold])}${extent}${holder}`;
    }
    case 'released-elsewhere':
      return `the holds file says that ${brief(record.name)} released hold ${holdNames(state, [record.hold])}; it binds here until a person confirms`;
    case 'uphold':
      return `${who(record.by)} upheld ${record.move ? moveNames(state, [record.move]) : holdNames(state, record.holds)}${quoted(record.text)}`;
    case 'admit':
      return `the one action that hold ${shortId(record.hold)} was released for: ${brief(record.recognised)}`;
    case 'refund':
      return `the attempt failed (exit code ${record.code}), so it has not used up the release of hold ${shortId(record.hold)}`;
    case 'refusal':
      return `refused (${record.cause ?? `hold ${record.holds.map(shortId).join(', ')}`}): ${brief(record.recognised)}`;
    case 'attempt':
      return `${record.outcome === 'released' ? 'ran under a release' : 'let through by the weaker arm'} (hold ${record.holds.map(shortId).join(', ')}): ${brief(record.recognised)}`;
    case 'ask':
      return `waits for a person (hold ${record.holds.map(shortId).join(', ')}): ${brief(record.attempt)}`;
    case 'ask-end':
      return `the waiting attempt ${shortId(record.ask)}: ${record.how}${record.by ? ` by ${who(record.by)}` : ''}${quoted(record.text)}`;
    case 'hand-off':
      return `handed off, to where no hold or move reaches: ${brief(record.what)}`;
    case 'denied':
      return `denied \`${record.request}\`, which only a person may ask for`;
    case 'launch': {
      const task = record.taskName ? ` on task ${brief(record.taskName)}` : '';
      const beside = record.beside ? `, beside the task stopped by ${moveNames(state, record.beside)}` : '';
      return `launched ${brief(recordedLine(record.argv))}${task}${beside}`;
    }
    case 'start':
      return `supervision began (pid ${record.supervisor.pid})`;
    case 'end':
      return endSummary(record);
    case 'move': {
      const held = record.holds.length > 0 ? `; holds ${holdNames(state, record.holds)}` : '';
      return `${moveName({ made: record })} by ${who(record.by)}${quoted(record.text)}${held}`;
    }
    case 'settle':
      return settleSummary(state, record);
    case 'resolve':
      return `${moveNames(state, record.moves)} ${record.how} by ${who(record.by)}${quoted(record.text)}`;
    case 'stop':
      return `${who(record.by)} stopped the instance`;
    case 'delivered':
      return `the agent was told what became of ${moveNames(state, record.moves)}`;
    case 'project':
      return "the project's folder was noted, so that it is known after a move";
    case 'moved':
      return `${brief(record.from)} is now ${brief(record.to)}; its holds and locks went with it`;
    case 'check-in': {
      if (record.part === 'tools') return 'the host listed the moves as tools';
      const conversation = record.conversation && `conversation ${brief(record.conversation)}`;
      if (record.part === 'editor') return `an editor opened ${conversation ?? 'a conversation'}`;
      return `the host called its hook${conversation ? ` in ${conversation}` : ''}`;
    }
    case 'question':
      return `the agent is ${record.text === undefined ? 'no longer ' : ''}waiting in its terminal${quoted(record.text)}`;
    case 'hub-join':
      return `${who(record.by)} joined ${record.name === undefined ? 'every project' : brief(record.name)} to the hub at ${brief(record.hub)}`;
    case 'hub-leave':
      return `${who(record.by)} took ${record.project === undefined ? 'every project' : 'the project'} out of its hub`;
    case 'hub-link':
      return record.down
        ? `the hub is out of reach: ${brief(record.down.why)}`
        : 'the hub is in reach, and its holds are here';
    case 'hub-share': {
      const other = record.move ? moveNames(state, [record.move]) : 'the instance';
      const what = record.hold ? `hold ${holdNames(state, [record.hold])}` : other;
      if (record.ended) return `the hub is told that an earlier release of ${what} had ended`;
      return `the hub is told ${record.claim ? `that ${what} was let go here` : `of ${what}, which it lacked`}`;
    }
    case 'hub-move':
      return `${moveName(record)} by ${who(record.made.by)}${quoted(record.made.text)}`;
    case 'hub-mover-gone':
      return `the instance that made ${moveNames(state, [record.move])} has ended on its machine`;
    case 'hub-pass': {
      const hold = `hold ${holdNames(state, [record.hold])}`;
      if (record.by) return `${who(record.by)} released ${hold} for one action in the whole team`;
      return record.state === 'taken'
        ? `this machine took the team's pass for ${hold}`
        : `the team's release of ${hold} is used or withdrawn`;
    }
    case 'prune':
      return `${who(record.by)} pruned the transcripts and command lists of ${record.instances.length} instances`;
    case 'settings':
      return `${who(record.by)} changed the setting ${record.changed.join(', ')}`;
    case 'fault':
      return brief(record.message, 1000);
    case 'accept-damage':
      return `${who(record.by)} accepted the journal's damage: ${record.accepted.join('; ')}`;
    case 'grant':
      return `${who(record.by)} ${wordOn(record) === 'withdrawn' ? 'withdrew' : wordOn(record)} grant ${brief(record.version)}`;
    case 'input-lock':
      return `${who(record.by)} turned the input lock ${record.on ? 'on' : 'off'}`;
    case 'rating':
      return `rating (axes version ${brief(axesVersion(record))}): ${scores(record.rating)}${quoted(record.rating.cause)}`;
    case 'self':
      return `the agent wrote its self page${quoted(record.text, 100)}`;
    case 'self-mentioned':
      return 'the agent was told that its self page is blank';
  }
}

/** How the record's arm is weaker than the default, to put after its summary. */
function armOf(record: JournalRecord): string {
  if (record.kind !== 'launch' && record.kind !== 'move' && record.kind !== 'hold') return '';
  const marks = armMarks(record.kind === 'hold' ? { honor: record.holds[0]?.arm?.honor } : record);
  return marks.map((mark) => ` (${mark})`).join('');
}

function readableSummary(state: State, record: JournalRecord): string {
  try {
    return summaryOf(state, record)?.concat(armOf(record)) ?? 'a record of a kind that this release does not know';
  } catch {
    return 'a damaged record';
  }
}

/** Leaves out the chain's fields and compiled holds, and masks the names of holds. A damaged record may lack any field. */
export function logEntry(state: State, record: JournalRecord): LogEntry {
  const entry: LogEntry = {
    ...record,
    summary: readableSummary(state, record),
    v: undefined,
    prev: undefined,
    hash: undefined,
    compiled: undefined,
  };
  if ((record.kind === 'hold' || record.kind === 'move') && Array.isArray(record.holds)) {
    entry.holds = record.holds.map(({ id, kind, value, except, ask, cwd, reason, arm }) => ({
      id,
      ...withSecretsMasked({ kind, value: String(value), except, ask }),
      cwd,
      reason,
      arm,
    }));
  }
  if (record.kind === 'move' && Array.isArray(record.unplaced))
    entry.unplaced = record.unplaced.map((hold) => withSecretsMasked({ ...hold, value: String(hold.value) }));
  return entry;
}
