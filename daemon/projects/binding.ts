// Gathers what `decide` needs to know of holds and projects, and calls it.

import { dirname } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ProcessId } from '../../model/records.ts';
import { now } from '../../platform/clock.ts';
import type { Attempt, BindingHolds, Decision, Holds, Places } from '../../policy/attempt.ts';
import { decide } from '../../policy/decide.ts';
import type { Environment } from '../../policy/types.ts';
import type { Judge } from '../decisions/judge.ts';
import type { QueryReplies } from '../decisions/world-queries.ts';
import type { Ledger } from '../journal/ledger.ts';
import { isBeingMade, repositoryAt, type WorkingTree } from '../project.ts';
import { type Actor, HoldSets } from './hold-sets.ts';
import { withEnclosing } from './listed.ts';
import { Projects } from './projects.ts';
import { placesReached } from './visits.ts';

export class Binding {
  readonly projects: Projects;
  readonly holdSets: HoldSets;
  /** Takes in the holds file of a place that an actor has come to. False if it is too early for that. */
  onVisit: (place: WorkingTree, env?: Environment) => Promise<boolean> = async () => true;
  /** Brings the gates in line, after a folder has moved or a worktree has come. */
  onRearranged: () => Promise<unknown> = async () => {};
  /** Tells what is known of an instance's process, given it and its ancestors. */
  callerIn: (instance: string, lineage: () => ProcessId[]) => Attempt['caller'] = () => undefined;
  /** Resolves when the gates know of the last such change. */
  rearranging: Promise<unknown> = Promise.resolve();
  private readonly ledger: Ledger;
  private readonly judge: Judge;
  /** Counts the journal's records that could change a decision. */
  private changes = 0;

  constructor(ledger: Ledger, judge: Judge) {
    this.ledger = ledger;
    this.judge = judge;
    this.projects = new Projects(ledger);
    this.holdSets = new HoldSets(ledger, judge, this.projects);
    ledger.subscribe(({ kind }) => {
      if (kind !== 'refusal' && kind !== 'attempt') this.changes++;
      if (kind === 'moved') this.rearrange();
    });
  }

  /** Looks for what has changed on disk while no instance ran. */
  lookAround(): void {
    this.projects.follow(this.projects.guarded());
    this.renew(this.projects.guarded());
  }

  /** Looks for new worktrees of these projects. */
  renew(projects: Iterable<string>): void {
    if ([...projects].filter((project) => this.holdSets.renewTrees(project)).length > 0) this.rearrange();
  }

  /**
   * The decision is that of the moment when it is returned, so journal its `uses` before any other wait. Give the
   * attempts of one request the same `replies`.
   */
  async decide(actor: Actor, attempt: Attempt, replies?: QueryReplies): Promise<Decision> {
    if (actor.instance !== undefined && attempt.lineage)
      attempt.caller = this.callerIn(actor.instance, attempt.lineage);
    // A running process is judged while its gate is being told something, so it must wait for no gate.
    if (attempt.layer === 'running') return this.decideBy(this.holdSets.bindingOn(actor), attempt);
    for (const subject of attempt.layer === 'exec' ? [] : attempt.subjects()) {
      if (subject.layer !== 'file') continue;
      if (subject.path.includes('/worktrees/')) this.renew(this.projects.guarded());
      // A tool's change is judged before any gate could find a holds file on its way.
      if (attempt.layer === 'tool') await this.visit(actor, [this.projects.placeOf(dirname(subject.path))]);
    }
    for (;;) {
      const holds = this.holdSets.bindingOn(actor);
      const decision = await this.decideBy(holds, attempt, actor, replies);
      const { changes } = this;
      // Each decision that uses a pass is returned in a turn of its own, so that two cannot both have the same pass.
      if (decision.uses.length > 0) await nextTurn();
      if (changes === this.changes && holds === this.holdSets.bindingOn(actor)) return decision;
    }
  }

  /** With a `visitor`, the holds files of the places that the attempt reaches are taken in. */
  private decideBy(holds: BindingHolds, attempt: Attempt, visitor?: Actor, replies?: QueryReplies): Promise<Decision> {
    const { judge, ledger } = this;
    const examine: Holds['examine'] = (some, subject, options) => judge.examine(some, subject, options, replies);
    const places: Places = {
      locate: async (reached, withFiles) => {
        const located = placesReached(reached, this.projects, withFiles);
        if (visitor) await this.visit(visitor, [...located.values()]);
        return located;
      },
      withEnclosing: (project) => withEnclosing(ledger.state, project),
      treesOf: (project) => this.holdSets.treesOf(project),
      repositoryAt,
      isBeingMade,
      stateFolder: judge.home,
    };
    const releases = { state: ledger.state, now };
    return decide({ attempt, holds: { ...holds, examine }, releases, places, world: judge.world });
  }

  private async visit(actor: Actor, places: WorkingTree[]): Promise<void> {
    const visited = [...new Map(places.map((place) => [place.root, place])).values()];
    for (const place of visited) if (place.project !== actor.project) await this.onVisit(place);
    const isNewTree = ({ project, root }: WorkingTree): boolean =>
      project !== root && !this.holdSets.treesOf(project).includes(root);
    this.renew(visited.filter(isNewTree).map(({ project }) => project));
    await this.rearranging;
  }

  private rearrange(): void {
    // The wait lets the journal's other listeners renew the hold sets first.
    this.rearranging = Promise.allSettled([this.rearranging]).then(() => this.onRearranged());
  }
}
