// What people read of the work, and what they do about it.
import * as z from 'zod';
import { duration, holdSpec, id, keptHold, projectName as project, text, time } from '../events.ts';
import { LIMITS } from '../limits.ts';
import { reportQuery, teamReport } from '../report.ts';
import * as view from '../views.ts';
import { type HubRoute, item, none } from './route.ts';

const page = {
  before: z.coerce.number<number>().int().optional(),
  limit: z.coerce.number<number>().int().min(1).max(LIMITS.pageLength).default(50),
};
const search = z.string().max(200).optional();
const newHold = holdSpec.extend({ reason: text.optional() });

export const WORK_ROUTES = {
  'GET /v1/live': {
    about: 'Streams the names of the projects in which something has changed.',
    access: 'session',
    request: none,
    response: z.object({ projects: z.array(z.string()) }),
    streams: true,
  },
  'GET /v1/inbox': {
    about: 'What waits for a person, oldest first. `more` counts what is left off.',
    access: 'session',
    request: z.object({ project: project.optional() }),
    response: z.object({ items: z.array(view.teamItem), more: z.int() }),
  },
  'GET /v1/item': {
    about: 'One hold, move or instance, with the latest attempts that its holds refused.',
    access: 'session',
    role: 'viewer',
    request: z.object({ id, project: project.optional() }),
    response: view.teamItem.extend({ refusals: z.array(view.refusal), coverage: view.coverage }),
  },
  'GET /v1/holds': {
    about: 'Holds, newest first. `kept` has the open holds that stay on one machine.',
    access: 'session',
    request: z.object({
      project: project.optional(),
      state: z.enum(['open', 'dormant', 'released']).optional(),
      search,
      ...page,
    }),
    response: z.object({
      holds: z.array(view.teamHold),
      kept: z.array(keptHold.extend({ project, machine: z.string() })),
      next: z.int().optional(),
    }),
  },
  'GET /v1/instances': {
    about: 'Instances, newest first.',
    access: 'session',
    request: z.object({ project: project.optional(), state: z.enum(['live', 'ended']).optional(), ...page }),
    response: z.object({
      instances: z.array(view.teamInstance.extend({ machine: view.presence })),
      next: z.int().optional(),
    }),
  },
  'GET /v1/report': {
    about: 'How moves and holds were honored and answered, in the runs that ended in the last `days`.',
    access: 'session',
    request: z.object({ project: project.optional(), ...reportQuery }),
    response: teamReport,
  },
  'GET /v1/history': {
    about:
      "Events and people's choices, newest first. With `project` and `after`, oldest first from that position, skipping none.",
    access: 'session',
    request: z.object({
      project: project.optional(),
      instance: id.optional(),
      item: id.optional(),
      kind: z
        .string()
        .regex(/^[a-z-]{1,20}$/)
        .optional(),
      search,
      /** The cursor of one entry, which then comes uncut. */
      entry: z.coerce.number<number>().int().optional(),
      after: z.coerce.number<number>().int().optional(),
      ...page,
    }),
    response: z.object({ entries: z.array(view.historyEntry), next: z.int().optional() }),
  },

  'POST /v1/holds': {
    about: 'Places a hold on every machine of a project.',
    access: 'session',
    role: 'member',
    request: newHold.extend({ project }),
    response: view.teamHold,
  },
  'POST /v1/uphold': {
    about: 'Marks an objection or hold as seen, takes back a pass or a time, and turns down a claim.',
    access: 'session',
    role: 'member',
    request: z.object({ ...item, text: text.optional(), after: id.nullable().optional() }),
    response: view.teamItem,
  },
  'POST /v1/orders': {
    about:
      'Asks the machine that has an instance to pause or stop it, or to refuse its waiting attempt with the id `text`, or any machine that is online to check a text.',
    access: 'session',
    role: 'member',
    request: z.object({
      project,
      kind: view.order.shape.kind.exclude(['release']),
      instance: id.optional(),
      text: text.optional(),
    }),
    response: view.order,
  },
  'GET /v1/order': {
    about: 'An order, with its outcome once there is one.',
    access: 'session',
    role: 'member',
    request: z.object(item),
    response: view.order,
  },
  'POST /v1/stop': {
    about: 'Stops the instances that a move binds, on every machine, and ends a wait or a pause. A lock stays.',
    access: 'session',
    role: 'member',
    request: z.object({ ...item, after: id.nullable().optional() }),
    response: view.teamItem,
  },
  'POST /v1/put-away': {
    about:
      "Takes a revoked or departed machine's instances, and its moves that bind no other, off the inbox and the live list.",
    access: 'session',
    role: 'member',
    request: z.object({ project, machine: id }),
    response: none,
  },
  'POST /v1/let-go': {
    about:
      'Answers, resumes, unlocks, releases, or stops a task that waits. `after` is the last choice seen, or null for none.',
    access: 'sign-in',
    role: 'member',
    request: z.object({
      ...item,
      action: view.action.exclude(['uphold']),
      /** An answer in a person's own words, or a note. */
      text: text.optional(),
      /** An answer that is one of the agent's options, by its number from 1. */
      option: z.int().positive().optional(),
      forMs: duration.optional(),
      step: z.int().positive().optional(),
      /** Who gets a pass. By default the one live instance that was refused, if there is just one; else the first attempt. */
      instance: id.optional(),
      after: id.nullable().optional(),
    }),
    response: view.teamItem,
  },
  'POST /v1/let-run': {
    about: "Asks an instance's machine to let one waiting attempt go on. Its holds stay.",
    access: 'sign-in',
    role: 'member',
    request: z.object({ project, instance: id, attempt: id }),
    response: view.order,
  },
  'POST /v1/replace': {
    about: 'Puts a hold in the place of another, with its reason and its move.',
    access: 'sign-in',
    role: 'member',
    request: newHold.extend({ ...item, after: id.nullable().optional() }),
    response: view.teamHold,
  },
  'POST /v1/confirm': {
    about: 'Confirms, in one step, what machines have claimed of these holds and moves.',
    access: 'sign-in',
    role: 'member',
    request: z.object({ project, ids: z.array(id).min(1).max(LIMITS.idsInRecord) }),
    response: z.object({ confirmed: z.array(id) }),
  },
  'POST /v1/prune': {
    about:
      'Deletes the history of what is over, in each project of which the caller is an admin. Every hold and move stays as it stands.',
    access: 'manager',
    role: 'admin',
    request: z.object({ project: project.optional(), olderThanMs: duration.or(z.literal(0)) }),
    response: z.object({
      before: time,
      /** With how many of each were deleted. */
      projects: z.array(z.object({ name: z.string(), events: z.int(), instances: z.int() })),
    }),
  },
} as const satisfies Record<`${'GET' | 'POST'} /v1/${string}`, HubRoute>;
