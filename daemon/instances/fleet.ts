// All live instances. It makes the journal's state true in them, and notices when one has lost a supervisor.

import { EventEmitter } from 'node:events';
import type { InstanceEvent } from '../../client/protocol.ts';
import type { CommandView } from '../../client/views.ts';
import { asksOf } from '../../model/ask.ts';
import { isTransition } from '../../model/move-rules.ts';
import type { EndFacts, JournalRecord, PlacedHold, StopReport } from '../../model/records.ts';
import {
  blockingMoves,
  boundInstances,
  demandOf,
  endingOf,
  freezingOf,
  isOpenFor,
  stateOf,
} from '../../model/standing.ts';
import { type Instance, liveInstances, type Move, movesOf, type State } from '../../model/state.ts';
import { BOOT } from '../../platform/clock.ts';
import { Failure, messageOf } from '../../platform/failure.ts';
import { isAlive, readProcess } from '../../platform/processes.ts';
import { shortId } from '../../platform/short-id.ts';
import { Desk } from '../asks/desk.ts';
import type { Judge } from '../decisions/judge.ts';
import type { Ledger } from '../journal/ledger.ts';
import type { Binding } from '../projects/binding.ts';
import { askItem, instanceView, moveItem } from '../requests/views.ts';
import { runningRelay } from '../wire/relays.ts';
import { moveName, processLines } from '../words/phrases.ts';
import { announce } from './announce.ts';
import { backendOf } from './backend.ts';
import { type Enforcer, merged, processView } from './enforcer.ts';
import { readGitState } from './git-state.ts';
import { applyPolicy, awaitStandIns, listWork, meetDemand, stopHeldWork, thawIfDue } from './stopping.ts';
import { type Services, Supervision } from './supervision.ts';
import { Traces } from './traces.ts';

const END_PATIENCE_MS = 10_000;
const GUARD_DELAY_MS = 20;

type TreeWork = (supervision: Supervision, enforcer: Enforcer) => Promise<unknown>;

export class Fleet implements Services {
  readonly home: string;
  readonly ledger: Ledger;
  private readonly state: State;
  readonly judge: Judge;
  readonly binding: Binding;
  readonly desk: Desk;
  readonly traces: Traces;
  readonly hostProfile: Services['hostProfile'];
  readonly live = new Map<string, Supervision>();
  readonly commands = new EventEmitter<{ command: [CommandView] }>().setMaxListeners(0);
  /** When a gate was last found dead, by `performance.now()`. */
  lastGateDeath = -1;
  takeOffers: Services['takeOffers'] = async () => false;
  private readonly settling = new Map<Move, Promise<void>>();
  private guardTimer: NodeJS.Timeout | undefined;

  constructor(home: string, ledger: Ledger, judge: Judge, binding: Binding, hostProfile: Services['hostProfile']) {
    this.hostProfile = hostProfile;
    this.home = home;
    this.ledger = ledger;
    this.state = ledger.state;
    this.judge = judge;
    this.binding = binding;
    this.desk = new Desk(ledger, (instance) => this.live.get(instance)?.frozen === true);
    this.traces = new Traces(home, ledger.state);
    for (const instance of liveInstances(ledger.state)) this.supervise(instance, false);
    ledger.subscribe((record) => this.follow(record));
    judge.onGrammarsChanged = () => {
      binding.holdSets.clear();
      void this.reconcileAll(this.all, true);
    };
    binding.onRearranged = () => this.renewPolicies(true);
    for (const each of this.live.values()) {
      const { launch, supervisor } = each.instance;
      if (!each.backend.hasGate && supervisor && launch.boot === BOOT) this.superviseWithoutGate(each);
    }
  }

  get all(): Supervision[] {
    return [...this.live.values()];
  }

  guarded(): number[] {
    const supervisors = this.all.flatMap((each) =>
      [each.instance.launch.shim, each.gate ?? [], runningRelay(each) ?? []].flat(),
    );
    return [process.pid, ...supervisors.map(({ pid }) => pid)];
  }

  /** The live ones among these. */
  of(instances: Iterable<Instance>): Supervision[] {
    return [...instances].flatMap(({ id }) => this.live.get(id) ?? []);
  }

  inProject(project: string): Supervision[] {
    return this.all.filter(({ where }) => where.project === project);
  }

  /** What an instance's shim is told whenever its state may have changed. */
  event(instance: Instance): InstanceEvent {
    const { state } = this;
    const pending = movesOf(state, instance.launch.task).filter(
      (move) => state.openMoves.has(move.made.id) && (move.report || !isTransition(move)),
    );
    return {
      event: 'instance',
      instance: instanceView(this.state, instance),
      pending: [
        ...pending.map((move) => moveItem(state, move)),
        ...asksOf(state, instance.id).map((ask) => askItem(state, ask)),
      ],
      programs: backendOf(instance).seesEveryExec ? [] : this.binding.holdSets.programsOf(instance.launch),
      untold: this.live.get(instance.id)?.host.news.untold(),
      inputLocked: state.wellness.inputLock && isOpenFor(this.state, instance, 'revoke'),
    };
  }

