import type { Action, Reading } from '../grammar/action.ts';
import { defineGrammar, effectsOn, withTargets } from '../grammar/engine.ts';
import type { Line } from '../grammar/line.ts';
import { isOn, optionValues } from '../grammar/options.ts';
import { nameTarget, pathTarget } from '../grammar/targets.ts';

function finish(line: Line, action: Action): Partial<Reading> {
  const { options } = line;
  const given = optionValues(options, '--expression', '--file');
  const scripts = given.length > 0 ? given : options.operands.slice(0, 1);
  const inPlace = isOn(options, '--in-place');
  // An edit in place replaces a link with a file.
  const follow = !inPlace || isOn(options, '--follow-symlinks');
  const path = options.operands.slice(given.length > 0 ? 0 : 1).map((word) => pathTarget(line, word, { follow }));
  const aboutFiles = line.purpose === 'hold' && inPlace && path.length > 0;
  const script = aboutFiles ? [] : scripts.map((word) => nameTarget(word));
  // A word that is needed as the script is not an unknown `-i`.
  const unknownOption = options.unknown.find((word) => word.splits || !scripts.includes(word))?.source;
  const edit = { ...withTargets(action, { path, script }), unknownOption };
  return { actions: [edit], effects: inPlace ? effectsOn('write', path) : [] };
}

export const sed = defineGrammar(
  {
    version: 1,
    name: 'sed',
    programs: ['sed', 'gsed'],
    syntax: { abbreviations: true },
    options: `--quiet|--silent|-n --debug --expression|-e= --file|-f= --follow-symlinks --in-place|-i=? --posix
      --line-length|-l= --regexp-extended|-E|-r --separate|-s --sandbox --unbuffered|-u --null-data|-z`,
    qualifiers: { 'in place': '--in-place' },
    examples: [
      {
        hold: 'sed -i s/3/0/ config/prod.yml',
        matches: ['sed -Ei.bak -e s/3/1/ x config/prod.yml', 'sed 1d config/prod.yml --in-pl'],
        differs: [
          'sed s/3/0/ config/prod.yml',
          'sed -i s/3/0/ config/dev.yml',
          'sed -i -f config/prod.yml x',
          'sed -n "$SCRIPT" config/prod.yml',
        ],
        unknownWord: ['sed -i s/3/0/ "$FILE"'],
      },
      { hold: 'sed -i', matches: ['sed -i 1d x'], differs: ['sed -n 1p x', 'sed -ei x'] },
    ],
  },
  { finish },
);
