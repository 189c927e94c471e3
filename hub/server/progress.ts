import { setTimeout as sleep } from 'node:timers/promises';
import { noteProgress, type Progress } from '../store/members.ts';
import type { Db } from '../store/tables.ts';

const GATHER_MS = 20;

/** Gathers machines' reports, and writes one batch at a time. */
export class ProgressQueue {
  readonly #db: Db;
  #next: { reports: Map<string, Progress>; written: Promise<void> } | undefined;
  #last: Promise<unknown> = Promise.resolve();

  constructor(db: Db) {
    this.#db = db;
  }

  /** Resolves once the report is in the database. */
  add(report: Progress): Promise<void> {
    if (!this.#next) {
      const reports = new Map<string, Progress>();
      const written = Promise.all([this.#last, sleep(GATHER_MS)]).then(() => {
        this.#next = undefined;
        return noteProgress(this.#db, [...reports.values()]);
      });
      this.#next = { reports, written };
      this.#last = written.catch(() => {});
    }
    const key = `${report.project} ${report.machine}`;
    const earlier = this.#next.reports.get(key);
    this.#next.reports.set(key, {
      ...report,
      applied: report.applied ?? earlier?.applied,
      unplaced: report.unplaced ?? earlier?.unplaced,
    });
    return this.#next.written;
  }

  /** Resolves when nothing is left to write. */
  async drained(): Promise<void> {
    await this.#last;
  }
}
