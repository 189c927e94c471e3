// Which of a name's words and variables an attempt must have.

import { isSecretName } from '../../platform/pure/secrets/commands.ts';
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';
import type { ProgramCall, Reading } from '../grammar/action.ts';
import { isIncidentalWithValue, optionWords } from '../match/named-words.ts';
import { heldVariable } from '../match/variables.ts';
import { ANY } from './placeholders.ts';
import type { HeldVariable } from './stored-hold.ts';

const ASSIGNMENT = /^([A-Z][A-Z\d_]+)=(.*)$/s;

function variableIn(word: string): HeldVariable | undefined {
  const [, name, value = ''] = ASSIGNMENT.exec(word) ?? [];
  return name === undefined ? undefined : heldVariable(name, value);
}

/** Leaves out confirmation, verbosity, format, timing, messages and credentials. */
export function neededWords(words: string[], program: string): string[] {
  const places = optionWords(words, program).flatMap((option) => {
    const { at, name, next, kind } = option;
    if (next !== undefined && (isSecretName(name) || isIncidentalWithValue(option))) return [at, at + 1];
    return isSecretName(name) || kind.kind === 'incidental' ? at : [];
  });
  const unneeded = new Set(places);
  return words.filter(
    (word, at) => !unneeded.has(at) && word !== ANY && !variableIn(word) && maskSecrets(word) === word,
  );
}

/** A program with a grammar heeds few variables, unless it goes on to run the project's own code. */
function mayHeed({ program }: ProgramCall, reading: Reading | undefined, name: string): boolean {
  if (!reading || reading.runsProjectCode || reading.delegations.length > 0) return true;
  if (reading.effects.length > 0 || reading.actions.some(({ family }) => family === 'git')) return false;
  return /^(?:DATABASE|DB)_/.test(name) || name.toLowerCase().startsWith(program.slice(0, 3));
}

/** `readWithout` reads the call as if the name did not set a variable, which shows those that its grammar took. */
export function neededVariables(
  call: ProgramCall,
  named: string[],
  reading: Reading | undefined,
  readWithout: (name: string) => Reading | undefined,
): HeldVariable[] {
  const isTaken = (name: string): boolean =>
    !!reading && JSON.stringify(readWithout(name)?.actions) !== JSON.stringify(reading.actions);
  const set = named.flatMap((name) => {
    const value = call.unknownEnv.includes(name) ? undefined : call.env[name];
    const variable = value === undefined ? undefined : heldVariable(name, value);
    return variable && mayHeed(call, reading, name) && !isTaken(name) ? variable : [];
  });
  const given = reading ? [] : call.args.flatMap((word) => (word.known && variableIn(word.text)) || []);
  return [...set, ...given];
}
