// Attempts that wait for a person, under holds that ask.
//
// No request waits here for long. After a moment it fails with the code `waits`, and whatever carries the attempt (the
// gate, a hook, the relay, a client) asks again, for as long as its caller is there. So every deadline on the way stays
// as it is, and a yes is only ever taken by a fresh request, which is decided afresh.

import { hash } from 'node:crypto';
import { isAsking } from '../../model/ask.ts';
import type { Author, JournalRecord, ProcessId, RecordOf } from '../../model/records.ts';
import { blockingMoves } from '../../model/standing.ts';
import { type Ask, lookUp } from '../../model/state.ts';
import { Failure } from '../../platform/failure.ts';
import { isAlive, sameProcess } from '../../platform/processes.ts';
import { shortId } from '../../platform/short-id.ts';
import type { Attempt, Decision } from '../../policy/attempt.ts';
import { JOURNALED_LENGTH } from '../decisions/passes.ts';
import { whereaboutsOf } from '../instances/whereabouts.ts';
import type { Ledger } from '../journal/ledger.ts';
import { recorded } from '../masking.ts';
import { type Yes, Yeses, yesTo } from './yeses.ts';

const LONGEST_WAIT_MS = Number(process.env.AGENCY_HOLD_ASK_MS) || 120_000;
/** How long one request waits before it is told to ask again. */
const ROUND_MS = 500;
/** An attempt that has not asked again for this long has been given up. */
const LAPSE_MS = 1500;
/** What carries an attempt waits up to 5 s for a daemon that has gone. */
const RESTART_LAPSE_MS = 6000;
/** A search of PATH, or a sweep through a folder, goes on after a no. It is not asked about until it has had this long a lull. */
const ONE_SWEEP_MS = 1000;
const MOST_WAITING = 100;

export type Ending = Pick<RecordOf<'ask-end'>, 'how' | 'by' | 'text'>;

export interface Asker {
  project: string;
  /** Empty outside every instance. */
  instance: string;
  cwd: string;
  /** The attempt in words. */
  text(decision: Decision): string;
}

/** `ending` is present when the attempt has waited, and is refused for that reason. */
interface Asked {
  decision: Decision;
  ending?: Ending;
  /** Call it when the attempt goes ahead, with no wait after the decision. */
  spend?(): void;
}

interface Wait {
  ask: Ask;
  /** A digest of what the holds found. An attempt that has come to do something else is asked about anew. */
  findings?: string;
  /** The caller, and those above it in its instance. When one of them ends, the attempt has been given up. */
  callers: ProcessId[];
  ending?: Ending;
  lapse: NodeJS.Timeout;
  expiry?: NodeJS.Timeout;
  /** Ends the rounds that are under way. */
  wakers: Set<() => void>;
  onOver?(wentOn: boolean): void;
}

const digest = (facts: unknown): string => hash('sha256', JSON.stringify(facts), 'base64url');

function keyOf({ instance }: Asker, attempt: Attempt): string {
  const caller = attempt.lineage?.()[0];
  return digest([instance, caller?.pid, caller?.start, attempt.subjects()]);
}

export class Desk {
  private readonly ledger: Ledger;
  private readonly isFrozen: (instance: string) => boolean;
  /** By key. One that has ended stays until its attempt has come for the answer. */
  private readonly waits = new Map<string, Wait>();
  private readonly yeses = new Yeses();
  private sweeps: { process: ProcessId; holds: string[]; ending: Ending; atMs: number }[] = [];

  constructor(ledger: Ledger, isFrozen: (instance: string) => boolean) {
    this.ledger = ledger;
    this.isFrozen = isFrozen;
    for (const ask of ledger.state.asks) this.end(this.keep(ask, RESTART_LAPSE_MS), { how: 'interrupted' });
    // A listener must not journal, or the later listeners would hear of two records in the wrong order.
    ledger.subscribe((record) => {
      if (['move', 'hub-move', 'stop', 'end', 'uphold'].includes(record.kind))
        queueMicrotask(() => this.follow(record));
    });
  }

  /** Whether only holds that ask stand in the way. */
  onlyAsks({ refusal, refused, incidental }: Decision): boolean {
    const { holds } = this.ledger.state;
    return (
      (refusal === 'held' || refusal === 'doubt') &&
      !incidental &&
      refused.every(({ holdId }) => isAsking(holds.get(holdId)))
    );
  }

