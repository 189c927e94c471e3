// What a machine of an earlier release is sent in the place of a hold that it would misread.
import { formatOf } from '../../client/hub/hold-format.ts';
import type { SyncMessage, TeamHold } from '../../client/hub/views.ts';
import { holdName } from '../../model/phrases.ts';

/**
 * Release 0.3 checks no row: it would take a held read for a command, and drop exceptions. It does refuse a tool's name
 * with spaces, and then warns with that name and keeps any hold that the row replaces. Leaving the row out does neither.
 */
function unplaceable(hold: TeamHold): TeamHold {
  return { ...hold, kind: 'tool', value: `upgrade agency-hold to hold ${holdName(hold)}` };
}

export function inFormat(message: SyncMessage, format: number): SyncMessage {
  if (message.holds.every((hold) => formatOf(hold) <= format)) return message;
  return { ...message, holds: message.holds.map((hold) => (formatOf(hold) > format ? unplaceable(hold) : hold)) };
}
