// One connection to a hub, for one project: it takes in each message, makes it true, and only then says so.
import { formatOf } from '../../client/hub/hold-format.ts';
import { callHub } from '../../client/hub/http.ts';
import { HEARTBEAT_MS } from '../../client/hub/limits.ts';
import type { RouteRequest } from '../../client/hub/routes.ts';
import type { SyncMessage, TeamHold } from '../../client/hub/views.ts';
import { isObjection } from '../../model/move-rules.ts';
import { allSteps, untakenSteps } from '../../model/pass.ts';
import type { Hold } from '../../model/state.ts';
import { errorCode, messageOf } from '../../platform/failure.ts';
import type { Receiver } from './inbound.ts';
import { keptHoldsOf } from './kept.ts';
import type { Credentials } from './keys.ts';
import { hubIdOf } from './names.ts';
import { carryOut } from './orders.ts';
import type { Sender } from './outbound.ts';
import { readingOf } from './portable.ts';
import { isOpenRow, type Rows } from './rows.ts';

type Progress = Required<RouteRequest<'POST /v1/applied'>>;

/** Readings and outcomes can be long, and a report must fit in one body. */
const REPLIES_IN_REPORT = 4;
const SOON_MS = 250;

/** Runs `work` one at a time. Calls that come while it runs share the next run. */
function inTurn(work: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> = Promise.resolve();
  let next: Promise<void> | undefined;
  return () => {
    next ??= running.then(() => {
      next = undefined;
      return work();
    });
    running = next;
    return next;
  };
}

