// What each route does.
import type { RouteName } from '../../client/hub/routes.ts';
import type { Role } from '../../client/hub/views.ts';
import { Rejection } from '../rejection.ts';
import {
  admitMachine,
  admitPerson,
  invitationView,
  invite,
  listAccounts,
  meOf,
  openInvitation,
  revoke,
  setRoles,
} from '../store/accounts.ts';
import { confirmClaims, letGo, placeHold, replaceHold, uphold } from '../store/choices.ts';
import { admitCopy, isKeyShared } from '../store/copies.ts';
import { takeEvents } from '../store/events.ts';
import { historyOf } from '../store/history.ts';
import { saveKept } from '../store/kept.ts';
import { leave, membersOf, putAway } from '../store/members.ts';
import { giveOrder } from '../store/orders.ts';
import { takePass } from '../store/passes.ts';
import { ProjectChange, rowsOf } from '../store/project.ts';
import { prune } from '../store/prune.ts';
import {
  coverageFor,
  detailOf,
  holdsOf,
  inboxOf,
  instancesOf,
  itemOf,
  projectWith,
  visibleProjects,
} from '../store/reading.ts';
import { takeReplies } from '../store/replies.ts';
import { reportOf } from '../store/report.ts';
import { roleIn } from '../store/roles.ts';
import { hashPassphrase } from '../store/secrets.ts';
import { checkPassphrase, issueTokens } from '../store/sign-ins.ts';
import { inMs } from '../times.ts';
import type { Handlers } from './context.ts';
import { NOTICE_HANDLERS } from './notices.ts';
import { PROOF_HANDLERS } from './proofs.ts';

