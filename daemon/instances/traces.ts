// What a run leaves outside the journal: changed files, and work that goes on elsewhere. It is kept in the instance's
// folder. The agent never waits for git, and a short run without a terminal starts none unless it is seen to write.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ChangedFiles, FilesUnknown, RunSummary } from '../../client/views.ts';
import { type Instance, movesBy, type State } from '../../model/state.ts';
import { errorCode } from '../../platform/failure.ts';
import { instanceFolder } from '../../platform/paths.ts';
import { orElse } from '../../platform/system/facts.ts';
import { within } from '../pace.ts';
import { repositoryAt } from '../project.ts';
import { moveView } from '../requests/views.ts';
import { type Baseline, changesSince, takeBaseline } from './changed-files.ts';

/** A real agent needs longer than this to make its first edit, so the baseline can leave the launch alone. */
const BASELINE_DELAY_MS = 1000;

interface Stored {
  v: 1;
  baseline?: Baseline | FilesUnknown;
  files?: RunSummary['files'];
  sharedWith: string[];
  handedOff: string[];
  containers: string[];
}

function whyUnknown(error: unknown): FilesUnknown {
  if ((error as { killed?: boolean }).killed) return { unknown: 'too-slow' };
  return { unknown: errorCode(error) === 'ENOENT' ? 'no-git' : 'git-failed' };
}

/** What one instance has left. */
class Trace {
  readonly instance: Instance;
  readonly stored: Stored;
  /** Whether the agent may have changed the working tree. Only a gate that sees effects can say that it has not. */
  mayHaveChanged: boolean;
  private readonly file: string;
  private baseline: Promise<Baseline | FilesUnknown> | undefined;
  private ending: Promise<RunSummary['files']> | undefined;
  private timer: NodeJS.Timeout | undefined;
  /** Whether the agent may have changed something before git had listed the baseline. */
  private isLate: boolean;

  /** `isNew` is false for an instance that an earlier daemon launched, or that has ended. */
  constructor(home: string, instance: Instance, isNew: boolean) {
    this.instance = instance;
    this.file = join(instanceFolder(home, instance.id), 'traces.json');
    const empty: Stored = { v: 1, sharedWith: [], handedOff: [], containers: [] };
    this.stored = isNew ? empty : orElse(empty, () => ({ ...empty, ...JSON.parse(readFileSync(this.file, 'utf8')) }));
    this.mayHaveChanged = !isNew || !instance.launch.effects;
    this.isLate = this.mayHaveChanged;
    if (this.stored.baseline) this.baseline = Promise.resolve(this.stored.baseline);
    else if (!instance.end) this.timer = setTimeout(() => this.begin(), BASELINE_DELAY_MS).unref();
  }

  /** Without the file, `show` says that the changes are not recorded. */
  save(): void {
    orElse(undefined, () => writeFileSync(this.file, JSON.stringify(this.stored), { mode: 0o600 }));
  }

  /** Git starts once the launch has been answered. */
  beginAtLaunch(): void {
    this.isLate = false;
    setImmediate(() => this.begin());
  }

  /** The agent's first change to the working tree is under way. */
  noteChange(): void {
    this.isLate = true;
    this.mayHaveChanged = true;
    setImmediate(() => this.begin());
  }

  end(): Promise<RunSummary['files']> {
    clearTimeout(this.timer);
    this.ending ??= this.compare().then((files) => {
      Object.assign(this.stored, { files, baseline: undefined });
      this.save();
      return files;
    });
    return this.ending;
  }

  /** The files that the run changed, or has changed so far. */
  async files(): Promise<RunSummary['files']> {
    if (!this.instance.end) return this.compare();
    return this.ending ?? this.stored.files ?? { unknown: 'not-recorded' };
  }

  private begin(): Promise<Baseline | FilesUnknown> {
    const { root, at } = this.instance.launch;
    const take = async (): Promise<Baseline | FilesUnknown> => {
      if (!repositoryAt(root)) return { unknown: 'no-repository' };
      const baseline = await takeBaseline(root, Date.parse(at), () => !this.mayHaveChanged);
      return this.isLate ? { ...baseline, isRough: true } : baseline;
    };
    this.baseline ??= take()
      .catch(whyUnknown)
      .then((baseline) => {
        if (this.stored.files) return baseline;
        this.stored.baseline = baseline;
        this.save();
        return baseline;
      });
    return this.baseline;
  }

  private async compare(): Promise<ChangedFiles | FilesUnknown> {
    const { launch, end } = this.instance;
    const isShort = (end ? Date.parse(end.at) : Date.now()) - Date.parse(launch.at) < BASELINE_DELAY_MS;
    if (!this.mayHaveChanged && (isShort || !this.baseline)) return { count: 0, listed: [] };
    if (end && !this.baseline && !launch.effects) return { unknown: 'not-recorded' };
    const baseline = await this.begin();
    if ('unknown' in baseline) return baseline;
    return changesSince(launch.root, baseline, Date.parse(launch.at), end && Date.parse(end.at)).catch(whyUnknown);
  }
}

export class Traces {
  private readonly home: string;
  private readonly state: State;
  /** Of the live instances, and of those whose files are still being compared. */
  private readonly open = new Map<string, Trace>();
  /** An instance's shim asks for its summary a moment after the end. */
  private readonly ended = new WeakMap<Instance, Trace>();

  constructor(home: string, state: State) {
    this.home = home;
    this.state = state;
  }

  follow(instance: Instance, isNew: boolean): void {
    const trace = new Trace(this.home, instance, isNew);
    for (const other of isNew ? this.open.values() : []) {
      if (other.instance.end || other.instance.launch.root !== instance.launch.root) continue;
      trace.stored.sharedWith.push(other.instance.id);
      other.stored.sharedWith.push(instance.id);
    }
    this.open.set(instance.id, trace);
  }

  of(instance: Instance): Trace {
    return this.open.get(instance.id) ?? this.ended.get(instance) ?? new Trace(this.home, instance, false);
  }

  /** `handedOff` are the commands that left work with an outside service. */
  end(instance: Instance, handedOff: string[]): void {
    const trace = this.of(instance);
    trace.stored.handedOff = handedOff;
    this.ended.set(instance, trace);
    void trace.end().then(() => this.open.delete(instance.id));
  }

  /** Waits for git no longer than `patienceMs`. */
  async summaryOf(instance: Instance, patienceMs: number): Promise<RunSummary> {
    const trace = this.of(instance);
    const files = (await within(patienceMs, trace.files())) ?? { unknown: 'pending' };
    const { sharedWith, handedOff, containers } = trace.stored;
    const open = movesBy(this.state, instance).filter(({ made }) => this.state.openMoves.has(made.id));
    return {
      files,
      sharedWith,
      refusals: instance.refusals,
      refused: instance.refused ?? [],
      openMoves: open.map((move) => moveView(this.state, move)),
      handedOff: [...new Set([...handedOff, ...(instance.handOffs ?? [])])],
      containers,
    };
  }
}
