// From a hub's rows into the journal. Rows are state, so taking one twice changes nothing.
// Anything adds or tightens. Only a signed-in person's choice lets go, and it is on disk before it does.

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Author as HubAuthor } from '../../client/hub/events.ts';
import type { TeamHold, TeamMove } from '../../client/hub/views.ts';
import { specOf } from '../../model/hold-terms.ts';
import { later } from '../../model/moment.ts';
import { bindsTeam, isObjection } from '../../model/move-rules.ts';
import { addsUp, choicesBefore, shownStanding, untakenSteps } from '../../model/pass.ts';
import type { Author, PlacedHold, RecordBody } from '../../model/records.ts';
import { boundInstances, endedByStop, endingKeyOf } from '../../model/standing.ts';
import { type Hold, type Move, movesOf } from '../../model/state.ts';
import { isFromElsewhere, moveBindsTeam, moveIsTeamsToEnd } from '../../model/team.ts';
import { newId, now } from '../../platform/clock.ts';
import { errorCode, Failure, messageOf } from '../../platform/failure.ts';
import { isWithin } from '../../platform/pure/paths.ts';
import { type Core, OWN_ENVIRONMENT } from '../core.ts';
import { substanceOf } from '../holds-file/format.ts';
import { portableForm } from '../holds-file/portable.ts';
import { stopInstances } from '../instances/stop.ts';
import { taskNameOf } from './facts.ts';
import { findIn, idsFor, isFromOwnFile } from './names.ts';
import { isHubs } from './portable.ts';
import { isOpenRow, type Rows } from './rows.ts';

export const signedIn = (user: string): Author => ({ kind: 'person', user, signedIn: true });

/** Who made a choice: a person who was signed in, or else one at another machine's terminal. */
const chooser = (user: string, isTeams: boolean, machine = 'another machine'): Author =>
  isTeams ? signedIn(user) : { kind: 'person', user, machine };

function authorOf({ kind, name, instance = 'unknown' }: HubAuthor, machine = 'the hub'): Author {
  if (kind === 'signed-in') return signedIn(name);
  if (kind === 'agent') return { kind, instance, agent: name, machine };
  return kind === 'file' ? { kind, name, machine } : { kind: 'person', user: name, machine };
}

export class Receiver {
  /** Why a hold that the team has does not bind here, by its id. `isLasting` when its name is at fault. */
  readonly unplaced = new Map<string, { why: string; isLasting: boolean }>();
  /** New holds that some gate has yet to confirm. */
  readonly unconfirmed = new Set<PlacedHold>();
  /** Whether some row could not be taken, and may be next time. */
  isBehind = false;
  /** Whether a change failed to apply, so that the hub must not be told that this machine is up to date. */
  isWithholding = false;
  readonly #core: Core;
  readonly #rows: Rows;

  constructor(rows: Rows) {
    this.#core = rows.core;
    this.#rows = rows;
  }

  /** One call at a time. All that tightens is journaled before anything is let go. */
  async take(holds: TeamHold[], moves: TeamMove[], machine: string): Promise<void> {
    for (const { id } of holds) this.unplaced.delete(id);
    for (const project of this.#rows.clones) {
      const compiled = await this.#compile(project, holds);
      for (const row of moves) this.#addMove(project, row);
      this.#addHolds(project, compiled);
      for (const row of holds) {
        const hold = this.#holdFor(project, row.id);
        if (hold && !hold.released) await this.#attempt(project, () => this.#changeHold(hold, row, machine));
      }
      for (const row of moves) {
        const move = this.#moveFor(project, row.id);
        if (move) await this.#attempt(project, () => this.#changeMove(move, row));
      }
    }
  }

  #holdFor(project: string, id: string): Hold | undefined {
    return findIn(this.#core.ledger.state, 'holds', project, id);
  }

