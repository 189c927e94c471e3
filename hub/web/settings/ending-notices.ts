// Warnings for a change to an account that would end notices. Each is undefined when none would end.
import type { NoticeTarget, Roles } from '../../../client/hub/views.ts';
import { governs } from '../../store/roles.ts';
import { call } from '../state/api.ts';
import { visible } from '../words.ts';

async function labelsOf(isEnding: (target: NoticeTarget) => boolean): Promise<string | undefined> {
  const { targets } = await call('GET /v1/notices', {});
  const labels = targets.filter((target) => !target.isGone && isEnding(target)).map(({ label }) => label);
  return labels.length > 0 ? visible(labels.join(', ')) : undefined;
}

/** `roles` are the person's after the change, and empty for a revocation. */
export async function webhooksEnding(name: string, roles: Roles): Promise<string | undefined> {
  const labels = await labelsOf(
    ({ kind, by, projects }) =>
      kind !== 'push' && by === name && !governs(roles, Object.fromEntries(projects.map((each) => [each, 'viewer']))),
  );
  return (
    labels && `The webhooks that ${visible(name)} added end for each project of which they are no admin: ${labels}.`
  );
}

/** For a change that ends the person's own sessions. */
export async function devicesEnding(): Promise<string | undefined> {
  const labels = await labelsOf(({ kind }) => kind === 'push');
  return labels && `Notices end on your devices, until you turn them on again on each: ${labels}.`;
}
