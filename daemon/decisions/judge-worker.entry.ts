// Judges what is too slow for the daemon's own thread.
import { parentPort } from 'node:worker_threads';
import { loadParser } from '../../parser/load.ts';
import { decide } from '../../policy/decide.ts';
import { createHoldSet } from '../../policy/match/hold-set.ts';
import type { Job } from './pool.ts';
import { readGrammars } from './user-grammars.ts';
import { createWorld } from './world.ts';

const world = createWorld();

parentPort?.on('message', async ({ holds, grammars, addresses, subject, options, budgetMs }: Job) => {
  await loadParser();
  const known = { ...world, addresses: (name: string): string[] => addresses[name] ?? world.addresses(name) };
  const set = createHoldSet(holds, known, readGrammars(grammars));
  parentPort?.postMessage(decide(subject, set, known, { ...options, deadline: performance.now() + budgetMs }));
});
