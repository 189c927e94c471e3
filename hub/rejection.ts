import type { Choice, HubError } from '../client/hub/views.ts';

/** Why a request is turned down: the cause and the fix. */
export class Rejection extends Error {
  readonly facts: HubError;

  constructor(code: HubError['code'], message: string, choice?: Choice) {
    super(message);
    this.facts = { code, message, choice };
  }
}