  /** Gives what `decide` gives once a person's answer is counted. Until there is one, it throws a `waits` failure. */
  async decide(asker: Asker, attempt: Attempt, decide: () => Promise<Decision>): Promise<Asked> {
    let decision = await decide();
    const asks = (): boolean => this.onlyAsks(decision) && this.mayAsk(asker.instance);
    if (this.waits.size === 0 && !asks()) return { decision };

    const yeses = asks() ? this.yeses.claim(asker.instance, attempt, decision.refused) : [];
    attempt.answered = ({ placed }) => yeses.flatMap(({ steps }) => steps.get(placed.id) ?? []);
    if (yeses.length > 0) decision = await decide();
    const key = keyOf(asker, attempt);
    const findings = (): string =>
      digest(decision.refused.map(({ holdId, recognised, why }) => [holdId, recognised, why]));
    const wait = this.waits.get(key);
    if (wait && !wait.callers.every(isAlive)) this.end(wait, { how: 'withdrawn' }, true);
    const isSame = asks() && (wait?.findings ?? findings()) === findings();
    if (wait && isSame && !wait.ending) return this.round(wait);
    if (wait) this.forget(wait, { how: decision.refusal ? 'interrupted' : 'withdrawn' });
    if (wait?.ending && isSame && wait.ending.how !== 'released') return this.refuse(attempt, decision, wait.ending);
    if (wait && isSame) {
      yeses.push(yesTo(asker.instance, attempt, decision.refused, lookUp(this.ledger.state.holds, wait.ask.holds)));
      decision = await decide();
      // A move may have come while it was decided.
      if (!this.mayAsk(asker.instance)) for (const { steps } of yeses) steps.clear();
      if (!this.mayAsk(asker.instance)) decision = await decide();
    }
    wait?.onOver?.(!decision.refusal);
    if (!asks()) return { decision, spend: () => this.spend(yeses, attempt, decision) };

    const swept = this.sweepOf(attempt, decision);
    if (swept) return this.refuse(attempt, decision, swept);
    if (this.ledger.state.asks.length >= MOST_WAITING) return { decision };
    return this.round(this.waits.get(key) ?? this.open(asker, attempt, decision, key, findings()));
  }

  /** Journals a person's choice. For a yes, it returns once the attempt has taken it, and throws if it has not. */
  async answer(ask: Ask, how: 'released' | 'upheld', by: Author, text?: string): Promise<void> {
    const wait = this.waits.get(ask.key);
    if (wait?.ask.id !== ask.id || wait.ending) throw new Failure('that attempt waits no longer', 'not-found');
    const { project, instance, id } = ask;
    this.ledger.commit({ kind: 'ask-end', project, instance, ask: id, how, by, text });
    const wentOn = new Promise<boolean>((resolve) => (wait.onOver = resolve));
    this.conclude(wait, { how, by, text });
    if (how === 'released' && !(await wentOn))
      throw new Failure('that attempt did not go on: it was given up, or something else now refuses it');
  }

  private mayAsk(id: string): boolean {
    const { state } = this.ledger;
    const instance = state.instances.get(id);
    if (!instance) return id === '';
    return (
      !instance.launch.unattended && !instance.end && !instance.stopped && blockingMoves(state, instance).length === 0
    );
  }

  private spend(yeses: Yes[], { layer, lastSeen }: Attempt, { uses }: Decision): void {
    this.yeses.spend(yeses, uses, layer === 'effect' || lastSeen?.includes('text') === true);
  }

  private open(asker: Asker, attempt: Attempt, decision: Decision, key: string, findings: string): Wait {
    const { project, instance } = asker;
    const [subject] = attempt.subjects();
    const cwd = (subject && 'cwd' in subject && subject.cwd) || undefined;
    const agent = this.ledger.state.instances.get(instance);
    const ask = this.ledger.commit({
      kind: 'ask',
      project,
      instance,
      holds: [...new Set(decision.refused.map(({ holdId }) => holdId))],
      attempt: recorded(asker.text(decision)),
      recognised: [...new Set(decision.refused.map(({ recognised }) => recorded(recognised, JOURNALED_LENGTH)))],
      cwd: cwd ?? asker.cwd,
      ...(agent && whereaboutsOf(agent, cwd)),
      key,
    });
    const family = attempt.lineage?.() ?? [];
    const shimAt = family.findIndex((each) => sameProcess(each, agent?.launch.shim));
    const callers = family.slice(0, Math.max(1, shimAt));
    const wait = Object.assign(this.keep(ask, ROUND_MS + LAPSE_MS), { findings, callers });
    wait.expiry = setTimeout(() => this.end(wait, { how: 'expired' }), LONGEST_WAIT_MS).unref();
    return wait;
  }

