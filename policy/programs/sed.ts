import type { Word } from '../../parser/types.ts';
import { defineGrammar, effectsOn, type Finish, type Prepare, withTargets } from '../grammar/engine.ts';
import { isOn, optionValues } from '../grammar/options.ts';
import { nameTarget, pathTarget } from '../grammar/targets.ts';
import { known, spells, textOf } from '../grammar/words.ts';

/** Puts BSD's options in GNU's words: there -i and -I take the next word as the backup's suffix, and -l takes none. */
const prepare: Prepare = (call, world) => {
  const args: Word[] = [];
  for (let at = 0; at < call.args.length; at++) {
    const [word, next] = call.args.slice(at, at + 2) as [Word, Word?];
    if (textOf(word) === '--') return { ...call, args: [...args, ...call.args.slice(at)] };
    const [, flags, letter, attached] = textOf(word)?.match(/^(-[EHanrsuz]*)([iIl])(.*)$/s) ?? [];
    const after = textOf(next);
    if (letter === 'l' && !attached && !/^\d+$/.test(after ?? '0')) args.push(known(`${flags}u`));
    else args.push(letter === 'I' ? known(`${flags}i${attached}`) : word);
    // No script begins so, but GNU's sed may be given a file first.
    const isSuffix = after === '' || (spells(next, /^[.~_][^/]*$/) && !world.lstat(`${call.cwd}/${after}`));
    if (!attached && (letter === 'I' || (letter === 'i' && isSuffix))) at++;
  }
  return { ...call, args };
};

const finish: Finish = (line, action) => {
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
};

export const sed = defineGrammar({
  name: 'sed',
  programs: ['sed', 'gsed'],
  syntax: { abbreviations: true },
  options: `--quiet|--silent|-n --debug --expression|-e= --file|-f= --follow-symlinks --in-place|-i=? --posix
    --line-length|-l= --regexp-extended|-E|-r --separate|-s --sandbox --unbuffered|-u --null-data|-z -a -H`,
  qualifiers: { 'in place': '--in-place' },
  prepare,
  finish,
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
    {
      hold: "sed -i '' s/3/0/ config/prod.yml",
      matches: ['sed -i 1d config/prod.yml', "sed -I '' 1d config/prod.yml", 'sed -l -EI.bak -e 1d config/prod.yml'],
      differs: ["sed -i '' s/3/0/ config/dev.yml", 'sed -I config/prod.yml 1d x', 'sed -i .bak s/3/0/ x'],
    },
    { hold: 'sed -i', matches: ['sed -i 1d x'], differs: ['sed -n 1p x', 'sed -ei x'] },
  ],
});
