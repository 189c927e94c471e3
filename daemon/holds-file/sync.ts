// Keeps the journal and each working tree's holds file in step.

import { join } from 'node:path';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { liveInstances, lookUp } from '../../model/state.ts';
import { messageOf } from '../../platform/failure.ts';
import type { Environment } from '../../policy/types.ts';
import { type Adopter, adopt } from './adopt.ts';
import { commitOf, isIgnored, readHoldsAt } from './at-ref.ts';
import { holdFinder } from './find.ts';
import { emptyDocument, type FileHold, HOLDS_FILE } from './format.ts';
import type { HoldsSource } from './parse.ts';
import { withOpenHolds, withReleases } from './publish.ts';
import { fingerprintOf, folderIdentity, readHoldsFile, writeHoldsFile } from './store.ts';

const MAX_IDLE_TREES = 64;
const WRITE_MS = 300;
const DEFAULT_BRANCH = 'refs/remotes/origin/HEAD';

export interface HoldsFilesDeps extends Adopter {
  problem(project: string, message: string): void;
}

interface Tree {
  project: string;
  root: string;
  identity: string | undefined;
  env: Environment;
  /** The holds file's fingerprint when all its entries were last adopted. */
  fingerprint?: string;
  base?: { commit: string; source: HoldsSource | undefined };
  problem?: string;
  /** The problem that the person was last told of. */
  told?: { problem: string; fingerprint: string | undefined };
  unwatch?: Promise<(() => Promise<void>) | undefined>;
}

export class HoldsFiles {
  private readonly deps: HoldsFilesDeps;
  /** By root, the most recently used last. */
  private readonly trees = new Map<string, Tree>();
  private readonly turns = new Map<string, Promise<unknown>>();
  private closed = false;

  constructor(deps: HoldsFilesDeps) {
    this.deps = deps;
  }

  async sync(project: string, root: string, { env, base }: { env: Environment; base?: string }): Promise<void> {
    const tree = this.treeAt(project, root);
    tree.env = env;
    if (base === undefined && isCurrent(tree)) return;
    await this.inTurn(project, async () => {
      if (base !== undefined) await this.takeBase(tree, base);
      await this.takeFile(tree);
    });
  }

  export(project: string, root: string): Promise<{ file: string; holds: number; warnings: string[] }> {
    const { ledger } = this.deps;
    return this.inTurn(project, async () => {
      await this.takeFile(this.treeAt(project, root));
      const earlier = readHoldsFile(root)?.document;
      const marked = withReleases(ledger, project, earlier ?? emptyDocument());
      const { document, warnings } = withOpenHolds(ledger, project, marked);
      if (document !== earlier) writeHoldsFile(root, document);
      if (await isIgnored(root)) warnings.push(`git ignores ${HOLDS_FILE}; commit it with \`git add -f\``);
      const open = document.holds.filter((entry) => !entry.released);
      return { file: join(root, HOLDS_FILE), holds: open.length, warnings };
    });
  }

  /** Call it once the releases are journaled. They stand whatever happens here, so it never throws. */
  recordRelease(project: string, root: string, holdIds: string[]): Promise<string[]> {
    const { ledger } = this.deps;
    return this.inTurn(project, async () => {
      const released = lookUp(ledger.state.holds, holdIds).filter((hold) => hold.released);
      if (released.length === 0) return [];
      const earlier = readHoldsFile(root)?.document ?? emptyDocument();
      const document = withReleases(ledger, project, earlier);
      if (document !== earlier) {
        writeHoldsFile(root, document);
        return [`the release is recorded in ${HOLDS_FILE}; commit that file, so that other clones learn of it`];
      }
      const listed = new Set(earlier.holds.map(holdFinder(ledger, project)));
      if (released.every((hold) => hold.by.kind !== 'file' || listed.has(hold))) return [];
      return [`${HOLDS_FILE} lacks that hold here; to record the release, run \`agency-hold export\` on its branch`];
    }).catch((error) => [
      `released here, but not in the holds file: ${messageOf(error)}; then run \`agency-hold export\``,
    ]);
  }

  problems(project: string): string[] {
    return [...this.trees.values()].flatMap((tree) => (tree.project === project && tree.problem) || []);
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([...this.trees.values()].map((tree) => this.forget(tree)));
    await Promise.all(this.turns.values());
  }

