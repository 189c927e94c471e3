// An option that a grammar takes no meaning from may still be what a hold's author singled out, as in `cp -f`.
import type { Word } from '../../parser/types.ts';
import { isSecretName } from '../../platform/pure/secrets/commands.ts';
import { anyOf } from '../../platform/pure/text.ts';
import type { ProgramCall, Reading } from './action.ts';
import { DESTROYS, optionKind } from './option-kinds.ts';
import type { Option, Options } from './options.ts';
import { textOf } from './words.ts';

const LOSES =
  /^--?(?:[a-z]+-)*(?:rm|remove|delete|prune|purge|overwrite|replace|reset|clean(?:up)?|in-?place|drop|destroy|wipe|discard|recreate|renew|truncate)(?:-|$)/;
/** These say how a command is run, and not what it does. */
const MANNER = anyOf('--detach --jobs --parallel(ism)? -[dj]');
/** A command that is worth holding whatever its options are, so that a pasted option must not free it. */
const ACTS_OUTSIDE =
  /\b(?:publish|deploy|release|push|up|upgrade|apply|pr|workflow|create|restart|start|run|exec|sync|helm)\b/;

/** Its name, with `--no-` if it is turned off. */
export const nameOf = ({ name, on }: Option): string => (on ? name : name.replace(/^--/, '--no-'));

/** For an attempt's `options`. */
export const optionNames = ({ found }: Options): string[] => found.map(nameOf);

/** Where the table lacks an option, its other spelling is taken to have the same first letter. */
function qualifierOf(option: Option): string {
  const name = nameOf(option);
  if (option.declared || name.startsWith('--no-')) return name;
  return name.startsWith('--') ? `${name} or ${name.slice(1, 3)}` : `${name} or -${name.toLowerCase()}…`;
}

/** Whether an attempt's `options` have the one that a held qualifier names. */
export function hasOption(options: string[], qualifier: string): boolean {
  return qualifier
    .split(' or ')
    .some((held) => options.some((name) => (held.endsWith('…') ? name.startsWith(held.slice(0, -1)) : name === held)));
}

/** An option is singled out by standing alone, or by naming a loss. Among others, it was only pasted with its command. */
function singledOut({ found, operands }: Options, program: string, verb: string): Option[] {
  const command = [program, ...verb.split(' ')];
  const kindOf = (option: Option): ReturnType<typeof optionKind> =>
    optionKind(nameOf(option), { attached: textOf(option.values[0]), command: verb === '' ? [] : command });
  const said = found.filter((option) => {
    const kind = kindOf(option);
    return kind.kind !== 'incidental' || kind.takesValue;
  });
  const isBare = operands.length === 0;
  const losses = said.filter((each) => LOSES.test(nameOf(each)) || (isBare && kindOf(each).kind === 'override'));
  if (verb === '' && losses.length > 0) return losses;
  const [only, other] = said;
  if (!only || other || kindOf(only).kind === 'incidental' || isSecretName(only.name)) return [];
  const isWeighty = ACTS_OUTSIDE.test(command.join(' ')) || command.slice(1).some((word) => DESTROYS.test(word));
  if (losses.length > 0) return isBare || !isWeighty ? losses : [];
  // With `--auto` the command acts later and unwatched, which is a worry of its own.
  return isBare && (!isWeighty || only.name === '--auto') && !MANNER.test(only.name) ? said : [];
}

const meaningOf = (reading: Reading): string => JSON.stringify([reading.actions, reading.delegations]);

/** Narrows a hold's reading to the options that it singles out. `read` reads the same call with other arguments. */
export function withPointedOptions(
  reading: Reading,
  { program, args }: Pick<ProgramCall, 'program' | 'args'>,
  options: Options,
  read: (args: Word[]) => Reading,
): Reading {
  const [first] = reading.actions;
  const pointed = first && !first.inert ? singledOut(options, program, first.verb) : [];
  if (pointed.length === 0 || reading.delegations.length > 0) return reading;
  const words = new Set(pointed.flatMap(({ word, values }) => [word, ...values]));
  const plain = read(args.filter((word) => !words.has(word)));
  // The grammar has its own meaning for the option, and knows the other ways to say that.
  if (meaningOf(plain) !== meaningOf(reading)) return reading;
  const qualifiers = pointed.map(qualifierOf);
  const plainEffects = new Set(plain.effects.map((effect) => JSON.stringify(effect)));
  return {
    ...reading,
    actions: reading.actions.map((action) => ({
      ...action,
      qualifiers: [...action.qualifiers, ...qualifiers],
      summary: `${action.summary} with ${pointed.map(nameOf).join(' ')}`,
    })),
    effects: reading.effects.filter((effect) => !plainEffects.has(JSON.stringify(effect))),
  };
}
