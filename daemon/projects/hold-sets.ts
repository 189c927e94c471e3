// Which holds bind whom. A project's holds bind its own instances anywhere, and any other where it acts in the project.

import { concerns } from '../../model/arms.ts';
import type { Hold } from '../../model/state.ts';
import { isWithin } from '../../platform/pure/paths.ts';
import type { BindingHolds, IndexedHolds } from '../../policy/attempt.ts';
import { inEveryTree } from '../../policy/effects/worktrees.ts';
import type { HoldSet } from '../../policy/match/hold-set.ts';
import type { Watch } from '../../policy/types.ts';
import type { Judge } from '../decisions/judge.ts';
import type { Ledger } from '../journal/ledger.ts';
import { worktreesFolderOf } from '../project.ts';
import { allOpenHolds, projectsBoundBy, withEnclosing } from './listed.ts';
import type { Projects } from './projects.ts';
import { readableOrWhole } from './unreadable-holds.ts';

const SEARCH_SLICE_MS = 5;

/** Who acts: an instance, or a person's `check` in a project. */
export interface Actor {
  project: string;
  instance?: string;
}

export class HoldSets {
  private readonly ledger: Ledger;
  private readonly judge: Judge;
  private readonly projects: Projects;
  private readonly byActor = new Map<string, BindingHolds>();
  private readonly trees = new Map<string, string[]>();
  /** Indexed holds, keyed by their ids and trees, so that a change in one project compiles no other's holds again. */
  private readonly indexes = new Map<string, { indexed: IndexedHolds; holds: Hold[] }>();

  constructor(ledger: Ledger, judge: Judge, projects: Projects) {
    this.ledger = ledger;
    this.judge = judge;
    this.projects = projects;
    ledger.subscribe((record) => {
      const places = (record.kind === 'hold' || record.kind === 'move') && record.holds.length > 0;
      if (record.kind === 'moved' || record.kind === 'reread') this.clear();
      if (record.kind === 'end') this.byActor.delete(record.instance);
      if (!places && record.kind !== 'release') return;
      this.byActor.clear();
      for (const [key, { holds }] of this.indexes)
        if (holds.some((hold) => hold.released) || holds[0]?.project === record.project) this.indexes.delete(key);
    });
  }

  clear(): void {
    for (const cache of [this.byActor, this.trees, this.indexes]) cache.clear();
  }

  treesOf(project: string): string[] {
    const trees = this.trees.get(project) ?? this.projects.treesOf(project);
    this.trees.set(project, trees);
    return trees;
  }

  /** Looks at the project's working trees again. True if they have changed. */
  renewTrees(project: string): boolean {
    const known = this.trees.get(project);
    if (!known || known.join('\0') === this.projects.treesOf(project).join('\0')) return false;
    this.trees.delete(project);
    this.byActor.clear();
    return true;
  }

  /** A hold that is lifted for a while, or for one action, is among them, since `decide` applies releases. */
  bindingOn(actor: Actor): BindingHolds {
    const key = actor.instance ?? actor.project;
    const binding = this.byActor.get(key) ?? this.arrange(actor);
    this.byActor.set(key, binding);
    return binding;
  }

  /** The same, as sets: the actor's own, and then each other project's. */
  setsOn(actor: Actor): HoldSet[] {
    const { own, others } = this.bindingOn(actor);
    return [own, ...others.values()].map(({ set }) => set);
  }

  /** The paths whose reading the actor's gate must ask about, written as those of a `Watch`. */
  readsOf(actor: Actor): string[] {
    return this.pathsNear(actor, ({ paths }) => paths.watched('read'));
  }

