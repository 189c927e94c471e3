// What the person at an instance's terminal, or at the stderr of its `run`, is told at once.

import type { DaemonEvent } from '../../client/protocol.ts';

/** Takes a refusal as the model reads it. */
export function refusalAlert(message: string): DaemonEvent {
  return { event: 'alert', level: 'refusal', message: message.replace(/^agency-hold: /, '') };
}
