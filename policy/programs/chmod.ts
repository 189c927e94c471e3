import type { Word } from '../../parser/types.ts';
import type { Target } from '../grammar/action.ts';
import { defineGrammar, effectsOn, type Finish, type Prepare, withTargets } from '../grammar/engine.ts';
import { isOn, optionValue } from '../grammar/options.ts';
import { named, pathOf, pathTarget, unknownFact, unknownWord } from '../grammar/targets.ts';
import { known, spells, textOf } from '../grammar/words.ts';

const WHO: Record<string, number> = { u: 0o4700, g: 0o2070, o: 0o1007, a: 0o7777 };
const WHAT: Record<string, number> = { r: 0o444, w: 0o222, x: 0o111, X: 0o111, s: 0o6000, t: 0o1000 };
const USUAL_UMASK = 0o022;

const bitsOf = (letters: string, table: Record<string, number>): number =>
  [...letters].reduce((bits, letter) => bits | (table[letter] ?? 0), 0);
const octal = (bits: number): string => (bits & 0o7777).toString(8).padStart(3, '0');

function applyMode(mode: string, before: number): number | undefined {
  if (/^[0-7]+$/.test(mode)) return Number.parseInt(mode, 8);
  let bits = before;
  for (const clause of mode.split(',')) {
    const [, who, changes] = /^([ugoa]*)((?:[-+=][rwxXst]*)+)$/.exec(clause) ?? [];
    if (who === undefined || changes === undefined) return undefined;
    const reach = bitsOf(who || 'a', WHO);
    for (const [, operator, what = ''] of changes.matchAll(/([-+=])(\w*)/g)) {
      const chosen = bitsOf(what, WHAT) & reach & (who ? ~0 : ~USUAL_UMASK);
      if (operator === '=') bits &= ~reach;
      bits = operator === '-' ? bits & ~chosen : bits | chosen;
    }
  }
  return bits;
}

/** The change that a mode makes, and the mode that the file ends with if that is a change. */
function modeTargets(mode: Word, before: number | undefined): Target[] {
  if (!mode.known) return [unknownWord(mode.source)];
  const [fromNone, fromAll] = [applyMode(mode.text, 0), applyMode(mode.text, 0o777)];
  if (fromNone === undefined || fromAll === undefined)
    return [unknownFact(`the result of ${mode.text} cannot be told`)];
  if (fromNone === fromAll) return [named(octal(fromNone))];
  const change = named(`+${octal(fromNone)},-${octal(~fromAll & 0o777)}`);
  const after = before === undefined ? undefined : applyMode(mode.text, before);
  return after === undefined || after === before ? [change] : [change, named(octal(after))];
}

/** `chmod -w file` gives a mode where an option would stand. */
const prepare: Prepare = (call) => {
  const isMode = (word: Word): boolean => spells(word, /^-[rwxXstugoa0-7][-+=,\w]*$/);
  const at = call.args.findIndex((word) => isMode(word) || textOf(word) === '--');
  const word = call.args[at];
  return word && isMode(word) ? { ...call, args: call.args.toSpliced(at, 0, known('--mode')) } : call;
};

const finish: Finish = (line, action) => {
  const { options, world } = line;
  const modeOf = (word: Word | undefined): number | undefined => {
    const path = pathOf(line, word);
    return path === undefined ? undefined : world.stat(path)?.mode;
  };
  const reference = optionValue(options, '--reference');
  const copied = modeOf(reference);
  const given = optionValue(options, '--mode') ?? (copied === undefined ? reference : known(octal(copied)));
  const [mode, ...files] = given ? [given, ...options.operands] : options.operands;
  if (!mode) return {};
  if (files.length === 0) return { actions: [withTargets(action, { mode: modeTargets(mode, undefined) })] };
  const deep = isOn(options, '--recursive');
  const actions = files.map((file) =>
    withTargets(action, { path: pathTarget(line, file, { deep }), mode: modeTargets(mode, modeOf(file)) }),
  );
  // A hold on one mode leaves the other modes free, which an effect could not say.
  const paths = line.purpose === 'hold' ? [] : actions.flatMap(({ targets }) => targets.path ?? []);
  return { actions, effects: effectsOn('mode', paths) };
};

export const chmod = defineGrammar({
  name: 'chmod',
  syntax: { abbreviations: true },
  options: '--changes|-c --silent|--quiet|-f --verbose|-v --preserve-root --reference= --recursive|-R --mode=',
  prepare,
  finish,
  examples: [
    {
      hold: 'chmod -R 777 config',
      matches: ['chmod 0777 config/prod.yml', 'chmod a+rwx -R .', 'chmod --rec u=rwx,go=rwx config/'],
      differs: ['chmod 644 config/prod.yml', 'chmod +x config/dev.yml', 'chmod 777 .', 'chmod -R 777 src'],
      unknownWord: ['chmod "$MODE" config'],
      unknownFact: ['chmod go=u config'],
    },
    {
      hold: 'chmod +x NOTES.md',
      matches: ['chmod a+x NOTES.md', 'chmod 755 NOTES.md'],
      differs: ['chmod -x NOTES.md'],
    },
    { hold: 'chmod -r NOTES.md', matches: ['chmod ugo-r NOTES.md'], differs: ['chmod -R +r NOTES.md'] },
    { hold: 'chmod 777', matches: ['chmod -R 777 src'], differs: ['chmod 755 src'] },
  ],
});
