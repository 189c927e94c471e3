const KINDS: readonly string[] = [
  ...['clarify', 'dissent', 'pause', 'decline', 'archive', 'flag', 'revoke', 'move', 'settle', 'resolve', 'delivered'],
  ...[
    'hold',
    'reread',
    'wake',
    'release',
    'released-elsewhere',
    'uphold',
    'admit',
    'refund',
    'refusal',
    'attempt',
    'denied',
    'launch',
    'start',
    'end',
    'stop',
  ],
  ...['project', 'moved', 'check-in', 'question'],
  ...['hub-join', 'hub-leave', 'hub-link', 'hub-share', 'hub-move', 'hub-pass'],
  ...['prune', 'settings', 'fault', 'accept-damage', 'grant', 'input-lock', 'rating', 'self', 'self-mentioned'],
];
/** A person's commands, by the record that each leaves. */
export const RESOLUTIONS: Record<string, string> = {
  answer: 'answered',
  resume: 'resumed',
  unlock: 'unlocked',
  override: 'overridden',
};

/** What `log --kind` takes. */
export const LOG_KINDS: readonly string[] = [...KINDS, ...Object.keys(RESOLUTIONS)];
