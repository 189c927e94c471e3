// Runs a grammar's own examples. An example is one simple command, with `cd DIR &&`, variables, `<` or `<<<` at most.
import { posix } from 'node:path';
import shellQuote from 'shell-quote';
import type { Word } from '../../parser/types.ts';
import type { Environment, World } from '../types.ts';
import { type Comparison, emptyCall, type Grammar, type ProgramCall, type Reading } from './action.ts';
import { closest, compareActions } from './compare.ts';
import { known, splitPair, textOf, unknown, written } from './words.ts';

export interface ExampleSetting {
  grammars: Grammar[];
  world: World;
  cwd: string;
  env: Environment;
  /** Whether an attempt listed under `differs` may be in doubt. */
  allowsDoubt?: boolean;
}

export interface Miss {
  /** The keys that lead to the example in the grammar's data. */
  path: (string | number)[];
  problem: string;
}

const EXPECTED = {
  matches: 'same',
  differs: 'different',
  unknownWord: 'unknown word',
  unknownFact: 'unknown fact',
  hidden: 'unknown word',
  unsure: 'unknown fact',
} as const;

/** A variable's name stands between two NULs. */
function toWord(text: string): Word {
  if (!text.includes('\0')) return known(text);
  const [prefix, suffix] = [text.slice(0, text.indexOf('\0')), text.slice(text.lastIndexOf('\0') + 1)];
  return unknown(text.replace(/\0([^\0]*)\0/g, '$$$1'), { prefix, suffix });
}

export function exampleCall(text: string, { cwd, env }: Pick<ExampleSetting, 'cwd' | 'env'>): ProgramCall {
  const call: ProgramCall = { ...emptyCall(), cwd, env, namedEnv: [] };
  let redirect: string | undefined;
  for (const token of shellQuote.parse(text, (name) => `\0${name}\0`)) {
    if (typeof token !== 'string' && !('pattern' in token)) {
      const operator = 'op' in token ? String(token.op) : '#';
      if (operator === '<' || operator === '<<<') redirect = operator;
      else if (operator === '&&' && call.program === 'cd') {
        const folder = posix.resolve(cwd, textOf(call.args[0]) ?? '.');
        Object.assign(call, { cwd: folder, namedCwd: true, program: '', args: [] });
      } else throw new Error(`"${operator}" is more than an example may use; write one simple command`);
      continue;
    }
    const word = toWord(typeof token === 'string' ? token : token.pattern);
    const assignment = call.program === '' ? splitPair(word) : undefined;
    if (redirect) call.stdin = redirect === '<' ? { from: 'file', path: word } : { from: 'text', text: word };
    else if (assignment?.[1].known) {
      call.env = { ...call.env, [assignment[0]]: assignment[1].text };
      call.namedEnv?.push(assignment[0]);
    } else if (assignment) call.unknownEnv.push(assignment[0]);
    else if (call.program === '') call.program = posix.basename(written(word));
    else call.args.push(word);
    redirect = undefined;
  }
  return call;
}

export function readExample(text: string, setting: ExampleSetting, purpose: 'hold' | 'attempt'): Reading | undefined {
  const call = exampleCall(text, setting);
  return setting.grammars.find(({ programs }) => programs.includes(call.program))?.read(call, setting.world, purpose);
}

export function compareExamples(hold: string, attempt: string, setting: ExampleSetting): Comparison {
  const held = readExample(hold, setting, 'hold')?.actions;
  if (!held) throw new Error('the hold names none of the programs of this grammar; correct it, or add to "programs"');
  const tried = readExample(attempt, setting, 'attempt')?.actions ?? [];
  return closest(held.flatMap((action) => tried.map((other) => compareActions(action, other))));
}

export function failingExamples(grammar: Grammar, setting: ExampleSetting): Miss[] {
  return grammar.examples.flatMap((example, index) =>
    Object.entries(EXPECTED).flatMap(([list, expected]) =>
      (example[list as keyof typeof EXPECTED] ?? []).flatMap((attempt, place): Miss[] => {
        const path = ['examples', index, list, place];
        try {
          const { result, why } = compareExamples(example.hold, attempt, setting);
          const problem = `"${attempt}" against the hold "${example.hold}" is "${result}" (${why}), not "${expected}"; correct the grammar or the example`;
          // Doubt about an option that the attempt leaves out does not make it the held action.
          const isUnsaid = list === 'differs' && setting.allowsDoubt && result === 'unknown fact';
          return result === expected || isUnsaid ? [] : [{ path, problem }];
        } catch (error) {
          return [{ path, problem: (error as Error).message }];
        }
      }),
    ),
  );
}
