// Each round breaks something, while a hold is placed and three agents race for a single pass. The remote is the judge.
// It counts and does not time, so the machine need not be quiet. `HUB_BENCH_SEED` chooses other faults.
import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { callHub, type HubAddress } from '../../client/hub/http.ts';
import { row } from '../measure.ts';
import type { Stage } from '../stage.ts';
import { type HubProcess, joinHubs, type Member, PROJECT, postgresFor, scaled, startHubs } from './cluster.ts';

const ROUNDS = scaled(200);
const SEED = process.env.HUB_BENCH_SEED ?? '1';
/** A sign-in lasts a little longer. */
const LONGEST_MS = 14 * 60_000;
const PATIENCE_MS = 30_000;
const LATEST_FAULT_MS = 150;
const NAMES = ['a', 'b', 'c'];

const pushOf = (ref: string, source = 'HEAD'): string => `git push origin ${source}:refs/heads/${ref}`;

/** Whether it became true in time. */
async function eventually(fact: () => Promise<boolean>): Promise<boolean> {
  for (const deadline = performance.now() + PATIENCE_MS; performance.now() < deadline; await sleep(25))
    if (await fact().catch(() => false)) return true;
  return false;
}

/** Asking also makes a daemon try its hub again, as any command does. */
async function holdsAt({ stage }: Member): Promise<Map<string, string>> {
  return new Map((await stage.ask('list', { cwd: stage.cwd })).map(({ value, id }) => [value, id]));
}

