// The loop's side of ai-worker.entry.ts.

import { Failure } from '../../platform/failure.ts';
import { byLines } from '../../platform/lines.ts';
import type { Embedded, EmbeddedEnd } from '../embedded.ts';
import type { Job, Order, Report } from './worker-protocol.ts';

export function endFailure({ endedBy, problem }: EmbeddedEnd): Failure {
  const isMove = endedBy !== undefined && endedBy !== 'stop' && endedBy !== 'fault';
  const cause = problem ?? (endedBy && `by ${endedBy}`);
  return new Failure(
    `agency-hold: this instance has ended${cause ? ` (${cause})` : ''}`,
    isMove ? 'ended-by-move' : 'failed',
  );
}

export class Worker {
  private readonly instance: Embedded;
  private readonly open = new Map<number, { resolve(result: unknown): void; reject(error: unknown): void }>();
  private failure: Failure | undefined;
  private count = 0;

  constructor(instance: Embedded) {
    this.instance = instance;
    instance.stderr.pipe(process.stderr, { end: false });
    instance.stdout.on(
      'data',
      byLines((line) => {
        const report: Report = JSON.parse(line);
        if ('error' in report) this.open.get(report.id)?.reject(new Failure(`agency-hold: ${report.error}`));
        else this.open.get(report.id)?.resolve(report.result);
      }),
    );
    void instance.done.then((end) => {
      this.failure = endFailure(end);
      for (const { reject } of this.open.values()) reject(this.failure);
    });
  }

  async run<Result>(job: Job, signal?: AbortSignal): Promise<Result> {
    if (this.failure) throw this.failure;
    signal?.throwIfAborted();
    const id = ++this.count;
    const cancel = (): void => {
      this.send({ id, cancel: true });
      this.open.get(id)?.reject(signal?.reason);
    };
    signal?.addEventListener('abort', cancel);
    this.send({ id, ...job });
    try {
      return (await new Promise((resolve, reject) => this.open.set(id, { resolve, reject }))) as Result;
    } finally {
      signal?.removeEventListener('abort', cancel);
      this.open.delete(id);
    }
  }

  private send(order: Order): void {
    this.instance.stdin.write(`${JSON.stringify(order)}\n`);
  }
}
