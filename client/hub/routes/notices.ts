// Where a person's notices go.
import * as z from 'zod';
import { id, projectName as project } from '../events.ts';
import { LIMITS } from '../limits.ts';
import * as view from '../views.ts';
import { bytes, type HubRoute, name, none } from './route.ts';

const targetUrl = z.string().trim().max(LIMITS.lineLength);

export const NOTICE_ROUTES = {
  'GET /v1/notices': {
    about:
      "The caller's own targets, the webhooks of which they are an admin, and the key that a browser subscribes with.",
    access: 'session',
    request: none,
    response: z.object({ pushKey: bytes, targets: z.array(view.noticeTarget) }),
  },
  'POST /v1/notices/push': {
    about: "Sends the caller's notices to a browser. It replaces a target with the same endpoint.",
    access: 'sign-in',
    request: z.object({
      label: name,
      subscription: z.object({ endpoint: targetUrl, keys: z.object({ p256dh: bytes.max(100), auth: bytes.max(100) }) }),
    }),
    response: view.noticeTarget,
  },
  'POST /v1/notices/webhook': {
    about: 'Sends the notices of some projects, or of all, to Slack or ntfy. It replaces a target with the same URL.',
    access: 'sign-in',
    role: 'admin',
    request: z.object({
      label: name,
      kind: view.noticeTarget.shape.kind.exclude(['push']),
      url: targetUrl,
      projects: z.array(project).max(LIMITS.listLength).optional(),
    }),
    response: view.noticeTarget,
  },
  'POST /v1/notices/test': {
    about: 'Sends one notice now, with no retry. The target says how it went.',
    access: 'session',
    request: z.object({ id }),
    response: view.noticeTarget,
  },
  'POST /v1/notices/remove': {
    about: 'Removes a target, with the notices that it still had to get.',
    access: 'sign-in',
    request: z.object({ id }),
    response: none,
  },
} as const satisfies Record<`${'GET' | 'POST'} /v1/${string}`, HubRoute>;
