// Asks `decide` about an action once for the actor's own holds, and once for each other project that it acts in or on.

import { basename, dirname } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isWithin } from '../../platform/pure/paths.ts';
import { system } from '../../platform/system.ts';
import { conclude } from '../../policy/decide.ts';
import { treeAround } from '../../policy/effects/worktrees.ts';
import type { StoredHold } from '../../policy/holds/stored-hold.ts';
import { namedPaths } from '../../policy/match/reach.ts';
import type { Decision, Environment, Match, Reached, Subject, Territory } from '../../policy/types.ts';
import type { Book, Judge, JudgeOptions } from '../decisions/judge.ts';
import type { Ledger } from '../journal/ledger.ts';
import { isBeingMade, type Place, repositoryAt } from '../project.ts';
import { type Actor, Books, type Shelf } from './books.ts';
import { withEnclosing } from './listed.ts';
import { Projects } from './projects.ts';
import { placesReached } from './visits.ts';

type Layer<Name extends Subject['layer']> = Extract<Subject, { layer: Name }>;

export interface BindingOptions extends JudgeOptions {
  /** The process that changes a file or connects. */
  pid?: number;
}

/** The gate gives up on an answer after 5 s. */
const SEARCH_PATIENCE_MS = 3500;
const NOWHERE: Territory = { roots: [], places: new Map(), takesUnknown: false };

function joined(first: Decision, second: Decision): Decision {
  const isNew = ({ holdId, recognised }: Match): boolean =>
    !first.matches.some((match) => match.holdId === holdId && match.recognised === recognised);
  const tree = first.matches.length === 0 && second.matches.length > 0 ? second.tree : first.tree;
  const watched = first.watched || second.watched ? [...(first.watched ?? []), ...(second.watched ?? [])] : undefined;
  return conclude([...first.matches, ...second.matches.filter(isNew)], {
    ...first,
    tree,
    watched,
    doubts: [...first.doubts, ...second.doubts],
    timedOut: first.timedOut || second.timedOut,
    neverMatches: first.neverMatches && second.neverMatches,
  });
}

function reachedBy(subject: Subject, decision: Decision, pid: number | undefined): Reached {
  const none = { folders: [], named: [], swept: [], isUnknown: false };
  if (subject.layer === 'text') return decision.reached ?? { ...none, folders: [subject.cwd] };
  if (subject.layer !== 'exec') return pid === undefined ? none : { ...none, folders: [system.linkOf(pid, 'cwd')] };
  const { argv, cwd, env, path } = subject;
  return decision.reached ?? { ...none, folders: [cwd], named: namedPaths([path, ...argv.slice(1)], cwd, env) };
}

function movesWorktree([program = '', ...args]: string[]): boolean {
  const verb = args[args.indexOf('worktree') + 1];
  return basename(program) === 'git' && args.includes('worktree') && (verb === 'remove' || verb === 'move');
}

export class Binding {
  readonly projects: Projects;
  readonly books: Books;
  /** Takes in the holds file of a place that an actor has come to. False if it is too early for that. */
  onVisit: (place: Place, env?: Environment) => Promise<boolean> = async () => true;
  /** Brings the gates in line, after a folder has moved or a worktree has come. */
  onRearranged: () => Promise<unknown> = async () => {};
  /** Settles when the gates know of the last such change. */
  rearranging: Promise<unknown> = Promise.resolve();
  private readonly ledger: Ledger;
  private readonly judge: Judge;
  /** For each book, the programs that it may match. */
  private readonly mayMatch = new WeakMap<Book, Set<string>>();

  constructor(ledger: Ledger, judge: Judge) {
    this.ledger = ledger;
    this.judge = judge;
    this.projects = new Projects(ledger);
    this.books = new Books(ledger, judge, this.projects);
    ledger.subscribe(({ kind }) => kind === 'moved' && this.rearrange());
  }

  /** Looks for what has changed on disk while no instance ran. */
  lookAround(): void {
    this.projects.follow(this.projects.guarded());
    this.renew(this.projects.guarded());
  }

  /** Looks for new worktrees of these projects. */
  renew(projects: Iterable<string>): void {
    if ([...projects].filter((project) => this.books.renewTrees(project)).length > 0) this.rearrange();
  }

  /** The verdict is that of the holds at the moment when it is returned. */
  async decide(actor: Actor, subject: Subject, options: BindingOptions = {}): Promise<Decision> {
    if (subject.layer === 'file' && subject.path.includes('/worktrees/')) this.renew(this.projects.guarded());
    for (;;) {
      const shelf = this.books.shelfOf(actor);
      const { decision, places } = await this.decideOn(shelf, subject, options);
      const { project } = actor;
      const visited = new Map([...places.values()].map((place) => [place.root, place]));
      // A tool's change is judged before any gate could find a holds file on its way.
      if (subject.layer === 'file' && options.pid === undefined) {
        const place = this.projects.placeOf(dirname(subject.path));
        visited.set(place.root, place);
      }
      for (const place of visited.values()) if (place.project !== project) await this.onVisit(place);
      this.renew(
        [...visited.values()].flatMap(({ project, root }) => (this.isKnownTree(project, root) ? [] : project)),
      );
      await this.rearranging;
      if (shelf === this.books.shelfOf(actor)) return decision;
    }
  }

