// Judges what is too slow for the daemon's own thread.
import { parentPort } from 'node:worker_threads';
import { loadParser } from '../../parser/load.ts';
import { decide } from '../../policy/decide.ts';
import { createHoldSet } from '../../policy/match/hold-set.ts';
import type { Decision } from '../../policy/types.ts';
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
  const within = (ms: number): Promise<Decision> =>
    withoutBlocking(known, QUERY_PATIENCE_MS, (world) =>
      decide(subject, set, world, { ...options, deadline: performance.now() + ms }),
    );
  const decision = await within(budgetMs);
  // On a busy machine, running out of time alone must not refuse a command.
  const isForTime = decision.timedOut && decision.matches.length > 0 && decision.matches.every(({ remedy }) => remedy);
  parentPort?.postMessage(isForTime ? await within(SECOND_TRY_MS) : decision);
});