  /** What the actor's gate must ask about. */
  watchOf(actor: Actor): Watch {
    const { own, others } = this.bindingOn(actor);
    const watches = this.setsOn(actor).map(({ watch }) => watch);
    // Git registers a new worktree in its `worktrees` folder first, so watching that shows the tree before any write in it.
    const registers = allOpenHolds(this.ledger.state)
      .filter(({ placed }) =>
        [placed, ...(placed.compiled.readAs ?? [])].some(({ kind }) => kind === 'path' || kind === 'read'),
      )
      .flatMap(projectsBoundBy);
    const ports = watches.flatMap((watch): (number | 'all')[] => (watch.ports === 'all' ? ['all'] : watch.ports));
    const worktreeFolders = [...new Set(registers)].flatMap((project) => worktreesFolderOf(project) ?? []);
    return {
      execs: watches.some(({ execs }) => execs),
      words: [...new Set(watches.flatMap(({ words }) => words))],
      paths: [...new Set([...this.pathsNear(actor, ({ watch }) => watch.paths), ...worktreeFolders])],
      links: own.set.watch.links || [...others].some(([at, { set }]) => set.watch.links && isWithin(at, actor.project)),
      ports: ports.every((port) => port !== 'all') ? [...new Set(ports)] : 'all',
    };
  }

  /** The names that need a stand-in on PATH where there is no gate. */
  programsOf(actor: Actor): string[] {
    return [...new Set(this.setsOn(actor).flatMap(({ programs }) => programs))];
  }

  private pathsNear(actor: Actor, pathsOf: (set: HoldSet) => string[]): string[] {
    const { own, others } = this.bindingOn(actor);
    // Another project's hold on HOME would have every call asked about.
    const isNear = (path: string, project: string): boolean =>
      isWithin(path, project) || !isWithin(actor.project, path.replace(/\/\/!\(.*/s, ''));
    const foreign = [...others].flatMap(([project, { set }]) => pathsOf(set).filter((path) => isNear(path, project)));
    return [...new Set([...pathsOf(own.set), ...foreign])];
  }

  private arrange({ instance, ...actor }: Actor): BindingHolds {
    const { state } = this.ledger;
    // The folder may have moved since the actor was named.
    const { project, task, root } = (instance === undefined ? undefined : state.instances.get(instance))?.launch ?? {
      project: actor.project,
    };
    const taskOf = (id: string): string | undefined => state.instances.get(id)?.launch.task;
    const home = withEnclosing(state, project);
    const own: Hold[] = [];
    const others = new Map<string, Hold[]>();
    for (const hold of allOpenHolds(state)) {
      if (!concerns(hold.placed, instance)) continue;
      const bound = projectsBoundBy(hold);
      const { by } = hold;
      const isMaker = task !== undefined && by.kind === 'agent' && !by.machine && taskOf(by.instance) === task;
      if (hold.placed.everywhere || isMaker || bound.some((each) => home.includes(each))) own.push(hold);
      else for (const each of bound) others.set(each, others.get(each)?.concat(hold) ?? [hold]);
    }
    return {
      own: this.indexOf(own, undefined, root),
      others: new Map([...others].map(([at, holds]) => [at, this.indexOf(holds, at)])),
    };
  }

  /** An actor's own hold that cannot be read throws. One of the project `other` stops the actor only there. */
  private indexOf(holds: Hold[], other?: string, root?: string): IndexedHolds {
    const actsIn = holds.some(({ placed }) => placed.except) ? root : undefined;
    const readable = holds.map(({ placed, project }) => ({
      project,
      placed: other === undefined ? placed : readableOrWhole(placed, this.treesOf(other)),
    }));
    const isAsStored = readable.every(({ placed }, at) => placed === holds[at]?.placed);
    const trees = [...new Set(holds.map(({ project }) => project))].map((project) => this.treesOf(project));
    const key = JSON.stringify([actsIn, holds.map(({ placed }) => placed.id), trees, isAsStored || other]);
    const indexed =
      this.indexes.get(key)?.indexed ??
      this.judge.index(
        readable.map(({ placed, project }) => ({
          ...placed,
          compiled: inEveryTree(placed.compiled, this.treesOf(project), placed.root, actsIn),
        })),
      );
    indexed.set.paths.sliceMs = SEARCH_SLICE_MS;
    this.indexes.set(key, { indexed, holds });
    return indexed;
  }
}
