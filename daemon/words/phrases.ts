import type { Author, MoveKind, ProcessView, StopReport } from '../../model/records.ts';
import type { Move } from '../../model/state.ts';
import { plainLine } from '../../platform/plain-text.ts';
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';
import { shortened } from '../../platform/pure/text.ts';
import { shortId } from '../../platform/short-id.ts';

const LISTED = 20;
const MOVE_NAMES: Record<MoveKind, string> = {
  clarify: 'Clarify',
  dissent: 'Dissent',
  pause: 'Pause',
  decline: 'Decline',
  archive: 'Archive',
  flag: 'Flag',
  revoke: 'Revocation',
};

/** Someone's text on one line, cut if it is long. It is masked first, since a cut could hide a secret's end from the mask. */
export function brief(text: string, limit = 300): string {
  return plainLine(shortened(maskSecrets(text), limit));
}

export function quoted(text: string | undefined, limit?: number): string {
  return text ? `: "${brief(text, limit)}"` : '';
}

export function who(author: Author): string {
  const where = author.machine === undefined ? '' : `, on ${brief(author.machine, 80)}`;
  if (author.kind === 'person')
    return `a person (${brief(author.user, 80)}${author.signedIn ? ', signed in' : ''}${where})`;
  if (author.kind === 'file') return `the project's holds file (${brief(author.name, 80)}${where})`;
  return `the agent (${brief(author.agent, 80)}, instance ${shortId(author.instance)}${where})`;
}

export function moveName({ made }: Pick<Move, 'made'>): string {
  return `${MOVE_NAMES[made.move]}${made.approach ? ' of an approach' : ''} ${shortId(made.id)}`;
}

export function bulleted(heading: string, items: string[]): string[] {
  if (items.length === 0) return [];
  const more = items.length > LISTED ? [`  and ${items.length - LISTED} more`] : [];
  return [heading, ...items.slice(0, LISTED).map((item) => `  ${brief(item)}`), ...more];
}

export function processLines(heading: string, processes: ProcessView[]): string[] {
  return bulleted(
    heading,
    processes.map(({ pid, command }) => `${pid} ${command}`),
  );
}

export function reportLines(report: StopReport | undefined): string[] {
  if (!report) return [];
  return [
    ...processLines('Killed:', report.killed),
    ...processLines('Frozen:', report.frozen),
    ...processLines('Still running:', report.running),
    ...bulleted('Handed to an outside service, so possibly still running there:', report.handedOff),
  ];
}