  /** Brings one instance in line with the state, after a change that needs no report. */
  async reconcile(supervision: Supervision, afresh = false): Promise<void> {
    await supervision.exclusively(async (enforcer) => {
      await applyPolicy(supervision, enforcer, afresh);
      const unsettled = blockingMoves(this.state, supervision.instance).some((move) => !move.report);
      if (endingOf(this.state, supervision.instance) && (supervision.instance.stopped || !unsettled))
        await enforcer.end();
      else await thawIfDue(supervision, enforcer);
    });
  }

  /** Waits for each instance, and returns a warning for each that could not be reached. */
  async confirm(supervisions: Supervision[], work: (supervision: Supervision) => Promise<unknown>): Promise<string[]> {
    const warn = async (each: Supervision): Promise<string[]> => {
      try {
        await work(each);
      } catch (error) {
        const { id, end } = each.instance;
        if (!end) return [`instance ${shortId(id)} has not confirmed it: ${messageOf(error)}`];
      }
      return [];
    };
    return (await Promise.all(supervisions.map(warn))).flat();
  }

  /** The same, for work that needs each instance's tree to itself. */
  confirmInTrees(supervisions: Supervision[], work: TreeWork): Promise<string[]> {
    return this.confirm(supervisions, (each) => each.exclusively((enforcer) => work(each, enforcer)));
  }

  reconcileAll(supervisions: Supervision[], afresh = false): Promise<string[]> {
    return this.confirm(supervisions, (each) => this.reconcile(each, afresh));
  }

  /** Puts new holds in force in every instance, since any may come to act in their project. */
  async enforce(holds: PlacedHold[], callers: number[] = []): Promise<{ report: StopReport; warnings: string[] }> {
    // An agent that has no supervisor yet starts under the newest policy.
    const started = this.all.filter(({ instance }) => instance.supervisor);
    // A weaker arm's hold stops nothing that is under way.
    const added = this.judge.index(started.length > 0 ? holds.filter(({ arm }) => !arm) : []);
    const reports: StopReport[] = [];
    const warnings = await this.confirmInTrees(started, async (each, enforcer) => {
      await applyPolicy(each, enforcer, true);
      if (!each.backend.seesEveryExec) await awaitStandIns(each, added.set.programs);
      const report = await stopHeldWork(each, enforcer, added, callers);
      reports.push(report);
      if (report.killed.length === 0 || callers.length > 0) return;
      const heading = 'A new hold (agency-hold list) killed these, which were doing what it holds:';
      each.tellAgentLater(processLines(heading, report.killed).join('\n'));
    });
    return { report: merged(reports), warnings };
  }

  /** Resolves once the move is true in every instance that it binds, and journaled as such. */
  settle(move: Move, callers: number[] = []): Promise<void> {
    const settling = this.settling.get(move) ?? this.makeTrue(move, callers).finally(() => this.settling.delete(move));
    this.settling.set(move, settling);
    return settling;
  }

  /** Picks up where an earlier daemon, or an earlier connection to this gate, left off. */
  async takeOver(supervision: Supervision): Promise<void> {
    const { instance } = supervision;
    await this.confirm([supervision], async () => {
      await supervision.exclusively(async (enforcer) => {
        await applyPolicy(supervision, enforcer);
        const moves = blockingMoves(this.state, instance).filter((move) => move.report);
        if (moves.some((move) => move.made.move === 'pause') && !supervision.frozen)
          await meetDemand(supervision, enforcer, freezingOf(this.state, instance), []);
        else if (moves.length > 0 && moves.every((move) => demandOf(move, instance) === 'list'))
          await listWork(supervision, enforcer, []);
      });
      for (const move of blockingMoves(this.state, instance)) if (!move.report) await this.settle(move);
      await this.reconcile(supervision);
    });
  }

  /** Makes the daemon itself the one that acts on the instance's processes. */
  superviseWithoutGate(supervision: Supervision): void {
    const { instance } = supervision;
    if (instance.supervisor) supervision.setAgent(instance.supervisor.pid);
    // There is no gate to recall what an earlier daemon stopped.
    supervision.frozen = readProcess(instance.supervisor?.pid ?? 0)?.state === 'T';
    supervision.setEnforcer(supervision.looseTree);
    void this.takeOver(supervision);
  }

  recordEnd(supervision: Supervision, facts: EndFacts): void {
    const { instance, where } = supervision;
    if (instance.end) return;
    supervision.commands.flush();
    const endedBy = endingOf(this.state, instance) ?? (facts.fault ? 'fault' : undefined);
    this.ledger.note({ kind: 'end', ...where, ...facts, endedBy });
    for (const move of movesOf(this.state, instance.launch.task))
      if (!move.report && !move.resolution && isTransition(move)) this.settle(move).catch(() => {});
  }

