// Which live instances hear of a new record.
import type { InstanceEvent } from '../../client/protocol.ts';
import type { JournalRecord } from '../../model/records.ts';
import type { Instance } from '../../model/state.ts';
import { faultAlert } from '../words/alerts.ts';
import type { Supervision } from './supervision.ts';

const UNSEEN_BY_SHIMS: ReadonlySet<string> = new Set([
  'refusal',
  'attempt',
  'hand-off',
  'denied',
  'launch',
  'start',
  'check-in',
  'question',
  'delivered',
  'fault',
]);

export function announce(
  record: JournalRecord,
  live: Supervision[],
  eventOf: (instance: Instance) => InstanceEvent,
): void {
  const project = 'project' in record ? record.project : undefined;
  const inProject = live.filter(({ where }) => !project || where.project === project);
  if (record.kind === 'fault') {
    const concerned = record.instance ? live.filter(({ instance }) => instance.id === record.instance) : inProject;
    for (const each of concerned) each.tellShim(faultAlert(record.message));
  }
  const isRelease = record.kind === 'release' || (record.kind === 'hub-pass' && record.state === 'offered');
  const holder = record.kind === 'release' ? record.holder : undefined;
  const isFreed = ({ instance }: Supervision): boolean => holder === undefined || instance.id === holder;
  if (record.kind === 'resolve' || isRelease) {
    // Told now, an old refusal would claim a state that has ended.
    for (const each of inProject.filter(isFreed)) each.notices = each.notices.filter(({ isRefusal }) => !isRefusal);
  }
  if (isRelease) for (const { host } of live.filter(isFreed)) host.news.noteRelease(record.hold, holder !== undefined);
  if (UNSEEN_BY_SHIMS.has(record.kind)) return;
  // A hold may bind the instances of any project.
  const changesHolds = isRelease || ('holds' in record && record.holds.length > 0);
  for (const each of changesHolds ? live : inProject) each.tellShim(eventOf(each.instance));
}