export async function outages(origin: Stage): Promise<void> {
  const postgres = await postgresFor(origin);
  const hubs = await startHubs(origin, postgres, 'outages', 2);
  const token = await (hubs[0] as HubProcess).signUp();
  const person = (): HubAddress => (hubs.find(({ url }) => url) as HubProcess).as(token);
  const members: Member[] = [];
  for (const [index, name] of NAMES.entries())
    members.push(await joinHubs(origin.another(), name, index % 2 ? hubs.toReversed() : hubs));

  // The hook notes each push that reaches the remote, also one that would then lose a race for the ref.
  const [remote, log] = [`${origin.root}/remote.git`, origin.write('../pushes', '')];
  origin.write(`${remote}/hooks/update`, `#!/bin/sh\necho "$1 $PUSHER" >>'${log}'\n`, 0o755);
  for (const { stage } of members) stage.exec(['git', 'remote', 'set-url', 'origin', remote]);
  const landed = (ref: string): string[] =>
    readFileSync(log, 'utf8')
      .split('\n')
      .flatMap((line) => (line.startsWith(`refs/heads/${ref} `) ? line.slice(-1) : []));
  let attempts = 0;
  const push = (index: number, ref: string): Promise<string> => {
    const commit = `git -c user.name=dev -c user.email=dev@example.invalid commit-tree -m ${attempts++} 'HEAD^{tree}'`;
    return (members[index] as Member).agent.do(`PUSHER=${index} ${pushOf(ref, `+"$(${commit})"`)} || true`);
  };

  let draws = 0;
  const below = (count: number): number => hash('sha256', `${SEED} ${draws++}`, 'buffer').readUInt32BE() % count;
  const pick = <T>(things: T[]): T => things[below(things.length)] as T;
  /** Draws all at once, so that a seed gives the same faults however they are timed. Gives a way to break and to mend. */
  function drawFault(): [() => unknown, () => unknown] {
    const [hub, { link }] = [pick(hubs), pick(members)];
    return pick<[() => unknown, () => unknown]>([
      [() => hub.stop('SIGKILL'), () => hub.start()],
      [() => postgres.stop('SIGQUIT'), () => postgres.start()],
      [() => link.set('cut'), () => link.set('whole')],
      [() => link.set('deaf'), () => link.set('whole')],
    ]);
  }

  const confirmed: string[] = [];
  const count = { rounds: 0, lost: 0, held: 0, leaked: 0, free: 0, passes: 0, used: 0, twice: 0 };
  let passFor: { ref: string; id: string; before: number } | undefined;
  const deadline = performance.now() + LONGEST_MS;
  for (; count.rounds < ROUNDS && performance.now() < deadline; count.rounds++) {
    const ref = `round-${count.rounds}`;
    const hold = { kind: 'command' as const, value: pushOf(ref) };
    const [[fail, mend], faultMs, mendMs] = [drawFault(), below(LATEST_FAULT_MS), below(LATEST_FAULT_MS)];
    const [placer, delays] = [members[below(members.length + 1)]?.stage, members.map(() => below(LATEST_FAULT_MS))];
    const pass = passFor;
    const succeeds = (work: Promise<unknown>): Promise<boolean> => work.then(Boolean, () => false);
    const giving =
      pass && succeeds(callHub(person(), 'POST /v1/let-go', { project: PROJECT, id: pass.id, action: 'once' }));
    // Most faults come while the pass is being taken, and some while it is being given.
    if (below(4) > 0) await giving;
    const [isPlaced, isGiven, had] = await Promise.all([
      succeeds(
        placer?.ask('hold', { cwd: placer.cwd, env: placer.env, holds: [hold] }) ??
          callHub(person(), 'POST /v1/holds', { project: PROJECT, ...hold }),
      ),
      giving,
      Promise.all(
        members.map(async (member, index) => {
          await sleep(delays[index]);
          if (pass) await push(index, pass.ref);
          const has = (await holdsAt(member)).has(hold.value);
          await push(index, ref);
          return has;
        }),
      ),
      (async (): Promise<void> => {
        await sleep(faultMs);
        await fail();
        await sleep(mendMs);
        await mend();
        await eventually(async () =>
          (await Promise.all(hubs.map(({ url }) => fetch(`${url}/healthz`)))).every(({ ok }) => ok),
        );
        await Promise.all(members.map(holdsAt));
      })(),
    ]);
    for (const [index, has] of had.entries()) {
      const isThere = landed(ref).includes(String(index));
      if (has) Object.assign(count, { held: count.held + 1, leaked: count.leaked + Number(isThere) });
      else count.free += Number(isThere);
    }
    if (isPlaced) confirmed.push(hold.value);
    const isEverywhere = async (): Promise<boolean> =>
      (await Promise.all(members.map(holdsAt))).every((held) => held.has(hold.value));
    const hasSpread = isPlaced && (await eventually(isEverywhere));
    if (isPlaced && !hasSpread) count.lost++;
    if (pass) {
      await Promise.all(members.map((_, index) => push(index, pass.ref)));
      const uses = landed(pass.ref).length - pass.before;
      count.passes += Number(isGiven || uses > 0);
      count.used += Number(uses > 0);
      count.twice += Number(uses > 1);
    }
    const id = hasSpread && (await holdsAt(members[0] as Member)).get(hold.value);
    passFor = id ? { ref, id, before: landed(ref).length } : undefined;
  }

  // A machine that has seen none of it must get every hold from the hub, and the others must have kept them.
  const kept = await Promise.all([...members, await joinHubs(origin.another(), 'fresh', hubs)].map(holdsAt));
  const lost = Math.max(count.lost, confirmed.filter((value) => !kept.every((held) => held.has(value))).length);
  const figures = [
    `${lost} of ${confirmed.length} confirmed holds lost`,
    `${count.leaked} of ${count.held} pushes landed from a machine that had the hold (${count.free} from one that had not)`,
    `${count.twice} of ${count.passes} single passes used twice (${count.used} used)`,
  ];
  const wasTried = count.rounds === ROUNDS && count.held > 0 && count.used > 0;
  const work = `${count.rounds} rounds of killing a hub, crashing PostgreSQL or cutting a link (seed ${SEED})`;
  row(work, figures.join('; '), { text: 'none', met: wasTried && lost + count.leaked + count.twice === 0 });
}