export const HANDLERS: Handlers<RouteName> = {
  async 'POST /v1/join'(params, { hub }) {
    const { id, name, roles, isRunner } = await admitMachine(hub.accounts, params);
    hub.callers.forget();
    return { machine: id, name, projects: Object.keys(roles), isRunner };
  },
  'POST /v1/invitation': async ({ invitation }, { hub }) => invitationView(await openInvitation(hub.db, invitation)),
  async 'POST /v1/sign-up'({ invitation, passphrase, wantsSession }, { hub }) {
    // Checked first, so that a stranger cannot make the hub spend time hashing a passphrase.
    await openInvitation(hub.db, invitation, 'person');
    const hashed = await hashPassphrase(passphrase);
    return issueTokens(
      hub.db,
      await hub.accounts.change((db, save) => admitPerson(db, save, invitation, { passphrase: hashed, passkeys: [] })),
      wantsSession,
    );
  },
  'POST /v1/sign-in': async ({ name, passphrase, wantsSession }, { hub, address }) =>
    issueTokens(hub.db, await checkPassphrase(hub.db, name, passphrase, address), wantsSession),
  async 'POST /v1/sign-out'(_, { hub, caller }) {
    await hub.db.deleteFrom('tokens').where('hash', '=', caller.tokenHash).execute();
  },
  'GET /v1/me': async (_, { caller }) => meOf(caller),
  ...PROOF_HANDLERS,

  'POST /v1/sync': (params, { hub, caller, response }) => hub.streams.openForMachine(caller, response, params),
  async 'POST /v1/events'(params, { hub, caller }) {
    const { taken, ...reply } = await takeEvents(hub.db, caller, params);
    hub.metrics.events.inc(taken);
    const isShared = taken < params.events.length && (await isKeyShared(hub.db, caller, params, reply.acked));
    return { ...reply, isKeyShared: isShared || undefined };
  },
  async 'POST /v1/applied'(params, { hub, caller }) {
    const { project, position, unplaced, readings, outcomes } = params;
    if (readings?.length || outcomes?.length || Object.keys(unplaced ?? {}).length > 0)
      await takeReplies(hub.db, caller, params);
    if (params.kept) await saveKept(hub.db, project, caller.id, params.kept);
    await hub.progress.add({ project, machine: caller.id, connected: true, applied: position, unplaced });
  },
  'POST /v1/pass': (params, { hub, caller }) =>
    ProjectChange.run(hub.db, params.project, (change) => takePass(change, caller, params)),
  'POST /v1/separate': (params, { hub, caller }) => admitCopy(hub.accounts, caller, params),
  'POST /v1/leave': ({ project }, { hub, caller }) => leave(hub.db, project, caller.id),
  'GET /v1/coverage': ({ project, id, waitMs = 0 }, { hub }) =>
    hub.streams.readUntil(
      project,
      waitMs,
      () => coverageFor(hub.db, project, id),
      ({ missing }) => !missing.some(({ online, problem }) => online && problem === undefined),
    ),
  async 'GET /v1/projects'(_, { hub, caller }) {
    const names = await visibleProjects(hub.db, caller.roles);
    const projects = new Map(
      names.map((name) => [name, { name, role: roleIn(caller.roles, name) as Role, machines: 0, online: 0 }]),
    );
    for (const { project: name, online } of await membersOf(hub.db, names)) {
      const project = projects.get(name);
      if (project) Object.assign(project, { machines: project.machines + 1, online: project.online + Number(online) });
    }
    return [...projects.values()];
  },

  'GET /v1/live': async (_, { hub, caller, response }) => hub.streams.openForScreen(caller, response),
  'GET /v1/inbox': async ({ project }, { hub: { db }, caller }) =>
    inboxOf(db, await visibleProjects(db, caller.roles, project)),
  'GET /v1/item': async ({ project, id }, { hub: { db }, caller }) =>
    detailOf(db, project ?? (await projectWith(db, await visibleProjects(db, caller.roles), id)), id),
  'GET /v1/holds': async (params, { hub: { db }, caller }) =>
    holdsOf(db, await visibleProjects(db, caller.roles, params.project), params),
  'GET /v1/instances': async (params, { hub: { db }, caller }) =>
    instancesOf(db, await visibleProjects(db, caller.roles, params.project), params),
  'GET /v1/report': async (params, { hub: { db }, caller }) =>
    reportOf(db, await visibleProjects(db, caller.roles, params.project), params),
  'GET /v1/history': async (params, { hub: { db }, caller }) =>
    historyOf(db, await visibleProjects(db, caller.roles, params.project), params, caller.roles),

  'POST /v1/holds': (params, { hub, caller }) =>
    ProjectChange.run(hub.db, params.project, (change) => placeHold(change, caller.name, params)),
  async 'POST /v1/uphold'(params, { hub, caller }) {
    await ProjectChange.run(hub.db, params.project, (change) => uphold(change, caller.name, params));
    return itemOf(hub.db, params.project, params.id);
  },
  'POST /v1/orders': (params, { hub, caller }) =>
    ProjectChange.run(hub.db, params.project, (change) => giveOrder(change, caller.name, params)),
  'POST /v1/let-run': ({ project, instance, attempt }, { hub, caller }) =>
    ProjectChange.run(hub.db, project, (change) =>
      giveOrder(change, caller.name, { kind: 'release', instance, text: attempt }),
    ),
  async 'GET /v1/order'({ project, id }, { hub }) {
    const [order] = await rowsOf(hub.db, 'orders', project, [id]);
    if (order) return order;
    throw new Rejection('not-found', `${project} has no order ${id} at this hub`);
  },
  async 'POST /v1/let-go'(params, { hub, caller }) {
    await ProjectChange.run(hub.db, params.project, (change) => letGo(change, caller.name, params));
    return itemOf(hub.db, params.project, params.id);
  },
  async 'POST /v1/stop'(params, { hub, caller }) {
    await ProjectChange.run(hub.db, params.project, (change) =>
      letGo(change, caller.name, { ...params, action: 'stop' }),
    );
    return itemOf(hub.db, params.project, params.id);
  },
  'POST /v1/put-away': ({ project, machine }, { hub }) => putAway(hub.db, project, machine),
  'POST /v1/replace': (params, { hub, caller }) =>
    ProjectChange.run(hub.db, params.project, (change) => replaceHold(change, caller.name, params)),
  'POST /v1/confirm': async ({ project, ids }, { hub, caller }) => ({
    confirmed: await ProjectChange.run(hub.db, project, (change) => confirmClaims(change, caller.name, ids)),
  }),

  async 'POST /v1/prune'({ project, olderThanMs }, { hub: { db }, caller }) {
    const names = (await visibleProjects(db, caller.roles)).filter(
      (name) => roleIn(caller.roles, name) === 'admin' && name === (project ?? name),
    );
    if (project !== undefined && names.length === 0)
      throw new Rejection(
        'not-found',
        `this hub has no project ${project}; \`agency-hold hub status\` gives its name there`,
      );
    const before = inMs(-olderThanMs);
    const projects = [];
    for (const name of names) projects.push(await prune(db, name, caller.name, before));
    return { before, projects };
  },

  ...NOTICE_HANDLERS,
  'GET /v1/accounts': (_, { hub, caller }) => listAccounts(hub.db, caller),
  async 'POST /v1/invite'(params, { hub, caller }) {
    const { secret, ...invitation } = await invite(hub.accounts, caller, params);
    // A browser sends no fragment, so the secret reaches no proxy's log.
    return { ...invitationView(invitation), url: `${hub.url}/join#${secret}` };
  },
  'POST /v1/roles': (params, { hub, caller }) => setRoles(hub.accounts, caller, params),
  async 'POST /v1/revoke'(params, { hub, caller }) {
    const revoked = await revoke(hub.accounts, caller, params);
    hub.callers.forget();
    return revoked;
  },
};
