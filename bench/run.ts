// Usage: npm run bench [-- NAME…]. Prints a Markdown table, of SPEED unless told. Run it on a quiet machine.
import { cpus, release } from 'node:os';
import { cases } from './cases.ts';
import { commands, hook } from './commands.ts';
import { crowd } from './crowd.ts';
import { daemonStart, manyHolds } from './daemon-start.ts';
import { EVERYDAY } from './everyday.ts';
import { execs } from './execs.ts';
import { hosts } from './hosts.ts';
import { catchUp } from './hub/catch-up.ts';
import { outages } from './hub/outages.ts';
import { reach } from './hub/reach.ts';
import { init } from './init.ts';
import { items, library, web } from './items.ts';
import { kills } from './kills.ts';
import { pauses } from './pauses.ts';
import { Stage } from './stage.ts';
import { memory, stalls } from './stalls.ts';
import { terminal } from './terminal.ts';
import { wire } from './wire.ts';
import { churn, reads } from './work.ts';

const SPEED = {
  ...EVERYDAY,
  execs,
  churn,
  reads,
  commands,
  start: daemonStart,
  'many-holds': manyHolds,
  stalls,
  memory,
};
const BY_NAME = {
  hosts,
  init,
  items,
  library,
  web,
  hook,
  terminal,
  crowd,
  pauses,
  kills,
  'hub:reach': reach,
  'hub:catch-up': catchUp,
  'hub-outages': outages,
  cases,
  wire,
};
const BENCHMARKS = new Map(Object.entries({ ...SPEED, ...BY_NAME }));

const given = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SPEED);
/** `everyday` stands for each `everyday:ROW`. */
const isNamed = (name: string, word: string): boolean => name === word || name.startsWith(`${word}:`);
const unknown = given.find((word) => ![...BENCHMARKS.keys()].some((name) => isNamed(name, word)));
if (unknown !== undefined) {
  console.error(`agency-hold: there is no benchmark '${unknown}'; choose from ${[...BENCHMARKS.keys()].join(', ')}`);
  process.exit(2);
}

console.log(`${cpus().length} × ${cpus()[0]?.model}, Linux ${release()}, Node ${process.versions.node}\n`);
console.log('| work | measured | target | floor |\n|---|---|---|---|');
for (const [name, benchmark] of BENCHMARKS) {
  if (!given.some((word) => isNamed(name, word))) continue;
  await Stage.using(benchmark).catch((error: Error) => {
    console.error(`agency-hold: the benchmark '${name}' failed: ${error.message}`);
    process.exitCode = 1;
  });
}