  /** Waits for no gate, so it is safe while one is being told something. */
  async decideOn(
    { own, others }: Shelf,
    subject: Subject,
    { pid, ...options }: BindingOptions,
  ): Promise<{ decision: Decision; places: Map<string, Place> }> {
    let decision = await this.decideBy(own, subject, options);
    const reached = reachedBy(subject, decision, others.size > 0 ? pid : undefined);
    const places = placesReached(reached, this.projects, others.size > 0);
    // The built-in holds have had their say.
    const { inside: _inside, ...plain } = options;
    for (const [project, book] of others) {
      const within = this.territoryOf(project, places);
      const isThere = [...within.places.values()].includes(true);
      const isSwept = reached.swept.some((folder) => within.roots.some((root) => isWithin(root, folder)));
      const isOnIt = subject.layer === 'file' && this.isOnHeldPath(subject, book, within.roots);
      if (isThere || isSwept || isOnIt) {
        // A path in a tree is the project's even where no command has named it.
        for (const root of within.roots) if (!within.places.has(root)) within.places.set(root, true);
        decision = joined(decision, await this.decideBy(book, subject, { ...plain, within }));
      } else if (decision.neverMatches && subject.layer === 'exec') {
        decision = { ...decision, neverMatches: await this.canNeverMatch(book, subject) };
      }
      if (reached.isUnknown) decision = await this.withUnknownPlaces(decision, book, subject, within);
    }
    const matches = decision.matches.filter((match) => !this.isWorktreeUpkeep(match, subject, reached, pid));
    return { decision: matches.length < decision.matches.length ? conclude(matches, decision) : decision, places };
  }

  /** A big folder is searched in slices, between which other instances are answered. */
  private async decideBy(book: Book, subject: Subject, options: JudgeOptions): Promise<Decision> {
    const deadline = performance.now() + SEARCH_PATIENCE_MS;
    for (;;) {
      const decision = await this.judge.decideBy(book, subject, options);
      const isInDoubt = decision.doubts.length > 0 || decision.matches.some(({ certain }) => !certain);
      if (!isInDoubt || performance.now() > deadline || !book.set.paths.searchOn()) return decision;
      do await nextTurn();
      while (performance.now() < deadline && book.set.paths.searchOn());
    }
  }

  private rearrange(): void {
    // The listeners that keep the books have their turn first.
    this.rearranging = Promise.allSettled([this.rearranging]).then(() => this.onRearranged());
  }

  private isKnownTree(project: string, root: string): boolean {
    return project === root || this.books.treesOf(project).includes(root);
  }

  private territoryOf(project: string, reached: Map<string, Place>): Territory {
    const places = new Map<string, boolean>();
    const isIn = new Map<string, boolean>();
    for (const [path, place] of reached) {
      const answer = isIn.get(place.project) ?? withEnclosing(this.ledger.state, place.project).includes(project);
      isIn.set(place.project, answer);
      places.set(place.root, answer).set(path, answer);
    }
    return { roots: this.books.treesOf(project), places, takesUnknown: false };
  }

  /** A path that is held outside its project binds only those who act from within the project. */
  private isOnHeldPath({ path }: Layer<'file'>, { set, holds }: Book, trees: string[]): boolean {
    const isLinked = set.watch.links && (this.judge.world.lstat(path)?.links ?? 0) > 1;
    const paths = holds.flatMap(({ compiled }) => (compiled as Partial<StoredHold>).paths ?? []);
    return paths.some(({ kind, path: held }) => {
      if (treeAround(held, trees) === undefined) return false;
      if (!isWithin(path, held)) return isLinked || isWithin(held, path);
      // A held delete of a folder leaves the work inside the repositories below it free.
      const root = kind === 'removal' ? repositoryAt(dirname(path))?.root : undefined;
      return root === undefined || isWithin(held, root);
    });
  }

  /** The gate may stop asking about a program only if no project's holds could match it. */
  private async canNeverMatch(book: Book, subject: Layer<'exec'>): Promise<boolean> {
    const known = this.mayMatch.get(book) ?? new Set<string>();
    this.mayMatch.set(book, known);
    const key = [subject.file, subject.path, subject.argv[0]].join('\0');
    // Only "it may match" is kept: the gate keeps the other answer, with the file's identity.
    if (known.has(key)) return false;
    const { neverMatches } = await this.decideBy(book, subject, { within: NOWHERE });
    if (!neverMatches) known.add(key);
    return neverMatches;
  }

  /** With no gate behind it, `cd "$repo" && git push` from above a project may be that project's held push. */
  private async withUnknownPlaces(
    decision: Decision,
    book: Book,
    subject: Subject,
    within: Territory,
  ): Promise<Decision> {
    if (subject.layer !== 'text' || subject.mode === 'gate' || decision.verdict === 'held') return decision;
    const below = within.roots.find((root) => isWithin(dirname(root), subject.cwd));
    if (below === undefined) return decision;
    const found = await this.decideBy(book, subject, { within: { ...within, takesUnknown: true } });
    const doubts = found.matches.map(({ holdId, recognised, place }) => ({
      reason: `\`${recognised}\` is held by ${holdId} if it acts in ${below}, and where it acts is unknown`,
      place,
      holdIds: [holdId],
      seenBy: 'later layer' as const,
    }));
    return joined(decision, { ...found, matches: [], doubts: [...found.doubts, ...doubts] });
  }

  /** Making, moving or removing another worktree is not the change to its copy of a path that was held. */
  private isWorktreeUpkeep({ holdId, recognised }: Match, subject: Subject, { swept }: Reached, pid?: number): boolean {
    const hold = this.ledger.state.holds.get(holdId);
    if (hold?.placed.kind !== 'path') return false;
    const others = this.books
      .treesOf(hold.project)
      .filter((tree) => tree !== hold.project && tree !== hold.placed.root);
    if (subject.layer !== 'file')
      return (
        movesWorktree(recognised.split(' ')) && swept.length > 0 && swept.every((folder) => others.includes(folder))
      );
    const tree = treeAround(subject.path, others);
    return tree !== undefined && (isBeingMade(tree) || (pid !== undefined && movesWorktree(system.readArgv(pid))));
  }
}
