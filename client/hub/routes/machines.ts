// What a daemon calls to stay in step.

import * as z from 'zod';
import { id, keptHold, projectName as project, reading, signedEvent } from '../events.ts';
import { FIRST_HOLD_FORMAT } from '../hold-format.ts';
import { LIMITS } from '../limits.ts';
import * as view from '../views.ts';
import { ACCOUNT_ROUTES } from './accounts.ts';
import { type HubRoute, item, none } from './route.ts';

const knownIds = z.array(id).max(LIMITS.knownIds);

export const MACHINE_ROUTES = {
  'POST /v1/sync': {
    about: 'Streams all that is open in a project, and what became of the named holds and moves; then each change.',
    access: 'machine',
    role: 'member',
    request: z.object({
      project,
      holds: knownIds,
      moves: knownIds,
      /** The newest format of holds that the machine enforces. */
      holdFormat: z.int().min(FIRST_HOLD_FORMAT).max(1000).default(FIRST_HOLD_FORMAT),
    }),
    response: view.syncMessage,
    streams: true,
  },
  'POST /v1/events': {
    about:
      "Takes a machine's events, each only after the one that it names as `prev`. `unread` ones are kept, and change nothing. `isKeyShared` says that some were not taken because a copy of the machine has used their numbers.",
    access: 'machine',
    role: 'member',
    request: z.object({ project, events: z.array(signedEvent).max(LIMITS.eventsInBatch) }),
    response: z.object({ acked: z.int(), unread: z.array(z.int()), isKeyShared: z.boolean().optional() }),
  },
  'POST /v1/applied': {
    about: 'A machine has journaled and enforced all up to `position`, but for `unplaced`. It is also the heartbeat.',
    access: 'machine',
    role: 'member',
    request: z.object({
      project,
      position: z.int().nonnegative(),
      /** Why, by hold. It replaces the last such list. */
      unplaced: z.record(id, z.string().max(LIMITS.lineLength)).optional(),
      /** It replaces the last such list. */
      kept: z.array(keptHold).max(LIMITS.listLength).optional(),
      readings: z
        .array(z.object({ hold: id, reading }))
        .max(LIMITS.idsInRecord)
        .optional(),
      outcomes: z
        .array(view.orderOutcome.extend({ order: id }))
        .max(LIMITS.idsInRecord)
        .optional(),
    }),
    response: none,
  },
  'POST /v1/pass': {
    about:
      "Takes a hold's single pass, or `steps` of the `stepCount` that the hold has. Only a repeat with the same `attempt` is granted again.",
    access: 'machine',
    role: 'member',
    request: z.object({
      project,
      hold: id,
      pass: id,
      attempt: id,
      steps: view.steps.optional(),
      stepCount: z.int().positive().max(LIMITS.idsInRecord).optional(),
    }),
    response: z.object({ granted: z.boolean(), hold: view.teamHold }),
  },
  'POST /v1/separate': {
    about:
      "Admits a copy of the caller's state folder as a machine of its own. Revoking the caller's name revokes it too.",
    access: 'machine',
    request: ACCOUNT_ROUTES['POST /v1/join'].request.omit({ invitation: true }),
    response: z.object({ name: z.string() }),
  },
  'POST /v1/leave': {
    about: 'The machine no longer follows the project. Its holds and moves stay.',
    access: 'machine',
    role: 'member',
    request: z.object({ project }),
    response: none,
  },
  'GET /v1/coverage': {
    about:
      'On how many machines the latest change of a hold or move is true. With `waitMs`, the reply waits that long for machines that are online to confirm it.',
    access: 'reader',
    role: 'viewer',
    request: z.object({ ...item, waitMs: z.coerce.number<number>().int().min(0).max(10_000).optional() }),
    response: view.coverage,
  },
  'GET /v1/projects': {
    about: 'The projects that the caller may see, each with how many of its machines are online.',
    access: 'reader',
    request: none,
    response: z.array(z.object({ name: z.string(), role: view.role, machines: z.int(), online: z.int() })),
  },
} as const satisfies Record<`${'GET' | 'POST'} /v1/${string}`, HubRoute>;
