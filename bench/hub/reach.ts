// From `hold` on one machine until another, on the other hub process, has it in force and says so.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { callHub } from '../../client/hub/http.ts';
import { median, row } from '../measure.ts';
import type { Stage } from '../stage.ts';
import { type HubProcess, joinHubs, type Link, PROJECT, postgresFor, scaled, startHubs } from './cluster.ts';

const MACHINES = scaled(1000);
const HOLDS = scaled(200);
const LONGEST_MS = 120_000;
const PATIENCE_MS = 30_000;
const TARGET_MS = 250;

/** A daemon reports a position only once its journal and its instances' gates have all up to there. */
function confirmation(link: Link, value: string): Promise<number> {
  let wanted = Number.POSITIVE_INFINITY;
  return new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(`\`${value}\` never reached the other machine`)), PATIENCE_MS).unref();
    link.onBytes = (bytes, from) => {
      for (const line of String(bytes).split('\n')) {
        const position = Number(/"position":(\d+)/.exec(line)?.[1]);
        if (from === 'hub' && line.includes(`"${value}"`)) wanted = Math.min(wanted, position);
        else if (from === 'machine' && position >= wanted) resolve(performance.now());
      }
    };
  });
}

/** The sum over these hubs. */
async function metricOf(hubs: HubProcess[], name: string): Promise<number> {
  const texts = await Promise.all(hubs.map(async ({ url }) => (await fetch(`${url}/metrics`)).text()));
  return texts.reduce((sum, text) => sum + Number(new RegExp(`^${name} (\\S+)`, 'm').exec(text)?.[1]), 0);
}

const cpuMsOf = async (hubs: HubProcess[]): Promise<number> =>
  1000 * (await metricOf(hubs, 'process_cpu_seconds_total'));

export async function reach(team: Stage): Promise<void> {
  const hubs = await startHubs(team, await postgresFor(team), 'reach', 2);
  const [first, second] = hubs as [HubProcess, HubProcess];
  const person = first.as(await first.signUp());
  const args = [String(MACHINES), PROJECT, await first.invite('machine', 'crowd', true), first.url, second.url];
  const crowd = fork(join(import.meta.dirname, 'crowd.entry.ts'), args);
  const [isConnected] = await Promise.race([once(crowd, 'message'), once(crowd, 'exit')]);
  // They join last, so each hub writes to them last.
  const joining = Promise.all([joinHubs(team.another(), 'here', [first]), joinHubs(team.another(), 'there', [second])]);
  const [{ stage }, there] = await joining.finally(() => team.atEnd(() => crowd.kill()));
  if (isConnected !== 'connected') throw new Error('the simulated machines could not connect');

  const [inForce, everywhere]: [number[], number[]] = [[], []];
  const [deadline, cpuBefore] = [performance.now() + LONGEST_MS, await cpuMsOf(hubs)];
  while (inForce.length < HOLDS && performance.now() < deadline) {
    const name = `held-${inForce.length}`;
    const value = `mkdir ${name}`;
    const [confirmed, began] = [confirmation(there.link, value), performance.now()];
    const placing = stage.ask('hold', { cwd: stage.cwd, env: stage.env, holds: [{ kind: 'command', value }] });
    inForce.push((await confirmed) - began);
    await there.agent.do(`${value}; mkdir -p free`);
    if (existsSync(join(there.stage.cwd, name)))
      throw new Error(`\`${value}\` ran on a machine that had confirmed its hold`);
    const item = { project: PROJECT, id: (await placing).holds[0]?.id as string };
    while ((await callHub(person, 'GET /v1/coverage', item)).confirmed < MACHINES + 2) {
      if (performance.now() - began > PATIENCE_MS) throw new Error('some machine never confirmed a hold');
      await sleep(50);
    }
    everywhere.push(performance.now() - began);
  }
  const cpuMs = ((await cpuMsOf(hubs)) - cpuBefore) / inForce.length;
  const slow = inForce.toSorted((a, b) => a - b)[Math.ceil(inForce.length * 0.99) - 1] ?? Number.NaN;
  const connected = `${MACHINES.toLocaleString('en')} machines connected`;
  row(
    `a hold in force on another machine, with ${connected}`,
    `${slow.toFixed(0)} ms at the 99th percentile of ${inForce.length} (median ${median(inForce).toFixed(0)} ms)`,
    { text: `≤ ${TARGET_MS} ms`, met: slow <= TARGET_MS },
  );
  row('`hold` can say that all of them have confirmed it', `${median(everywhere).toFixed(0)} ms (median)`);
  row("the hubs' CPU time for one hold, for each machine", `${(cpuMs / (MACHINES + 2)).toFixed(2)} ms`);
  const megabytes = (await metricOf([second], 'process_resident_memory_bytes')) / 2 ** 20;
  row(`a hub's memory, with ${Math.floor(MACHINES / 2)} machines`, `${megabytes.toFixed(0)} MB`);
}
