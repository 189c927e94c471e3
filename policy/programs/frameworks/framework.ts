// What the grammars of application frameworks share.
import type { Word } from '../../../parser/types.ts';
import { isSecretName } from '../../../platform/pure/secrets/commands.ts';
import type { ProgramCall } from '../../grammar/action.ts';
import type { Role } from '../../grammar/schema.ts';
import { startOf } from '../../grammar/words.ts';

export const ADDRESS: Role = { env: 'DATABASE_URL', as: 'url', otherwise: 'unknown' };
export const ENVIRONMENT: Role = { aliases: { prod: 'production', dev: 'development' }, otherwise: 'unknown' };

/** A call without a command is left to the general rule, so that a hold on one entry point is about that one alone. */
export function withCommand(call: ProgramCall): ProgramCall | undefined {
  return call.args.some((word) => !/^(?:-|\*$)/.test(startOf(word))) ? call : undefined;
}

/** Whether a `name=value` word may be stored with a hold. */
export function isPublic(pair: Word): boolean {
  return !isSecretName(startOf(pair).replace(/=.*/s, ''));
}
