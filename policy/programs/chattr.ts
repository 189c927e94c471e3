import type { Word } from '../../parser/types.ts';
import type { Target } from '../grammar/action.ts';
import { defineGrammar, effectsOn, type Finish, type Prepare, withTargets } from '../grammar/engine.ts';
import { isOn } from '../grammar/options.ts';
import { nameTarget, pathTarget, unknownWord } from '../grammar/targets.ts';
import { known, textOf } from '../grammar/words.ts';

const ATTRIBUTES = [...'aAcCdDeFijmPsStTux'];
const SWITCHES = 'RVf';
const WITH_NUMBER = 'vp';

/** `=` takes away every attribute that it does not name. */
function changesOf(word: string): string[] {
  const [sign, ...letters] = word;
  if (sign !== '=') return letters.map((letter) => sign + letter);
  return ATTRIBUTES.map((letter) => (letters.includes(letter) ? '+' : '-') + letter);
}

/** One word can mix options with attributes to remove, as `-Ri` does. They all come before the first file. */
const prepare: Prepare = (call) => {
  const files = [...call.args];
  const options: Word[] = [];
  for (let word = textOf(files[0]); word !== undefined && /^[-+=]/.test(word); word = textOf(files[0])) {
    files.shift();
    if (word === '--') break;
    if (word.startsWith('--')) return call;
    for (const change of changesOf(word)) {
      const letter = change.slice(1);
      if (WITH_NUMBER.includes(letter)) files.shift();
      options.push(known(SWITCHES.includes(letter) ? `-${letter}` : `--change=${change}`));
    }
  }
  return { ...call, args: [...options, known('--'), ...files] };
};

const finish: Finish = (line, action) => {
  const { options } = line;
  const [first] = options.operands;
  const change: Target[] = [
    ...options.found.flatMap(({ values }) => values.map((value) => nameTarget(value))),
    ...(first && !first.known ? [unknownWord(first.source)] : []),
  ];
  const path = options.operands.map((file) => pathTarget(line, file, { deep: isOn(options, '-R') }));
  // A hold on one change leaves the others free, which an effect could not say.
  const effects = line.purpose === 'hold' || change.length === 0 ? [] : effectsOn('mode', path);
  return { actions: [withTargets(action, { path, change })], effects };
};

export const chattr = defineGrammar({
  name: 'chattr',
  options: '-R -V -f --change=',
  prepare,
  finish,
  examples: [
    {
      hold: 'chattr -i config/prod.yml',
      matches: ['chattr -Rai config', 'chattr -v 3 +d -i -- ./config/prod.yml', 'chattr =d config/prod.yml'],
      differs: ['chattr +i config/prod.yml', 'chattr -i config', 'chattr =i config/prod.yml', 'chattr --help'],
      unknownWord: ['chattr "$MODE" config/prod.yml', 'chattr -i "$FILE"'],
    },
    { hold: 'chattr +i', matches: ['chattr -R +ai src'], differs: ['chattr -i src', 'chattr +a ./+i'] },
  ],
});
