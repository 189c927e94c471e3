/**
 * How long a launched host waits for one of our tools or hooks: a week, which a timer in milliseconds can still hold.
 * Hooks need it too. A host's timers run on while it is frozen, and it runs the tool when a hook times out.
 */
export const HOST_TIMEOUT_MS = 7 * 24 * 60 * 60 * 1000;
export const HOST_TIMEOUT_S = HOST_TIMEOUT_MS / 1000;

/** How long a hook waits for the daemon before it denies the call. */
export const HOOK_PATIENCE_MS = 5000;
