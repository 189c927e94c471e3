import type { Word } from '../types.ts';
import { anyWords, spelling, toWord, UNKNOWN, valueIn } from '../values.ts';
import { known } from '../words.ts';
import type { Launch, Wrapper, WrapperCall } from './wrapper.ts';
import { filledIn } from './xargs.ts';

const RUNNING = /^-(exec|ok)(dir)?$/;
/** These filter nothing out. */
const NEUTRAL = /^(-(maxdepth|depth|xdev|mount|print0?|noleaf|follow)|\d+)$/;
const NAMING = /^-(i?(name|path|regex|wholename|lname)|f?printf)$/;

function endOfCommand(texts: string[], from: number): number {
  let end = from;
  while (end < texts.length && texts[end] !== ';' && !(texts[end] === '+' && texts[end - 1] === '{}')) end++;
  return end;
}

function findLaunches({ args, budget }: WrapperCall): Launch[] {
  const texts = args.map(spelling);
  const first = texts.findIndex((text) => !/^-([HLPEXdsx]|O\d)$/.test(text));
  const expression = texts.findIndex((text, index) => index >= first && /^(-.|[(!]$)/.test(text));
  if (expression < 0) return [];
  const roots = expression > first ? args.slice(first, expression) : [known('.')];
  const onlyRoots = texts.some((text, index) => text === '-maxdepth' && texts[index + 1] === '0');
  const below = roots.length === 1 && roots[0] ? valueIn(roots[0]) + UNKNOWN : UNKNOWN;
  const launches: Launch[] = [];
  let branch = false;
  for (let index = expression; index < texts.length; index++) {
    budget.check();
    const action = texts[index] as string;
    if (!RUNNING.test(action)) {
      branch ||= !NEUTRAL.test(action);
      if (NAMING.test(action)) index++;
      continue;
    }
    const end = endOfCommand(texts, index + 1);
    const command = args.slice(index + 1, end);
    const moves = action.endsWith('dir');
    const found = onlyRoots && !moves && roots.length * command.length <= 10_000 ? roots : undefined;
    const argvs =
      texts[end] === '+'
        ? [[...command.slice(0, -1), ...(found ?? [toWord(moves ? UNKNOWN : below, '{}', true)])]]
        : (found?.map(valueIn) ?? [moves ? `./${UNKNOWN}` : below]).map((path) =>
            command.map((word) => filledIn(word, '{}', path)),
          );
    const how = {
      repeats: !found,
      branch: branch || action.startsWith('-ok'),
      cwd: moves ? toWord(UNKNOWN) : undefined,
    };
    for (const argv of argvs) launches.push({ argv, ...how });
    branch = true;
    index = end;
  }
  return launches;
}

export const FIND: Wrapper = {
  ownSyntax: true,
  acts: (args) => args.some((word) => /^-(delete|fprint[0f]?|fls)$/.test(spelling(word))),
  launches: findLaunches,
};

export const FD: Wrapper = {
  ownSyntax: true,
  launches: ({ args }): Launch[] => {
    const texts = args.map(spelling);
    const start = texts.findIndex((text) => /^(-[xX]|--exec(-batch)?)$/.test(text)) + 1;
    if (start === 0) return [];
    const command: Word[] = args.slice(start, texts.includes(';', start) ? texts.indexOf(';', start) : undefined);
    const argv = command.map((word) => filledIn(word, /\{(\/\/?|\/?\.)?\}/g, UNKNOWN));
    const filled = argv.some((word, index) => word !== command[index]);
    return [{ argv: filled ? argv : [...argv, anyWords('{}')], branch: true, repeats: true }];
  },
};