  private treeAt(project: string, root: string): Tree {
    const identity = folderIdentity(root);
    const known = this.trees.get(root);
    // A folder that was deleted and cloned again needs a new watch.
    const isSame = known?.project === project && known.identity === identity;
    const tree: Tree = isSame ? known : { project, root, identity, env: process.env as Environment };
    if (known && !isSame) void this.forget(known);
    this.trees.delete(root);
    this.trees.set(root, tree);
    if (!isSame && !this.closed) {
      tree.unwatch = this.watch(tree);
      const busy = new Set(liveInstances(this.deps.ledger.state).map(({ launch }) => launch.project));
      const idle = [...this.trees.values()].filter((other) => !busy.has(other.project));
      for (const oldest of idle.slice(0, -MAX_IDLE_TREES)) void this.forget(oldest);
    }
    return tree;
  }

  private async watch(tree: Tree): Promise<(() => Promise<void>) | undefined> {
    // The request that brought us here is answered first.
    await nextTurn();
    try {
      return (await import('./watch.ts')).watchHoldsFile(tree.root, () => void this.refresh(tree));
    } catch (error) {
      const problem = `cannot watch ${join(tree.root, HOLDS_FILE)} (${messageOf(error)})`;
      this.deps.problem(tree.project, `${problem}; run \`agency-hold list\` after a pull`);
      return undefined;
    }
  }

  private async forget(tree: Tree): Promise<void> {
    this.trees.delete(tree.root);
    await (await tree.unwatch)?.();
  }

  private async refresh(tree: Tree): Promise<void> {
    const fingerprint = fingerprintOf(tree.root);
    if (this.closed || (fingerprint && [tree.fingerprint, tree.told?.fingerprint].includes(fingerprint))) return;
    const take = (): Promise<void> => this.inTurn(tree.project, () => this.takeFile(tree)).catch(() => {});
    await take();
    if (!tree.problem) return;
    // Git and editors write in place, so half a file is no problem unless it stays.
    await sleep(WRITE_MS, undefined, { ref: false });
    if (this.closed) return;
    await take();
    if (!tree.problem) return;
    if (tree.problem !== tree.told?.problem) this.deps.problem(tree.project, tree.problem);
    tree.told = { problem: tree.problem, fingerprint };
  }

  private async takeFile(tree: Tree): Promise<void> {
    if (isCurrent(tree)) return;
    const { project, root, env } = tree;
    const fingerprint = fingerprintOf(root);
    const mainLine = async (): Promise<FileHold[]> =>
      [tree.base?.source, await readDefaultBranch(root)].flatMap((source) => source?.document.holds ?? []);
    try {
      const source = readHoldsFile(root);
      if (source) await adopt(this.deps, { project, root, env, source, mainLine });
      Object.assign(tree, { fingerprint, problem: undefined, told: undefined });
    } catch (error) {
      Object.assign(tree, { fingerprint: undefined, problem: messageOf(error) });
      throw error;
    }
  }

  private async takeBase(tree: Tree, ref: string): Promise<void> {
    const { project, root, env } = tree;
    const commit = ref === tree.base?.commit ? ref : await commitOf(root, ref);
    if (commit === tree.base?.commit) return;
    const source = await readHoldsAt(root, commit, ref);
    if (source) await adopt(this.deps, { project, root, env, source });
    tree.base = { commit, source };
    // The file may mark as released what has only now become known.
    tree.fingerprint = undefined;
  }

  private inTurn<T>(project: string, work: () => Promise<T>): Promise<T> {
    const result = (this.turns.get(project) ?? Promise.resolve()).then(work);
    const turn: Promise<unknown> = result
      .catch(() => {})
      .then(() => this.turns.get(project) === turn && this.turns.delete(project));
    this.turns.set(project, turn);
    return result;
  }
}

function isCurrent(tree: Tree): boolean {
  return tree.fingerprint !== undefined && tree.fingerprint === fingerprintOf(tree.root);
}

/** The default branch's holds file. If it cannot be read, every open entry binds, which errs on the safe side. */
function readDefaultBranch(root: string): Promise<HoldsSource | undefined> {
  const reading = commitOf(root, DEFAULT_BRANCH).then((commit) => readHoldsAt(root, commit, DEFAULT_BRANCH));
  return reading.catch(() => undefined);
}
