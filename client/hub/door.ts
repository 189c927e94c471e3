// The door that a request to a hub passes, on the machine that sends it and again at the hub.
import { maskAll } from '../../platform/pure/secrets/mask.ts';
import { ACCOUNT_ROUTES } from './routes/accounts.ts';
import { NOTICE_ROUTES } from './routes/notices.ts';
import type { RouteName } from './routes.ts';

/**
 * Masked, these would bind something else or break a signature. A hold whose `value` has a secret is not sent at all,
 * and an event is masked before it is signed.
 */
const EXACT: ReadonlySet<string> = new Set(['id', 'project', 'task', 'cwd', 'value', 'body', 'signature']);

export const maskedForTeam = <Data>(data: Data): Data => maskAll(data, EXACT);

/** The routes for accounts and notices are there to carry credentials, and show them to nobody. */
export function maskedRequest<Params>(route: RouteName, params: Params): Params {
  return route in ACCOUNT_ROUTES || route in NOTICE_ROUTES ? params : maskedForTeam(params);
}
