// This machine's side of every hub that it has joined.

import { formatOf, hubTooOld } from '../../client/hub/hold-format.ts';
import { claimsIn } from '../../client/hub/inbox.ts';
import { LIMITS } from '../../client/hub/limits.ts';
import { proxyName } from '../../client/hub/network.ts';
import type { ClaimView, HubView } from '../../client/hub-requests.ts';
import { standstillOf } from '../../model/move-rules.ts';
import { untakenSteps } from '../../model/pass.ts';
import { holdTitle } from '../../model/phrases.ts';
import type { PlacedHold } from '../../model/records.ts';
import type { Hold, Move } from '../../model/state.ts';
import { moveIsTeamsToEnd } from '../../model/team.ts';
import { Failure, messageOf } from '../../platform/failure.ts';
import { count } from '../../platform/pure/text.ts';
import { shortId } from '../../platform/short-id.ts';
import { orElse } from '../../platform/system/facts.ts';
import type { PassUse } from '../../policy/attempt.ts';
import type { Core } from '../core.ts';
import { inParts } from '../pace.ts';
import type { HubOps, Requester, Team } from '../team.ts';
import { brief } from '../words/phrases.ts';
import { teamChoices } from './choices.ts';
import { coverageSentence, downSentence, ONLINE_PATIENCE_MS, onlineDeadline } from './coverage.ts';
import { Keys } from './keys.ts';
import type { Link } from './link.ts';
import { Members, REVOKED_RUNNER } from './members.ts';
import { hubIdOf } from './names.ts';
import { askHub, People } from './people.ts';
import { whyKept } from './portable.ts';
import { isOpenRow } from './rows.ts';

const LAST_FLUSH_MS = 8000;
const PRUNE_PATIENCE_MS = 3_600_000;
const BRIEF_FLUSH_MS = 1000;
/** How long a daemon with nothing else to do waits for a hub that lacks one of its holds or moves. */
const STRANDED_MS = 86_400_000;

function claimsOf({ rows }: Link): ClaimView[] {
  return rows.all.filter(isOpenRow).flatMap((row) => {
    const claim = claimsIn(row).find((each) => !each.isTurnedDown && rows.msLeft(each) > 0);
    if (!claim) return [];
    const { how, text, by, machine, at, steps, until } = claim;
    const what = 'value' in row ? holdTitle(row) : [row.kind, row.text].filter(Boolean).join(': ');
    return { id: row.id, what, how, text, steps, until, by: by.name, machine: machine.name, at };
  });
}

function keptWarnings(holds: Hold[]): string[] {
  return holds.flatMap((hold) => {
    // A weaker arm's agent must not learn of its arm.
    const why = hold.placed.arm ? undefined : whyKept(hold);
    return why ? `hold ${shortId(hold.placed.id)} is not shared, and binds this machine alone, because ${why}` : [];
  });
}

function unplacedWarnings({ receiver, rows }: Link): string[] {
  return [...receiver.unplaced].map(([id, { why }]) => {
    const name = rows.holds.get(id)?.value;
    return `the team's hold ${shortId(id)}${name ? ` (${brief(name, 100)})` : ''} does not bind here: ${why}`;
  });
}