  /** Ends what is left of an instance that has no gate, and returns what that was. */
  killLeftovers(supervision: Supervision): Promise<EndFacts['leftovers']> {
    const kill = async (): Promise<EndFacts['leftovers']> => {
      const tree = await supervision.looseTree.freeze();
      if (tree.length > 0) await supervision.looseTree.kill(tree);
      return tree.map(processView);
    };
    if (!supervision.leftovers && supervision.backend.hasGate) this.lastGateDeath = performance.now();
    supervision.leftovers ??= kill();
    return supervision.leftovers;
  }

  /** Kills what is left of each instance whose gate or shim has died, and records its end unless the shim will. */
  async endAbandoned(): Promise<void> {
    const check = async (each: Supervision): Promise<void> => {
      const { gate } = each;
      const { launch } = each.instance;
      if (launch.boot !== BOOT) return this.recordEnd(each, { leftovers: [], fault: 'the machine was restarted' });
      if (gate && isAlive(gate)) return;
      // A live shim reports the end itself, with what it knows of the cause.
      const shimLives = isAlive(launch.shim);
      const leftovers = gate || !shimLives ? await this.killLeftovers(each) : [];
      if (!shimLives) this.recordEnd(each, { leftovers, fault: 'its shim died' });
    };
    const report = (error: unknown): void => this.ledger.fault(messageOf(error));
    await Promise.all(this.all.map((each) => check(each).catch(report)));
  }

  /** Anyone outside can continue a frozen process, as a shell's `fg` does, and `paused` must stay true. */
  refreezeWoken(): Promise<unknown> {
    const isAwake = ({ instance, roles }: Supervision): boolean => {
      const agent =
        stateOf(this.state, instance) === 'paused' && roles.agent ? readProcess(roles.agent.pid) : undefined;
      return agent?.state === 'R' || agent?.state === 'S';
    };
    return this.confirmInTrees(this.all.filter(isAwake), async (each, enforcer) => {
      if (!isAwake(each)) return;
      await meetDemand(each, enforcer, freezingOf(this.state, each.instance), []);
      each.fault('something outside the instance woke the paused agent; it did no new work, and is frozen again');
    });
  }

  private async makeTrue(move: Move, callers: number[]): Promise<void> {
    const bound = this.of(boundInstances(this.state, move));
    const reports: StopReport[] = [];
    const troubles = await this.confirmInTrees(bound, async (each, enforcer) => {
      await applyPolicy(each, enforcer);
      if (!move.resolution) reports.push(await meetDemand(each, enforcer, demandOf(move, each.instance), callers));
    });
    if (troubles.length > 0) {
      const message = `${moveName(move)} is recorded, but it is not yet true: ${troubles.join('; ')}; \`agency-hold stop\` ends that instance`;
      this.ledger.fault(message, { project: move.made.project });
      throw new Failure(message, 'unconfirmed');
    }
    const { project, instance, id } = move.made;
    const mover = this.state.instances.get(instance);
    const git = mover && demandOf(move, mover) === 'end' ? await readGitState(mover.launch.root) : undefined;
    this.ledger.note({ kind: 'settle', project, instance, move: id, report: merged(reports), git });
    const ending = bound.filter((each) => endingOf(this.state, each.instance));
    await this.reconcileAll(bound);
    await Promise.all(ending.map((each) => each.until(() => each.instance.end, END_PATIENCE_MS)));
  }

  private supervise(instance: Instance, isNew: boolean): void {
    this.live.set(instance.id, new Supervision(instance, this));
    this.traces.follow(instance, isNew);
  }

  private follow(record: JournalRecord): void {
    const launched = record.kind === 'launch' && this.state.instances.get(record.instance);
    if (launched) this.supervise(launched, true);
    announce(record, this.all, (each) => this.event(each));
    const ended = record.kind === 'end' && this.live.get(record.instance);
    if (ended) {
      this.live.delete(record.instance);
      this.traces.end(ended.instance, ended.detached);
      ended.changed();
    }
    if (ended || record.kind === 'start') this.guardTimer ??= setTimeout(() => this.renewGuards(), GUARD_DELAY_MS);
  }

  /** Every gate refuses signals to all live shims and gates, so each start and end changes every gate's policy. */
  private renewGuards(): void {
    this.guardTimer = undefined;
    void this.renewPolicies();
  }

  renewPolicies(afresh = false): Promise<string[]> {
    const connected = this.all.filter(({ enforcer }) => enforcer);
    return this.confirmInTrees(connected, (each, enforcer) => applyPolicy(each, enforcer, afresh));
  }
}
