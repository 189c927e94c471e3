import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { errorCode } from '../../platform/failure.ts';
import { distFile } from '../../platform/paths.ts';
import type { ActiveHold, Examination, ExamineOptions, Subject } from '../../policy/types.ts';
import { isMemoryHigh } from '../memory.ts';
import type { GrammarFile } from './user-grammars.ts';

const IDLE_MS = 30_000;
/** A worker gives back what a huge text took only by ending. */
const IDLE_WITH_HIGH_MEMORY_MS = 1000;
/** Past its own deadline by this much, a worker is stuck. */
const STUCK_MS = 10_000;

/** V8 would reserve 512 MB of address space for each worker's code, which counts under `ulimit -v`. */
const WORKER = { execArgv: [], resourceLimits: { codeRangeSizeMb: 64 } };

export interface Job {
  holds: ActiveHold[];
  grammars: GrammarFile[];
  addresses: Record<string, string[]>;
  subject: Subject;
  options: ExamineOptions;
  budgetMs: number;
}

/** Threads that start when a slow job comes, and end when none has come for a while. */
export class Pool {
  private readonly idle = new Map<Worker, NodeJS.Timeout>();
  private readonly waiting: (() => void)[] = [];
  private readonly mostWorkers: number;
  private busy = 0;

  constructor(mostWorkers: number) {
    this.mostWorkers = mostWorkers;
  }

  get hasIdleWorker(): boolean {
    return this.idle.size > 0;
  }

  async run(job: Job): Promise<Examination> {
    while (this.busy >= this.mostWorkers) await new Promise<void>((resolve) => this.waiting.push(resolve));
    this.busy++;
    let worker: Worker | undefined;
    try {
      worker = this.take();
      const signal = AbortSignal.timeout(job.budgetMs + STUCK_MS);
      worker.postMessage(job);
      const [found] = await once(worker, 'message', { signal });
      this.rest(worker);
      return found;
    } catch (error) {
      void worker?.terminate();
      throw errorCode(error) === 'ABORT_ERR' ? new Error('judging it took too long') : error;
    } finally {
      this.busy--;
      this.waiting.shift()?.();
    }
  }

  private take(): Worker {
    const [worker] = this.idle.keys();
    if (!worker) return new Worker(distFile('judge-worker.cjs'), WORKER).on('error', () => {});
    clearTimeout(this.idle.get(worker));
    this.idle.delete(worker);
    return worker;
  }

  private rest(worker: Worker): void {
    const retire = (): void => {
      this.idle.delete(worker);
      void worker.terminate();
    };
    this.idle.set(worker, setTimeout(retire, isMemoryHigh() ? IDLE_WITH_HIGH_MEMORY_MS : IDLE_MS));
  }
}
