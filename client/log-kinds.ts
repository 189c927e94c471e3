import { MOVE_KINDS } from '../model/kinds.ts';

/** What `log --kind` takes: a move's kind, a record's kind, or a person's command, for the `resolve` record that it leaves. */
export const LOG_KINDS: readonly string[] = [
  ...MOVE_KINDS,
  ...['move', 'settle', 'resolve', 'delivered'],
  ...['hold', 'reread', 'wake', 'release', 'released-elsewhere', 'uphold'],
  ...['admit', 'refund', 'refusal', 'attempt', 'ask', 'ask-end', 'hand-off', 'denied'],
  ...['launch', 'start', 'end', 'stop'],
  ...['project', 'moved', 'check-in', 'question'],
  ...['hub-join', 'hub-leave', 'hub-link', 'hub-share', 'hub-move', 'hub-mover-gone', 'hub-pass'],
  ...['prune', 'settings', 'fault', 'accept-damage', 'grant', 'input-lock', 'rating', 'self', 'self-mentioned'],
  ...['answer', 'resume', 'unlock', 'override'],
];