  private keep(ask: Ask, lapseMs: number): Wait {
    const lapse = setTimeout(() => {
      if (this.isFrozen(ask.instance)) return void lapse.refresh();
      this.forget(wait, { how: 'withdrawn' });
      wait.onOver?.(false);
    }, lapseMs).unref();
    const wait: Wait = { ask, callers: [], lapse, wakers: new Set() };
    this.waits.set(ask.key, wait);
    return wait;
  }

  private async round(wait: Wait): Promise<never> {
    wait.lapse.refresh();
    await new Promise<void>((resolve) => {
      wait.wakers.add(resolve);
      setTimeout(() => wait.wakers.delete(resolve) && resolve(), ROUND_MS);
    });
    if (!wait.callers.every(isAlive)) this.end(wait, { how: 'withdrawn' });
    const id = shortId(wait.ask.id);
    throw new Failure(
      `this waits for a person, who can run \`agency-hold release ${id}\` or \`agency-hold uphold ${id}\``,
      'waits',
    );
  }

  private conclude(wait: Wait, ending: Ending): void {
    wait.ending = ending;
    clearTimeout(wait.expiry);
    for (const wake of wait.wakers) wake();
  }

  /** With `undoesYes`, it also takes the place of a yes that the attempt has not taken. */
  private end(wait: Wait, ending: Ending, undoesYes = false): void {
    const { project, instance, id } = wait.ask;
    if (!wait.ending) this.ledger.note({ kind: 'ask-end', project, instance, ask: id, ...ending });
    if (!wait.ending || (undoesYes && wait.ending.how === 'released')) this.conclude(wait, ending);
  }

  private forget(wait: Wait, ending: Ending): void {
    this.end(wait, ending);
    clearTimeout(wait.lapse);
    this.waits.delete(wait.ask.key);
    if (wait.ending?.how !== 'released') wait.onOver?.(false);
  }

  /** A move or a stop ends its instances' waits and yeses, and the upholding of a hold those that it concerns. */
  private follow(record: JournalRecord): void {
    const upheld = record.kind === 'uphold' ? record : undefined;
    const isUpheld = (holds: string[]): boolean => holds.some((id) => upheld?.holds.includes(id));
    for (const wait of this.waits.values())
      if (isUpheld(wait.ask.holds)) this.end(wait, { how: 'upheld', by: upheld?.by, text: upheld?.text }, true);
      else if (!this.mayAsk(wait.ask.instance)) this.end(wait, { how: 'interrupted' }, true);
    this.yeses.withdraw(({ instance, steps }) => !this.mayAsk(instance) || isUpheld([...steps.keys()]));
  }

  private refuse(attempt: Attempt, decision: Decision, ending: Ending): Asked {
    const process = attempt.lineage?.()[0];
    // Each request of a library, and each redirect of a shell, is an attempt of its own.
    if (process && !attempt.isOneRequest && attempt.reach?.() !== 'redirect') {
      const [holds, atMs] = [decision.refused.map(({ holdId }) => holdId), performance.now()];
      const others = this.sweeps.filter(
        (each) => atMs - each.atMs < ONE_SWEEP_MS && !sameProcess(each.process, process),
      );
      this.sweeps = [...others, { process, holds, ending, atMs }];
    }
    return { decision, ending };
  }

  private sweepOf(attempt: Attempt, { refused }: Decision): Ending | undefined {
    const sweep = this.sweeps.find(({ process }) => sameProcess(process, attempt.lineage?.()[0]));
    if (!sweep || performance.now() - sweep.atMs > ONE_SWEEP_MS) return undefined;
    return refused.some(({ holdId }) => sweep.holds.includes(holdId)) ? sweep.ending : undefined;
  }
}
