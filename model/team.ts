// What the journal says of hubs: which projects are joined, and the moves and passes that came from one.
import { bindsTeam, isTeamsToEnd } from './move-rules.ts';
import { endPass, grantPass, hear } from './pass.ts';
import type { JournalRecord, RecordOf } from './records.ts';
import { editTask, type Hold, keepMove, type Move, type State } from './state.ts';

/** Whether another machine made it, or another clone on this one. */
export function isFromElsewhere({ made }: Move): boolean {
  return made.by.machine !== undefined;
}

export function moveBindsTeam(state: State, move: Move): boolean {
  return bindsTeam(move, state.tasks.get(move.task)?.name);
}

export function isOfUnattendedRun(state: State, { made }: Move): boolean | undefined {
  return made.unattended ?? state.instances.get(made.instance)?.launch.unattended;
}

export function moveIsTeamsToEnd(state: State, move: Move): boolean {
  return isTeamsToEnd(move, { task: state.tasks.get(move.task)?.name, unattended: isOfUnattendedRun(state, move) });
}

/** Whether it came from elsewhere for a named task, and no instance here has been told what became of it. */
export function awaitsTelling(state: State, move: Move): boolean {
  return isFromElsewhere(move) && move.told.length === 0 && moveBindsTeam(state, move);
}

function addMove(state: State, record: RecordOf<'hub-move'>): void {
  const { seq, project, task, taskName: name, made, sharedAs } = record;
  if (state.moves.has(made.id)) return;
  const move = { made: { ...made, seq, project }, task, holds: [], told: [], sharedAs };
  keepMove(state, editTask(state, task, project, name), move);
  state.openMoves.add(made.id);
}

function changePass(hold: Hold | undefined, { pass: id, state, step, steps, until }: RecordOf<'hub-pass'>): void {
  if (!hold) return;
  const { fromTeam, pass, liftedUntil } = hold;
  hear(hold, id);
  if (state === 'gone') hold.ownPasses = hold.ownPasses?.filter(({ choice }) => choice !== id);
  if (state === 'offered') {
    if (!steps) endPass(hold);
    for (const each of steps ?? [step]) grantPass(hold, { once: true, step: each, until, choice: id });
    // Steps with a time limit do not add up, but these were given together.
    if (steps && until) hold.pass = { steps, uses: [] };
    hold.fromTeam = { id, isOffer: true, steps: steps ?? hold.pass?.steps };
    return;
  }
  if (fromTeam?.id !== id) return;
  const stillOffered = steps && fromTeam.steps?.filter((each) => !steps.includes(each));
  if (steps || state === 'taken') hold.fromTeam = stillOffered?.length ? { ...fromTeam, steps: stillOffered } : { id };
  else endPass(hold);
  if (state === 'taken') return;
  // Steps that were open here before the offer came stay open, and so do those that this machine has taken.
  const gone = steps ?? fromTeam.steps;
  const left = pass?.steps.filter((each) => gone?.includes(each) === false);
  if (pass && left && (steps || left.length > 0)) hold.pass = { ...pass, steps: left };
  if (hold.pass) hold.liftedUntil = liftedUntil;
}

export function applyToTeam(state: State, record: JournalRecord): void {
  const { team } = state;
  if (record.kind === 'hub-move') addMove(state, record);
  else if (record.kind === 'hub-mover-gone') Object.assign(state.moves.edit(record.move) ?? {}, { isMoverGone: true });
  else if (record.kind === 'hub-pass') changePass(state.holds.edit(record.hold), record);
  else if (record.kind === 'hub-join') {
    const { project, hub, name, seq, by } = record;
    if (project === undefined || name === undefined) team.all = { hub, by, except: [] };
    else team.members.set(project, { hub, name, seq });
  } else if (record.kind === 'hub-leave') {
    if (record.project === undefined) team.all = undefined;
    else if (team.members.delete(record.project)) team.all?.except.push(record.project);
  } else if (record.kind === 'hub-link') {
    const member = team.members.get(record.project);
    if (member) member.down = record.down && { since: record.at, sent: record.down.sent };
    if (member && !record.down) member.hasReached = true;
  }
}
