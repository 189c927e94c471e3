// Which variables narrow a hold, and whether a call has them. Any other variable makes no difference.

import { textOf } from '../../parser/words.ts';
import { isSecretName, maskCommand } from '../../platform/pure/secrets/commands.ts';
import type { Comparison, ProgramCall } from '../grammar/action.ts';
import { optionKind } from '../grammar/option-kinds.ts';
import type { HeldVariable } from '../holds/stored-hold.ts';
import { longForm, optionWords } from './named-words.ts';

const TARGET_NAME = new RegExp(
  `(?:^|_|^PG|^KUBE)(?:${`ENV ENVIRONMENT STAGE TARGET PROFILE CONTEXT CLUSTER NAMESPACE REGION ZONE PROJECT ACCOUNT
    WORKSPACE STACK HOST HOSTNAME URL URI DSN ADDR ENDPOINT SERVER DATABASE DB SCHEMA BUCKET REGISTRY TENANT APP SITE
    NETWORK CHANNEL CONFIG SETTINGS`
    .split(/\s+/)
    .join('|')})(?:_(?:NAME|ID|FILE|MODULE))?$`,
  'i',
);
const TARGET_VALUE = /(?:^|[^a-z])(?:prod|production|staging|live|mainnet)(?:$|[^a-z])/i;
const OFF = /^(?:0|false|no|off|)$/i;
/** Safeguards that are turned off by setting them to nothing. */
const GUARD = /^(?:HUSKY|LEFTHOOK|NODE_TLS_REJECT_UNAUTHORIZED|PYTHONHTTPSVERIFY)$/;
const NEVER_NARROWS = /^(?:PATH|HOME|TZ|LANG|LC_\w+|DEBUG|FORCE_COLOR|\w+_PROXY)$|LOG/i;

/** Who logs in does not change the target, and a password must not be stored. */
const targetIn = (value: string): string => longForm(maskCommand(value.replace(/(?<=:\/\/)[^/]*@/, '')));

/** The name of the override, as an option would have it. */
function overrideOf(name: string, value: string): string | undefined {
  if (GUARD.test(name)) return OFF.test(value) ? name : undefined;
  if (OFF.test(value)) return undefined;
  const parts = name.toLowerCase().split('_');
  // A program's own prefix may come first, as in `GIT_SSL_NO_VERIFY`.
  for (const end of parts.map((_, from) => parts.slice(from).join('-'))) {
    const kind = end.length > 1 ? optionKind(`--${end}`) : undefined;
    if (kind?.kind === 'override') return kind.name;
  }
  return /^(?:skip|disable)(?:_|$)/i.test(name) ? name : undefined;
}

export function heldVariable(name: string, value: string): HeldVariable | undefined {
  if (isSecretName(name) || NEVER_NARROWS.test(name)) return undefined;
  const override = overrideOf(name, value);
  if (override !== undefined) return { name, override };
  const namesTarget = (TARGET_NAME.test(name) || TARGET_VALUE.test(value)) && value !== '' && !value.includes('*');
  return namesTarget ? { name, target: targetIn(value) } : undefined;
}

function compareVariable({ name, target, override }: HeldVariable, call: ProgramCall): Comparison {
  const texts = call.args.map(textOf);
  // rake and make also take a variable as an argument.
  const argument = texts.findLast((text) => text?.startsWith(`${name}=`))?.slice(name.length + 1);
  if (argument === undefined && call.unknownEnv.includes(name))
    return { result: 'unknown word', why: `${name} is unknown` };
  const value = argument ?? call.env[name];
  if (override !== undefined) {
    const asOption = optionWords(texts).some(({ kind }) => kind.kind === 'override' && kind.name === override);
    return asOption || (value !== undefined && overrideOf(name, value) === override)
      ? { result: 'same', why: `it sets ${name}` }
      : { result: 'different', why: `the hold needs ${name}` };
  }
  const isArgument = texts.some((text) => text !== undefined && targetIn(text.replace(/^-[^=]+=/, '')) === target);
  if (isArgument || (value && targetIn(value) === target)) return { result: 'same', why: `${name} is ${target}` };
  return value
    ? { result: 'different', why: `its ${name} is not ${target}` }
    : { result: 'unknown fact', why: `it does not set ${name}, and it cannot be told whether that is ${target}` };
}

/** What a comparison of the words comes to, once the hold's variables count too. */
export function withVariables(found: Comparison, variables: HeldVariable[] | undefined, call: ProgramCall): Comparison {
  const all = [found, ...(variables ?? []).map((variable) => compareVariable(variable, call))];
  const weakest = (['different', 'unknown word', 'unknown fact'] as const).flatMap((result) =>
    all.filter((each) => each.result === result),
  );
  return weakest[0] ?? found;
}