  /** An entry of the holds file that was edited keeps the id of the team's hold, and must not stand for that hold. */
  #lacks(project: string, row: TeamHold): boolean {
    const hold = this.#holdFor(project, row.id);
    if (!hold) return true;
    return isFromOwnFile(hold) && !hold.released && substanceOf(portableForm(hold)) !== substanceOf(row);
  }

  #moveFor(project: string, id: string): Move | undefined {
    return findIn(this.#core.ledger.state, 'moves', project, id);
  }

  async #attempt(project: string, change: () => unknown): Promise<void> {
    try {
      await change();
    } catch (error) {
      this.isBehind = true;
      this.isWithholding = true;
      this.#core.ledger.fault(messageOf(error), { project });
    }
  }

  /** A record that tightens takes effect even on a full disk. The hub sends its row again after a restart. */
  #tighten(record: RecordBody): void {
    try {
      this.#core.ledger.commit(record);
    } catch {
      this.#core.ledger.note(record);
    }
  }

  #letGo(record: RecordBody): void {
    this.#core.ledger.requireIntact('what the team has let go still binds here');
    this.#core.ledger.commit(record);
  }

  async #compile(root: string, rows: TeamHold[]): Promise<[TeamHold, Omit<PlacedHold, 'id'>][]> {
    const { judge } = this.#core;
    const compiled: [TeamHold, Omit<PlacedHold, 'id'>][] = [];
    const missing = rows.filter((row) => isOpenRow(row) && this.#lacks(root, row));
    if (missing.length === 0) return compiled;
    // Nothing can act in a clone that is gone. Should it come back, it gets its holds before its first verdict.
    if (!existsSync(root)) {
      this.isBehind = true;
      return compiled;
    }
    const answers = new Map();
    for (const row of missing) {
      const { reason, reading } = row;
      const spec = specOf(row);
      const cwd = resolve(root, row.cwd ?? '.');
      try {
        if (!isWithin(cwd, root)) throw new Failure('its folder is outside the project', 'usage');
        if (compiled.length === 0) judge.refreshGrammars();
        const origin = { cwd, root, env: OWN_ENVIRONMENT };
        const result = await judge.compile(spec, origin, { withoutExamples: reading !== undefined, answers });
        compiled.push([row, { ...spec, cwd, root, reason, compiled: result }]);
      } catch (error) {
        const isLasting = errorCode(error) === 'usage';
        this.unplaced.set(row.id, { why: messageOf(error), isLasting });
        this.isBehind ||= !isLasting;
      }
    }
    return compiled;
  }

  #addHolds(project: string, compiled: [TeamHold, Omit<PlacedHold, 'id'>][]): void {
    const { ledger, binding } = this.#core;
    const records = new Map<string, { by: Author; holds: PlacedHold[] }>();
    // The holds file may have brought one meanwhile.
    for (const [row, placed] of compiled.filter(([each]) => this.#lacks(project, each))) {
      const by = authorOf(row.by, row.machine?.name);
      const record = records.get(JSON.stringify(by)) ?? { by, holds: [] };
      records.set(JSON.stringify(by), record);
      const move = row.move && this.#moveFor(project, row.move)?.made.id;
      record.holds.push({ ...idsFor(ledger.state, project, row.id), ...placed, move });
    }
    for (const { by, holds } of records.values()) {
      this.#tighten({ kind: 'hold', project, holds, by, mark: binding.projects.newMark(project) });
      for (const hold of holds) this.unconfirmed.add(hold);
    }
  }

  #addMove(project: string, row: TeamMove): void {
    const { state, history } = this.#core.ledger;
    const { resolution, kind: move, line } = row;
    const isForTeam = bindsTeam(row, row.task);
    const isUntold = isForTeam && resolution?.isTeams && resolution.how !== 'stopped' && !row.isTold;
    if (!(isOpenRow(row) || isUntold) || move === 'revoke') return;
    // A move that binds nothing here is only to be read, and one copy will do.
    if (this.#rows.movesHere(row.id, isForTeam || line ? [project] : undefined).length > 0) return;
    const named = row.task === undefined ? undefined : history.taskNamed(project, row.task, taskNameOf);
    const { id, sharedAs } = idsFor(state, project, row.id);
    const { instance, text, options, approach, freeze, unattended, at, worktree, branch } = row;
    const by = { ...authorOf(row.by), machine: row.machine.name };
    const made = { id, at, instance, move, text, options, approach, freeze, line, unattended, by, worktree, branch };
    this.#tighten({ kind: 'hub-move', project, task: named?.id ?? newId(), taskName: row.task, made, sharedAs });
  }

  #changeHold(hold: Hold, row: TeamHold, machine: string): void {
    const { project, placed } = hold;
    const { released, upheld, choice } = row;
    if (released) {
      // The hold stays for as long as what replaces it cannot be placed.
      if (!row.replacedBy?.some((id) => this.unplaced.has(id)))
        this.#letGo({ kind: 'release', project, hold: placed.id, by: signedIn(released.by), choice: released.id });
      return;
    }
    // An uphold that the first release stored has no id, and goes by its time.
    const { id = upheld?.at, isTeams = choice?.at === upheld?.at } = upheld ?? {};
    if (upheld && id && !hold.choices?.includes(id)) {
      const by = chooser(upheld.by, isTeams);
      this.#tighten({ kind: 'uphold', project, holds: [placed.id], text: upheld.text, by, choice: id });
    }
    this.#changeGrant(hold, row, machine);
    this.#changeOwnPasses(hold, row);
  }

  #changeOwnPasses(hold: Hold, { ownPasses = [] }: TeamHold): void {
    const { choices = [], upheld } = hold;
    const about = { project: hold.project, hold: hold.placed.id };
    for (const { choice } of hold.ownPasses ?? [])
      if (choice !== undefined && !ownPasses.some(({ id }) => id === choice))
        this.#tighten({ kind: 'hub-pass', ...about, pass: choice, state: 'gone' });
    for (const pass of ownPasses) {
      const { id: choice, instance: holder, step } = pass;
      const left = this.#rows.msLeft(pass);
      // A hub that was restored from a backup may still have a pass that the team's later uphold ended.
      if (upheld && isHubs(upheld.by) && choicesBefore(hold, upheld.id).includes(choice))
        this.#core.ledger.note({ kind: 'hub-share', ...about, ended: choice });
      if (left <= 0 || choices.includes(choice)) continue;
      const until = pass.until ? later(now(), left) : undefined;
      this.#letGo({ kind: 'release', ...about, by: signedIn(pass.by), once: true, step, until, holder, choice });
    }
  }

  /** Brings the hold in line with the team's pass, or its release for a time. */
  #changeGrant(hold: Hold, { pass, lifted }: TeamHold, machine: string): void {
    const { project, placed, fromTeam, choices = [] } = hold;
    const about = { project, hold: placed.id };
    const grant = pass ?? lifted;
    // An attempt is named by its hold, so a pass whose reply was lost is still this hold's.
    const isOwn = (taker: { id: string }, attempt?: string): boolean => taker.id === machine && attempt === placed.id;
    const isAnothers = pass?.takenBy !== undefined && !isOwn(pass.takenBy, pass.attempt);
    const others = pass?.shares?.flatMap((share) => (isOwn(share.machine, share.attempt) ? [] : share.steps));
    const steps = pass && others && fromTeam?.id === pass.id ? untakenSteps(hold, others) : [];
    if (pass && steps.length > 0) this.#tighten({ kind: 'hub-pass', ...about, pass: pass.id, state: 'gone', steps });
    const isCurrent = fromTeam?.id === grant?.id && !(fromTeam?.isOffer && isAnothers);
    // What is left of a pass that this machine took stays beside a pass for one more step.
    const isKept = !fromTeam?.isOffer && !hold.liftedUntil && pass && addsUp(pass);
    if (fromTeam && !isCurrent && !isKept)
      this.#tighten({ kind: 'hub-pass', ...about, pass: fromTeam.id, state: 'gone' });
    const left = grant ? this.#rows.msLeft(grant) : 0;
    if (!grant || left <= 0) return;
    const { setAside } = hold;
    const isSetAside = setAside?.id === grant.id;
    if (isSetAside && (pass?.takenBy || this.#hasOwnRelease(hold))) return;
    if (choices.includes(grant.id) && !isSetAside) {
      // A hub that was restored from a backup may give again what a later choice ended.
      if (choices.findLast((each) => !hold.ownChoices?.includes(each)) !== grant.id && !pass?.takenBy)
        this.#core.ledger.note({ kind: 'hub-share', ...about, ended: grant.id });
      return;
    }
    const { id, step } = grant;
    const extent = { ...about, until: grant.until ? later(now(), left) : undefined, by: signedIn(grant.by) };
    // The row may be older than this machine's taking of a step, which must not be offered to it again.
    const offered = isSetAside ? setAside.steps?.filter((each) => pass?.steps?.includes(each) ?? true) : pass?.steps;
    if (isAnothers) this.#tighten({ kind: 'hub-pass', ...about, pass: id, state: 'gone' });
    else if (!pass)
      this.#letGo({ kind: 'release', ...extent, step, once: step !== undefined || undefined, choice: id });
    else if (offered?.length !== 0)
      this.#letGo({ kind: 'hub-pass', ...extent, step, steps: offered, pass: id, state: 'offered' });
  }

  /** No row comes when a time limit ends, so the rows are taken again before each verdict for as long as one runs. */
  #hasOwnRelease(hold: Hold): boolean {
    const isInForce = shownStanding(hold, now()) !== 'held';
    this.isBehind ||= isInForce && hold.liftedUntil !== undefined;
    return isInForce;
  }

  /** The first ending that reaches a move is the one that holds. The hub learns from the journal if its own lost. */
  async #changeMove(move: Move, row: TeamMove): Promise<void> {
    const { ledger, fleet } = this.#core;
    const { state } = ledger;
    const { resolution } = row;
    const { project, instance, id, options } = move.made;
    // Another machine's own word counts only for a move that is that machine's to end.
    const isWordEnough = isFromElsewhere(move)
      ? !moveIsTeamsToEnd(state, move)
      : isObjection(move) && resolution?.how === 'upheld';
    if (resolution && !move.resolution && (resolution.isTeams || isWordEnough)) {
      const { how, option, isTeams } = resolution;
      const by = chooser(resolution.by, isTeams, isFromElsewhere(move) ? row.machine.name : undefined);
      const text = (option === undefined ? undefined : options[option - 1]) ?? resolution.text;
      const stopping = how === 'stopped' ? boundInstances(state, move) : [];
      await stopInstances(this.#core, fleet.of(stopping), by);
      const ending = { kind: 'resolve', project, instance, how, text, option, by } as const;
      this.#letGo({ ...ending, moves: [id], isFromHub: true });
      // Only this machine knows which moves share a task that has no name.
      const together =
        how === 'stopped'
          ? endedByStop(state, move.task, stopping)
          : movesOf(state, move.task).filter((each) => !each.resolution && endingKeyOf(each) === endingKeyOf(move));
      const moves = together.filter((each) => !moveBindsTeam(state, each)).map(({ made }) => made.id);
      if (moves.length > 0) this.#letGo({ ...ending, moves });
    }
    if (row.isTold && move.resolution && move.told.length === 0)
      ledger.note({ kind: 'delivered', project, instance: '', moves: [id] });
    if (row.isMoverGone && !move.isMoverGone && isFromElsewhere(move))
      ledger.note({ kind: 'hub-mover-gone', project, move: id });
  }
}