export class HubConnection {
  readonly as: Credentials;
  readonly sender: Sender;
  /** Resolves when all that has come is in the journal. */
  journaled: Promise<void> = Promise.resolve();
  /** Resolves when the hub has all that the journal has, or cannot get it now. A full disk keeps the connection. */
  readonly send = inTurn(() =>
    this.sender.send(this.#stop.signal).catch((error: unknown) => {
      if (errorCode(error) !== 'journal-unwritable') this.fail(error);
    }),
  );
  readonly fail = (error: unknown): void => this.#stop.abort(error);
  readonly #report = inTurn(() => this.#tell().catch(this.fail));
  readonly #rows: Rows;
  readonly #receiver: Receiver;
  readonly #stop: AbortController;
  readonly #orders = new Set<string>();
  readonly #outcomes: Progress['outcomes'] = [];
  /** The holds whose reading the hub has been sent. */
  readonly #told = new Set<string>();
  /** The hub's last position that the journal has. */
  #taken = 0;
  /** The hub's last position that every instance here enforces. */
  #applied = 0;
  /** The list of kept holds that the hub was last sent, as JSON. */
  #keptSent: string | undefined;
  #keptCheck: NodeJS.Timeout | undefined;
  #soon: NodeJS.Timeout | undefined;

  constructor(rows: Rows, receiver: Receiver, sender: Sender, stop: AbortController) {
    this.#rows = rows;
    this.#receiver = receiver;
    this.as = sender.as;
    this.#stop = stop;
    this.sender = sender;
    const heartbeat = setInterval(
      () => void this.retry().then(() => Promise.all([this.#confirm(), this.send()])),
      HEARTBEAT_MS,
    );
    stop.signal.addEventListener('abort', () => clearInterval(heartbeat));
    const unsubscribe = rows.core.ledger.subscribe((record) => {
      const isAboutHolds = record.kind === 'hold' || record.kind === 'release' || record.kind === 'move';
      if (isAboutHolds && this.#keptSent !== undefined)
        this.#keptCheck ??= setTimeout(() => {
          this.#keptCheck = undefined;
          if (!stop.signal.aborted && this.#keptNews()) void this.#report();
        }, SOON_MS);
    });
    stop.signal.addEventListener('abort', unsubscribe);
  }

  /**
   * For refusals, whose floods would use up the hub's allowance of requests. The first one goes at once, since the hub
   * gives a pass to the instance that it knows to have been refused.
   */
  sendSoon(): void {
    if (!this.#soon) void this.send();
    this.#soon ??= setTimeout(() => {
      this.#soon = undefined;
      void this.send();
    }, SOON_MS);
  }

  take(message: SyncMessage): Promise<void> {
    return this.#journal(async () => {
      this.#rows.take(message);
      await this.#receiver.take(message.holds, message.moves, this.as.id);
      this.#taken = message.position;
      for (const order of message.orders.filter(({ id }) => !this.#orders.has(id))) {
        this.#orders.add(order.id);
        void carryOut(this.#rows, order).then(async (outcome) => {
          await this.send();
          this.#outcomes.push({ order: order.id, ...outcome });
          await this.#report();
        });
      }
    });
  }

  /** Takes again the rows that could not be taken. */
  retry(): Promise<void> {
    if (!this.#receiver.isBehind) return this.journaled;
    return this.#journal(() => {
      const { holds, moves } = this.#rows;
      Object.assign(this.#receiver, { isBehind: false, isWithholding: false });
      return this.#receiver.take([...holds.values()], [...moves.values()], this.as.id);
    });
  }

  #journal(work: () => Promise<void>): Promise<void> {
    this.journaled = this.journaled.then(work).then(() => {
      void this.#confirm();
      void this.send();
    }, this.fail);
    return this.journaled;
  }

  /** Makes what the journal has taken true in every instance, and then reports how far that has come. */
  async #confirm(): Promise<void> {
    const { fleet, ledger } = this.#rows.core;
    const { unconfirmed } = this.#receiver;
    const [position, holds] = [this.#taken, [...unconfirmed]];
    if (position > this.#applied || holds.length > 0) {
      const unsettled = this.#rows.openHere().moves.filter((move) => !move.report && !isObjection(move));
      const started = fleet.all.filter(({ instance }) => instance.supervisor);
      const enforce = async (): Promise<string[]> => (holds.length > 0 ? (await fleet.enforce(holds)).warnings : []);
      const troubles = await Promise.all([
        enforce(),
        ...unsettled.map((move) => fleet.settle(move).then(() => [])),
        fleet.reconcileAll(started),
      ]).catch((error: unknown) => [[messageOf(error)]]);
      for (const trouble of troubles.flat())
        ledger.fault(`a change came from the hub, but ${trouble}`, { project: this.#rows.clones[0] });
      if (troubles.flat().length === 0) {
        for (const hold of holds) unconfirmed.delete(hold);
        if (!this.#receiver.isWithholding) this.#applied = Math.max(this.#applied, position);
      }
    }
    await this.#report();
  }

  /** Whether the hub gives this machine these steps of the team's pass. An attempt is named by its hold. */
  askForPass(hold: Hold, pass: string, steps: number[]): Promise<{ granted: boolean }> {
    const asked = { project: this.#rows.name, hold: hubIdOf(hold), pass, attempt: hold.placed.id };
    return callHub(this.as, 'POST /v1/pass', { ...asked, steps, stepCount: allSteps(hold).length });
  }

  /** A hub that has forgotten which steps of a pass are taken, as after a restore, would give them out again. */
  async #retakePass(hold: Hold, { pass }: TeamHold): Promise<void> {
    if (!pass || pass.takenBy || hold.fromTeam?.id !== pass.id) return;
    const offered = pass.steps ?? allSteps(hold);
    const untaken = untakenSteps(hold, offered);
    const steps = offered.filter((step) => !untaken.includes(step));
    if (steps.length > 0) await this.askForPass(hold, pass.id, steps);
  }

  /** The holds that stay on this machine, unless the hub has that list. */
  #keptNews(): Progress['kept'] | undefined {
    const kept = keptHoldsOf(this.#rows);
    return JSON.stringify(kept) === this.#keptSent ? undefined : kept;
  }

  /** Reports the applied position, the holds that do not bind here, new readings, and what became of orders. */
  async #tell(): Promise<void> {
    const rows = this.#rows;
    const { clones, name: project, scrubber: scrub } = rows;
    const unplaced: Progress['unplaced'] = {};
    const readings: Progress['readings'] = [];
    for (const row of [...rows.holds.values()].filter(isOpenRow)) {
      const copies = rows.holdsHere(row.id, clones);
      for (const copy of copies) await this.#retakePass(copy, row);
      const why = copies.some(({ released }) => released)
        ? 'it was released there'
        : this.#receiver.unplaced.get(row.id)?.why;
      if (why !== undefined) unplaced[row.id] = scrub.line(why);
      // A name that cannot be read stops nothing, so the team sees the hold as dormant and can repair it.
      if (why !== undefined && !row.reading && this.#receiver.unplaced.get(row.id)?.isLasting)
        readings.push({ hold: row.id, reading: { dormant: true, summary: [], whyDormant: scrub.line(why) } });
      const reading =
        copies[0] && !this.#told.has(row.id) && (row.reading?.dormant ?? true) && readingOf(copies[0], scrub);
      const isNews = reading && !(row.reading && reading.dormant);
      if (isNews && formatOf({ reading }) <= rows.holdFormat) readings.push({ hold: row.id, reading });
    }
    const kept = this.#keptNews();
    if (kept) this.#keptSent = JSON.stringify(kept);
    do {
      const replies = {
        readings: readings.splice(0, REPLIES_IN_REPORT),
        outcomes: this.#outcomes.splice(0, REPLIES_IN_REPORT),
      };
      for (const { hold, reading } of replies.readings) if (!reading.dormant) this.#told.add(hold);
      const report = { project, position: this.#applied, unplaced, kept, ...replies };
      const tell = (what: typeof report): Promise<unknown> =>
        callHub(this.as, 'POST /v1/applied', what, { signal: this.#stop.signal });
      // A reading that a proxy refuses must not cost the connection. It is offered again on the next one.
      await tell(report).catch((error: unknown) => {
        if (report.readings.length === 0) throw error;
        return tell({ ...report, readings: [] });
      });
    } while (readings.length + this.#outcomes.length > 0);
  }
}
