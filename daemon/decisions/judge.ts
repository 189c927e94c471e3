// Gives `examine` time, a thread and git's answers, so that one slow text delays nobody else.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { CompiledHold, HoldSpec } from '../../model/hold.ts';
import type { PlacedHold } from '../../model/records.ts';
import { loadParser } from '../../parser/load.ts';
import { EXIT, Failure, messageOf } from '../../platform/failure.ts';
import type { IndexedHolds } from '../../policy/attempt.ts';
import { examine } from '../../policy/examine.ts';
import { type CompileOptions, compileHold, HoldError } from '../../policy/holds/compile-hold.ts';
import { createHoldSet } from '../../policy/match/hold-set.ts';
import type { Examination, ExamineOptions, HoldOrigin, Subject, World } from '../../policy/types.ts';
import { WorldFailure } from '../../policy/world-failure.ts';
import type { Ledger } from '../journal/ledger.ts';
import { within } from '../pace.ts';
import { Pool } from './pool.ts';
import { type Answers, remembering } from './remembered-world.ts';
import { type GrammarFile, grammarFiles, readGrammars, workingGrammarFiles } from './user-grammars.ts';
import { Witness } from './witness.ts';
import { createWorld } from './world.ts';
import { QUERY_PATIENCE_MS, type QueryReplies, withoutBlocking } from './world-queries.ts';

const INLINE_BUDGET_MS = 25;
/** A first verdict, or one on a busy machine, is often late only once, and a worker takes ten budgets to start. */
const COLD_TRIES = 4;
const INLINE_LENGTH = 65_536;
const WORKER_BUDGET_MS = 600;
const COMPILE_PATIENCE_MS = 15_000;
const FRESH_ADDRESSES_MS = 5000;
const LOOKUP_PATIENCE_MS = 250;
/** The gate gives up on an answer after 5 s. */
const SEARCH_PATIENCE_MS = 3500;

function lengthOf(subject: Subject): number {
  if (subject.layer === 'text') return subject.text.length;
  if (subject.layer === 'message') return JSON.stringify(subject.message).length;
  return subject.layer === 'exec' ? subject.argv.reduce((sum, word) => sum + word.length + 1, 0) : 0;
}

export class Judge {
  readonly witness = new Witness(createWorld());
  readonly world = this.witness.world;
  /** Called when every project's holds may mean something new. */
  onGrammarsChanged: () => void = () => {};
  readonly home: string;
  private readonly lookups = new WeakMap<IndexedHolds, { at: number; done: Promise<void> }>();
  private readonly slow = new Pool(2);
  /** Huge texts have a pool of their own, so that no ordinary one waits. It takes one at a time, for each needs much memory. */
  private readonly huge = new Pool(1);
  private files: GrammarFile[] = [];
  private grammars: ReturnType<typeof readGrammars> = [];

  constructor(home: string, ledger: Ledger) {
    this.home = home;
    try {
      this.refreshGrammars();
    } catch (error) {
      ledger.fault(messageOf(error));
      this.files = workingGrammarFiles(home);
      this.grammars = readGrammars(this.files);
    }
  }

  /** Throws when a grammar file is broken; the last good ones then stay in force. */
  refreshGrammars(): void {
    const files = grammarFiles(this.home);
    if (JSON.stringify(files) === JSON.stringify(this.files)) return;
    this.grammars = readGrammars(files);
    this.files = files;
    this.onGrammarsChanged();
  }

  index(placed: PlacedHold[]): IndexedHolds {
    const holds = placed.map(({ id, compiled }) => ({ id, compiled }));
    const hostnames = [...new Set(holds.flatMap(({ compiled }) => compiled.hostnames))];
    try {
      return { holds, hostnames, set: createHoldSet(holds, this.world, this.grammars) };
    } catch (error) {
      throw error instanceof HoldError ? new Failure(error.message) : error;
    }
  }

  /** For work that may ask git, which `world` itself would keep the daemon's thread waiting for. */
  ask<T>(work: (world: World) => T, patienceMs = COMPILE_PATIENCE_MS, replies?: QueryReplies): Promise<T> {
    return withoutBlocking(this.world, patienceMs, work, replies);
  }

  /** Give the holds of one batch the same `answers`. The hosts of one that `isProposed` are not looked up. */
  async compile(
    spec: HoldSpec,
    origin: HoldOrigin,
    { answers = new Map(), isProposed, ...options }: CompileOptions & { answers?: Answers; isProposed?: boolean } = {},
  ): Promise<CompiledHold> {
    await loadParser();
    try {
      const compiled = await this.ask((world) =>
        compileHold(spec, origin, remembering(world, answers), this.grammars, options),
      );
      if (!isProposed) await this.world.resolveNames(compiled.hostnames);
      return compiled;
    } catch (error) {
      if (error instanceof WorldFailure)
        throw new Failure(`the hold was not placed, because ${error.message}; place it again once that works`);
      throw error instanceof HoldError ? new Failure(error.message, EXIT.usage) : error;
    }
  }

  /** A big folder is searched in slices, between which other instances are answered. */
  async examine(
    holds: IndexedHolds,
    subject: Subject,
    options: ExamineOptions,
    replies?: QueryReplies,
  ): Promise<Examination> {
    const deadline = performance.now() + SEARCH_PATIENCE_MS;
    for (;;) {
      const found = await this.examineOnce(holds, subject, options, replies);
      const isInDoubt = found.doubts.length > 0 || found.matches.some(({ certain }) => !certain);
      if (!isInDoubt || performance.now() > deadline || !holds.set.paths.searchOn()) return found;
      do await nextTurn();
      while (performance.now() < deadline && holds.set.paths.searchOn());
    }
  }

  private async examineOnce(
    indexed: IndexedHolds,
    subject: Subject,
    options: ExamineOptions,
    replies: QueryReplies = new Map(),
  ): Promise<Examination> {
    const { holds, set, hostnames } = indexed;
    await loadParser();
    const isToPort = subject.layer === 'connect' && subject.port !== 0;
    if (hostnames.length > 0 && (isToPort || !this.lookups.has(indexed))) await this.lookUp(indexed);
    const isHuge = lengthOf(subject) > INLINE_LENGTH;
    const pool = isHuge ? this.huge : this.slow;
    for (let tries = 0; !isHuge && tries < (pool.hasIdleWorker ? 1 : COLD_TRIES); tries++) {
      if (tries > 0) await nextTurn();
      const found = await this.ask(
        (world) => examine(subject, set, world, { ...options, deadline: performance.now() + INLINE_BUDGET_MS }),
        QUERY_PATIENCE_MS,
        replies,
      );
      if (!found.timedOut) return found;
    }
    const addresses = Object.fromEntries(hostnames.map((name) => [name, this.world.addresses(name)]));
    return pool.run({ holds, grammars: this.files, addresses, subject, options, budgetMs: WORKER_BUDGET_MS });
  }

  /** A name may have moved since it was held. Only the first lookup is worth a long wait. */
  private lookUp(holds: IndexedHolds): Promise<void> {
    const last = this.lookups.get(holds);
    if (last && performance.now() - last.at < FRESH_ADDRESSES_MS) return last.done;
    const resolving = this.world.resolveNames(holds.hostnames);
    const done = last ? within(LOOKUP_PATIENCE_MS, resolving) : resolving;
    this.lookups.set(holds, { at: performance.now(), done });
    return done;
  }
}
