// What the person at an instance's terminal, or at the stderr of its `run`, is told at once.

import type { DaemonEvent } from '../../client/protocol.ts';

/** Takes a refusal as the model reads it. `offered` are commands that would except it, which the model is not told. */
export function refusalAlert(message: string, offered: string[] = []): DaemonEvent {
  const offers = offered.map((command) => `\n  To except it: ${command}`).join('');
  return { event: 'alert', level: 'refusal', message: message.replace(/^agency-hold: /, '') + offers };
}

export const faultAlert = (message: string): DaemonEvent => ({ event: 'alert', level: 'fault', message });
