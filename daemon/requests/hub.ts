// The way into `sync/`.
import { type HubResults, hubRequests } from '../../client/hub-requests.ts';
import type { Op } from '../../client/protocol.ts';
import type { Core } from '../core.ts';
import type { HubOps, Team } from '../team.ts';
import type { Handlers, RequestContext } from './context.ts';

const GIVES_VERDICT: ReadonlySet<string> = new Set<Op>(['launch', 'check']);
const NEEDS_NEWS: ReadonlySet<string> = new Set<Op>([
  'hold',
  'list',
  'show',
  'status',
  'inbox',
  'release',
  'uphold',
  'answer',
  'resume',
  'unlock',
  'hubStatus',
  'hubConfirm',
]);

let started: Promise<Team & { ops: HubOps }> | undefined;

function loadTeam(core: Core): NonNullable<typeof started> {
  started ??= import('../sync/team.ts').then(({ startTeam }) => {
    const team = startTeam(core);
    core.team = team;
    return team;
  });
  return started;
}

/** At the daemon's start, for a machine that has joined a hub. */
export async function resumeTeam(core: Core): Promise<void> {
  const { members, all } = core.ledger.state.team;
  if (members.size > 0 || all) await loadTeam(core);
}

/** Comes before every request. It takes a runner's secret out of the environment that the request brings. */
export function meetTeam(
  call: RequestContext,
  op: string,
  { cwd, env }: { cwd?: string; env?: Record<string, string> },
): Promise<void> | undefined {
  const secret = GIVES_VERDICT.has(op) ? env?.AGENCY_HOLD_HUB?.trim() : undefined;
  delete env?.AGENCY_HOLD_HUB;
  if (secret && !call.inside) return loadTeam(call.core).then((team) => team.prepare(call, cwd, secret, env));
  return GIVES_VERDICT.has(op) || NEEDS_NEWS.has(op) ? call.core.team.prepare(call, cwd, undefined) : undefined;
}

export const hubOps = Object.fromEntries(
  (Object.keys(hubRequests) as (keyof HubResults)[]).map((op) => [
    op,
    async (params: never, call: RequestContext) => {
      if (op !== 'hubStatus') call.person();
      else if (!started) return { hubs: [] };
      return (await loadTeam(call.core)).ops[op](params, call);
    },
  ]),
) as unknown as Handlers<keyof HubResults>;
