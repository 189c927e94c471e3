// What the HTTP services share. A request is read as the command that would send it, so that the program's table describes both.
import type { Action, Grammar, Target } from '../grammar/action.ts';
import { completed, withTargets } from '../grammar/engine.ts';
import { known } from '../grammar/words.ts';
import { decoded } from '../programs/forges/rest.ts';
import type { Environment, World } from '../types.ts';
import type { HttpMessage, HttpRefusal, Interest } from './message.ts';

/** The actions of the grammar's first program with these arguments. Only the variables in `env` are set. */
export function asCommand(
  grammar: Grammar,
  words: string[],
  world: World,
  cwd?: string,
  env: Environment = {},
): Action[] {
  const [program = grammar.name] = grammar.programs;
  const call = { program, args: words.map(known), cwd, env, unknownEnv: [], stdin: { from: 'inherited' } as const };
  return grammar.read(call, world, 'attempt')?.actions ?? [];
}

/** The action with the roles that a request tells otherwise than words do. */
export function amended(action: Action, roles: Record<string, Target | Target[] | undefined>): Action {
  return completed(withTargets(action, roles), 'attempt');
}

/** Whether a held verb of the family fits `verbs`. */
export function holdsAny(interest: Interest, family: string, verbs: RegExp): boolean {
  return interest.verbs[family]?.some((verb) => verbs.test(verb)) ?? false;
}

export function forbidden(json: object): HttpRefusal {
  return { status: 403, type: 'application/json', body: JSON.stringify(json) };
}

export function onlyReads({ method }: HttpMessage): boolean {
  return method === 'GET' || method === 'HEAD' || method === 'OPTIONS';
}

/** Decoded, and with its `..` left in: an object's key may have one. */
export function pathOfRequest({ url }: HttpMessage): string {
  return decoded(url.replace(/^[^/]*\/\/[^/?]*|\?.*/gs, ''));
}

/** Undefined unless the whole body is there and is JSON. */
export function jsonBody({ body }: HttpMessage): unknown {
  try {
    return body?.isWhole ? JSON.parse(body.text) : undefined;
  } catch {
    return undefined;
  }
}
