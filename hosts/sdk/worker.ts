// The loop's side of ai-worker.entry.ts.

import { Failure } from '../../platform/failure.ts';
import { byLines } from '../../platform/lines.ts';
import type { Embedded, EmbeddedEnd } from '../embedded.ts';
import type { Job, JobReply, Order } from './worker-protocol.ts';

export function endFailure({ endedBy, problem }: EmbeddedEnd): Failure {
  const isMove = endedBy !== undefined && endedBy !== 'stop' && endedBy !== 'fault';
  const cause = problem ?? (endedBy && `by ${endedBy}`);
  return new Failure(
    `agency-hold: this instance has ended${cause ? ` (${cause})` : ''}`,
    isMove ? 'ended-by-move' : 'failed',
  );
}

export type RunJob = <Result>(job: Job, signal?: AbortSignal) => Promise<Result>;

export function workerIn({ stdin, stdout, stderr, done }: Embedded): RunJob {
  const open = new Map<number, { resolve(result: unknown): void; reject(error: unknown): void }>();
  let failure: Failure | undefined;
  let count = 0;
  const send = (order: Order): boolean => stdin.write(`${JSON.stringify(order)}\n`);
  const receive = (line: string): void => {
    const reply: JobReply = JSON.parse(line);
    if ('error' in reply) open.get(reply.id)?.reject(new Failure(`agency-hold: ${reply.error}`));
    else open.get(reply.id)?.resolve(reply.result);
  };
  stderr.pipe(process.stderr, { end: false });
  stdout.on('data', byLines(receive));
  void done.then((end) => {
    failure = endFailure(end);
    for (const { reject } of open.values()) reject(failure);
  });
  return async <Result>(job: Job, signal?: AbortSignal): Promise<Result> => {
    if (failure) throw failure;
    signal?.throwIfAborted();
    const id = ++count;
    const cancel = (): void => {
      send({ id, cancel: true });
      open.get(id)?.reject(signal?.reason);
    };
    signal?.addEventListener('abort', cancel);
    send({ id, ...job });
    try {
      return (await new Promise((resolve, reject) => open.set(id, { resolve, reject }))) as Result;
    } finally {
      signal?.removeEventListener('abort', cancel);
      open.delete(id);
    }
  };
}
