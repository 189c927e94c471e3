// From a hub's rows into the journal. Rows are state, so taking one twice changes nothing.
// Anything adds or tightens. Only a signed-in person's choice lets go, and it is on disk before it does.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Author as HubAuthor } from '../../client/hub/events.ts';
import { bindsTeam, type Choice, type TeamHold, type TeamMove } from '../../client/hub/views.ts';
import { later } from '../../model/moment.ts';
import type { Author, Moment, PlacedHold, RecordBody } from '../../model/records.ts';
import { boundInstances } from '../../model/standing.ts';
import type { Hold, Move } from '../../model/state.ts';
import { isFromElsewhere } from '../../model/team.ts';
import { newId, now } from '../../platform/clock.ts';
import { errorCode, Failure, messageOf } from '../../platform/failure.ts';
import { isWithin } from '../../platform/pure/paths.ts';
import type { Core } from '../core.ts';
import { stopInstances } from '../instances/stop.ts';
import { taskNameOf } from './facts.ts';
import { findIn, idsFor } from './names.ts';
import { isOpenRow, moveBindsTeam, type Rows } from './rows.ts';

/** The daemon's own. That of whoever runs here has secrets, which a reading could show the team. */
export const PLAIN_ENVIRONMENT = { ...process.env } as Record<string, string>;

export const signedIn = (user: string): Author => ({ kind: 'person', user, signedIn: true });

function authorOf({ kind, name, instance = 'unknown' }: HubAuthor, machine = 'the hub'): Author {
  if (kind === 'signed-in') return signedIn(name);
  if (kind === 'agent') return { kind, instance, agent: name, machine };
  return kind === 'file' ? { kind, name, machine } : { kind: 'person', user: name, machine };
}

/** Never longer than it was given for, however far apart the two clocks are. */
function endOf({ at, until }: Choice & { until?: string }): Moment | undefined {
  return until === undefined ? undefined : later(now(), Date.parse(until) - Math.max(Date.now(), Date.parse(at)));
}

export class Receiver {
  /** Why a hold that the team has does not bind here, by its id. `isLasting` when its name is at fault. */
  readonly unplaced = new Map<string, { why: string; isLasting: boolean }>();
  /** New holds that some gate has yet to confirm. */
  readonly unconfirmed = new Set<PlacedHold>();
  /** Whether some row could not be taken, and may be next time. */
  isBehind = false;
  /** Whether one of those is a change that the hub must not be told is true here. */
  isWithholding = false;
  readonly #core: Core;
  readonly #rows: Rows;

