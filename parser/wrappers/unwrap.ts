// Applies the table of wrappers to a command line.

import { MAX_WORD_LENGTH } from '../limits.ts';
import type { Word } from '../types.ts';
import { joined, spelling, toWord, UNKNOWN, valueIn } from '../values.ts';
import { known, showWord } from '../words.ts';
import { HAND_OFFS } from './hand-offs.ts';
import { LOCAL_WRAPPERS } from './local.ts';
import { type Choose, everyReading, listed, type OptionLine, readOptions } from './options.ts';
import { handedTo, type Launch, type OneReading, type Surroundings, type Wrapper } from './wrapper.ts';

export interface Unwrapped {
  launches: Launch[];
  acts: boolean;
  transparent: boolean;
}

export const WRAPPERS: ReadonlyMap<string, Wrapper> = new Map(
  Object.entries({ ...LOCAL_WRAPPERS, ...HAND_OFFS }).flatMap(([names, wrapper]) =>
    names.split(' ').map((name) => [name, wrapper] as const),
  ),
);

function applies(setting: true | string | undefined, line: OptionLine): boolean {
  return setting === true || line.has(setting);
}

function allOf(...lists: (string | true | undefined)[]): string {
  return lists.filter((list) => typeof list === 'string').join(' ');
}

function readLine(args: Word[], wrapper: Wrapper, choose: Choose): { line: OptionLine; own: Word[] } {
  const { values, text, chdir, env, unset, target, operands = 0 } = wrapper;
  const { flags, inert, direct, fresh, moves, stays, readsShell } = wrapper;
  const rules = {
    ...wrapper,
    values: allOf(values, text, chdir, env, unset, target),
    flags: allOf(flags, inert, direct, fresh, moves, stays, readsShell),
  };
  const line = readOptions(args, rules, choose);
  const command = wrapper.dashes ? line.afterDashes : undefined;
  const own = line.rest.splice(0, command ? line.rest.length - command.length : operands);
  if (wrapper.optionsAfter) {
    const more = readOptions(line.rest, rules, choose);
    for (const option of more.given) line.given.push(option);
    line.rest = more.rest;
  }
  return { line, own };
}

function commandsOf(wrapper: Wrapper, line: OptionLine, { stdin }: Surroundings): Launch[] {
  const { rest } = line;
  const text = line.value(wrapper.text);
  const kind = line.has(wrapper.direct) ? undefined : wrapper.rest;
  if (text) return [{ text: valueIn(text) }];
  if (rest.length === 0 || kind === 'nothing')
    return applies(wrapper.readsShell, line) && stdin.from !== 'inherited' ? [{ argv: [known('sh')] }] : [];
  return [kind === 'joined' ? { text: joined(rest) } : { argv: rest }];
}

function settingsOf(service: string, wrapper: Wrapper, line: OptionLine, own: Word[]): Launch {
  const target = line.value(wrapper.target) ?? own[0];
  const moves = applies(wrapper.moves, line) && !line.has(wrapper.stays);
  return {
    cwd: line.value(wrapper.chdir) ?? (moves ? toWord(UNKNOWN) : undefined),
    env: line.values(wrapper.env),
    unset: line.values(wrapper.unset),
    sets: wrapper.sets?.split(' '),
    fresh: applies(wrapper.fresh, line),
    repeats: applies(wrapper.repeats, line),
    elsewhere: wrapper.handsOff && handedTo(service, target, wrapper.handsOff === 'local'),
  };
}

function apply(service: string, wrapper: Wrapper, args: Word[], around: OneReading): Unwrapped | undefined {
  around.budget.check();
  const { line, own } = readLine(args, wrapper, wrapper.ownSyntax ? (): boolean => false : around.choose);
  if (line.has('--help --version') || line.has(wrapper.inert)) return undefined;
  const [verb, ...afterVerb] = line.rest;
  const [, subcommand] =
    Object.entries(wrapper.subcommands ?? {}).find(([names]) => verb?.known && listed(names, verb.text)) ?? [];
  const settings = settingsOf(service, wrapper, line, own);
  if (subcommand) {
    const inner = apply(service, subcommand, afterVerb, around);
    // `uv --directory x run …` moves as `uv run --directory x …` does.
    for (const launch of inner?.launches ?? []) launch.cwd ??= settings.cwd;
    return inner;
  }
  let launches = wrapper.launches?.({ ...around, args, line });
  if (!launches && wrapper.subcommands) return undefined;
  if (!launches) {
    const command = wrapper.assignments ? line.rest.findIndex((word) => !/^[^=\uffff]+=/.test(spelling(word))) : 0;
    settings.env = settings.env?.concat(line.rest.splice(0, command < 0 ? line.rest.length : command));
    launches = commandsOf(wrapper, line, around);
    const loose = own.find((word) => !word.known && word.splits && word.prefix + word.suffix === '');
    if (loose)
      launches.push({ unknown: { kind: 'expansion', reason: `${showWord(loose)} may change what ${service} runs` } });
  }
  launches = (wrapper.also?.({ ...around, args, line }) ?? []).concat(launches);
  return {
    launches: launches.map((launch) => ({ ...settings, ...launch })),
    acts: typeof wrapper.acts === 'function' ? wrapper.acts(args) : wrapper.acts === true,
    transparent: wrapper.transparent === true,
  };
}

/** A command that only some of the readings start is marked as one that may not start. */
function eitherOf(readings: (Unwrapped | undefined)[]): Unwrapped {
  const keyed = readings.map((each) => new Map(each?.launches.map((launch) => [JSON.stringify(launch), launch])));
  const all = new Map(keyed.flatMap((launches) => [...launches]));
  return {
    launches: [...all].map(([key, launch]) =>
      keyed.every((each) => each.has(key)) ? launch : { ...launch, branch: true },
    ),
    acts: readings.some((each) => !each || each.acts || each.launches.length === 0),
    transparent: false,
  };
}

/** What a program starts, or undefined when it is no wrapper or starts nothing this time. */
export function unwrap(name: string, args: Word[], around: Surroundings): Unwrapped | undefined {
  const wrapper = WRAPPERS.get(name);
  if (!wrapper) return undefined;
  // An argument this long could not be passed to a program, so it counts as unknown.
  const passable = args.map((word) => (spelling(word).length > MAX_WORD_LENGTH ? toWord(UNKNOWN) : word));
  const readings = everyReading((choose) => apply(name, wrapper, passable, { ...around, choose }));
  if (readings) return readings.length === 1 ? readings[0] : eitherOf(readings);
  const unknown = { kind: 'unread', reason: `${name} is given too many options that are not known` } as const;
  const elsewhere = Object.keys(HAND_OFFS).some((names) => listed(names, name))
    ? { service: name, sameFiles: false }
    : undefined;
  return { launches: [{ unknown, elsewhere }], acts: true, transparent: false };
}
