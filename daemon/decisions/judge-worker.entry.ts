// Judges what is too slow for the daemon's own thread.
import { parentPort } from 'node:worker_threads';
import { loadParser } from '../../parser/load.ts';
import { examine } from '../../policy/examine.ts';
import { createHoldSet } from '../../policy/match/hold-set.ts';
import type { Examination } from '../../policy/types.ts';
import type { Job } from './pool.ts';
import { readGrammars } from './user-grammars.ts';
import { createWorld } from './world.ts';
import { QUERY_PATIENCE_MS, withoutBlocking } from './world-queries.ts';

const SECOND_TRY_MS = 2500;

const world = createWorld();

parentPort?.on('message', async ({ holds, grammars, addresses, subject, options, budgetMs }: Job) => {
  await loadParser();
  const known = { ...world, addresses: (name: string): string[] => addresses[name] ?? world.addresses(name) };
  const set = createHoldSet(holds, known, readGrammars(grammars));
  const within = (ms: number): Promise<Examination> =>
    withoutBlocking(known, QUERY_PATIENCE_MS, (world) =>
      examine(subject, set, world, { ...options, deadline: performance.now() + ms }),
    );
  const found = await within(budgetMs);
  // On a busy machine, running out of time alone must not refuse a command.
  const isForTime = found.timedOut && found.matches.length > 0 && found.matches.every(({ doubt }) => doubt);
  parentPort?.postMessage(isForTime ? await within(SECOND_TRY_MS) : found);
});