  constructor(core: Core, rows: Rows) {
    this.#core = core;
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
    return findIn(this.#core.ledger.state, this.#core.ledger.state.holds, project, id);
  }

  #moveFor(project: string, id: string): Move | undefined {
    return findIn(this.#core.ledger.state, this.#core.ledger.state.moves, project, id);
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

  /** A full disk must not keep it from binding, and the hub will send it again after a restart. */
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
    const missing = rows.filter((row) => isOpenRow(row) && !this.#holdFor(root, row.id));
    if (missing.length === 0) return compiled;
    // Nothing can act in a clone that is gone. Should it come back, it gets its holds before its first verdict.
    if (!existsSync(root)) {
      this.isBehind = true;
      return compiled;
    }
    const answers = new Map();
    for (const row of missing) {
      const { kind, value, reason, reading } = row;
      const cwd = resolve(root, row.cwd ?? '.');
      try {
        if (!isWithin(cwd, root)) throw new Failure('its folder is outside the project', 'usage');
        if (compiled.length === 0) judge.refreshGrammars();
        const origin = { cwd, root, env: PLAIN_ENVIRONMENT };
        const result = await judge.compile({ kind, value }, origin, {
          withoutExamples: reading !== undefined,
          answers,
        });
        compiled.push([row, { kind, value, cwd, root, reason, compiled: result }]);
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
    for (const [row, placed] of compiled.filter(([{ id }]) => !this.#holdFor(project, id))) {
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
    const { resolution, kind: move, instance, text, options, approach, freeze, at } = row;
    const isUntold = bindsTeam(row) && resolution?.isTeams && resolution.how !== 'stopped' && !row.isTold;
    if (!(isOpenRow(row) || isUntold) || move === 'revoke') return;
    // A move that binds nothing here is only to be read, and one copy will do.
    if (this.#rows.movesHere(row.id, bindsTeam(row) ? [project] : undefined).length > 0) return;
    const named = row.task === undefined ? undefined : history.taskNamed(project, row.task, taskNameOf);
    const { id, sharedAs } = idsFor(state, project, row.id);
    const by = { ...authorOf(row.by), machine: row.machine.name };
    const made = { id, at, instance, move, text, options, approach, freeze, by };
    this.#tighten({ kind: 'hub-move', project, task: named?.id ?? newId(), taskName: row.task, made, sharedAs });
  }

  #changeHold(hold: Hold, row: TeamHold, machine: string): void {
    const { project, placed, choices = [] } = hold;
    const about = { project, hold: placed.id };
    const { released, upheld, pass, lifted } = row;
    if (released) {
      // It stays for as long as what replaces it cannot be placed.
      if (row.replacedBy?.some((id) => this.unplaced.has(id))) return;
      this.#letGo({ kind: 'release', ...about, by: signedIn(released.by), choice: released.id });
      return;
    }
    if (upheld && upheld.at !== hold.upheld?.at && !choices.includes(upheld.at)) {
      const isChosen = row.choice?.at === upheld.at;
      const by: Author = isChosen
        ? signedIn(upheld.by)
        : { kind: 'person', user: upheld.by, machine: 'another machine' };
      this.#tighten({ kind: 'uphold', project, holds: [placed.id], text: upheld.text, by, choice: upheld.at });
    }
    // An attempt is named by its hold, so a grant whose reply was lost is still this hold's.
    const isMine = pass?.takenBy?.id === machine && pass.attempt === placed.id;
    const given = (pass && (isMine || !pass.takenBy) ? pass : undefined) ?? lifted;
    const { fromTeam } = hold;
    const isSpent = fromTeam && !fromTeam.isOffer && fromTeam.id === pass?.id;
    if (fromTeam && fromTeam.id !== given?.id && !isSpent)
      this.#tighten({ kind: 'hub-pass', ...about, pass: fromTeam.id, state: 'gone' });
    if (!given || choices.includes(given.id) || Date.parse(given.until ?? '9999') <= Date.now()) return;
    const extent = { ...about, step: given.step, until: endOf(given), by: signedIn(given.by) };
    if (given === pass) this.#letGo({ kind: 'hub-pass', ...extent, pass: given.id, state: 'offered' });
    else this.#letGo({ kind: 'release', ...extent, once: given.step !== undefined || undefined, choice: given.id });
  }

  async #changeMove(move: Move, row: TeamMove): Promise<void> {
    const { ledger, fleet } = this.#core;
    const { resolution } = row;
    const { project, instance, id } = move.made;
    // A machine's own word ends only what binds nothing here, whatever its row now says of the task.
    const isOnlyRead = isFromElsewhere(move) && !moveBindsTeam(ledger.state, move);
    if (resolution && !move.resolution && (resolution.isTeams || isOnlyRead)) {
      const { how, text, isTeams } = resolution;
      const by: Author = isTeams
        ? signedIn(resolution.by)
        : { kind: 'person', user: resolution.by, machine: row.machine.name };
      if (how === 'stopped') await stopInstances(this.#core, fleet.of(boundInstances(ledger.state, move)), by);
      this.#letGo({ kind: 'resolve', project, instance, moves: [id], how, text, by });
    }
    if (row.isTold && move.resolution && move.told.length === 0)
      ledger.note({ kind: 'delivered', project, instance: '', moves: [id] });
  }
}
