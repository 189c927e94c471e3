// Apart from clock.ts, which would cost a client the loading of node:crypto.
import { plainLine } from './plain-text.ts';

/** An id as it is shown. One that a person wrote in a holds file stays whole. */
export function shortId(id: string): string {
  return /^[0-9a-f]{20}$/.test(id) ? id.slice(0, 8) : plainLine(id);
}
