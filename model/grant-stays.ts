// Where a revocation cannot take the grant out of what the model is sent. tests/real-hosts shows it for each host.
import type { Move, State } from './state.ts';

export const GRANT_STAYS = 'agency-hold cannot take the grant out of what this host sends its model';

/** Whether the move is an open revocation in such a host. Behind an editor, Gemini CLI calls no hook. */
export function grantStays(state: State, { made, resolution }: Move): boolean {
  const instance = made.move === 'revoke' && !resolution && state.instances.get(made.instance);
  if (!instance) return false;
  const { host } = instance.launch;
  return !(host === 'pi' || host === 'opencode' || (host === 'gemini' && !instance.host.parts.includes('editor')));
}