export function startTeam(core: Core): Team & { ops: HubOps } {
  const { ledger, fleet, home } = core;
  const { state } = ledger;
  const keys = new Keys(home);
  const people = new People(home, keys);
  const members = new Members(core, keys, people);
  /** When each link last had a new hold or move, which may not have reached its hub. */
  const stranded = new Map<Link, number>();

  ledger.subscribe((record) => {
    const link = 'project' in record && record.project ? members.linkOf(record.project) : undefined;
    if (record.kind === 'hold' || record.kind === 'move') {
      // A hold that is placed from one project may bind another, so every link looks at the record.
      for (const each of members.links) void each.connection?.send();
      if (link) stranded.set(link, performance.now());
    } else if (record.kind === 'refusal') link?.connection?.sendSoon();
    else void link?.connection?.send();
    if (record.kind === 'launch' || record.kind === 'hold')
      members
        .joinIfDue(record.project, { isInUse: true })
        .catch((error: unknown) => ledger.fault(messageOf(error), { project: record.project }));
  });
  fleet.takeOffers = async ({ refusal, uses }) => {
    if (refusal !== 'untaken pass') return false;
    const untaken = ({ hold, sharedSteps }: PassUse): number[] => untakenSteps(hold, sharedSteps);
    await Promise.all(uses.map((use) => members.linkOf(use.hold.project)?.takePass(use.hold, untaken(use))));
    return uses.every((use) => untaken(use).length === 0);
  };

  function problemsOf(link: Link): string[] {
    const { connection, queue } = link;
    const standing = [...(connection || !queue.stuck ? queue.problems : []), ...unplacedWarnings(link)];
    if (connection) return standing;
    const queued = link.queued.length;
    const down = `${downSentence(link)}; what is held stays held, and ${count(queued, 'event')} ${queued === 1 ? 'is' : 'are'} queued`;
    return [down, ...standing];
  }

  function viewOf(link: Link): HubView {
    const { hub: url, name, clones: projects } = link.rows;
    const { downSince, queue, signIn } = link;
    const { machine, network } = orElse(undefined, () => keys.at(url)) ?? {};
    return {
      url,
      name,
      machine: link.connection ? machine : undefined,
      projects,
      connected: link.connection !== undefined,
      downSince: link.connection ? undefined : downSince,
      isStuck: queue.problems.length > 0 || undefined,
      proxy: network?.proxy && proxyName(network.proxy),
      queued: link.queued.length + queue.refused.length,
      signedIn: signIn && { name: signIn.name, until: signIn.until },
      claims: claimsOf(link),
      problems: problemsOf(link),
    };
  }

  const linksOf = (project?: string): Link[] =>
    project === undefined ? members.links : [members.linkOf(project) ?? []].flat();
  const views = (project?: string): HubView[] => linksOf(project).map(viewOf);
  const hubOf = (call: Requester, cwd: string): string | undefined =>
    state.team.members.get(call.place(cwd).project)?.hub;

  function joinedLink(call: Requester, cwd: string): Link {
    const link = members.linkOf(call.place(cwd).project);
    if (link) return link;
    const fix = '`agency-hold hub status --all` shows those that have';
    throw new Failure(`this project has joined no hub; ${fix}`, 'not-found');
  }

  async function announce(project: string, placed: PlacedHold[], move?: Move): Promise<string[]> {
    const holds = placed.flatMap(({ id }) => state.holds.get(id) ?? []);
    const standstill = move && moveIsTeamsToEnd(state, move) ? standstillOf(move) : undefined;
    const portable = holds.filter((hold) => !whyKept(hold));
    const link = members.linkOf(portable[0]?.project ?? project);
    if (!link) return members.unjoinedWarnings(project);
    const isTooNew = ({ placed }: Hold): boolean =>
      link.connection !== undefined && formatOf({ ...placed, reading: placed.compiled }) > link.rows.holdFormat;
    const shared = portable.filter((hold) => !isTooNew(hold));
    const subjects = move && standstill ? [move] : shared;
    const kept = [...keptWarnings(holds), ...portable.filter(isTooNew).map(({ placed }) => hubTooOld(placed.id))];
    if (subjects.length === 0) return kept;
    const done = standstill ?? 'held';
    const deadline = onlineDeadline();
    const alone = `${done} on this machine alone for now, and queued for the team`;
    // A hold goes ahead of a backlog, so the hub may have it while the rest is still on its way.
    if (!(await link.flush(ONLINE_PATIENCE_MS)) && !(link.connection && subjects.every((each) => link.rows.of(each))))
      return [...kept, `${alone}: ${downSentence(link)}`];
    const sentences = await Promise.all(
      subjects.map(hubIdOf).map(async (id) => {
        const refused = link.queue.refused.find(({ ids }) => ids.includes(id));
        return refused ? `${alone}: ${refused.why}` : coverageSentence(link, id, done, deadline);
      }),
    );
    return [...kept, ...new Set(sentences)];
  }

  // `requests/hub.ts` has checked that the caller is a person, except for `hubStatus`.
  const ops: HubOps = {
    async hubJoin(params, call) {
      const by = call.person();
      const { project } = call.place(params.cwd);
      await members.join(project, params, by);
      const link = members.linkOf(project);
      await link?.flush(LAST_FLUSH_MS);
      const warnings = keptWarnings(link?.rows.openHere().holds ?? []);
      return { hubs: views(project), all: state.team.all?.hub, warnings };
    },

    async hubLeave({ cwd, all }, call) {
      const by = call.person();
      if (!all) joinedLink(call, cwd);
      else if (state.team.all) ledger.commit({ kind: 'hub-leave', by });
      const left = all ? [...state.team.members.keys()] : [call.place(cwd).project];
      return { left, warnings: (await Promise.all(left.map((project) => members.leave(project, by)))).flat() };
    },

    async hubStatus({ cwd, all }, call) {
      const project = all ? undefined : call.readingPlace(cwd).project;
      // On a connection that is new, only trying shows whether the queue moves.
      await Promise.all(linksOf(project).map((link) => link.connection && link.flush(BRIEF_FLUSH_MS)));
      const warnings = project === undefined ? [] : members.unjoinedWarnings(project);
      return { hubs: views(project), all: state.team.all?.hub, warnings: warnings.length > 0 ? warnings : undefined };
    },

    hubLogin: (params, call) => people.logIn(params, hubOf(call, params.cwd)),
    hubLogout: async () => ({ names: await people.logOut() }),

    async hubConfirm({ cwd, ids }, call) {
      const link = joinedLink(call, cwd);
      const { signIn } = link;
      if (!signIn)
        throw new Failure('nothing was confirmed, because nobody is signed in; run `agency-hold hub login`', 'refused');
      if (!link.connection)
        throw new Failure(`nothing was confirmed: ${downSentence(link)}; try again once it is back`);
      const all = claimsOf(link);
      const named = ids?.map((id) => {
        const [claim, other] = all.filter((each) => each.id.startsWith(id));
        if (claim && !other) return claim;
        const problem = `${other ? 'more than one' : 'no'} claim has the ID '${brief(id, 40)}'`;
        throw new Failure(`${problem}; \`agency-hold hub status\` lists them`, other ? 'ambiguous' : 'not-found');
      });
      const claims = named ?? all;
      const done: string[] = [];
      for (const part of inParts(claims, LIMITS.idsInRecord)) {
        const some = part.map(({ id }) => id);
        done.push(...(await askHub(signIn, 'POST /v1/confirm', { project: link.rows.name, ids: some })).confirmed);
      }
      const last = done.at(-1);
      if (last === undefined) return { confirmed: [], warnings: [] };
      await link.receives(() => !claimsOf(link).some(({ id }) => id === last));
      const reach = await coverageSentence(link, last, 'confirmed');
      return { confirmed: claims.filter(({ id }) => done.includes(id)), warnings: [reach] };
    },

    hubInvite: async ({ cwd, ...invitation }, call) =>
      askHub(await people.manager(hubOf(call, cwd)), 'POST /v1/invite', invitation),
    hubRevoke: async ({ cwd, name }, call) =>
      askHub(await people.manager(hubOf(call, cwd)), 'POST /v1/revoke', { name }),
    hubPrune: async ({ cwd, ...asked }, call) =>
      askHub(await people.manager(hubOf(call, cwd)), 'POST /v1/prune', asked, { timeoutMs: PRUNE_PATIENCE_MS }),

    hubOwner(owner, call) {
      call.onHangup(people.addOwner(owner));
      return null;
    },
  };

  return {
    ...teamChoices(state, members),
    ops,
    views,
    problems: (project) => [
      ...linksOf(project).flatMap(problemsOf),
      ...(project === undefined ? [] : members.unjoinedWarnings(project)),
    ],
    announce,
    get isBusy(): boolean {
      for (const [link, at] of stranded) {
        const isSent = link.connection && link.queue.problems.length === 0;
        if (isSent || link.rows.clones.length === 0 || performance.now() - at > STRANDED_MS) stranded.delete(link);
      }
      return people.signIns.length > 0 || stranded.size > 0;
    },
    async prepare(call, cwd, secret, env) {
      if (cwd !== undefined && secret !== undefined)
        await members.joinAsRunner(call.place(cwd).project, secret, { cwd, env }, () => call.person());
      else if (cwd !== undefined) {
        const { project } = call.readingPlace(cwd);
        await members.joinIfDue(project);
        await members.learnName(project);
      }
      await Promise.all(members.links.map((link) => link.catchUp()));
    },
    vouchFor(project) {
      const link = members.linkOf(project);
      if (!link) return members.unjoinedWarnings(project);
      const { isRunner, isRevoked } =
        (link.connection ? undefined : orElse(undefined, () => keys.at(link.rows.hub))) ?? {};
      if (isRunner && isRevoked) throw new Failure(`nothing may run, because ${REVOKED_RUNNER}`);
      const warnings = unplacedWarnings(link);
      if ([...link.receiver.unplaced.values()].some(({ isLasting }) => !isLasting))
        throw new Failure(`nothing can be called clear, because ${warnings.join('; ')}`);
      if (link.connection) return warnings;
      const lacking = state.team.members.get(project)?.hasReached ? "may lack the team's latest" : "lacks the team's";
      return [`this machine ${lacking} holds: ${downSentence(link)}`, ...warnings];
    },
    async flush(project) {
      const link = members.linkOf(project);
      const stakes = (): number => link?.queued.filter(({ kind }) => kind === 'hold' || kind === 'move').length ?? 0;
      if (!link) return [];
      const isSent = await link.flush(stakes() > 0 ? LAST_FLUSH_MS : BRIEF_FLUSH_MS);
      const why =
        !isSent && stakes() > 0 ? downSentence(link) : link.queue.refused.find(({ ids }) => ids.length > 0)?.why;
      const risk = "the team lacks this machine's latest holds or moves, which are lost if it is destroyed first";
      return why === undefined ? [] : [`${why}; ${risk}`];
    },
  };
}
