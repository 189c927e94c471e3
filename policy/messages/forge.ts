// What a library asks of a git server, of GitHub or of GitLab.

import { forgeRequest } from '../programs/forge.ts';
import { Hidden } from '../programs/forges/values.ts';
import { forbidden } from './as-command.ts';
import type { HttpMessage, HttpService } from './message.ts';
import { holdsPush, receivePack } from './receive-pack.ts';

/** A commit's files come in the same JSON as the name of its branch. */
const MOST_BYTES = 8 << 20;

const requestOf = ({ method, url }: HttpMessage): ReturnType<typeof forgeRequest> =>
  method === 'GET' || !URL.canParse(url) ? undefined : forgeRequest(method, new URL(url));

/** A release's asset is no list of fields, and may be very large. */
const isUpload = ({ url }: HttpMessage): boolean => /\/releases\/\d+\/assets/.test(url);

const forgeApi: HttpService = {
  mayConcern: (message, interest) =>
    Boolean(interest.verbs.gh ?? interest.verbs.glab ?? holdsPush(interest)) && requestOf(message) !== undefined,
  bodyBytes: (message) => (isUpload(message) ? 0 : MOST_BYTES),

  describe(message, { cwd, env }, world) {
    const text = message.body?.isWhole ? message.body.text : new Hidden('its body');
    return requestOf(message)?.(text, { project: { cwd, env, world }, purpose: 'attempt' }) ?? [];
  },

  // Both forges' libraries show the `message` of an error, and GraphQL's show those in `errors`.
  refusal: (message, reason) =>
    requestOf(message) &&
    forbidden({ message: reason, ...(/\/graphql\b/.test(message.url) && { errors: [{ message: reason }] }) }),
};

export const forgeServices: HttpService[] = [receivePack, forgeApi];
